package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	shebang    = "#!/bin/sh\n"
	shimNotice = "# Written by `gsd-state install`. Lines added to this file do not run."

	// The pre-commit framework and lefthook rename a script that is in their way.
	legacySuffix   = ".legacy"
	lefthookSuffix = ".old"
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
	return filepath.Join(hooksDir+".chained", string(h))
}

func shim(lines []string) string {
	return shebang + block{lines: append([]string{shimNotice}, lines...)}.String()
}

// chainingLines returns the lines of a shim that also runs the user's script.
func (c *clone) chainingLines(h hook) []string {
	dir := filepath.Base(c.hooksDir)
	lines := []string{
		`gsd_state_chained="${0%/*}"/../` + quote(dir+".chained") + " # your own script is there",
		`for gsd_state_file in "${0%/*}"/* "${0%/*}"/.[!.]*; do`,
		`	case ${gsd_state_file##*/} in *.sample | pre-commit | pre-merge-commit | post-commit | post-merge | post-rewrite) continue ;; esac`,
		`	[ ! -e "$gsd_state_file" ] || [ -e "$gsd_state_chained/${gsd_state_file##*/}" ] ||`,
		`		ln -s ../` + quote(dir) + `/"${gsd_state_file##*/}" "$gsd_state_chained/" 2>/dev/null`,
		`done`,
	}
	script := `"$gsd_state_chained/` + string(h) + `"`
	if h.canRefuse() {
		return slices.Concat(lines, []string{"[ ! -x " + script + " ] || " + script + ` "$@" || exit`}, h.launch("exec ", c.program))
	}
	return slices.Concat(lines, h.sharingInput(h.launch("", c.program)), []string{"[ ! -x " + script + " ] || exec " + script + ` "$@"`})
}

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
	if !occupied && !exists(chained) {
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
	if err := c.setAside(chained, path); err != nil {
		return err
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

// removeShims removes each shim of a hook but the one at keep.
func (c *clone) removeShims(h hook, keep string) error {
	var problems []error
	for _, dir := range c.privateDirs() {
		script, chained := filepath.Join(dir, string(h)), chainedFile(dir, h)
		for _, path := range []string{script, script + legacySuffix, script + lefthookSuffix} {
			if path != keep && !isLink(path) && isShim(peek(path)) {
				problems = append(problems, c.removeShim(path, chained))
			}
		}
		switch {
		case filepath.Dir(keep) == dir || !exists(chained):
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
	common := resolve(c.repo.CommonDir)
	dirs := []string{resolve(filepath.Join(common, "hooks")), c.hooksDir}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !within(common, dir) })
}

// removeShim puts the user's script in the shim's place. Lines that were added
// to the shim become that script, or are kept beside it.
func (c *clone) removeShim(path, chained string) error {
	if hasAddedLines(peek(path)) {
		if err := c.removeBlock(path); err != nil || !exists(chained) {
			return err
		}
		if err := c.setAside(path, path); err != nil {
			return err
		}
	}
	if !exists(chained) {
		return c.delete(path)
	}
	c.note("moved your script back to %s", c.show(path))
	return c.move(chained, path)
}

// setAside keeps a script that has lost its place under a name beside another.
func (c *clone) setAside(path, beside string) error {
	if !exists(path) {
		return nil
	}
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
	if slices.ContainsFunc(hooks(), func(h hook) bool { return exists(chainedFile(hooksDir, h)) }) {
		return nil
	}
	dir := filepath.Dir(chainedFile(hooksDir, preCommit))
	entries, _ := os.ReadDir(dir) // mostly there is none
	var problems []error
	for _, entry := range entries {
		path, home := filepath.Join(dir, entry.Name()), filepath.Join(hooksDir, entry.Name())
		if target, _ := os.Readlink(path); filepath.Join(dir, target) == home {
			problems = append(problems, os.Remove(path))
		} else if !exists(home) {
			problems = append(problems, c.move(path, home))
		}
	}
	_ = os.Remove(dir)
	return errors.Join(problems...)
}
