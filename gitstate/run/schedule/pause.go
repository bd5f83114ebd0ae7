package schedule

import (
	"context"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

const (
	// maxPause is the longest wait, unless the agent has said when its limit resets.
	maxPause = 15 * time.Minute
	// minWait is the first wait for a limit under --pause 0, since doubling 0 would never wait.
	minWait = 10 * time.Millisecond
	// resetMargin is added to the wait for a rate limit's end, whose time is given only in whole seconds.
	resetMargin = time.Second
)

// A clock is time.Now and time.After, which tests replace.
type clock struct {
	now   func() time.Time
	after func(time.Duration) <-chan time.Time
}

// startPause keeps one of the parallel jobs idle for a while after a failure or a rate limit. The job takes no
// other step meanwhile, since it would meet the same limit there.
func (s *Scheduler) startPause(ctx context.Context, ended *job, result Result, t tally) {
	step, event := ended.Step, result.Event
	pause, why := s.pauseAfter(t, result.Verdict.Trouble)
	if event.Kind == runlog.Wait && s.roster.hasOther(ended.Agent) {
		pause, why = s.handOver(ended.Agent, result.Verdict.Trouble)
	}
	if pause <= 0 {
		return
	}
	s.worker.Emit(runlog.Event{
		Kind: runlog.Pause, Task: step.ID, Title: step.Title, Attempt: event.Attempt, Agent: event.Agent,
		Message: why, Seconds: pause.Seconds(),
	})
	ctx, cancel := context.WithCancelCause(ctx)
	s.jobs[ended.Job] = &job{Order: Order{Step: step}, cancel: cancel}
	over := s.clock.after(pause)
	go func() {
		select {
		case <-over:
		case <-s.orders.closing:
		case <-ctx.Done():
		}
		s.finished <- finished{job: ended.Job}
	}()
}

// pauseAfter returns how long a job waits after an attempt, and the reason in words.
func (s *Scheduler) pauseAfter(t tally, trouble agent.Trouble) (time.Duration, string) {
	pause := s.backoff(t)
	untilReset := trouble.Reset.Sub(s.clock.now())
	switch {
	case trouble.Cause == agent.Outage:
		return pause, "for an outage"
	case trouble.Cause != agent.Limit:
		return pause, "after a failure"
	case untilReset <= 0:
		return pause, "for a limit"
	case t.waits > 1 && untilReset < pause:
		// The agent has met a rate limit twice in a row, so wait the whole doubled pause, though it names an
		// earlier end.
		return pause, "for a limit"
	}
	return (untilReset + resetMargin).Round(time.Millisecond), "for a limit, until " + trouble.Reset.Local().Format("Mon 15:04")
}

// backoff returns the time until a step's next attempt. It doubles with each limit or outage in a row.
func (b Bounds) backoff(t tally) time.Duration {
	switch {
	case t.waits > 0:
		wait := max(b.Pause, minWait)
		for range t.waits - 1 {
			wait = min(2*wait, maxPause)
		}
		return min(wait, maxPause)
	case t.failures > 0 && b.whyParked(t) == "":
		return min(b.Pause, maxPause)
	}
	return 0
}
