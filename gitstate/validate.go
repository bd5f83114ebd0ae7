package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/validate"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// Validate checks that STATE.md and the other state files in the working tree are well formed, and agree with
// HEAD.
func (r *Repo) Validate() (problem.List, error) {
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	return validate.Working(r.reader, head)
}

// ValidateRevision is Validate for the files of a commit.
func (r *Repo) ValidateRevision(revision string) (problem.List, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	return validate.Committed(r.reader, commit, revision)
}

// ValidateStaged checks the staged files. With changedOnly it skips those that are the
// same in HEAD, so that it costs next to nothing in most commits.
func (r *Repo) ValidateStaged(changedOnly bool) (problem.List, error) {
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	return validate.Staged(r.reader, head, changedOnly)
}
