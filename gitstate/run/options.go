package run

import (
	"regexp"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
)

// Options are the flags of a run.
type Options struct {
	// Presets are the values of --agent, the preferred one first, as words: {"claude", "--model", "opus"}. Agent
	// is what follows "--": more arguments for a single preset, or else a whole command line.
	Presets [][]string
	Agent   []string
	// Onto is the branch that work lands on, if not the one that is checked out.
	Onto string
	// Timeout is the time limit for an agent's attempt, CheckTimeout for each check, and For for the whole run.
	Timeout, CheckTimeout, For time.Duration
	// Idle is how long an agent may print nothing before it is stopped. 0 is no limit.
	Idle time.Duration
	schedule.Bounds
	// WaitOn, if set, matches the output of an agent that has met a rate limit.
	WaitOn *regexp.Regexp

	// Checks are the shell commands that work must pass in order to land, such as "make test".
	Checks     []string
	PlanChecks bool
	// NoCheck turns off the default for an empty Checks, which is to find and run the project's own test command.
	NoCheck bool
	Jobs    int
	Setup   string
	// NoSetup keeps a run with no Setup command from running the install that a lock file calls for, like "npm ci".
	NoSetup bool
	// Worktree copies to a workspace only the git-ignored files that .worktreeinclude names. It also makes the
	// run claim each plan on the work board.
	Worktree bool

	// Only names the lists, phases and tasks to work on. If it is empty, the run works on all.
	Only []string
	// Protect are patterns for the files that no agent may change or delete.
	Protect []string
	// Strict refuses work about which "gsd-state report" would warn.
	Strict bool

	// Settings, if set, is a message shown at the start of the run, which says which saved flags apply.
	Settings string
	// Notify is a shell command that is run when a step is given up or needs a person, and when the run ends.
	Notify string
	// Watch, if set, is called at each start of an agent, with a function that says what the agent is doing.
	Watch func(agent string, doing func() string)
	// Drain is closed to let the attempts under way finish, and start no more.
	Drain <-chan struct{}
	// Observe gets each event, one at a time.
	Observe func(runlog.Event)
}
