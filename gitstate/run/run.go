// Package run is "gsd-state run". A scheduler hands out steps. Each attempt works in a
// clone of its own, and its work reaches the user's branch only through the gate:
// collect, judge, build, check, land.
package run

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/migrate"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// minGitTimeout is the least time that one of the run's own git commands is given.
const minGitTimeout = time.Minute

// A run is the state of one call of Run. It implements schedule.Worker: the scheduler calls it to make attempts.
type run struct {
	Options
	// git runs in the user's checkout.
	git    git.Client
	home   Home
	branch *branch.Writer
	scope  *scope
	// protected has the patterns of --protect, as lines for a .gitignore at the top of the checkout.
	protected []string
	// uncommitted are the plans that the user has completed in the checkout, but not committed.
	uncommitted []string

	// programs are the agents, the preferred one first.
	programs  []program
	shell     func() (string, error)
	processes *process.Supervisor
	journal   *runlog.Journal
	origin    *workspace.Origin
	ignored   *workspace.Ignored

	// landingTurn is held from building a commit until the branch has moved to it, so that no
	// other job moves the branch during the checks. It guards checks.
	landingTurn sync.Mutex
	checks      checkState

	// ownCheck is the project's test command, once a run without --check has found it.
	ownCheck atomic.Pointer[string]
	// firstFailure is why the checks failed before the first agent, if they did.
	firstFailure                          *gate.Refusal
	hasPassed, hasStartedAgent, hasLanded atomic.Bool
	ids                                   atomic.Int64
	// last has, by step, how its last attempt in earlier runs ended. Once work begins, only the scheduler uses the map.
	last schedule.LastAttempts

	// mu guards the journal, Observe and the fields below.
	mu sync.Mutex
	// noted are the messages that note has shown, so that none is shown twice.
	noted map[string]bool
	// setupWorks says, for each detected install like "npm ci" that was tried, whether to keep using it.
	setupWorks map[string]bool
	// carriedWork has the commits of each carried step, by task.
	carriedWork map[string]work
	unlanded    unlandedUsage
	notifier    notifier
}

func newRun(repo *git.Repo, options Options) *run {
	r := &run{
		Options: options, git: git.Client{Top: repo.Top}, home: HomeOf(repo), shell: sync.OnceValues(findShell),
		last: schedule.LastAttempts{}, noted: map[string]bool{}, setupWorks: map[string]bool{},
		carriedWork: map[string]work{}, unlanded: unlandedUsage{},
	}
	runlog.Store(r.home).Replay(func(e runlog.Event) {
		r.last.Add(e)
		r.unlanded.add(e)
	})
	return r
}

// Run works on a project until nothing is left that an agent can do, or until it is stopped.
// Its last event says which. The end of the context ends the attempts under way.
func Run(ctx context.Context, repo *git.Repo, options Options) error {
	r := newRun(repo, options)
	if len(r.Presets) == 0 {
		r.Agent = withScriptPath(repo.Path(repo.Prefix), r.Agent)
	}
	if err := r.findPrograms(); err != nil {
		return err
	}
	lock, err := r.home.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	r.home.takeCommands() // discard any stop command or the like that was meant for an earlier run
	if r.processes, err = r.home.supervise(); err != nil {
		return err
	}
	defer r.processes.Close()

	ctx, cancelAtEnd := context.WithTimeoutCause(ctx, r.For, errors.New("the run's "+runlog.Span(r.For)+" were over"))
	defer cancelAtEnd()
	ctx, stopNow := context.WithCancelCause(ctx)
	defer stopNow(nil)
	r.git.Exec = r.processes.Bounded(ctx, max(r.CheckTimeout, minGitTimeout))

	// Messages from cleaning up after an older release wait until the run's log is open, which it never is if the
	// run cannot start.
	var upgradeNotes []string
	oldClaims, err := migrate.Run(r.git, string(r.home), r.processes.Orphaned, func(note string) { upgradeNotes = append(upgradeNotes, note) })
	if err == nil {
		err = r.beginJournal(repo)
	}
	for _, note := range upgradeNotes {
		r.note(note)
	}
	if err != nil {
		return err
	}
	defer r.journal.Close()
	allowSleep := r.stayAwake(ctx)
	defer allowSleep()
	end, err := r.schedule(ctx, stopNow, oldClaims)
	r.Emit(end)
	r.notifier.wait()
	return err
}

