// Package runner is the loop of "gsd-state run". It starts an agent for each
// attempt at a step, and lets git and the checks decide what came of it.
package runner

import (
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// A Project is what the loop needs of the plans in one working tree. Each call
// sees HEAD as it is then, and calls may overlap.
type Project interface {
	// Standing lists the steps that can be worked on, leaving out those that
	// are passed over and all that depends on them.
	Standing(passOver map[string]bool) (Standing, error)
	// Brief is what "resume" would tell an agent if the step were next.
	Brief(step Step, agent string) (string, error)
	// Review says how a step stands, and what was completed since a commit, if any.
	Review(step Step, since git.ID) (Review, error)

	// Fold brings the state up to a HEAD that was just made, as a hook would.
	Fold() error
	// Record commits a row and nothing else.
	Record(row Row) error
	// TakeBack commits a row, and undoes what has marked these steps complete
	// since a commit. All else stays.
	TakeBack(steps []Step, since git.ID, row Row) error

	// Claim claims a plan on the board, or says why it cannot.
	Claim(step Step, agent string) (refusal string, err error)
	// Release ends the agent's claim. The board then says what HEAD does.
	Release(step Step, agent string) error

	// In returns the same project in another worktree of the clone.
	In(top string) Project
	worktree.Files
}

// A Standing is where a project stands.
type Standing struct {
	// Steps are best first. Only plans can be worked on side by side.
	Steps []Step
	Plans runlog.Plans
	Done  bool
	// Next describes what comes next if nothing is passed over.
	Next string
}

// A Review is how a step stands after an attempt.
type Review struct {
	Complete bool
	// Person says why it now needs one.
	Person string
	// Plans are all that were completed, asked for or not.
	Plans []Step
}

// A Row is an outcome for the history.
type Row struct {
	Outcome   history.Outcome
	Task, Why string
	// Time is zero for now.
	Time time.Time
	// Attempt is the value of AttemptTrailer.
	Attempt string
}

// AttemptTrailer names the attempt that a commit records, so that the run after
// a crash does not record it again.
const AttemptTrailer = "GSD-Run"
