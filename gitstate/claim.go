package gitstate

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/board/claim"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// ClaimNext claims for an agent the first plan that is ready in HEAD and that nobody holds, on
// the clone's own board or on the named remote's. Plans that have just failed come last. With
// anyItem it takes an item that was added by hand if no plan is free, and needs no planning
// directory.
func (r *Repo) ClaimNext(agent, remote string, anyItem bool) (board.Result, error) {
	offer, err := withState(r, "", func(s *state.State) (board.Offer, error) {
		return claim.Offer(r.reader, s, remote != ""), nil
	})
	if err != nil {
		// With no planning directory the offer is empty, and an item added by hand can still be claimed.
		if !anyItem || !r.lacksPlans() {
			return board.Result{}, err
		}
	}
	offer.Any = anyItem
	return board.Open(r.git, remote).ClaimFirst(offer, agent)
}

// lacksPlans reports whether the planning directory is known not to exist.
func (r *Repo) lacksPlans() bool {
	dir, err := r.ProjectDir()
	if err != nil {
		return false
	}
	_, err = os.Lstat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

// boardItems returns the items of the local and the fetched work boards. It warns of a damaged board, and skips
// it.
func (r *Repo) boardItems() []board.Item {
	items, err := board.Seen(r.git)
	r.warn(err)
	return items
}
