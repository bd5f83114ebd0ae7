package run

import (
	"errors"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// resetMargin allows for a reset that is named in whole seconds.
const resetMargin = time.Second

// trouble is what kept the agent from its work, if that was not the step.
func (f facts) trouble() agent.Trouble {
	// One that was denied something, and was still at work when it was cut off, had found another way.
	if f.Trouble.UnlessCommitted && f.worked || f.Trouble.Cause == agent.Permission && f.Cut != "" {
		return agent.Trouble{}
	}
	return f.Trouble
}

// isTroubled reports whether trouble decides the outcome. Work that it has cut
// short may well fail the gate, and is not blamed for that: the next attempt is judged.
func (f facts) isTroubled() bool {
	switch {
	case f.trouble().Cause == "" || f.landed:
		return false
	case f.objection == nil:
		return !f.complete
	}
	return slices.Contains([]objectionKind{refused, checkFailed, oldChecksFailed}, f.objection.kind) || !f.worked && !f.complete
}

// troubled is the verdict on an attempt that trouble has ended. It has no row.
func troubled(f facts) verdict {
	t := f.trouble()
	v := verdict{Outcome: runlog.Halted, Reason: t.Words, Trouble: t}
	if t.Cause == agent.Limit || t.Cause == agent.Outage {
		v.Outcome = runlog.Wait
	}
	if f.progressed {
		v.Reason = "new commits, and then: " + v.Reason
	}
	return v
}

// withLastWords adds to the reason of a strike what the agent said last.
func (f facts) withLastWords(reason string) string {
	return runlog.Quote(reason, f.LastWords)
}

// halt ends the run for trouble that waiting does not mend.
func (s *scheduler) halt(t agent.Trouble, ended *job) error {
	if t.Cause == agent.Budget {
		s.runOutOf(ended.share)
		return nil
	}
	if s.dismiss(ended.program, t.Remedy, t.Words) {
		return nil
	}
	return errors.New(runlog.Quote(s.roster.nameOf(ended.program)+" cannot work; "+t.Remedy, t.Words))
}

// pauseAfter returns how long a job waits after an attempt, and for what.
func (s *scheduler) pauseAfter(t tally, trouble agent.Trouble) (time.Duration, string) {
	pause, left := s.pause(t), trouble.Reset.Sub(s.clock.Now())
	switch {
	case trouble.Cause == agent.Outage:
		return pause, "for an outage"
	case trouble.Cause != agent.Limit:
		return pause, "after a failure"
	// A limit that outlasts its own resets must not be tried every few seconds.
	case left <= 0, t.waits > 1 && left < pause:
		return pause, "for a limit"
	}
	return (left + resetMargin).Round(time.Millisecond), "for a limit, until " + trouble.Reset.Local().Format("Mon 15:04")
}

// A death is a step that was parked after its agent had exited with an error.
type death struct{ step, lastWords string }

// compareDeaths gives up on an agent at the second step in a row at which it dies
// alike, since it would at the others too. Without another agent, that ends the run.
func (s *scheduler) compareDeaths(ended *job, v verdict, parked string) error {
	step, before := ended.step, s.lastDeath
	switch {
	case parked != "":
		s.lastDeath = death{step.ID, v.DiedWith}
	case v.Outcome != runlog.Wait && !v.Outcome.IsStrike():
		s.lastDeath = death{}
	}
	if parked == "" || v.DiedWith == "" || v.DiedWith != before.lastWords || step.ID == before.step {
		return nil
	}
	alike := " failed alike at " + before.step + " and " + step.ID
	if s.dismiss(ended.program, "it"+alike, v.DiedWith) {
		s.lastDeath = death{}
		return nil
	}
	s.park(step, parked)
	return errors.New(runlog.Quote(s.roster.nameOf(ended.program)+alike, v.DiedWith))
}
