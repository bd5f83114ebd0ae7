package schedule

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A budget is --budget, in dollars. It holds for all jobs together, so each attempt gets a share.
type budget struct {
	// total is 0 if the run has no budget.
	total float64
	spent runlog.Usage
	// isTight is set once an attempt has run out of its share. One attempt at a time
	// then gets all that is left, so that at least some step is finished.
	isTight bool
}

func (b budget) left() float64 { return max(b.total-b.spent.Cost(), 0) }

func (b budget) isSpent() bool { return b.total > 0 && b.left() == 0 }

// nextShare returns the dollars for the next attempt: what is neither spent nor reserved by running attempts,
// divided by the attempts that can start now. If that is under a cent, it must wait for a running one to end.
func (s *Scheduler) nextShare(readySteps int) (usd float64, canStart bool) {
	if s.budget.total == 0 {
		return 0, true
	}
	money, freeJobs := s.budget.left(), 0
	for _, j := range s.jobs {
		if j == nil {
			freeJobs++
		} else {
			money -= j.BudgetUSD
		}
	}
	if s.budget.isTight {
		freeJobs = 1
	}
	const cent = 0.01
	usd = money / float64(min(readySteps, freeJobs))
	return usd, usd >= cent || !s.isBusy()
}

func (s *Scheduler) ranOutOfShare(ended *job) {
	s.budget.isTight = true
	if ended.hasWholeBudget {
		s.stopForBudget()
	}
}

func (s *Scheduler) stopForBudget() {
	spent := fmt.Sprintf("%s of %s is spent", runlog.Dollars(s.budget.spent.Cost()), runlog.Dollars(s.budget.total))
	s.stop("--budget: "+spent, spent)
}
