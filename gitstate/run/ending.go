package run

import (
	"context"
	"maps"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// isDone reports whether no step of the scope is open. The project may count as
// done once later work has passed by a step that was set aside.
func (s *scheduler) isDone() bool {
	isOpen := func(left asideStep) bool { return !s.isComplete(left.Step) }
	return s.now.Done && !slices.ContainsFunc(slices.Collect(maps.Values(s.aside)), isOpen)
}

// end returns the last event of a run.
func (s *scheduler) end(ctx context.Context, failure error) runlog.Event {
	e := runlog.Event{Kind: runlog.End, Plans: &s.now.Plans}
	switch {
	case failure != nil && s.isStopped(ctx):
		// A Ctrl-C also reaches a git process that is reading for us.
		e.Ending, e.Message = runlog.Stopped, "stopped, after an error: "+failure.Error()
	case failure != nil:
		e.Ending, e.Message = runlog.Broke, "ended by an error: "+failure.Error()
	case s.undone != nil && s.undone.kind != unchecked:
		e.Ending, e.Message, e.Output = runlog.Left, "no step is open, but "+s.undone.reason, s.undone.output
	case s.undone == nil && s.isDone():
		e.Ending, e.Message = runlog.Done, "all done"
	case ctx.Err() != nil:
		e.Ending, e.Message = runlog.Stopped, "stopped: "+context.Cause(ctx).Error()
	case s.isStopped(ctx):
		e.Ending, e.Message = runlog.Stopped, "stopped by "+s.steer.stoppedBy
	case len(s.aside) > 0:
		e.Ending, e.Message = runlog.Left, "nothing more that an agent can do"
	default:
		e.Ending, e.Message = runlog.Left, "no step is ready; next would be: "+s.now.Next
	}
	return e
}
