package project

import (
	"os"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// RunVariable names the working tree in the environment of a run's agents and checks.
const RunVariable = "GSD_STATE_RUN"

// IsAttempt reports whether a run has started this process, to work in a working
// tree. The state there is behind until the work lands, and that is as it should be.
func IsAttempt(repo *git.Repo) bool { return os.Getenv(RunVariable) == repo.Top }
