package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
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
	agent.Job
	Dir string
	// Env is added to our own environment.
	Env []string
	// Log is the file for its output.
	Log string
	// Watch is given a function that says what the agent is doing.
	Watch func(doing func() string)
}

// An Exit is what only the agent's process can tell. It is saved with the attempt.
type Exit struct {
	// Status is such as "exit status 2", and Cut what ended the agent if it did
	// not end by itself.
	Status, Cut string
	// Failed is set if it ended by itself, with an error.
	Failed bool
	agent.Report
}

// runAgent has the agent work in the attempt's place, for as long as it may.
func (r *run) runAgent(ctx context.Context, a *attempt, prompt string, budget float64) (Exit, error) {
	job, err := r.jobIn(r.treeOf(a), budget)
	if err != nil {
		return Exit{}, err
	}
	job.Prompt, job.Env, job.Log = prompt, r.environment(a), a.Log
	job.Watch = func(doing func() string) {
		if r.Watch != nil {
			r.Watch(a.Agent, doing)
		}
	}
	event := a.event(runlog.Attempt, "")
	event.Log = a.Log
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	exit, err := r.agent.Work(ctx, job)
	if budget > 0 && exit.Usage.CostUSD == nil && exit.Usage.Tokens > 0 {
		r.note(a.Step.ID + ": the agent named no cost for an attempt, so --budget does not count that")
	}
	return exit, err
}

// jobIn returns the part of a job that depends on its place.
func (r *run) jobIn(tree worktree.Tree, budget float64) (job Job, err error) {
	job.Dir, job.BudgetUSD = filepath.Join(tree.Top, r.site.Here), budget
	if job.Dir != filepath.Clean(tree.Top) {
		job.Top = tree.Top
	}
	job.Writable, err = tree.GitDirs()
	return job, err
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
