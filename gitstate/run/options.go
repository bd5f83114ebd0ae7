package run

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Options are the flags of a run.
type Options struct {
	// Presets name known programs, each with its own arguments, in the order in
	// which they are preferred. Agent is more arguments for a single one of those,
	// or else a program and its arguments.
	Presets [][]string
	Agent   []string
	// Onto is the branch that work lands on, if not the one that is checked out.
	Onto string
	// Timeout bounds an attempt, CheckTimeout each check, and For the run.
	Timeout, CheckTimeout, For time.Duration
	// Idle, unless it is 0, is how long an agent may print nothing.
	Idle time.Duration
	Bounds
	// WaitOn, if set, replaces the words by which a limit is known.
	WaitOn *regexp.Regexp

	// Checks and Setup are shell commands.
	Checks     []string
	PlanChecks bool
	// NoCheck keeps a run without Checks from taking the project's own test command.
	NoCheck bool
	Jobs    int
	Setup   string
	// NoSetup keeps the run from choosing one.
	NoSetup bool
	// Worktree copies only the ignored files that .worktreeinclude names.
	Worktree bool

	// Only names the lists, phases and tasks to work on. None is all.
	Only []string
	// Protect are patterns for the files that no agent may change or delete.
	Protect []string
	// Strict refuses the work that a report would flag.
	Strict bool

	// Settings, if set, is said at the start.
	Settings string
	// Notify is a shell command for the events that a person wants to hear of.
	Notify string
	// Watch, if set, is called at each start of an agent, with a function that says what that is doing.
	Watch func(agent string, doing func() string)
	// Drain is closed to let the attempts end and start no more.
	Drain <-chan struct{}
	// Observe gets each event, one at a time.
	Observe func(runlog.Event)
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// plainName makes a task's id fit for the name of a file or a branch.
func plainName(id string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, id)
}

// slug is a plainName that differs for different ids.
func slug(id string) string {
	plain := plainName(id)
	if plain == id && len(id) <= 60 {
		return id
	}
	return fmt.Sprintf("%.54s-%.6s", plain, checksum(id))
}
