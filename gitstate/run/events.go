package run

import (
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

// Emit logs an event, and passes it to the callback Options.Observe and to the command of --notify.
func (r *run) Emit(e runlog.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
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

// note gives the user a message, unless this run has given the same message before.
func (r *run) note(message string) {
	r.mu.Lock()
	isRepeated := r.noted[message]
	r.noted[message] = true
	r.mu.Unlock()
	if !isRepeated {
		r.Emit(runlog.Event{Kind: runlog.Note, Message: message})
	}
}

// noteWarning passes on the warnings and errors of a fold. It drops reports of progress,
// since the run has events of its own for that.
func (r *run) noteWarning(n notice.Notice) {
	if n.Level >= notice.Warning {
		r.note(n.Text)
	}
}

// unlandedUsage has, by task, what attempts have cost since the task last landed, in this run
// and in earlier ones. The next landing's commit records the sum.
type unlandedUsage map[string]runlog.Usage

func (u unlandedUsage) add(e runlog.Event) {
	if e.Landed {
		delete(u, e.Task)
	} else if e.CostUSD != nil {
		u[e.Task] = u[e.Task].Plus(e.Usage)
	}
}

// landingCost is the cost of all the attempts whose work lands with this one, or nil if none is known.
func (r *run) landingCost(a *attempt) *float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	sum := r.unlanded[a.step.ID].Plus(a.Exit.Usage)
	for _, c := range a.carried {
		sum = sum.Plus(r.unlanded[c.Task()])
	}
	return sum.CostUSD
}
