package run

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// work is the commits that agents have made for one step. The zero work has none.
type work struct {
	// commits are oldest first.
	commits []*git.Commit
	// bases are the parents of these commits that are not among them.
	bases []git.ID
	// changesFiles is false if there are no commits, or the last has the same tree as their only base.
	changesFiles bool
}

func (w work) isEmpty() bool { return len(w.commits) == 0 }

// tip returns the newest commit, or "".
func (w work) tip() git.ID {
	if w.isEmpty() {
		return ""
	}
	return w.commits[len(w.commits)-1].ID
}

// onlyRecords reports whether the commits do nothing but record outcomes and questions. Their subjects alone do
// not tell: an agent may write "chore: record the fixtures", or amend such a commit to add code.
func (w work) onlyRecords() bool {
	return !w.changesFiles && !slices.ContainsFunc(w.commits, func(commit *git.Commit) bool { return !isRecord(commit) })
}

// isOn reports whether the commits sit directly on base, in one line without merges.
func (w work) isOn(base git.ID) bool {
	hasMerge := slices.ContainsFunc(w.commits, func(commit *git.Commit) bool { return len(commit.Parents) != 1 })
	return !hasMerge && slices.Equal(w.bases, []git.ID{base})
}

func messagesOf(commits []*git.Commit) []string {
	return seq.Map(commits, func(commit *git.Commit) string { return commit.Message })
}

// A carriedStep is a carried step with its commits, which the scheduler does not keep.
type carriedStep struct {
	schedule.Carried
	work work
}

func (r *run) carry(task string, w work) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.carriedWork[task] = w
}

func (r *run) withWork(steps []schedule.Carried) []carriedStep {
	r.mu.Lock()
	defer r.mu.Unlock()
	return seq.Map(steps, func(c schedule.Carried) carriedStep { return carriedStep{c, r.carriedWork[c.Task()]} })
}

// treeOn returns the tree that results from merging w's changes into the commit onto.
func (r *run) treeOn(repo *git.Repo, w work, onto git.ID) (git.ID, error) {
	if !w.isEmpty() && slices.Equal(w.bases, []git.ID{onto}) {
		return w.commits[len(w.commits)-1].Tree, nil
	}
	base, err := repo.Commit(onto)
	if err != nil {
		return "", err
	}
	if w.isEmpty() {
		return base.Tree, nil
	}
	return r.branch.Apply(repo, base.Tree, w.tip(), w.bases...)
}

// rebase copies some work onto another commit, and returns the new tip. It leaves out the
// commits of "gsd-state ask", since the run has put those questions on the user's branch.
func (r *run) rebase(repo *git.Repo, w work, onto git.ID) (git.ID, error) {
	if w.isOn(onto) {
		return w.tip(), nil
	}
	final, err := r.treeOn(repo, w, onto)
	if err != nil {
		return "", err
	}
	head, draft := onto, repo.Draft()
	commits := seq.Filter(w.commits, func(commit *git.Commit) bool { return len(history.NotesIn(commit.Message)) == 0 })
	if len(commits) == 0 && w.changesFiles {
		commits = w.commits // the agent has amended the commit of its question to add code
	}
	for i, commit := range commits {
		tree := final
		if i < len(commits)-1 {
			tree, err = r.treeOn(repo, work{commits: []*git.Commit{commit}, bases: w.bases}, onto)
			if branch.IsConflict(err) {
				continue // the work as a whole does merge, so a later commit will bring this one's changes
			} else if err != nil {
				return "", err
			}
		}
		head = draft.Commit(commit.Onto(head), tree)
	}
	return head, draft.Store()
}

// stack rebases the work of some carried steps onto a commit, one after the other, and returns the new tip.
func (r *run) stack(repo *git.Repo, onto git.ID, steps []carriedStep) (top git.ID, err error) {
	top = onto
	for _, step := range steps {
		if top, err = r.rebase(repo, step.work, top); err != nil {
			return "", err
		}
	}
	return top, nil
}
