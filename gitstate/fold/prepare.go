package fold

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Ticks returns the files in which a SUCCESS trailer names a box that is still open, with
// those boxes ticked. It adds their new content to the draft.
func Ticks(repo *git.Repo, draft *git.Draft, s *state.State) ([]git.Entry, error) {
	patches := patchCommit(repo, s.Commit, planEdits(s, false))
	if err := allErrors(patches); err != nil {
		return nil, err
	}
	return draftFiles(draft, patches), nil
}

// Prepared is the fold of a commit that no branch has yet. `gsd-state run` runs the checks
// on the prepared tree, and only then moves the user's branch.
type Prepared struct {
	// Tree is the commit's tree, with the state folded in where that is allowed.
	Tree git.ID
	// States are those of the projects that the commit holds. They are valid only as long as
	// the View that Prepare was given.
	States   []*state.State
	Warnings []notice.Notice

	// digest is for Ledger.Settle. It is empty if the files are left for a later commit.
	digest string
	// untrackedWaves is set if a wave file that git does not track must be updated once the
	// commit lands.
	untrackedWaves *WaveWork
}

// Prepare folds the state into a commit that is meant for a branch. It stores
// the new objects, and changes nothing else.
func Prepare(v state.View, commit *git.Commit, branch string) (Prepared, error) {
	f, err := newFold(v.Git, commit, state.Made{})
	if err != nil {
		return Prepared{}, err
	}
	tracked, _, err := v.Projects.ByTracking(commit)
	if err != nil {
		return Prepared{}, err
	}
	if len(tracked) == 0 {
		return Prepared{Tree: commit.Tree}, nil
	}
	work, err := f.trackedWork(v, tracked)
	if err != nil {
		return Prepared{}, err
	}
	waves, err := f.waveWork(v, ActiveWaves(v.Git), work)
	if err != nil {
		return Prepared{}, err
	}
	// No ref has the commit yet, so nothing but the branch's name can forbid replacing it.
	facts := Facts{Commit: commit, Branch: branch, StateIsElsewhere: !f.settings.KeepsStateOn(branch)}
	decision, err := Decide(work, waves, facts.withGitConfig(v.Git))
	if err != nil {
		return Prepared{}, err
	}
	prepared := Prepared{Warnings: decision.Notices}
	for _, w := range work {
		prepared.States = append(prepared.States, w.State)
	}
	if !decision.HeldBack {
		prepared.digest = f.digest
	}
	if decision.Waves != nil && len(waves.Patches) == 0 {
		prepared.untrackedWaves = waves
	}
	prepared.Tree, err = storeTree(v.Git, commit, decision.Tracked)
	return prepared, err
}

// Landed finishes a prepared fold once a branch has its commit: it updates an untracked
// wave file, and notes the commit in the ledger.
func (w *Writer) Landed(prepared Prepared, commit git.ID) {
	if prepared.untrackedWaves != nil {
		w.writeUntrackedWaves(prepared.untrackedWaves)
	}
	if prepared.digest != "" {
		w.Ledger.Settle(commit, prepared.digest)
	}
}
