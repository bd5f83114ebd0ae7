package run

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// budgetLeft is 0 if there is no budget.
func (s *scheduler) budgetLeft() float64 { return max(s.BudgetUSD-s.spent.Cost(), 0) }

func (s *scheduler) isSpent() bool { return s.BudgetUSD > 0 && s.budgetLeft() == 0 }

// A share is the part of the budget that one attempt may spend.
type share struct {
	// usd is 0 if there is no budget.
	usd float64
	// isAll is set if it is all that was left.
	isAll bool
}

// nextShare divides what no job holds among the attempts that can start now. It
// reports false if nothing is free until a job ends.
func (s *scheduler) nextShare(ready int) (share, bool) {
	if s.BudgetUSD == 0 {
		return share{}, true
	}
	free, slots := s.budgetLeft(), 0
	for _, j := range s.jobs {
		if j == nil {
			slots++
		} else {
			free -= j.share.usd
		}
	}
	if s.isBudgetTight {
		slots = 1
	}
	const cent = 0.01
	usd := free / float64(min(ready, slots))
	return share{usd, usd == s.budgetLeft()}, usd >= cent || !s.isBusy()
}

// runOutOf acts on an attempt that has spent its share. After one that had only a
// part, the rest goes to one attempt at a time, so that some step gets finished.
func (s *scheduler) runOutOf(used share) {
	if used.isAll || used.usd == 0 {
		s.stopForBudget()
	}
	s.isBudgetTight = true
}

func (s *scheduler) stopForBudget() {
	spent := fmt.Sprintf("%s of %s is spent", runlog.Dollars(s.spent.Cost()), runlog.Dollars(s.BudgetUSD))
	s.stop("--budget: "+spent, spent)
}

// unlanded has what each step's attempts took since its last landing, in this
// run and the earlier ones. The next landing's trailer owes that.
type unlanded map[string]runlog.Usage

func (u unlanded) add(e runlog.Event) {
	if e.Landed {
		delete(u, e.Task)
	} else if e.CostUSD != nil {
		u[e.Task] = u[e.Task].Plus(e.Usage)
	}
}

// landingCost is that of all the attempts whose work lands with this one.
func (r *run) landingCost(a *attempt) *float64 {
	r.eventTurn.Lock()
	defer r.eventTurn.Unlock()
	sum := r.unlanded[a.step.ID].Plus(a.Exit.Usage)
	for _, c := range a.carried {
		sum = sum.Plus(r.unlanded[c.Step.ID])
	}
	return sum.CostUSD
}
