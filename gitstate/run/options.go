package run

import (
	"regexp"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
)

// Options are the flags of a run.
type Options struct {
	// Presets are the values of --agent, the preferred one first: each a known program and its
	// arguments. Agent is what follows "--": more arguments for a single preset, or else a
	// program and its arguments.
	Presets [][]string
	Agent   []string
	// Onto is the branch that work lands on, if not the one that is checked out.
	Onto string
	// Timeout bounds an attempt, CheckTimeout each check, and For the run.
	Timeout, CheckTimeout, For time.Duration
	// Idle, unless it is 0, is how long an agent may print nothing.
	Idle time.Duration
	schedule.Bounds
	// WaitOn, if set, matches the output of an agent that has met a rate limit.
	WaitOn *regexp.Regexp

	// Checks and Setup are shell commands.
	Checks     []string
	PlanChecks bool
	// NoCheck keeps a run without Checks from taking the project's own test command.
	NoCheck bool
	Jobs    int
	Setup   string
	// NoSetup keeps a run without Setup from choosing one by the project's lock files.
	NoSetup bool
	// Worktree copies only the ignored files that .worktreeinclude names.
	Worktree bool

	// Only names the lists, phases and tasks to work on. If it is empty, the run works on all.
	Only []string
	// Protect are patterns for the files that no agent may change or delete.
	Protect []string
	// Strict refuses the work that a report would flag.
	Strict bool

	// Settings, if set, is a note for the start of the run that says which saved flags apply.
	Settings string
	// Notify is a shell command for the events that a person wants to hear of.
	Notify string
	// Watch, if set, is called at each start of an agent, with a function that says what the agent is doing.
	Watch func(agent string, doing func() string)
	// Drain is closed to let the attempts under way finish, and start no more.
	Drain <-chan struct{}
	// Observe gets each event, one at a time.
	Observe func(runlog.Event)
}
