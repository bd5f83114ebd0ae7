package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// Lefthook rewrites its hook scripts whenever its settings change, which would remove a script of ours. So we
// write lefthook settings to the git directory, and have each worktree's untracked lefthook-local.yml extend them.
const (
	lefthookLocal    = "lefthook-local.yml"
	lefthookSettings = relayDir + "/lefthook.yml"
)

func isLefthook(script string) bool { return strings.Contains(script, "call_lefthook") }

func (c *clone) lefthookFile() string { return filepath.Join(c.repo.CommonDir, lefthookSettings) }

// lefthookLocalFile returns the path of a worktree's lefthook-local.yml, or of the variant of that file that
// exists.
func lefthookLocalFile(top string) string {
	for _, extension := range []string{".yml", ".yaml", ".json", ".jsonc", ".toml"} {
		for _, name := range []string{"lefthook-local", ".lefthook-local", ".config/lefthook-local"} {
			if path := filepath.Join(top, name+extension); ospath.Exists(path) {
				return path
			}
		}
	}
	return filepath.Join(top, lefthookLocal)
}

// lefthookEntry returns the lefthook YAML that runs gsd-state last in a pre-* hook and first in a post-* hook.
// Lefthook runs setup, jobs, scripts and commands in that order, and commands by priority and name.
func (h hook) lefthookEntry() string {
	run := "run: '" + strings.ReplaceAll(strings.Join(h.relayCall("{0}"), "; "), "'", "''") + "'\n"
	switch {
	case h.canRefuse():
		return fmt.Sprintf("%s:\n  commands:\n    zz-gsd-state:\n      %s", h, run)
	case h == postRewrite: // it reads standard input, which lefthook does not give to "setup" steps
		return fmt.Sprintf("%s:\n  commands:\n    0-gsd-state:\n      priority: 1\n      use_stdin: true\n      %s", h, run)
	}
	// Older versions of lefthook ignore "setup", so list the hook under "commands" too. Running it twice does no
	// harm.
	return fmt.Sprintf("%s:\n  setup:\n    - %s  commands:\n    0-gsd-state:\n      priority: 1\n      %[2]s", h, run)
}

// addToLefthook configures lefthook to run our scripts in .git/gsd-state-hooks for these hooks.
func (c *clone) addToLefthook(managed []hook) error {
	settings := []string{"# Written by `gsd-state install`.\n"}
	for _, h := range managed {
		settings = append(settings, h.lefthookEntry())
	}
	if err := c.write(c.lefthookFile(), strings.Join(settings, "")); err != nil {
		return err
	}
	target, err := filepath.Rel(c.repo.Top, c.lefthookFile())
	if err != nil {
		target = c.lefthookFile()
	}
	target = filepath.ToSlash(target)
	local := lefthookLocalFile(c.repo.Top)
	text, err := read(local)
	if err != nil {
		return fmt.Errorf("lefthook does not run gsd-state yet: %w", err)
	}
	own, _ := withoutBlock(text)
	if strings.Contains(own, lefthookSettings) {
		return c.removeBlock(local)
	}
	if !takesExtends(local, own) {
		return fmt.Errorf("cannot add to %s, so lefthook does not run gsd-state yet; add %q to its list `extends`", c.show(local), target)
	}
	// The "# prettier-ignore" line keeps the formatter from changing the quotes.
	changed, err := c.setBlock(local, "", atEnd, []string{"# prettier-ignore", fmt.Sprintf("extends: [%q]", target)})
	if changed {
		c.note("added lines to %s, so that lefthook runs gsd-state", c.show(local))
	}
	return err
}

// takesExtends reports whether an "extends" key can safely be appended to a settings file.
func takesExtends(path, text string) bool {
	if isUTF16 := strings.Contains(text, "\x00"); isUTF16 || !strings.HasPrefix(filepath.Ext(path), ".y") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, `"'`), "extends") || strings.HasPrefix(line, "{") || strings.HasPrefix(line, "...")
	})
}

func (c *clone) removeFromLefthook() error {
	problems := []error{c.delete(c.lefthookFile())}
	for _, top := range c.repo.WorktreeTops() {
		problems = append(problems, c.removeBlock(lefthookLocalFile(top)))
	}
	return errors.Join(problems...)
}

// madeLefthookLocal reports whether we created the lefthook-local.yml of some worktree.
func (c *clone) madeLefthookLocal() bool {
	return ospath.Exists(c.lefthookFile()) && slices.ContainsFunc(c.repo.WorktreeTops(), func(top string) bool {
		_, made := withoutBlock(peek(filepath.Join(top, lefthookLocal)))
		return made
	})
}
