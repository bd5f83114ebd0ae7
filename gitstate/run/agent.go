package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An Exit is what only the agent's process can tell. It is saved with the attempt.
type Exit struct {
	// Status is such as "exit status 2", and Cut what ended the agent if it did
	// not end by itself.
	Status, Cut string
	// Failed is set if it ended by itself, with an error.
	Failed bool
	agent.Report
}

// runAgent has the agent work in the attempt's workspace, for as long as it may.
func (r *run) runAgent(ctx context.Context, a *attempt, o order) (exit Exit, err error) {
	job := r.jobIn(a.workspace, o.budget)
	job.Env = r.environment(a, a.workspace)
	if job.Prompt, err = r.prompt(a, o.last); err != nil {
		return Exit{}, err
	}
	a.Log = r.logName(a) + ".log"
	if err := r.enter(a, working); err != nil {
		return Exit{}, err
	}
	event := a.event(runlog.Attempt, "")
	event.Log = a.Log
	r.emit(event)
	r.hasStartedAgent.Store(true)

	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	exit, err = r.programs[o.program].work(ctx, r.processes, start{job, a.Log, func(doing func() string) {
		if r.Watch != nil {
			r.Watch(a.Agent, doing)
		}
	}, r.note})
	if o.budget > 0 && exit.Usage.CostUSD == nil && exit.Usage.Tokens > 0 {
		r.note(a.step.ID + ": the agent named no cost for an attempt, so --budget does not count that")
	}
	return exit, err
}

// jobIn returns a job but for its prompt.
func (r *run) jobIn(w *workspace.Workspace, budget float64) agent.Job {
	job := agent.Job{Workspace: w.Git.Top, Checkout: r.git.Top, Dir: w.Path(r.here), Writable: w.Writable(), BudgetUSD: budget, Timeout: r.Timeout}
	if r.here != "." {
		job.Top = w.Git.Top
	}
	return job
}

// introduceAgents tells how each is started.
func (r *run) introduceAgents() {
	example, _ := r.origin.Open(r.origin.Dir("STEP"))
	for _, p := range r.programs {
		if words := p.introduction(r.jobIn(example, r.BudgetUSD)); words != "" {
			r.note(words)
		}
	}
}

// programLabels tells apart the agents of one name by their arguments.
func (r *run) programLabels() []string {
	names := seq.Map(r.programs, program.Name)
	if len(seq.Distinct(names)) == len(names) {
		return names
	}
	return seq.Map(r.Presets, func(words []string) string { return r.secrets.Mask(strings.Join(words, " ")) })
}

func (r *run) programNames() string { return strings.Join(r.programLabels(), ", then ") }

// agentName is such as "claude-3fa2-1". The middle part tells apart the runs
// that may share a board.
func (r *run) agentName(p program, slot int) string {
	given := os.Getenv(board.AgentVariable)
	if given != "" && r.Jobs == 1 {
		return given
	}
	name := cmp.Or(given, strings.TrimSuffix(p.Name(), filepath.Ext(p.Name())))
	if board.CheckAgent(name) != nil {
		name = "agent"
	}
	host, _ := os.Hostname()
	return fmt.Sprintf("%.60s-%.4s-%d", name, checksum(host+r.git.Top), slot+1)
}
