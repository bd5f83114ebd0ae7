// Package run is "gsd-state run". A scheduler hands out steps. Each attempt works
// in a workspace of its step, and its work reaches the user's branch only through
// the gate: collect, judge, build, check, land.
package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/upgrade"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/markdown"
)

// minGitPatience is the least that one of the run's own git commands may take.
const minGitPatience = time.Minute

// A run is the state of one call of Run, and the worker of its scheduler.
type run struct {
	Options
	userBranch
	// programs are the agents, in the order in which they are preferred.
	programs  []program
	shell     func() (string, error)
	processes *process.Supervisor
	journal   *runlog.Journal
	origin    *workspace.Origin
	ignored   *workspace.Ignored

	// landingTurn is held from building a commit until the branch has moved to it,
	// so that no other job makes its checks useless. It guards the fields below it.
	landingTurn sync.Mutex
	checkDir    string
	// checksModify are the tracked files that the checks changed before the first agent.
	checksModify []string
	// isUnchecked is set if the checks do not read their workspace.
	isUnchecked bool
	// tipChecks counts the checks of the user's branch, and checkedTip is the last that passed.
	tipChecks  int
	checkedTip git.ID

	// ownCheck is the project's test command, once a run without --check has found it.
	ownCheck atomic.Pointer[string]
	// red is why the checks failed before the first agent.
	red                        *objection
	hasPassed, hasStartedAgent atomic.Bool
	ids                        atomic.Int64
	// setups says of each that was found whether it works.
	setups onceEach
	noted  onceEach
	// last is for the scheduler, once a killed run's landings have added to it.
	last map[string]runlog.Event

	// eventTurn guards the journal, Observe and the fields below it.
	eventTurn sync.Mutex
	unlanded  unlanded
	notifier  notifier
}

func newRun(dir string, options Options) (*run, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	r := &run{Options: options, shell: sync.OnceValues(findShell), last: map[string]runlog.Event{}, unlanded: unlanded{}}
	r.userBranch = userBranch{git: git.Client{Top: repo.Top}, home: HomeOf(repo), warn: r.noteWarning}
	runlog.Store(r.home).Replay(func(e runlog.Event) {
		remember(r.last, e)
		r.unlanded.add(e)
	})
	return r, nil
}

// Run works on the project of a directory until nothing is left that an agent can
// do, or it is stopped; its last event says which. The end of the context ends the
// attempts that are under way.
func Run(ctx context.Context, dir string, options Options) error {
	r, err := newRun(dir, options)
	if err != nil {
		return err
	}
	if len(r.Presets) == 0 {
		r.Agent = withScriptPath(dir, r.Agent)
	}
	if err := r.findPrograms(); err != nil {
		return err
	}
	lock, err := r.home.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	r.home.takeCommands() // they were meant for an earlier run
	if r.processes, err = process.Supervise(r.home.path("processes")); err != nil {
		return err
	}
	defer r.processes.Close()

	ctx, cancelAtEnd := context.WithTimeoutCause(ctx, r.For, errors.New("the run's "+runlog.Span(r.For)+" were over"))
	defer cancelAtEnd()
	ctx, stopNow := context.WithCancelCause(ctx)
	defer stopNow(nil)
	r.git.Exec = r.processes.Bounded(ctx, max(r.CheckTimeout, minGitPatience))

	var upgraded []string
	oldClaims, err := upgrade.Run(r.git, string(r.home), r.processes.Orphaned, func(message string) { upgraded = append(upgraded, message) })
	if err == nil {
		err = r.home.UndoKilledUpdate(r.git)
	}
	if err == nil {
		err = r.prepare(dir)
	}
	if err == nil {
		r.journal, err = runlog.Store(r.home).Begin(time.Now())
	}
	if err != nil {
		r.noteAll(upgraded)
		return err
	}
	defer r.journal.Close()
	r.emit(runlog.Event{Kind: runlog.Start, Agent: r.programNames(), Branch: r.branch, Log: r.journal.Dir})
	r.noteAll(upgraded)
	defer r.stayAwake(ctx)()
	end, err := r.schedule(ctx, stopNow, oldClaims)
	r.emit(end)
	r.notifier.wait()
	return err
}

func (r *run) findPrograms() (err error) {
	if r.programs, err = r.knownPrograms(); err != nil {
		return err
	}
	for i := range r.programs {
		if err := r.programs[i].find(); err != nil {
			return err
		}
	}
	if len(r.Checks) > 0 || r.PlanChecks || r.Setup != "" || r.Notify != "" {
		_, err = r.shell()
	}
	return err
}

// prepare learns all that the run needs of the user's checkout, and changes nothing.
func (r *run) prepare(dir string) (err error) {
	if r.site, err = locate(dir, r.Options); err != nil {
		return err
	}
	if err := r.git.CheckIdentity(); err != nil {
		return err
	}
	if r.signs, err = r.git.SignsCommits(); err != nil {
		return err
	}
	if r.origin, err = workspace.NewOrigin(r.git); err != nil {
		return err
	}
	r.checkDir = r.origin.Dir(checkName)
	if r.ignored, err = workspace.ListIgnored(r.git, workspace.CopyOptions{OnlyIncluded: r.Worktree, Skip: r.untracked}); err != nil {
		return fmt.Errorf("cannot list the ignored files: %w", err)
	}
	r.secrets = secret.New(os.Environ(), r.ignored.EnvFiles())
	return nil
}

