package runner

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// A run is the state of one call of Run.
type run struct {
	Options
	site      Site
	project   Project
	tree      worktree.Tree
	processes *process.Supervisor
	journal   *runlog.Journal

	// branchTurn is held to move the user's branch, and worktreeTurn to add or
	// remove a worktree, which git cannot do twice at once.
	branchTurn, worktreeTurn, eventTurn sync.Mutex
	// headTurn is held while HEAD is a commit that its fold may yet replace. No
	// attempt must start from that one.
	headTurn sync.Mutex
	notes    sync.Map

	// last is each step's last attempt that is worth telling the next of. Only
	// the scheduler uses it.
	last map[string]runlog.Event
}

// Tools are what a Project gets from its run.
type Tools struct {
	// Shield is for the git processes that change the repository.
	Shield func(*exec.Cmd)
	Note   func(message string)
}

func newRun(site Site, options Options) *run {
	r := &run{Options: options, site: site, tree: worktree.Tree{Top: site.Top}, last: map[string]runlog.Event{}}
	runlog.Store(site.Home).Replay(r.remember)
	return r
}

// Run works on a project until nothing is left that an agent can do, or it is
// stopped; its last event says which. The end of the context ends the attempts
// that are under way.
func Run(ctx context.Context, site Site, open func(Tools) Project, options Options) (err error) {
	if options.Agent, err = findAgent(options.Agent); err != nil {
		return err
	}
	lock, err := site.Home.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	r := newRun(site, options)
	if r.processes, err = process.Supervise(site.Home.path("processes")); err != nil {
		return err
	}
	defer r.processes.Close()
	if r.journal, err = runlog.Store(site.Home).Begin(time.Now()); err != nil {
		return err
	}
	defer r.journal.Close()
	r.tree.Prepare = r.processes.Shield
	r.project = open(Tools{Shield: r.processes.Shield, Note: r.note})

	ctx, cancel := context.WithTimeoutCause(ctx, r.For, errors.New("the run's "+runlog.Span(r.For)+" were over"))
	defer cancel()
	r.emit(runlog.Event{Kind: runlog.Start, Agent: filepath.Base(r.Agent[0]), Log: r.journal.Dir})
	s := newScheduler(r)
	if err = r.recover(ctx); err == nil {
		err = s.work(ctx)
	}
	r.emit(s.end(ctx, err))
	return err
}

// FirstPrompt returns what the first agent of a run would be told, or "" after
// the event with which that run would end. It changes nothing.
func FirstPrompt(site Site, open func(Tools) Project, options Options) (string, error) {
	r := newRun(site, options)
	r.project = open(Tools{Note: r.note})
	s := newScheduler(r)
	steps, err := s.look()
	if err != nil || len(steps) == 0 {
		r.emit(s.end(context.Background(), err))
		return "", err
	}
	a := &attempt{Step: steps[0]}
	if a.Base, err = r.tree.Head(); err != nil {
		return "", err
	}
	return r.prompt(a, r.last[a.Step.ID])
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
}

// note says a thing once, however many attempts come across it.
func (r *run) note(message string) {
	if _, said := r.notes.LoadOrStore(message, true); !said {
		r.emit(runlog.Event{Kind: runlog.Note, Message: message})
	}
}
