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
	// For a commit that was made in another clone, the only sign is that its files are out
	// of date. With the `branches` setting that is normal until the next catch-up.
	missed := r.Git.WasJustCommitted(head) || s.Tracked && len(s.Settings.Branches) == 0 && IsBehind(r.Git, s)
	return missed && !branchFacts(r.Git, s.Settings).withBranches(r.Git).isOffLimits()
}
