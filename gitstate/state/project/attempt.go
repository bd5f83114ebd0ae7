package project

import "github.com/gsd-state/gsd-state/gitstate/git"

// IsAttempt reports whether a working tree is one of a run's workspaces. STATE.md is not
// updated there, but when the work lands.
func IsAttempt(repo *git.Repo) bool { return repo.WorkspaceOf() != "" }
