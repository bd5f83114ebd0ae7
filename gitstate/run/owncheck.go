package run

import (
	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

// noCheckWords are said at the start and the end of a run that has no check.
const noCheckWords = "no check is run on the work"

// checkLines returns the commands of --check, or else the project's own once that is found.
func (r *run) checkLines() []string {
	if own := r.ownCheck.Load(); own != nil {
		return []string{*own}
	}
	return r.Checks
}

func (r *run) looksForCheck() bool { return !r.NoCheck && len(r.checkLines()) == 0 }

func (r *run) hasNoCheck() bool { return !r.PlanChecks && len(r.checkLines()) == 0 }

// checkLinesAt is checkLines for a commit, which may bring the project's first test command.
func (r *run) checkLinesAt(commit git.ID) ([]string, error) {
	if !r.looksForCheck() {
		return r.checkLines(), nil
	}
	line, err := git.Read(r.git, func(repo *git.Repo) (string, error) { return gather.OwnCheck(repo, commit, r.here) })
	if err != nil {
		return nil, err
	}
	if line == "" {
		return nil, nil
	}
	return []string{line}, nil
}

// findOwnCheck looks on the user's branch. What it finds holds for the rest of the
// run, so that no work escapes a check by deleting it.
func (r *run) findOwnCheck() error {
	if !r.looksForCheck() {
		return nil
	}
	tip, err := r.tip()
	if err != nil {
		return err
	}
	lines, err := r.checkLinesAt(tip)
	if len(lines) > 0 {
		r.ownCheck.CompareAndSwap(nil, &lines[0])
		r.note("the check is `" + lines[0] + "`, the project's own; --check names another, and --no-check none")
	}
	return err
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
