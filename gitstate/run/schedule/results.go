package schedule

import (
	"context"
	"errors"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// take handles the end of an attempt or a pause: it frees the job, and acts on the result. An error ends the run.
func (s *Scheduler) take(ctx context.Context, f finished) error {
	ended := s.jobs[f.job]
	ended.cancel(nil)
	s.jobs[f.job] = nil
	s.Last.Add(f.Event)
	s.budget.spent = s.budget.spent.Plus(f.Event.Usage)
	switch {
	case f.err != nil:
		return f.err
	case f.Event.Kind.IsLeft():
		s.skip(ended.Step, f.Event.Kind, f.Event.Message)
	case f.Event.Kind == runlog.Carried:
		s.carried = append(s.carried, Carried{ended.Step, f.Event})
	case !f.Event.Kind.IsOutcome(), ctx.Err() != nil:
		// Nothing to count: only a pause has ended, or the whole run is ending.
	case f.Event.Kind == runlog.Halted:
		return s.halt(ended, f.Verdict.Trouble)
	default:
		return s.count(ctx, ended, f.Result)
	}
	return nil
}

// count adds an attempt's outcome to its step's counters, and decides whether to retry, pause or give up.
func (s *Scheduler) count(ctx context.Context, ended *job, result Result) error {
	step, verdict := ended.Step, result.Verdict
	if verdict.Landed {
		s.rechecks = 0
		s.forgetCarried(ended.Carried)
	}
	t := s.tallies[step.ID].after(result.Event.Kind)
	t.lastAgent = ended.Agent
	if result.IsRecovered {
		t = tally{started: t.started - 1}
	}
	s.tallies[step.ID] = t
	s.roster[ended.Agent].count(result.Event.Kind)
	whyParked := s.whyParked(t)
	if err := s.compareDeaths(ended, verdict, whyParked); err != nil {
		return err
	}
	isParkedForChecks := whyParked != "" && verdict.CheckFailed
	switch {
	case verdict.Replaced:
		s.inherited[step.List] = t.counted
	case verdict.Person != "":
		s.skip(step, runlog.NeedsPerson, verdict.Person)
	case isParkedForChecks && !s.worker.HasEverPassed():
		// No commit has ever passed the checks, so every other step would fail them too: end the run.
		s.park(step, whyParked)
		return fmt.Errorf("no commit has passed the checks, not even before the run: %s; mend that, and run again", result.Event.Message)
	case s.isStopped(ctx), s.budget.isSpent(), s.orders.passOver[step.ID]:
		// No attempt follows, so there is nothing to wait for.
	case isParkedForChecks:
		return s.checkBranchAgain(ctx, step)
	default:
		s.startPause(ctx, ended, result, t)
	}
	return nil
}

// maxRechecks bounds how often the user's branch is checked again between two landings,
// since each time costs a whole run of the checks.
const maxRechecks = 2

// checkBranchAgain ends the run if the checks that a step keeps failing also fail without
// the step's work, as they do after a person's bad commit or with a database down.
func (s *Scheduler) checkBranchAgain(ctx context.Context, step Step) error {
	s.rechecks++
	if s.rechecks > maxRechecks || s.worker.IsComplete(step) {
		return nil
	}
	failure, err := s.checkMeanwhile(ctx, s.worker.CheckAgain)
	if err != nil {
		return err
	}
	if failure == nil || failure.Is(gate.Interrupted) {
		return nil
	}
	return fmt.Errorf("even without the work on %s, %s; mend that on your branch, and run again", step.ID, failure.Reason)
}

// halt acts on trouble that waiting does not mend, such as an account without credit.
// It ends the run, unless another agent can take over.
func (s *Scheduler) halt(ended *job, trouble agent.Trouble) error {
	if trouble.Cause == agent.Budget {
		s.ranOutOfShare(ended)
		return nil
	}
	if s.dismiss(ended.Agent, trouble.Remedy, trouble.Words) {
		return nil
	}
	return errors.New(runlog.Quote(s.roster.nameOf(ended.Agent)+" cannot work; "+trouble.Remedy, trouble.Words))
}

// A death is a step that the run gave up on, and the last message of its agent if that exited with an error.
type death struct{ step, lastWords string }

// compareDeaths gives up on an agent that has exited with the same error at two steps in a
// row, as it does with a misspelt flag. If there is no other agent, that ends the run.
func (s *Scheduler) compareDeaths(ended *job, v gate.Verdict, whyParked string) error {
	if whyParked == "" {
		if v.Outcome != runlog.Wait && !v.Outcome.IsStrike() {
			s.lastDeath = death{}
		}
		return nil
	}
	before := s.lastDeath
	s.lastDeath = death{ended.Step.ID, v.DiedWith}
	if v.DiedWith == "" || v.DiedWith != before.lastWords || ended.Step.ID == before.step {
		return nil
	}
	alike := " failed alike at " + before.step + " and " + ended.Step.ID
	if s.dismiss(ended.Agent, "it"+alike, v.DiedWith) {
		s.lastDeath = death{}
		return nil
	}
	s.park(ended.Step, whyParked)
	return errors.New(runlog.Quote(s.roster.nameOf(ended.Agent)+alike, v.DiedWith))
}
