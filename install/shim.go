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
)

const (
	shebang    = "#!/bin/sh\n"
	shimNotice = "# Written by `gsd-state install`. Lines added to this file do not run."

	// The pre-commit framework renames a script that is in its way, and runs it first.
	legacySuffix = ".legacy"

	chainedSuffix = ".chained"
)

func isShim(script string) bool {
	b, _ := findBlock(script)
	return slices.Contains(b.lines, shimNotice)
}

// shimFile returns where the shim is for a place, or "" if that needs none.
func (c *clone) shimFile(h hook, p place) string {
	switch p {
	case inHooksDir:
		return c.scriptFile(h)
	case inLegacySlot:
		return c.scriptFile(h) + legacySuffix
	}
	return ""
}

// chainedFile returns where the user's script is while a shim stands in for it.
//
// Scripts find their hook by their own name, and their helpers beside them or
// by a relative path. So the script keeps its name and its depth, and the shim
// links all that is in the hooks directory into the new one.
func chainedFile(hooksDir string, h hook) string {
	return filepath.Join(hooksDir+chainedSuffix, string(h))
}

// isChained reports whether a script is there, and not just a link that a shim made.
func isChained(path string) bool {
	dir, name := filepath.Split(path)
	target, _ := os.Readlink(path)
	return exists(path) && filepath.Join(dir, target) != filepath.Join(strings.TrimSuffix(filepath.Clean(dir), chainedSuffix), name)
}

func shim(lines []string) string {
	return shebang + block{lines: append([]string{shimNotice}, lines...)}.String()
}

// chainingLines returns the lines of a shim that also runs the user's script.
func (c *clone) chainingLines(h hook) []string {
	lines := strings.Split(strings.NewReplacer("@DIR", quote(filepath.Base(c.hooksDir)), "@HOOK", string(h)).Replace(findChained), "\n")
	if h.canRefuse() {
		return slices.Concat(lines, []string{`[ ! -x "$gsd_state_script" ] || "$gsd_state_script" "$@" || exit`}, h.launch("exec ", c.program))
	}
	return slices.Concat(lines, h.sharingInput(h.launch("", c.program)), []string{`[ ! -x "$gsd_state_script" ] || exec "$gsd_state_script" "$@"`})
}

// findChained starts ln only when the hooks directory has gained a file.
const findChained = `gsd_state_chained="${0%/*}"/../@DIR.chained
gsd_state_script=$gsd_state_chained/@HOOK # your own script
for gsd_state_file in "${0%/*}"/* "${0%/*}"/.[!.]*; do # it finds these beside itself
	[ ! -e "$gsd_state_file" ] || [ -e "$gsd_state_chained/${gsd_state_file##*/}" ] ||
		ln -s ../@DIR/"${gsd_state_file##*/}" "$gsd_state_chained/" 2>/dev/null
done
[ ! "$gsd_state_script" -ef "$0" ] || gsd_state_script=
if [ -L "$0" ]; then # another hook is a link to your script
	[ -x "$gsd_state_script" ] || exit 0
	[ "$gsd_state_chained/${0##*/}" -ef "$gsd_state_script" ] || ln -sf @HOOK "$gsd_state_chained/${0##*/}"
	exec "$gsd_state_chained/${0##*/}" "$@"
fi`

// sharingInput makes shell lines leave the hook's input for what follows them.
func (h hook) sharingInput(lines []string) []string {
	if h != postRewrite {
		return lines
	}
	supply := []string{"exec <<GSD_STATE_INPUT", "${gsd_state_input%?}", "GSD_STATE_INPUT"}
	keep := []string{`gsd_state_input=; while IFS= read -r gsd_state_line; do gsd_state_input="$gsd_state_input$gsd_state_line`, `"; done`}
	return slices.Concat(keep, supply, lines, supply)
}

func (c *clone) addShim(h hook, path string) error {
	chained := chainedFile(c.hooksDir, h)
	if isShim(peek(path)) && hasAddedLines(peek(path)) {
		if err := c.removeShim(path, chained); err != nil {
			return err
		}
	}
	occupied := exists(path) && (isLink(path) || !isShim(peek(path)))
	if !occupied && !isChained(chained) {
		return c.writeScript(path, shim(h.launch("exec ", c.program)))
	}
	if !occupied {
		return c.writeScript(path, shim(c.chainingLines(h)))
	}
	// The shim is ready before the script moves, so a full disk turns no hook off.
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

func hasAddedLines(shim string) bool {
	rest, _ := withoutBlock(shim)
	return strings.TrimSpace(strings.TrimPrefix(rest, shebang)) != ""
}

// findShims returns the shims of a hook. Tools that want its name for themselves
// rename the shim, or move it to a directory below.
func findShims(hooksDir string, h hook) []string {
	var paths []string
	_ = filepath.WalkDir(hooksDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if script := peek(path); isShim(script) && (callsUs(script, h) || entry.Name() == string(h)) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	// The one that git runs is the original, and gets the user's script back.
	if i := slices.Index(paths, filepath.Join(hooksDir, string(h))); i > 0 {
		paths[0], paths[i] = paths[i], paths[0]
	}
	return paths
}

// removeShims removes the shims of a hook, unless one is at keep.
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
				problems = append(problems, c.removeBlock(path)) // what renamed it still calls it
			} else {
				problems = append(problems, c.removeShim(path, chained))
			}
		}
		switch {
		case filepath.Dir(keep) == dir || !isChained(chained):
		case exists(script): // something has overwritten the shim
			problems = append(problems, c.setAside(chained, script))
		default:
			problems = append(problems, c.move(chained, script))
		}
		problems = append(problems, c.dissolveChainedDir(dir))
	}
	return errors.Join(problems...)
}

// privateDirs includes .git/hooks, which core.hooksPath may have replaced since.
func (c *clone) privateDirs() []string {
	common := git.RealPath(c.repo.CommonDir)
	dirs := []string{git.RealPath(filepath.Join(common, "hooks")), c.hooksDir}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !within(common, dir) })
}

// removeShim puts the user's script in the shim's place. Lines that were added
// to the shim become that script, or are kept beside it.
func (c *clone) removeShim(path, chained string) error {
	if hasAddedLines(peek(path)) {
		if err := c.removeBlock(path); err != nil || !isChained(chained) {
			return err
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

// setAside keeps a script that has lost its place under a name beside another.
func (c *clone) setAside(path, beside string) error {
	aside := beside + ".saved"
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.saved-%d", beside, n)
	}
	c.note("found two scripts for %s; one is kept as %s and does not run", c.show(beside), c.show(aside))
	return c.move(path, aside)
}

// dissolveChainedDir removes the directory of chained scripts once it holds
// none. What those scripts wrote beside themselves goes to the hooks directory.
func (c *clone) dissolveChainedDir(hooksDir string) error {
	if slices.ContainsFunc(hooks(), func(h hook) bool { return isChained(chainedFile(hooksDir, h)) }) {
		return nil
	}
	dir := filepath.Dir(chainedFile(hooksDir, preCommit))
	entries, _ := os.ReadDir(dir) // mostly there is none
	var problems []error
	for _, entry := range entries {
		path, home := filepath.Join(dir, entry.Name()), filepath.Join(hooksDir, entry.Name())
		if target, _ := os.Readlink(path); !isChained(path) || slices.Contains(hooks(), hook(target)) {
			problems = append(problems, os.Remove(path))
		} else if !exists(home) {
			problems = append(problems, c.move(path, home))
		}
	}
	_ = os.Remove(dir)
	return errors.Join(problems...)
}
