// Package install puts the hooks and the merge driver of gsd-state into a
// clone, takes them out again, and says whether git will really run them.
//
// All that it adds is marked, so it can be found wherever another tool has
// since moved it.
package install

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Options say what to install.
type Options struct {
	// Program is the absolute path of gsd-state. The hooks use it if gsd-state is not on PATH.
	Program string
	// PlanningDirs are directories of plans whose STATE.md, archive and ROADMAP.md get the merge driver, besides
	// every .planning. They are relative to the top of the working tree, with slashes.
	PlanningDirs []string
	// TaskLists are globs for the Markdown task lists that also get the merge driver, relative to the top of the
	// working tree.
	TaskLists []string
}

// A Result says what Install or Uninstall changed.
type Result struct {
	// Changed is false if there was nothing to do.
	Changed bool
	// Notes are what the user should know, such as each change to their files.
	Notes []string
}

// Install adds the hooks and the merge driver, or brings them up to date. If one hook cannot
// be installed it goes on with the others, so the Result is valid even with an error.
func Install(repo *git.Repo, options Options) (Result, error) {
	return change(repo, func(c *clone) error {
		c.program = options.Program
		problems := []error{c.addMergeDriver(options)}
		placed := map[place][]hook{}
		for _, h := range hooks {
			p := c.placeFor(h)
			placed[p] = append(placed[p], h)
			if p != nowhere {
				problems = append(problems, c.put(h, p))
			}
		}
		if managed := placed[inLefthook]; managed != nil {
			problems = append(problems, c.addToLefthook(managed))
		} else {
			problems = append(problems, c.removeFromLefthook())
		}
		return errors.Join(append(problems, c.updateExclude(), c.unplacedError(placed[nowhere]))...)
	})
}

// Uninstall takes out all that Install added, and puts back what it moved.
func Uninstall(repo *git.Repo) (Result, error) {
	return change(repo, func(c *clone) error {
		var problems []error
		for _, h := range hooks {
			problems = append(problems, c.clear(h, nowhere), c.removeSharedLines(h))
		}
		return errors.Join(append(problems, c.removeFromLefthook(), c.removeMergeDriver(), c.removeBlock(c.excludeFile()))...)
	})
}

// change inspects the clone's hooks and calls do. It holds a lock, so that two installs cannot run at once.
func change(repo *git.Repo, do func(*clone) error) (Result, error) {
	lock, err := repo.Queue("install", lockTimeout).Acquire()
	if err != nil {
		return Result{}, err
	}
	defer lock.Release()
	c, err := inspect(repo)
	if err != nil {
		return Result{}, err
	}
	c.lock = lock
	err = do(c)
	_ = os.Remove(filepath.Join(repo.CommonDir, relayDir)) // this succeeds only if the directory is empty
	return c.result, err
}

// A place is where gsd-state is installed for one git hook: in git's settings, in a hook script, and so on.
type place int

const (
	nowhere        place = iota
	inConfig             // the git setting hook.<name>.command
	inHooksDir           // our script in .git/hooks, which also runs the one it displaced
	inLegacySlot         // our script as HOOK.legacy, which the tool pre-commit runs
	inSharedScript       // lines added to a tracked script, such as .husky/pre-commit
	inLefthook           // a command in lefthook's settings
	byHand               // the user's own script calls gsd-state
)

// placeFor picks the least intrusive way to install a hook. Where it can, it has the user's pre-* hooks run before
// ours, and their post-* hooks after ours.
func (c *clone) placeFor(h hook) place {
	script := c.usersScript(h)
	ownScript := c.layout == privateDir && script != "" && !isLefthook(script) && !isFramework(script)
	switch {
	case callsUs(script, h):
		return byHand
	case c.useConfigHooks() && (!h.canRefuse() || !ownScript): // a config hook would run before the user's pre-* script
		return inConfig
	case c.layout != outsideDir && isLefthook(script):
		return inLefthook
	case c.layout == privateDir && isFramework(script):
		return inLegacySlot
	case c.layout == privateDir:
		return inHooksDir
	case c.layout == outsideDir, !c.takesLines(h):
		return nowhere
	}
	return inSharedScript
}

// put installs a hook in one place, such as git's settings, and removes it from every other place.
func (c *clone) put(h hook, p place) error {
	if err := c.clear(h, p); err != nil {
		return err
	}
	switch p {
	case inConfig:
		return c.addConfigHook(h)
	case inHooksDir, inLegacySlot:
		return c.addShim(h, c.shimFile(h, p))
	case inSharedScript:
		return errors.Join(c.addRelay(h), c.addSharedLines(h))
	case inLefthook:
		return c.addRelay(h)
	}
	return nil
}

// clear uninstalls a hook from every place but the one to keep, so that gsd-state runs only once. Our lines in a
// tracked script stay for other clones; here they do nothing once the script in .git/gsd-state-hooks is deleted.
func (c *clone) clear(h hook, keep place) error {
	problems := []error{c.removeShims(h, c.shimFile(h, keep))}
	if keep != inConfig {
		problems = append(problems, c.removeSection(h.section()))
	}
	if keep != inSharedScript && keep != inLefthook {
		problems = append(problems, c.delete(c.relayFile(h)))
	}
	return errors.Join(problems...)
}
