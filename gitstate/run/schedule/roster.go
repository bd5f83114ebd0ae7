package schedule

import (
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A roster says which of a run's agents can work. The preferred agent is first.
type roster []member

type member struct {
	name string
	// backAt is when the agent may be tried again after a limit or an outage.
	backAt time.Time
	// waits counts the agent's attempts in a row that a rate limit or an outage has ended.
	waits int
	// isDismissed is set if the agent cannot work until a person helps, as with an expired login.
	isDismissed bool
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

// hasOther reports whether the run still has a usable agent besides the one at index.
func (r roster) hasOther(index int) bool {
	for i, m := range r {
		if i != index && !m.isDismissed {
			return true
		}
	}
	return false
}

// nameOf returns an agent's name, or "the agent" if the run has only one.
func (r roster) nameOf(index int) string {
	if len(r) == 1 {
		return "the agent"
	}
	return r[index].name
}

// choose returns the index of the first agent that can work now, or else of the one whose rate limit or outage
// ends soonest. For a step's last try it avoids, if it can, the previous agent, which has just failed at the step.
func (r roster) choose(now time.Time, isLastTry bool, previous int) int {
	var ready []int
	soonest := -1
	for i, m := range r {
		switch {
		case m.isDismissed:
		case !m.backAt.After(now):
			ready = append(ready, i)
		case soonest < 0 || m.backAt.Before(r[soonest].backAt):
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

// dismiss has the run go on without an agent. It reports false, and does nothing, if no other agent is left.
func (s *Scheduler) dismiss(index int, why, agentsWords string) bool {
	if !s.roster.hasOther(index) {
		return false
	}
	if m := &s.roster[index]; !m.isDismissed {
		m.isDismissed = true
		s.note(runlog.Quote(m.name+" cannot work, and the run goes on without it; "+why, agentsWords))
	}
	return true
}

// handOver takes the agent with the given index out of use until its rate limit or outage should be over. It
// returns how long the job must wait until any agent can work, and the reason in words.
func (s *Scheduler) handOver(resting int, trouble agent.Trouble) (time.Duration, string) {
	now, m := s.clock.now(), &s.roster[resting]
	pause, why := s.pauseAfter(tally{waits: m.waits}, trouble)
	// Never shorten the agent's wait: a parallel attempt may have been told that the limit lasts longer.
	if backAt := now.Add(pause); backAt.After(m.backAt) {
		m.backAt = backAt
	}
	next := s.roster[s.roster.choose(now, false, resting)]
	if next.backAt.After(now) {
		return next.backAt.Sub(now), fmt.Sprintf("until %s can be tried again; %s waits %s", next.name, m.name, why)
	}
	s.note(fmt.Sprintf("%s works while %s waits %s", next.name, m.name, why))
	return 0, ""
}
