package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// An Agent is started anew for each attempt.
type Agent interface {
	// Name is that of its program.
	Name() string
	// Work returns once the agent has ended, by itself or with the context. Its
	// error is for one that could not be started.
	Work(ctx context.Context, job Job) (Exit, error)
}

// A Job is one start of an agent.
type Job struct {
	Prompt string
	Dir    string
	// Env is added to our own environment.
	Env []string
	// Log is the file for its output.
	Log string
}

// An Exit is what only the agent's process can tell. It is saved with the attempt.
type Exit struct {
	// Status is such as "exit status 2", and Cut what ended the agent if it did
	// not end by itself.
	Status, Cut string
	// Limit is the line of its output that names one.
	Limit string
	// Output is the last lines.
	Output string
}

// A program is an Agent that reads its prompt from standard input.
type program struct {
	args      []string
	waitOn    *regexp.Regexp
	processes *process.Supervisor
}

func (p program) Name() string { return filepath.Base(p.args[0]) }

func (p program) Work(ctx context.Context, job Job) (Exit, error) {
	result, err := p.processes.Run(ctx, process.Command{Args: p.args, Dir: job.Dir, Env: job.Env, Input: job.Prompt, Log: job.Log})
	exit := Exit{Status: result.Status, Limit: findLimit(result.Tail, job.Prompt, p.waitOn), Output: lastLines(result.Tail)}
	if result.Cut != nil {
		exit.Cut = result.Cut.Error()
	}
	return exit, err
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

// runAgent has the agent work in the attempt's place, for as long as it may.
func (r *run) runAgent(ctx context.Context, a *attempt, prompt string) (Exit, error) {
	event := a.event(runlog.Attempt, "")
	event.Log = a.Log
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	return r.agent.Work(ctx, Job{Prompt: prompt, Dir: filepath.Join(r.treeOf(a).Top, r.site.Here), Env: r.environment(a), Log: a.Log})
}

// agentName is such as "claude-3fa2-1". The middle part tells apart the runs
// that may share a board.
func (r *run) agentName(slot int) string {
	given := os.Getenv(board.AgentVariable)
	if given != "" && r.Jobs == 1 {
		return given
	}
	program := r.agent.Name()
	name := cmp.Or(given, strings.TrimSuffix(program, filepath.Ext(program)))
	if board.CheckAgent(name) != nil {
		name = "agent"
	}
	host, _ := os.Hostname()
	return fmt.Sprintf("%.60s-%.4s-%d", name, checksum(host+r.site.Top), slot+1)
}
