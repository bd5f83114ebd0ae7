package gitstate

import "github.com/gsd-state/gsd-state/gitstate/board"

// ClaimNextPlan claims for an agent the first plan that is ready in HEAD and
// that nobody holds, on the clone's own board or on the named remote's.
func (r *Repo) ClaimNextPlan(agent, remote string) (board.Result, error) {
	v, err := r.look("")
	if err != nil {
		return board.Result{}, err
	}
	var ready []board.Plan
	for _, p := range v.tree.Ready(v.standing()) {
		ready = append(ready, board.Plan{ID: p.ID.String(), Title: p.Title})
	}
	if v.err != nil {
		return board.Result{}, v.err
	}
	b, err := board.Open(r.git, remote)
	if err != nil {
		return board.Result{}, err
	}
	return b.ClaimPlan(string(v.project), ready, agent)
}
