package main

import (
	"errors"

	"github.com/gsd-state/gsd-state/gitstate"
)

// inRepo runs work on the repository of the working directory.
func inRepo(work func(*gitstate.Repo) error) error {
	repo, err := gitstate.Open(".", say)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err = work(repo); errors.Is(err, gitstate.ErrUnknownOutcome) {
		return usageError(err.Error())
	}
	return err
}
