package fold

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Ticks returns the files in which a SUCCESS trailer names a box that is still open, with
// those boxes ticked. It adds their new content to the draft.
func Ticks(repo *git.Repo, draft *git.Draft, s *state.State) (files []git.Entry, err error) {
	for _, patch := range tryOnCommit(repo, s.Commit, planEdits(s, false)) {
		if patch.Err != nil {
			return nil, patch.Err
		}
		files = append(files, patch.Entry.With(patch.Path, draft.Blob(patch.New)))
	}
	return files, nil
}

// Prepared is the fold of a commit that no branch has yet. A run checks its tree,
// and only then moves the branch.
type Prepared struct {
	// Tree is the commit's own, with the state folded in where that is allowed.
	Tree git.ID
	// States are those of the projects that the commit holds. They end with the View.
	States   []*state.State
	Warnings []notice.Notice

	// conditions are for Ledger.Settle. They are empty if the files are left for a later
	// commit to update.
	conditions string
	// waves is set if a wave file that git does not track must be updated once the commit
	// lands.
	waves *WaveWork
}

// Prepare folds the state into a commit that is meant for a branch. It stores
// the new objects, and changes nothing else.
func Prepare(r state.View, commit *git.Commit, branch string) (Prepared, error) {
	f := fold{view: r, head: commit}
	var err error
	if f.settings, err = project.SettingsAt(r.Git, commit); err != nil {
		return Prepared{}, err
	}
	if f.conditions, err = conditionsOf(r.Git, f.settings); err != nil {
		return Prepared{}, err
	}
	if _, f.tracked, err = projectsAt(r.Repo, commit); err != nil {
		return Prepared{}, err
	}
	prepared := Prepared{Tree: commit.Tree}
	if len(f.tracked) == 0 {
		return prepared, nil
	}
	var work []Work
	for _, p := range f.tracked {
		found, err := f.trackedWork(p)
		if err != nil {
			return Prepared{}, err
		}
		work = append(work, found)
		prepared.States = append(prepared.States, found.State)
	}
	decision, err := f.decideFor(branch, work)
	if err != nil {
		return Prepared{}, err
	}
	prepared.Warnings = decision.Remarks
	if !decision.HeldBack {
		prepared.conditions = f.conditions
	}
	if decision.Waves != nil && len(decision.Waves.Patches) == 0 {
		prepared.waves = decision.Waves
	}
	draft := r.Git.Draft()
	prepared.Tree, err = draftTree(draft, commit, decision.Tracked)
	if err != nil {
		return Prepared{}, err
	}
	return prepared, draft.Store()
}

// decideFor is Decide for a commit that no ref holds yet. Such a commit can always be
// replaced, so only the branch's name and the files matter.
func (f fold) decideFor(branch string, work []Work) (Decision, error) {
	repo := f.view.Git
	waves, err := f.waveWork(ActiveWaves(repo), work)
	if err != nil {
		return Decision{}, err
	}
	facts := Facts{Commit: f.head, Branch: branch, Foreign: !f.settings.KeepsStateOn(branch)}.withBranches(repo)
	if facts.Filters, err = filtersOf(repo, trackedPatches(work, waves)); err != nil {
		return Decision{}, err
	}
	return Decide(work, waves, facts)
}

// Landed finishes a prepared fold once a branch has its commit: it updates an untracked
// wave file, and notes the commit in the ledger.
func (w *Writer) Landed(prepared Prepared, commit git.ID) {
	if prepared.waves != nil {
		w.Turn(HookPatience).applyWaves(Decision{Waves: prepared.waves})
	}
	if prepared.conditions != "" {
		w.Ledger.Settle(commit, prepared.conditions)
	}
}
