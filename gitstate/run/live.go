package run

import (
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// Live returns the run that is under way in a working tree, or nil.
func (h Home) Live() *runlog.Live {
	if !ospath.IsDir(h.path("lock")) || !h.queue().Busy() {
		return nil
	}
	live := &runlog.Live{Attempts: []runlog.LiveAttempt{}}
	records, _ := h.records() // the run reports it
	for _, rec := range records {
		if a := rec.Attempt; a != nil && !a.Killed {
			live.Attempts = append(live.Attempts, runlog.LiveAttempt{
				Task: rec.Task, Title: rec.Title, Attempt: a.Number, Agent: a.Agent,
				Began: a.Began.UTC().Truncate(time.Millisecond), Log: a.Log, Stage: string(a.Stage),
			})
		}
	}
	return live
}
