package install

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// relayDir is the folder in .git for relays: scripts that start gsd-state, and exist only where "gsd-state
// install" has run. A tracked hook script calls a relay, so that it need not name a path of this machine.
const relayDir = "gsd-state-hooks"

func (c *clone) relayFile(h hook) string { return filepath.Join(c.repo.CommonDir, relayDir, string(h)) }

func (c *clone) addRelay(h hook) error {
	return c.writeScript(c.relayFile(h), shim(h.launch("exec ", c.program)))
}

// relayCall returns the shell lines that run .git/gsd-state-hooks/HOOK, if it exists.
func (h hook) relayCall(arguments string) []string {
	relay := `"$gsd_state_dir/` + relayDir + "/" + string(h) + `"`
	return []string{
		`gsd_state_dir=.git; [ -d .git ] || gsd_state_dir=$(git rev-parse --git-common-dir)`,
		"[ ! -x " + relay + " ] || " + relay + " " + arguments,
	}
}

// ownCall returns the shell lines that run .git/gsd-state-hooks/HOOK. They do nothing if the script was started
// through a symbolic link, since it is then serving as a different hook.
func (h hook) ownCall(arguments string) []string {
	lines := h.relayCall(arguments)
	lines[1] = `[ -L "$0" ] || ` + lines[1]
	return lines
}

// sharedLines returns our lines for a hook script that git tracks.
func (h hook) sharedLines() []string {
	lines := []string{"# This does nothing in a clone that has not run `gsd-state install`."}
	if h.canRefuse() {
		// First exit if the user's last command failed, since our lines would otherwise hide its status.
		return slices.Concat(lines, []string{`gsd_state_status=$?; [ "$gsd_state_status" = 0 ] || exit "$gsd_state_status"`}, h.ownCall(`"$@" || exit`))
	}
	return append(lines, h.sharingInput(h.ownCall(`"$@" || :`))...)
}

// takesLines reports whether shell lines can be added to the user's script.
func (c *clone) takesLines(h hook) bool {
	file := c.scriptFile(h)
	if !ospath.Exists(file) {
		return true
	}
	// Refuse a link, since its target may serve other hooks too.
	script := peek(file)
	return !ospath.IsLink(file) && (c.layout == huskyDir || isExecutable(file) && isShell(script)) && !strings.Contains(script, "\x00")
}

func isShell(script string) bool {
	first, _, _ := strings.Cut(script, "\n")
	interpreter, named := strings.CutPrefix(first, "#!")
	return !named || slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(word))
	})
}

// addSharedLines adds the lines that start gsd-state to a hook script in the working tree. They go at the end of a
// pre-* hook, after the user's checks, unless the script may exit early. Otherwise they go first.
func (c *clone) addSharedLines(h hook) error {
	file, where := c.scriptFile(h), afterPreamble
	if h.canRefuse() && !leavesEarly(c.usersScript(h)) {
		where = atEnd
	}
	if isBlockSkippable(peek(file)) {
		if err := c.removeBlock(file); err != nil {
			return err
		}
	}
	if !hasBlock(file) {
		if err := c.write(c.receiptFile(h), c.show(file)+"\n"); err != nil {
			return err
		}
	}
	isNew := !ospath.Exists(file)
	changed, err := c.setBlock(file, shebang, where, h.sharedLines())
	switch {
	case changed && isNew:
		c.note("made %s in the working tree; commit it", c.show(file))
		return c.writeScript(file, peek(file))
	case changed:
		c.note("added lines to %s in the working tree; commit it", c.show(file))
	}
	return err
}

// isBlockSkippable reports whether a script has our lines, but can succeed before it gets to them.
func isBlockSkippable(script string) bool {
	b, found := findBlock(script)
	return found && leavesEarly(script[:b.start])
}

// receiptFile returns the file that records which script this clone added lines to.
// Uninstalling removes only those lines, and not lines that someone else committed.
func (c *clone) receiptFile(h hook) string { return c.relayFile(h) + ".added" }

func (c *clone) removeSharedLines(h hook) error {
	file := strings.TrimSuffix(peek(c.receiptFile(h)), "\n")
	if file == "" {
		if hasBlock(c.scriptFile(h)) && c.layout != privateDir {
			c.note("the lines of gsd-state in %s stay for other clones, and do nothing in this one", c.show(c.scriptFile(h)))
		}
		return nil
	}
	if !filepath.IsAbs(file) {
		file = c.repo.Path(file)
	}
	if hasBlock(file) {
		if err := c.removeBlock(file); err != nil {
			return err
		}
		c.note("took the lines of gsd-state out of %s in the working tree", c.show(file))
	}
	return c.delete(c.receiptFile(h))
}

// afterPreamble returns the offset after a script's "#!" line and any ". husky.sh" line. In husky before version 9
// that line runs the script again, so our lines would run twice if above it.
func afterPreamble(script string) int {
	start, offset := 0, 0
	for line := range strings.Lines(script) {
		first := offset == 0
		offset += len(line)
		switch trimmed := strings.TrimSpace(line); {
		case first && strings.HasPrefix(line, "#!"), strings.HasPrefix(trimmed, ". ") && strings.Contains(line, "husky.sh"):
			start = offset
		case trimmed != "" && trimmed[0] != '#':
			return start
		}
	}
	return start
}

// leavesEarly reports whether a script can succeed without reaching its end.
func leavesEarly(script string) bool {
	for line := range strings.Lines(script) {
		code, _, _ := strings.Cut(" "+line, " #")
		for command := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == ';' || r == '|' || r == '&' }) {
			words := strings.Fields(command)
			onFailure := strings.Contains(code, "||"+command)
			if i := slices.Index(words, "exit"); i >= 0 {
				status := strings.Join(words[i+1:], "")
				if status == "0" || !onFailure && (status == "" || strings.Contains(status, "$")) {
					return true
				}
			}
			if i := slices.Index(words, "exec"); i >= 0 && i+1 < len(words) && !strings.ContainsAny(words[i+1], "<>") &&
				(i == 0 || slices.Contains([]string{"then", "else", "do", "{"}, words[i-1])) {
				return true
			}
		}
	}
	return false
}

// unplacedError returns the error for the hooks that could not be installed, which says how to add them by hand.
func (c *clone) unplacedError(unplaced []hook) error {
	if len(unplaced) == 0 {
		return nil
	}
	if c.untrusted != nil {
		return fmt.Errorf("no hook was written: %w", c.untrusted)
	}
	var message strings.Builder
	if c.layout == outsideDir {
		fmt.Fprintf(&message, "git takes its hooks from %s (see core.hooksPath), which other repositories may use, so nothing was written there", c.hooksDir)
	} else {
		message.WriteString("cannot add lines to a hook that is a link, not executable, or not a shell script")
	}
	message.WriteString("\nhint: use git 2.54 or later, whose config hooks need no script, or add these calls yourself:")
	for _, h := range unplaced {
		fmt.Fprintf(&message, "\nhint:   %s: %s", c.show(c.scriptFile(h)), h.call())
	}
	if c.layout == outsideDir {
		fmt.Fprintf(&message, "\nhint: or give this clone hooks of its own, in place of those: git config core.hooksPath %s",
			shell.Quoted(filepath.ToSlash(filepath.Join(c.repo.CommonDir, "hooks"))))
	}
	return errors.New(message.String())
}
