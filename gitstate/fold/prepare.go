package fold

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Ticks ticks each open box that a SUCCESS trailer names, and returns tree entries for the changed files. Their
// blobs go into draft, a batch of git objects not yet written.
func Ticks(repo *git.Repo, draft *git.Draft, s *state.State) ([]git.Entry, error) {
	patches := patchCommit(repo, s.Commit, planEdits(s, false))
	if err := allErrors(patches); err != nil {
		return nil, err
	}
	return draftFiles(draft, patches), nil
}

// Prepared is a commit's tree with the state written in, before any branch has the commit. `gsd-state run` runs
// the checks on this tree, and only then moves the user's branch.
type Prepared struct {
	// Tree is the commit's tree, with the state folded in where that is allowed.
	Tree git.ID
	// States has the state of each project in the commit. They are valid only until the View that they came from
	// ends.
	States   []*state.State
	Warnings []notice.Notice

	// digest is the hash of the settings and of the tags that end phases, for the ledger to record once the commit
	// lands. It is empty if the files were left out of date.
	digest string
	// untrackedWaves is the update to make to remediation-wave-state.json once the commit lands, if git does not
	// track that file.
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
	// The commit is on no branch or tag yet, so only the name of its target branch can forbid amending it.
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

// Landed is called once a branch has the prepared commit. It records the commit as settled, and updates
// remediation-wave-state.json if git does not track that file.
func (w *Writer) Landed(prepared Prepared, commit git.ID) {
	if prepared.untrackedWaves != nil {
		w.writeUntrackedWaves(prepared.untrackedWaves)
	}
	if prepared.digest != "" {
		w.Ledger.Settle(commit, prepared.digest)
	}
}