// introduce tells what the user may not expect.
func (r *run) introduce() error {
	if r.Settings != "" {
		r.note(r.secrets.Mask(r.Settings))
	}
	r.introduceAgents()
	if err := r.prepareOnto(); err != nil {
		return err
	}
	if beside, why := r.origin.IsBeside(); !beside {
		r.note(fmt.Sprintf("the workspaces are in %s, since %s", filepath.Dir(r.checkDir), why))
	}
	own, err := workspace.Uncommitted(r.git, r.untracked)
	if len(own) > 0 {
		r.note("the agents and the checks do not see what you have not committed: " + notice.Abridge(own, notice.Few))
	}
	return errors.Join(err, r.introduceChecks())
}

// trySigning finds a signer that waits for a person before any agent has worked in vain.
func (r *run) trySigning() error {
	if !r.signs {
		return nil
	}
	tip, err := r.tip()
	if err != nil {
		return err
	}
	if _, err := r.git.Run("commit-tree", "-S", "-m", "Try the signer", string(tip)+"^{tree}"); err != nil {
		return fmt.Errorf("commits are signed here, and git cannot sign one unattended: %w; unlock the key in its agent first", err)
	}
	return nil
}

func (r *run) schedule(ctx context.Context, stopNow context.CancelCauseFunc, oldClaims []upgrade.Claim) (end runlog.Event, err error) {
	s := r.newScheduler()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	s.steer.commands, s.steer.poll, s.steer.drain, s.steer.cancel = r.home.takeCommands, poll.C, r.Drain, stopNow
	err = s.meanwhile(func() error {
		if err := errors.Join(r.introduce(), r.trySigning()); err != nil {
			return err
		}
		return r.recover(ctx, oldClaims)
	})
	if err != nil {
		return s.end(ctx, err), err
	}
	end, err = s.work(ctx)
	if r.isUnchecked {
		end.Unchecked = uncheckedWords
	} else if r.hasNoCheck() && r.hasStartedAgent.Load() {
		end.Unchecked = noCheckWords
	}
	if end.Unchecked != "" && end.Ending != runlog.Broke {
		end.Message += "; " + end.Unchecked
	}
	return end, errors.Join(err, s.meanwhile(func() error {
		r.tidy(ctx)
		return nil
	}))
}

func (r *run) newScheduler() *scheduler {
	s := newScheduler(r, wallClock{}, r.Jobs, r.Bounds, r.last)
	s.roster = newRoster(r.programLabels())
	s.self = os.Getenv(board.AgentVariable)
	return s
}

// FirstPrompt returns what the first agent of a run would be told, or "" after
// the event with which that run would end. It changes nothing.
func FirstPrompt(dir string, options Options) (string, error) {
	r, err := newRun(dir, options)
	if err != nil {
		return "", err
	}
	if err := r.prepare(dir); err != nil {
		return "", err
	}
	if len(options.Presets) > 0 {
		if r.programs, err = options.knownPrograms(); err != nil {
			return "", err
		}
		r.introduceAgents()
	}
	if err := r.introduceChecks(); err != nil {
		return "", err
	}
	s := r.newScheduler()
	steps, err := s.look()
	if err != nil {
		return "", err
	}
	if len(steps) == 0 {
		r.emit(s.end(context.Background(), nil))
		return "", nil
	}
	rec, err := r.recordOf(steps[0])
	if err != nil {
		return "", err
	}
	a := &attempt{step: steps[0], record: rec}
	if a.Start, err = r.tip(); err != nil {
		return "", err
	}
	earlier, err := r.git.BranchTip(rec.workBranch())
	if err != nil {
		return "", err
	}
	if earlier != "" {
		a.Prior = []git.ID{earlier}
	}
	return r.prompt(a, r.last[a.step.ID])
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
	if _, isFirst := r.noted.set(message, true); isFirst {
		r.emit(runlog.Event{Kind: runlog.Note, Message: message})
	}
}

func (r *run) noteAll(messages []string) {
	for _, message := range messages {
		r.note(message)
	}
}

// noteWarning passes on what is more than progress, which a run shows in its own way.
func (r *run) noteWarning(n notice.Notice) {
	if n.Level >= notice.Warning {
		r.note(n.Text)
	}
}

// onceEach keeps the first value that each key is given. It is safe for concurrent use.
type onceEach struct {
	mu     sync.Mutex
	values map[string]bool
}

func (o *onceEach) get(key string) (value, isSet bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	value, isSet = o.values[key]
	return value, isSet
}

// set returns the value that the key then has.
func (o *onceEach) set(key string, value bool) (kept, isFirst bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if earlier, isSet := o.values[key]; isSet {
		return earlier, false
	}
	if o.values == nil {
		o.values = map[string]bool{}
	}
	o.values[key] = value
	return value, true
}
