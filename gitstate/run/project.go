// Package run is the loop of "gsd-state run". A scheduler hands out steps.
// Each attempt works on a branch of its step, and its work reaches the user's
// branch only through the gate: collect, merge, judge, check, land.
//
// It names no format of plans and no agent: see Project and Agent.
package run

import (
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A Project is what a run needs of the plans in its scope. Calls may overlap.
// Plans that git does not track are always those on disk.
type Project interface {
	// Standing lists the steps that can be worked on as of a commit, leaving out
	// those that are passed over and all that depends on them.
	Standing(at git.ID, passOver map[string]bool) (Standing, error)
	// Brief is what "resume" would tell an agent in a working tree if the step were next.
	Brief(top string, step Step, agent string) (string, error)
	// Review says what happened to the plans from one commit to another, and how
	// a step stands then. The first may be one of SavePlans.
	Review(step Step, before, after git.ID) (Review, error)
	// Flags returns the reasons to doubt a change. Work is expected of it only if
	// it completes a step that is a plan.
	Flags(step string, before, after git.ID, checks []string) ([]string, error)

	// SavePlans returns a commit that is HEAD with the plans that git does not
	// track, and their paths. It returns none if git tracks them.
	SavePlans() (saved git.ID, paths []string, err error)
	// RestorePlans puts those back, and moves what had changed to a directory.
	RestorePlans(saved git.ID, aside string) (changed bool, err error)

	// Fold brings the state up to a HEAD that was just made, as a hook would.
	Fold() error
	// Record commits a row at HEAD, and nothing else.
	Record(row Row) error

	// Claim claims a plan on the board, or says why it cannot.
	Claim(step Step, agent string) (refusal string, err error)
	// Release ends the agent's claim. The board then says what HEAD does.
	Release(step Step, agent string) error
	// CloseItems completes the board's items of some plans.
	CloseItems(plans []string) error

	worktree.Files
}

// A Step is a plan to execute, or a phase to plan or to verify. It is saved with
// its attempt. Its paths are from the top of the working tree.
type Step struct {
	// ID is its task in the history, and List the list or phase that it is in.
	ID, Title, List string
	IsPlan          bool
	// Task tells an agent what to do, and Finish how to mark that complete.
	Task, Finish string
	// Awaits is the state of its phase that a step which is no plan must end.
	Awaits string
	// State are the files and directories in which a change is no progress.
	State []string
	// Checks are a plan's own, for the prompt.
	Checks []string
	// Person says why the step needs one, and Holder who has claimed it.
	Person, Holder string
	// Next is the Project's own account of it, which only Brief needs.
	Next Next `json:"-"`
}

// Next is a step as the plans have it.
type Next interface{ TaskID() string }

// A Standing is where the run's scope stands.
type Standing struct {
	// Steps are best first. Only plans can be worked on side by side.
	Steps []Step
	// Plans are the numbers of the whole project.
	Plans runlog.Plans
	Done  bool
	// Scope names what is to be done, and Next what comes next if nothing is passed over.
	Scope, Next string
	// State are the files and directories that hold plans and no code.
	State []string
}

// A Review is what became of the plans, and of one step among them.
type Review struct {
	gate.Plans
	Complete bool
	// Summary is the file that completes the step, if it is no box.
	Summary string
	// Planned is set if there are new plans.
	Planned bool
	// Others are the completed plans but the step.
	Others []string
	// Dropped are those of the removed plans that were open, and in the scope.
	Dropped []string
	// Undone is set if the commits on the way complete a plan that ends up open.
	Undone bool
	// Person says why the step now needs one.
	Person string
	// HasNext is set if its list has further work for an agent.
	HasNext bool
	// Checks are the completed plans' own, as they were before, so that an agent
	// cannot ease them.
	Checks []string
	// Untracked are the changes to plans that git does not track.
	Untracked []worktree.Change
}

// A Row is an outcome for the history.
type Row struct {
	Outcome   history.Outcome
	Task, Why string
	// Time is zero for now.
	Time time.Time
	// Attempt is the value of AttemptTrailer.
	Attempt string
	// Note is set if the row is a question or an answer.
	Note *history.Note `json:",omitempty"`
}

// AttemptTrailer names the attempt that a commit records or lands, so that the
// run after a crash does not do that again.
const AttemptTrailer = "GSD-Run"
