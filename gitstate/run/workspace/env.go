package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

const listSeparator = string(os.PathListSeparator)

// homeVariables keep their values in a workspace, even if they point into the checkout. Agent programs renew their
// login tokens in these folders, and renewing a copy of a token would log the user out.
var homeVariables = []string{"HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}

// envChanges maps variables to the values that they have in a workspace.
type envChanges map[string]string

// get returns the changed value of a variable, or else the run's own.
func (e envChanges) get(name string) string { return cmp.Or(e[name], os.Getenv(name)) }

// Env returns the entries to add to the run's environment for an agent, a setup or a
// check, so that no variable leads back to the checkout. The entries depend on which
// files the workspace has, so ask again for each program.
func (w *Workspace) Env() []string {
	env := envChanges{}
	for _, entry := range os.Environ() {
		name, old, _ := strings.Cut(entry, "=")
		if slices.Contains(homeVariables, name) {
			continue
		}
		if value := w.redirectVariable(name, old); value != old {
			env[name] = value
		}
	}
	w.redirectPython(env)
	w.redirectGoWork(env)
	w.trustMise(env)
	w.trustDirenv(env)
	return seq.Map(slices.Sorted(maps.Keys(env)), func(name string) string { return name + "=" + env[name] })
}

func (w *Workspace) redirectVariable(variable, value string) string {
	var elements []string
	for element := range strings.SplitSeq(value, listSeparator) {
		name, inside := w.fromCheckout().below(element)
		if inside && strings.EqualFold(variable, "PATH") && w.lacksTools(name) {
			elements = append(elements, w.Path(name), w.protectVenv(element))
			continue
		}
		moved := w.fromCheckout().inText(element)
		if inside && moved == element { // the element reaches the checkout through a link
			moved = w.Path(name)
		}
		elements = append(elements, moved)
	}
	return strings.Join(elements, listSeparator)
}

// lacksTools reports whether a folder of the checkout, such as node_modules/.bin, holds installed tools that the
// workspace lacks, and so must stay on PATH. Tracked scripts and build output are not such tools: if an agent
// broke or deleted one, the checks would still pass with the user's copy.
func (w *Workspace) lacksTools(dir string) bool {
	if ospath.Exists(w.Path(dir)) || !isFolder(filepath.Join(w.Checkout.Top, dir)) {
		return false
	}
	for _, name := range upward(dir) {
		if isOutput, _ := isBuildOutput(w.Checkout.Top, name); isOutput {
			return false
		}
	}
	tracked, err := w.Checkout.Run("--literal-pathspecs", "ls-files", "--recurse-submodules", "--", dir)
	return err == nil && tracked == ""
}

// isOutside reports whether a path is absolute and not in the workspace.
func (w *Workspace) isOutside(file string) bool {
	_, inside := ospath.Below(w.Git.Top, file)
	return filepath.IsAbs(file) && !inside
}

// redirectGoWork replaces a GOWORK outside the workspace that lists modules in the checkout.
// Go would otherwise refuse to build the workspace's modules, since that file does not list them.
func (w *Workspace) redirectGoWork(env envChanges) {
	file := env.get("GOWORK")
	if !w.isOutside(file) {
		return
	}
	own := w.privateFile("go.work")
	if text, namesCheckout := w.rewriteGoWork(readText(file), filepath.Dir(file), filepath.Dir(own)); namesCheckout {
		_ = w.writePrivateFile("go.work", text) // if this fails, the go command reports the missing file
		env["GOWORK"] = own
	}
}

// copyOuterGoWork gives the workspace its own version of a go.work in a folder above the
// checkout. Go would otherwise find the original, which does not list the workspace's modules.
func (w *Workspace) copyOuterGoWork() error {
	dir := filepath.Dir(w.Checkout.Top)
	for !isRegularFile(filepath.Join(dir, "go.work")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	text, namesCheckout := w.rewriteGoWork(readText(filepath.Join(dir, "go.work")), dir, w.Git.Top)
	if !namesCheckout || ospath.Exists(w.Path("go.work")) {
		return nil
	}
	if err := w.hide(copiedList, []string{"go.work", "go.work.sum"}); err != nil {
		return err
	}
	if err := os.WriteFile(w.Path("go.work"), []byte(text), 0o666); err != nil {
		return fmt.Errorf("copying the go.work of %s: %w", dir, err)
	}
	return nil
}

// rewriteGoWork returns the text for a go.work that moves from oldDir to newDir, with the
// workspace in place of the checkout. A text that cannot be parsed stays, for go to report.
func (w *Workspace) rewriteGoWork(text, oldDir, newDir string) (rewritten string, namesCheckout bool) {
	work, err := modfile.ParseWork("go.work", []byte(text), nil)
	if err != nil {
		return text, false
	}
	rewrite := func(dir string, line *modfile.Line) {
		_, inside := w.fromCheckout().below(absoluteIn(oldDir, dir))
		namesCheckout = namesCheckout || inside
		if moved := relocate(dir, oldDir, newDir, w.fromCheckout()); moved != dir {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(moved)
			text = string(modfile.Format(work.Syntax))
		}
	}
	for _, use := range work.Use {
		rewrite(use.Path, use.Syntax)
	}
	for _, replace := range work.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			rewrite(replace.New.Path, replace.Syntax)
		}
	}
	return text, namesCheckout
}
