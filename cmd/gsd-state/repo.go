package main

import (
	"errors"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
)

// inRepo runs work on the repository of the working directory.
func inRepo(work func(*gitstate.Repo) error) error {
	repo, err := gitstate.Open(".", say)
	if err != nil {
		return err
	}
	defer repo.Close()
	err = work(repo)
	if errors.Is(err, history.ErrUnknownOutcome) {
		return usageError(err.Error())
	}
	return err
}

// inGit is inRepo for work that needs neither the settings nor a project.
func inGit(work func(*git.Repo) error) error {
	repo, err := git.Open(".")
	if err != nil {
		return err
	}
	defer repo.Close()
	return work(repo)
}
