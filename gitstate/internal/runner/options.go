package runner

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// Options are the flags of a run.
type Options struct {
	// Agent is the program and its arguments.
	Agent []string
	// Timeout bounds an attempt, CheckTimeout each check, and For the run.
	Timeout, CheckTimeout, For time.Duration
	Bounds
	// WaitOn, if set, replaces the words by which a limit is known.
	WaitOn *regexp.Regexp

	// Checks and Setup are shell commands.
	Checks     []string
	PlanChecks bool
	Jobs       int
	Setup      string

	// Drain is closed to let the attempts end and start no more.
	Drain <-chan struct{}
	// Observe gets each event, one at a time.
	Observe func(runlog.Event)
}

// A Site says where a run takes place.
type Site struct {
	// Top is the working tree. From there, Here is the user's directory, in
	// which agents start, Planning the planning directory, and Root the one that
	// holds it.
	Top, Here, Planning, Root string
	// Workstream is empty unless the project is one.
	Workstream string
	Home       Home
}

// findAgent returns the agent's command line as it works from any directory.
func findAgent(args []string) ([]string, error) {
	program, err := exec.LookPath(args[0])
	if err != nil {
		return nil, fmt.Errorf("%w the agent: %w; name a program after --, such as `-- claude -p`", process.ErrStart, err)
	}
	program, err = filepath.Abs(program)
	return append([]string{program}, args[1:]...), err
}

// agentName is such as "claude-3fa2-1". The middle part tells apart the runs
// that may share a board.
func (r *run) agentName(slot int) string {
	given := os.Getenv(board.AgentVariable)
	if given != "" && r.Jobs == 1 {
		return given
	}
	program := filepath.Base(r.Agent[0])
	name := cmp.Or(given, strings.TrimSuffix(program, filepath.Ext(program)))
	if board.CheckAgent(name) != nil {
		name = "agent"
	}
	host, _ := os.Hostname()
	return fmt.Sprintf("%.60s-%.4s-%d", name, checksum(host+r.site.Top), slot+1)
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// slug makes a task's id fit for the name of a file or a branch. Different ids
// get different ones.
func slug(id string) string {
	plain := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, id)
	if plain == id && len(id) <= 60 {
		return id
	}
	return fmt.Sprintf("%.54s-%.6s", plain, checksum(id))
}
