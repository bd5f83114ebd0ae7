package gitstate

import (
	"errors"

	"github.com/gsd-state/gsd-state/gitstate/validate"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// A Problem is something wrong with a file. What says what is wrong, and Fix
// what to do about it. Line counts from 1, and a Warning does no harm yet.
type Problem problem.Problem

func (p Problem) Error() string { return problem.Problem(p).Error() }

// Problems are all that a check found.
type Problems []Problem

// Err returns those that are not warnings as one error, or nil.
func (ps Problems) Err() error {
	var errs []error
	for _, p := range ps {
		if !p.Warning {
			errs = append(errs, p)
		}
	}
	return problem.Join(errs)
}

func exportProblems(found problem.List, err error) (problems Problems, _ error) {
	for _, p := range found {
		problems = append(problems, Problem(p))
	}
	return problems, exportError(err)
}

// exportError lets a caller find a Problem in an error with errors.As.
func exportError(err error) error {
	if p, ok := errors.AsType[problem.Problem](err); ok {
		return problemError{err, Problem(p)}
	}
	return err
}

type problemError struct {
	error
	first Problem
}

func (e problemError) Unwrap() []error { return []error{e.error, e.first} }

// ValidateFile checks the structure of one file, which needs no repository.
func ValidateFile(name string) (Problems, error) { return exportProblems(validate.File(name)) }

// Validate checks the working files, and whether they are true to HEAD.
func (r *Repo) Validate() (Problems, error) {
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	return exportProblems(validate.Working(r.reader, head))
}

// ValidateRevision is Validate for the files of a commit.
func (r *Repo) ValidateRevision(revision string) (Problems, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	return exportProblems(validate.Committed(r.reader, commit, revision))
}

// ValidateStaged checks what a commit would hold. With changedOnly it passes
// over what HEAD holds too, which makes it next to free in most commits.
func (r *Repo) ValidateStaged(changedOnly bool) (Problems, error) {
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	return exportProblems(validate.Staged(r.reader, head, changedOnly))
}
