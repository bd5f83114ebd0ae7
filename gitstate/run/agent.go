package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// runAgent writes the prompt, and runs the agent in the attempt's workspace until it exits or times out.
func (r *run) runAgent(ctx context.Context, a *attempt, o schedule.Order) (exit agent.Exit, err error) {
	job := r.jobIn(a.workspace, o.BudgetUSD)
	job.Env = r.environment(a, a.workspace)
	if job.Prompt, err = r.prompt(a, o.Last); err != nil {
		return exit, err
	}
	a.Log = r.logName(a) + ".log"
	if err := r.enter(a, working); err != nil {
		return exit, err
	}
	event := a.event(runlog.Attempt, "")
	event.Log = a.Log
	r.Emit(event)
	r.hasStartedAgent.Store(true)

	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	if exit, err = r.startAgent(ctx, a, r.programs[o.Agent], job); err != nil {
		return exit, err
	}
	if o.BudgetUSD > 0 && exit.Usage.CostUSD == nil && exit.Usage.Tokens > 0 {
		r.note(a.step.ID + ": the agent named no cost for an attempt, so --budget does not count that")
	}
	return exit, nil
}

// jobIn describes one start of an agent in the workspace w. The caller adds the prompt and the environment.
func (r *run) jobIn(w *workspace.Workspace, budget float64) agent.Job {
	job := agent.Job{Workspace: w.Git.Top, Checkout: r.git.Top, Dir: w.Path(r.branch.Here), Writable: w.Writable(), BudgetUSD: budget, Timeout: r.Timeout}
	if r.branch.Here != "." {
		job.Top = w.Git.Top
	}
	return job
}

// startAgent runs the agent's program until it exits or ctx ends. It returns an error only if it cannot start it.
func (r *run) startAgent(ctx context.Context, a *attempt, p program, job agent.Job) (agent.Exit, error) {
	command := p.Command(job)
	if err := command.File.Write(); err != nil {
		return agent.Exit{}, fmt.Errorf("cannot write the settings for %s: %w", p.Name(), err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	env := slices.Concat(job.Env, command.Env)
	ask := r.asker(p, job.Dir, env)
	var reader *agent.Reader
	var counting sync.WaitGroup
	readOutput := func(log io.Writer) io.WriteCloser {
		if p.isPreset {
			fmt.Fprintln(log, "$", commandLine(command))
		}
		reader = agent.Read(p.Program, job, log)
		reader.OnOverspent = func() { stop(errors.New("its share of --budget was spent")) }
		if r.Watch != nil {
			r.Watch(a.Agent, reader.Doing)
		}
		if job.BudgetUSD > 0 {
			counting.Go(func() { keepCounting(ctx, reader, ask) })
		}
		return reader
	}
	result, err := r.processes.Run(ctx, process.Command{
		Args: append([]string{p.file}, command.Args[1:]...), Dir: job.Dir, Env: env,
		Input: job.Prompt, Log: a.Log, Idle: r.Idle, Interrupt: command.Interrupt, Filter: readOutput,
	})
	stop(nil)
	counting.Wait()
	if err != nil {
		return agent.Exit{}, err
	}
	if err := reader.CountSubagents(ask); err != nil {
		r.note("the cost of an attempt leaves out its subagents: " + err.Error())
	}
	exit := agent.Exit{Status: result.Status, Failed: !result.OK && result.Cut == nil}
	exit.Report = reader.Report(exit.Failed, r.WaitOn)
	if result.Cut != nil {
		exit.Cut = result.Cut.Error()
	}
	return exit, nil
}

// countInterval is how often subagents' costs are looked up, to stop them soon after --budget is spent.
const countInterval = 20 * time.Second

// keepCounting adds the cost of the agent's subagents to the reader's total at each countInterval, until ctx ends.
func keepCounting(ctx context.Context, reader *agent.Reader, ask agent.Asker) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(countInterval):
			_ = reader.CountSubagents(ask) // if this keeps failing, the count after the attempt reports it
		}
	}
}

// asker returns a function that runs the agent's program for a short answer, such as a session's cost. The
// function works even after the run is stopped, since a stopped attempt has cost something too.
func (r *run) asker(p program, dir string, env []string) agent.Asker {
	return func(args ...string) ([]byte, error) {
		var answer bytes.Buffer
		cmd := exec.Command(p.file, args...)
		cmd.Dir, cmd.Env, cmd.Stdout = dir, append(os.Environ(), env...), &answer
		err := r.processes.Bounded(context.Background(), time.Minute)(cmd)
		return answer.Bytes(), err
	}
}
