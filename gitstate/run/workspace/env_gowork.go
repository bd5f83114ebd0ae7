package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// adoptOuterGoWork gives the workspace its own version of a go.work above the
// checkout. Go would find the original, and refuse a module that it does not name.
func (w *Workspace) adoptOuterGoWork() error {
	if ospath.Exists(w.Path("go.work")) {
		return nil
	}
	for dir := w.Checkout.Top; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		old, err := os.ReadFile(filepath.Join(dir, "go.work"))
		if err != nil {
			continue
		}
		text, namesCheckout := w.moveGoWork(string(old), dir, w.Git.Top)
		if !namesCheckout {
			return nil
		}
		if err := w.hide(copiesList, []string{"go.work", "go.work.sum"}); err != nil {
			return err
		}
		if err := os.WriteFile(w.Path("go.work"), []byte(text), 0o666); err != nil {
			return fmt.Errorf("copying the go.work of %s: %w", dir, err)
		}
		return nil
	}
	return nil
}

// redirectGoWork does the same for a GOWORK that names a file outside the workspace.
func (w *Workspace) redirectGoWork(env envChanges) {
	file := env.get("GOWORK")
	if _, inside := ospath.Below(w.Git.Top, file); inside || !filepath.IsAbs(file) {
		return
	}
	old, err := os.ReadFile(file)
	if err != nil {
		return // go reports it
	}
	own := w.ownFile("go.work")
	if text, namesCheckout := w.moveGoWork(string(old), filepath.Dir(file), filepath.Dir(own)); namesCheckout {
		_ = w.writeOwnFile("go.work", text) // go reports a missing file
		env["GOWORK"] = own
	}
}

// moveGoWork rewrites a go.work for another folder, with the workspace in the
// checkout's place. It leaves a file that it cannot read for go to report.
func (w *Workspace) moveGoWork(text, oldDir, newDir string) (moved string, namesCheckout bool) {
	work, err := modfile.ParseWork("go.work", []byte(text), nil)
	if err != nil {
		return text, false
	}
	changed := false
	move := func(dir string, line *modfile.Line) {
		_, inside := w.move().below(startingAt(oldDir, dir))
		namesCheckout = namesCheckout || inside
		if place := relocate(dir, oldDir, newDir, w.move()); place != dir {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(place)
			changed = true
		}
	}
	for _, use := range work.Use {
		move(use.Path, use.Syntax)
	}
	for _, replace := range work.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			move(replace.New.Path, replace.Syntax)
		}
	}
	if !changed {
		return text, namesCheckout
	}
	return string(modfile.Format(work.Syntax)), namesCheckout
}
