package project

import "github.com/gsd-state/gsd-state/gitstate/git"

// IsAttempt reports whether a working tree is one of a run's workspaces. The state
// there is behind until the work lands, and that is as it should be.
func IsAttempt(repo *git.Repo) bool { return repo.WorkspaceOf() != "" }
