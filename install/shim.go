package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

const (
	shebang    = "#!/bin/sh\n"
	shimNotice = "# Written by `gsd-state install`. Lines added to this file do not run."

	// The pre-commit framework gives this suffix to a hook script that it replaces, and runs
	// that script first.
	legacySuffix = ".legacy"
)

// isShim reports whether a script is a shim: a whole hook script that we wrote.
func isShim(script string) bool {
	b, _ := findBlock(script)
	return slices.Contains(b.lines, shimNotice)
}

// shimFile returns the path for our hook script: HOOK, or HOOK.legacy under the tool pre-commit. It returns "" if
// the hook is installed without such a script, as in git's settings.
func (c *clone) shimFile(h hook, p place) string {
	switch p {
	case inHooksDir:
		return c.scriptFile(h)
	case inLegacySlot:
		return c.scriptFile(h) + legacySuffix
	}
	return ""
}

// shim returns a whole hook script that runs these lines.
func shim(lines []string) string {
	return shebang + block{lines: append([]string{shimNotice}, lines...)}.String()
}

// sharingInput wraps shell lines so that both they and the rest of the script get the hook's standard input. Only
// post-rewrite has any input.
func (h hook) sharingInput(lines []string) []string {
	if h != postRewrite {
		return lines
	}
	supply := []string{"exec <<GSD_STATE_INPUT", "${gsd_state_input%?}", "GSD_STATE_INPUT"}
	keep := []string{`gsd_state_input=; while IFS= read -r gsd_state_line; do gsd_state_input="$gsd_state_input$gsd_state_line`, `"; done`}
	return slices.Concat(keep, supply, lines, supply)
}

// addShim writes our hook script at path. A user's script that is already there moves to hooks.chained, and ours
// runs it.
func (c *clone) addShim(h hook, path string) error {
	chained := chainedFile(c.hooksDir, h)
	if isShim(peek(path)) && hasAddedLines(peek(path)) {
		if err := c.removeShim(path, chained); err != nil {
			return err
		}
	}
	occupied := ospath.Exists(path) && (ospath.IsLink(path) || !isShim(peek(path)))
	switch {
	case !occupied && !isChained(chained):
		return c.writeScript(path, shim(h.launch("exec ", c.program)))
	case !occupied:
		return c.writeScript(path, shim(c.chainingLines(h)))
	}
	// Write our script to a temporary file before moving the user's, so that a full disk cannot leave the hook
	// missing.
	draft := path + ".gsd-state-draft"
	defer func() { _ = os.Remove(draft) }()
	if err := c.writeScript(draft, shim(c.chainingLines(h))); err != nil {
		return err
	}
	if isChained(chained) {
		if err := c.setAside(chained, path); err != nil {
			return err
		}
	}
	if err := c.move(path, chained); err != nil {
		return err
	}
	c.note("moved your %s to %s; it still runs", c.show(path), c.show(chained))
	return c.move(draft, path)
}

// hasAddedLines reports whether someone has added their own lines to a hook script that we wrote.
func hasAddedLines(shim string) bool {
	rest, _ := withoutBlock(shim)
	return strings.TrimSpace(strings.TrimPrefix(rest, shebang)) != ""
}

// findShims returns the paths of the scripts that we wrote for a hook. It searches the whole hooks directory,
// because other tools rename a hook that is in their way, or move it to a subdirectory.
func findShims(hooksDir string, h hook) []string {
	var paths []string
	_ = filepath.WalkDir(hooksDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what cannot be read is skipped
		}
		if entry.Type().IsRegular() {
			if script := peek(path); isShim(script) && (callsUs(script, h) || entry.Name() == string(h)) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	// List first the script that git itself runs, so that the user's script is restored to that path.
	if i := slices.Index(paths, filepath.Join(hooksDir, string(h))); i > 0 {
		paths[0], paths[i] = paths[i], paths[0]
	}
	return paths
}

// removeShims removes the scripts that we wrote for a hook, and restores the user's. If keep is the path of one of
// our scripts, that script's hooks directory is left alone.
func (c *clone) removeShims(h hook, keep string) error {
	var problems []error
	for _, dir := range c.privateDirs() {
		script, chained := filepath.Join(dir, string(h)), chainedFile(dir, h)
		shims := findShims(dir, h)
		if slices.Contains(shims, keep) {
			continue
		}
		for _, path := range shims {
			if path != script && !isChained(chained) && strings.Contains(peek(script), filepath.Base(path)) {
				problems = append(problems, c.removeBlock(path)) // another tool renamed our script and still calls it, so leave the file
			} else {
				problems = append(problems, c.removeShim(path, chained))
			}
		}
		switch {
		case filepath.Dir(keep) == dir || !isChained(chained): // ours will run the user's script, or they have none
		case ospath.Exists(script): // another hook is now where the user's script would return to
			problems = append(problems, c.setAside(chained, script))
		default:
			problems = append(problems, c.move(chained, script))
		}
		problems = append(problems, c.dissolveChainedDir(dir))
	}
	return errors.Join(problems...)
}

// privateDirs returns the hook directories inside the git directory. It includes .git/hooks,
// where we may have installed before core.hooksPath was set.
func (c *clone) privateDirs() []string {
	common := git.RealPath(c.repo.CommonDir)
	dirs := []string{git.RealPath(filepath.Join(common, "hooks")), c.hooksDir}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !within(common, dir) })
}

// removeShim removes our hook script at path, and moves the user's script back from hooks.chained. Lines that the
// user added to our script stay as the hook, or as HOOK.saved if their own script needs that name.
func (c *clone) removeShim(path, chained string) error {
	if hasAddedLines(peek(path)) {
		if err := c.removeBlock(path); err != nil {
			return err
		}
		if !isChained(chained) {
			return nil
		}
		if err := c.setAside(path, path); err != nil {
			return err
		}
	}
	if !isChained(chained) {
		return c.delete(path)
	}
	c.note("moved your script back to %s", c.show(path))
	return c.move(chained, path)
}

// setAside moves a file that must not run as a hook to NAME.saved, and tells the user.
func (c *clone) setAside(path, name string) error {
	aside := name + ".saved"
	for n := 2; ospath.Exists(aside); n++ {
		aside = fmt.Sprintf("%s.saved-%d", name, n)
	}
	c.note("found another version of %s; it is kept as %s and does not run", c.show(name), c.show(aside))
	return c.move(path, aside)
}
