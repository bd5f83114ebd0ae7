package fold

import (
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// HooksMissed reports whether commits have passed without the hooks. A hook
// manager or a new worktree can lose them, and nothing else would tell.
func HooksMissed(r state.Repo, s *state.State) bool {
	head := s.Commit.ID
	if !s.Adopted || head == "" || r.Ledger.Settled(head) != "" || r.Ledger.Attempted() == head || r.Git.IsReplaying() {
		return false
	}
	// Of a commit that was made elsewhere, only its files can tell. With
	// `branches` they are behind until the next catch-up, and no hook is to blame.
	missed := r.Git.WasJustCommitted(head) || s.Tracked && len(s.Settings.Branches) == 0 && IsBehind(r.Git, s)
	return missed && !branchFacts(r.Git, s.Settings).withBranches(r.Git).isOffLimits()
}