func (r *run) beginJournal(repo *git.Repo) (err error) {
	if err := branch.UndoKilledUpdate(repo, r.git); err != nil {
		return err
	}
	if err := r.prepare(repo.Path(repo.Prefix)); err != nil {
		return err
	}
	if r.journal, err = runlog.Store(r.home).Begin(time.Now()); err != nil {
		return err
	}
	r.Emit(runlog.Event{Kind: runlog.Start, Agent: strings.Join(r.programLabels(), ", then "), Branch: r.branch.Name, Log: r.journal.Dir})
	return nil
}

// schedule recovers from killed runs, works through the steps and tidies up. It returns the run's End event.
func (r *run) schedule(ctx context.Context, stopNow context.CancelCauseFunc, oldClaims []migrate.Claim) (runlog.Event, error) {
	poll := time.NewTicker(commandInterval)
	defer poll.Stop()
	s := r.newScheduler(schedule.Controls{Commands: r.home.takeCommands, Poll: poll.C, Drain: r.Drain, Cancel: stopNow})
	err := s.Meanwhile(func() error {
		if err := errors.Join(r.introduce(), r.trySigning()); err != nil {
			return err
		}
		if err := r.recover(ctx, oldClaims); err != nil {
			return err
		}
		return r.readUncommitted()
	})
	if err != nil {
		return s.End(ctx, err), err
	}
	end, err := s.Work(ctx)
	if end.Ending == runlog.Done && len(r.Only) > 0 {
		end.Message += " within --only"
	}
	end.Unchecked = r.whyUnchecked()
	if end.Unchecked != "" && end.Ending != runlog.Broke {
		end.Message += "; " + end.Unchecked
	}
	if tidyErr := s.Meanwhile(func() error { return r.tidy(ctx) }); tidyErr != nil {
		r.note("the next run tidies up after this one: " + tidyErr.Error())
	}
	return end, err
}

func (r *run) newScheduler(controls schedule.Controls) *schedule.Scheduler {
	return schedule.New(r, schedule.Config{
		Bounds: r.Bounds, Jobs: r.Jobs, Agents: r.programLabels(), Self: os.Getenv(board.AgentVariable), Last: r.last, Controls: controls,
	})
}

// FirstPrompt returns what the first agent of a run would be told. If the run would start no
// agent, it emits the event that would end the run, and returns "". It changes nothing.
func FirstPrompt(repo *git.Repo, options Options) (prompt string, err error) {
	r := newRun(repo, options)
	if err := r.prepare(repo.Path(repo.Prefix)); err != nil {
		return "", err
	}
	if len(r.Presets) > 0 {
		if r.programs, err = r.knownPrograms(); err != nil {
			return "", err
		}
		r.introduceAgents()
	}
	if err := errors.Join(r.introduceChecks(), r.readUncommitted()); err != nil {
		return "", err
	}
	s := r.newScheduler(schedule.Controls{})
	steps, err := s.ReadySteps()
	if err != nil {
		return "", err
	}
	if len(steps) == 0 {
		r.Emit(s.End(context.Background(), nil))
		return "", nil
	}
	a := &attempt{step: steps[0], Start: r.branch.FirstTip}
	if a.record, err = r.recordOf(a.step); err != nil {
		return "", err
	}
	earlier, err := r.git.BranchTip(a.record.workBranch())
	if err != nil {
		return "", err
	}
	if earlier != "" {
		a.Prior = []git.ID{earlier}
	}
	return r.prompt(a, r.last[a.step.ID])
}
