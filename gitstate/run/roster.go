package run

import (
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A roster says which of a run's agents can work. They are in the order of preference.
type roster []member

// A member is one agent of a roster.
type member struct {
	name string
	// back is when it may be tried again after a limit or an outage, and waits counts those in a row.
	back  time.Time
	waits int
	// isOut is set if it cannot work until a person sees to it.
	isOut bool
}

func newRoster(names []string) roster {
	members := make(roster, max(len(names), 1))
	for i, name := range names {
		members[i].name = name
	}
	return members
}

func (m *member) count(outcome runlog.Kind) {
	if outcome == runlog.Wait {
		m.waits++
	} else {
		m.waits = 0
	}
}

// hasOther reports whether an agent is left besides one.
func (r roster) hasOther(than int) bool {
	for i, m := range r {
		if i != than && !m.isOut {
			return true
		}
	}
	return false
}

// dismiss has the run go on without an agent. It reports false if that is the last.
func (s *scheduler) dismiss(index int, why, words string) bool {
	if !s.roster.hasOther(index) {
		return false
	}
	if m := &s.roster[index]; !m.isOut {
		m.isOut = true
		s.emit(runlog.Event{Kind: runlog.Note, Message: runlog.Quote(m.name+" cannot work, and the run goes on without it; "+why, words)})
	}
	return true
}

// nameOf says "the agent" where there is just one.
func (r roster) nameOf(index int) string {
	if len(r) == 1 {
		return "the agent"
	}
	return r[index].name
}

// choose returns the first agent that can work now, or else the first to be back.
// A step's last try goes to another than the one that has just failed at it.
func (r roster) choose(now time.Time, isLastTry bool, previous int) int {
	var ready []int
	soonest := -1
	for i, m := range r {
		switch {
		case m.isOut:
		case !m.back.After(now):
			ready = append(ready, i)
		case soonest < 0 || m.back.Before(r[soonest].back):
			soonest = i
		}
	}
	switch {
	case len(ready) == 0:
		return soonest
	case isLastTry && len(ready) > 1 && ready[0] == previous:
		return ready[1]
	}
	return ready[0]
}

// handOver rests an agent that has met a limit or an outage. It returns how long
// the job must wait for any agent, and for what.
func (s *scheduler) handOver(resting int, trouble agent.Trouble) (time.Duration, string) {
	now, m := s.clock.Now(), &s.roster[resting]
	pause, why := s.pauseAfter(tally{waits: m.waits}, trouble)
	// Another job may have been told of a later reset.
	if back := now.Add(pause); back.After(m.back) {
		m.back = back
	}
	next := s.roster[s.roster.choose(now, false, resting)]
	if next.back.After(now) {
		return next.back.Sub(now), fmt.Sprintf("until %s can be tried again; %s waits %s", next.name, m.name, why)
	}
	s.emit(runlog.Event{Kind: runlog.Note, Message: fmt.Sprintf("%s works while %s waits %s", next.name, m.name, why)})
	return 0, ""
}
