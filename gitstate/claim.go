package gitstate

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/board/claim"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// ClaimNextPlan claims for an agent the first plan that is ready in HEAD and
// that nobody holds, on the clone's own board or on the named remote's. Plans
// that have just failed come last.
func (r *Repo) ClaimNextPlan(agent, remote string) (board.Result, error) {
	offer, err := r.offer(remote, false)
	if err != nil {
		return board.Result{}, err
	}
	return r.claimFirst(offer, agent, remote)
}

// ClaimNextWork is ClaimNextPlan, but takes an item that was added by hand if
// no plan is free. It needs no planning directory.
func (r *Repo) ClaimNextWork(agent, remote string) (board.Result, error) {
	offer, err := r.offer(remote, true)
	if err != nil && !r.lacksPlans() { // with no planning directory, the empty offer is right
		return board.Result{}, err
	}
	offer.Any = true
	return r.claimFirst(offer, agent, remote)
}

func (r *Repo) lacksPlans() bool {
	dir, err := r.ProjectDir()
	if err != nil {
		return false
	}
	_, err = os.Lstat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

func (r *Repo) claimFirst(offer board.Offer, agent, remote string) (board.Result, error) {
	b, err := board.Open(r.git, remote)
	if err != nil {
		return board.Result{}, err
	}
	return b.ClaimFirst(offer, agent)
}

func (r *Repo) offer(remote string, withOthers bool) (board.Offer, error) {
	return withState(r, "", func(s *state.State) (board.Offer, error) {
		return claim.Of(r.reader, s).Offer(remote != "", withOthers), nil
	})
}

// boardItems returns what can be read of the boards. A damaged one costs a warning.
func (r *Repo) boardItems() []board.Item {
	items, err := board.Seen(r.git)
	r.warn(err)
	return items
}
