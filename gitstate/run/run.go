package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// A run is the state of one call of Run, and the worker of its scheduler.
type run struct {
	Options
	site      Site
	project   Project
	agent     Agent
	sh        string
	tree      worktree.Tree
	processes *process.Supervisor
	journal   *runlog.Journal
	// target is the user's branch, or "" for a detached HEAD.
	target string

	// landingTurn is held from an attempt's checks to its landing, so that no
	// other makes those useless. Rows do not wait for it.
	landingTurn sync.Mutex
	// branchTurn is held to move the user's branch, until the fold has replaced
	// its commit, and to read it. It guards lastOwn, the last commit that the run
	// landed or saw there, and lost, the plans that others have removed.
	branchTurn sync.Mutex
	lastOwn    git.ID
	lost       []string
	// worktreeTurn is held to add or remove a worktree, which git cannot do twice at once.
	worktreeTurn, eventTurn sync.Mutex

	attempts atomic.Int64
	said     sync.Map
	// passed is the last commit of the user's branch that the checks passed on.
	passed atomic.Pointer[git.ID]
	// tipChecks counts the checks of that branch. Red is why they failed there,
	// and changes only while no attempt is under way.
	tipChecks int
	red       *objection
	// hasLent is set once an attempt of this run has had the user's checkout.
	hasLent bool
	// last is for the scheduler, once the unfinished attempts have added to it.
	last map[string]runlog.Event
	// The eventTurn guards these.
	unlanded unlanded
	notifier notifier
}

// Tools are what a Project gets from its run.
type Tools struct {
	// Shield is for the git processes that change the repository.
	Shield func(*exec.Cmd)
	Note   func(message string)
}

func newRun(site Site, options Options) *run {
	r := &run{Options: options, site: site, tree: worktree.Tree{Top: site.Top}, last: map[string]runlog.Event{}, unlanded: unlanded{}}
	runlog.Store(site.Home).Replay(func(e runlog.Event) {
		remember(r.last, e)
		r.unlanded.add(e)
	})
	return r
}

// Run works on a project until nothing is left that an agent can do, or it is
// stopped; its last event says which. The end of the context ends the attempts
// that are under way.
func Run(ctx context.Context, site Site, open func(Tools) Project, options Options) (err error) {
	program, err := findProgram(options)
	if err != nil {
		return err
	}
	sh, err := findShell(options)
	if err != nil {
		return err
	}
	lock, err := site.Home.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	site.Home.takeCommands() // they were meant for an earlier run
	r := newRun(site, options)
	if r.processes, err = process.Supervise(site.Home.path("processes")); err != nil {
		return err
	}
	defer r.processes.Close()
	defer site.Home.dropSpares()
	// An unfinished attempt may be why the checkout is not ready.
	if len(site.Home.files("attempts")) == 0 {
		if err := r.checkCheckout(); err != nil {
			return err
		}
	}
	if r.journal, err = runlog.Store(site.Home).Begin(time.Now()); err != nil {
		return err
	}
	defer r.journal.Close()
	program.processes = r.processes
	r.sh, r.agent, r.tree.Prepare = sh, program, r.processes.Shield
	r.project = open(Tools{Shield: r.processes.Shield, Note: r.note})

	ctx, cancel := context.WithTimeoutCause(ctx, r.For, errors.New("the run's "+runlog.Span(r.For)+" were over"))
	defer cancel()
	r.emit(runlog.Event{Kind: runlog.Start, Agent: r.agent.Name(), Log: r.journal.Dir})
	r.introduce(program)
	end, err := r.schedule(ctx)
	r.emit(end)
	r.notifier.wait()
	return err
}

// introduce tells how the agent would be started in the user's checkout.
func (r *run) introduce(p program) {
	job, _ := r.jobIn(r.tree, r.BudgetUSD) // the first attempt meets the same error
	if words := p.introduction(job); words != "" {
		r.note(words)
	}
}

func (r *run) schedule(ctx context.Context) (end runlog.Event, err error) {
	s := r.newScheduler()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	s.steer.commands, s.steer.poll, s.steer.drain = r.site.Home.takeCommands, poll.C, r.Drain
	ctx, s.steer.cancel = context.WithCancelCause(ctx)
	defer s.steer.cancel(nil)

	hadUnfinished := len(r.site.Home.files("attempts")) > 0
	_, err = s.meanwhile(func() (*objection, error) { return nil, r.recover(ctx) })
	if err == nil && hadUnfinished {
		err = r.checkCheckout()
	}
	if err != nil {
		return s.end(ctx, err), err
	}
	r.target = r.tree.Branch()
	if r.lastOwn, err = r.tree.Head(); err != nil {
		return s.end(ctx, err), err
	}
	if r.Setup != "" && !r.UsesWorktrees() {
		r.note("--setup prepares worktrees, and is not run without --worktree or --jobs")
	}
	return s.work(ctx)
}

func (r *run) newScheduler() *scheduler {
	s := newScheduler(r, wallClock{}, r.Jobs, r.Bounds, r.last)
	s.self = os.Getenv(board.AgentVariable)
	return s
}

// checkCheckout refuses now what would end the run at its first outcome.
func (r *run) checkCheckout() error {
	tips, err := r.tree.Tips("")
	if err != nil {
		return err
	}
	folder := strings.TrimSuffix(BranchPrefix, "/")
	switch branch := r.tree.Branch(); {
	case r.tree.IsBusy():
		return errBusy
	case IsStepBranch(branch):
		return fmt.Errorf("%s is a step's branch; switch to the branch that the work is for", branch)
	case tips[folder] != "":
		return fmt.Errorf("the branch %s is in the way of the steps' branches; rename it with `git branch -m`", folder)
	}
	return r.tree.CanCommit()
}

// FirstPrompt returns what the first agent of a run would be told, or "" after
// the event with which that run would end. It changes nothing.
func FirstPrompt(site Site, open func(Tools) Project, options Options) (string, error) {
	r := newRun(site, options)
	r.project, r.target = open(Tools{Note: r.note}), r.tree.Branch()
	if err := r.checkCheckout(); err != nil {
		return "", err
	}
	if options.Preset != "" {
		known, err := options.Program()
		if err != nil {
			return "", err
		}
		r.introduce(program{Program: known, isPreset: true})
	}
	s, ctx := r.newScheduler(), context.Background()
	steps, err := s.look(ctx)
	if err != nil || len(steps) == 0 {
		r.emit(s.end(ctx, err))
		return "", err
	}
	a := &attempt{Step: steps[0], Branches: r.branchPrefix(r.target, steps[0])}
	if a.Prior, err = r.tree.Tip(a.workBranch()); err != nil {
		return "", err
	}
	return r.prompt(a, r.last[a.Step.ID])
}

func (r *run) isComplete(step Step) bool {
	tip, err := r.tree.Head()
	if err != nil {
		return false
	}
	review, err := r.project.Review(step, tip, tip)
	return err == nil && review.Complete
}

func (r *run) emit(e runlog.Event) {
	r.eventTurn.Lock()
	defer r.eventTurn.Unlock()
	e.Time = time.Now().UTC().Truncate(time.Millisecond)
	e.Message = markdown.OneLine(e.Message)
	if r.journal != nil {
		r.journal.Write(e)
	}
	if r.Observe != nil {
		r.Observe(e)
	}
	r.unlanded.add(e)
	r.notify(e)
}

// note says a thing once, however many attempts come across it.
func (r *run) note(message string) {
	if _, said := r.said.LoadOrStore(message, true); !said {
		r.emit(runlog.Event{Kind: runlog.Note, Message: message})
	}
}
