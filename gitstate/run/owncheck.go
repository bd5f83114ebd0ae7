package run

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

// noCheckWords is the warning at the start and the end of a run that has no check.
const noCheckWords = "no check is run on the work"

// checkLines returns the commands of --check, or else the project's own test command once that is found.
func (r *run) checkLines() []string {
	if own := r.ownCheck.Load(); own != nil {
		return []string{*own}
	}
	return r.Checks
}

func (r *run) looksForCheck() bool { return !r.NoCheck && len(r.checkLines()) == 0 }

func (r *run) hasNoCheck() bool { return !r.PlanChecks && len(r.checkLines()) == 0 }

// findOwnCheck looks for the project's test command on the user's branch. What it finds holds
// for the rest of the run, so that no work escapes the check by deleting it.
func (r *run) findOwnCheck() error {
	if !r.looksForCheck() {
		return nil
	}
	tip, err := r.branch.Tip()
	if err != nil {
		return err
	}
	line, err := git.Read(r.git, func(repo *git.Repo) (string, error) { return gather.OwnCheck(repo, tip, r.branch.Here) })
	if err != nil {
		return fmt.Errorf("cannot look for the project's test command: %w", err)
	}
	if line != "" {
		r.ownCheck.CompareAndSwap(nil, &line)
		r.note("the check is `" + line + "`, the project's own; --check names another, and --no-check none")
	}
	return nil
}

// introduceChecks says which check the run has chosen, or that it has none.
func (r *run) introduceChecks() error {
	if err := r.findOwnCheck(); err != nil {
		return err
	}
	if r.hasNoCheck() && r.NoCheck {
		r.note(noCheckWords)
	} else if r.hasNoCheck() {
		r.note(noCheckWords + " until the project has a test command; name one with --check")
	}
	return nil
}
