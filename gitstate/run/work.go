package run

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// work is the commits that agents have made for one step. The zero work has none.
type work struct {
	// commits are oldest first.
	commits []*git.Commit
	// bases are the other commits that they are built on.
	bases []git.ID
	// isPrivate is set once the gate has found a leak in them, or in carried work below them.
	isPrivate bool
}

func (w work) isEmpty() bool { return len(w.commits) == 0 }

// tip returns the newest commit, or "".
func (w work) tip() git.ID {
	if w.isEmpty() {
		return ""
	}
	return w.commits[len(w.commits)-1].ID
}

func (w work) ids() []git.ID {
	return seq.Map(w.commits, func(commit *git.Commit) git.ID { return commit.ID })
}

// isOn reports whether the commits are one line that starts from a base.
func (w work) isOn(base git.ID) bool {
	return slices.Equal(w.bases, []git.ID{base}) && !slices.ContainsFunc(w.commits, func(commit *git.Commit) bool { return len(commit.Parents) != 1 })
}

// listWork returns the commits up to a tip that neither some known commits nor a
// remote has, and their bases. So a reset by the agent takes nothing away, and
// what the user has dropped since does not come back.
func listWork(in git.Client, tip git.ID, known []git.ID) (commits, bases []git.ID, err error) {
	if tip == "" || slices.Contains(known, tip) {
		return nil, nil, nil
	}
	excluded := seq.Map(known, func(commit git.ID) string { return "^" + string(commit) + "\n" })
	revisions := string(tip) + "\n" + strings.Join(excluded, "")
	// The user may have pushed the steps' branches, which lands nothing.
	out, err := in.Call(git.Call{Stdin: strings.NewReader(revisions)},
		"--no-replace-objects", "rev-list", "--topo-order", "--reverse", "--boundary", "--ignore-missing", "--stdin", "--not", "--exclude=*/"+BranchPrefix+"*", "--remotes")
	for line := range strings.FieldsSeq(out) {
		if base, isBase := strings.CutPrefix(line, "-"); isBase {
			bases = append(bases, git.ID(base))
		} else {
			commits = append(commits, git.ID(line))
		}
	}
	return commits, bases, err
}

// readWork reads the commits that listWork has named from the user's clone.
func (r *run) readWork(ids, bases []git.ID) (work, error) {
	return git.Read(r.git, func(repo *git.Repo) (work, error) {
		w := work{bases: bases}
		for _, id := range ids {
			commit, err := repo.Commit(id)
			if err != nil {
				return work{}, err
			}
			w.commits = append(w.commits, commit)
		}
		return w, nil
	})
}

func isConflict(err error) bool {
	_, is := errors.AsType[*git.ConflictError](err)
	return is
}

// treeOn returns the tree of a commit with the changes of some work.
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
	// With the work's bases as its parents, git merges nothing but the work.
	draft := repo.Draft()
	ours := draft.Scratch(base.Tree, "Stand for "+string(onto)+"\n", w.bases...)
	if err := draft.Store(); err != nil {
		return "", err
	}
	return r.git.MergeTree(ours, w.tip())
}

// rebase returns the tip of some work as it would be on another commit. Questions
// are left out, since the user's branch has them.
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
	for i, commit := range commits {
		tree := final
		if i < len(commits)-1 {
			tree, err = r.treeOn(repo, work{commits: []*git.Commit{commit}, bases: w.bases}, onto)
		}
		if isConflict(err) {
			err = nil
			continue // a later commit has its changes
		} else if err != nil {
			return "", err
		}
		head = draft.Commit(commit.Onto(head), tree)
	}
	return head, draft.Store()
}

// stack returns a commit with the work of some carried steps on top.
func (r *run) stack(repo *git.Repo, onto git.ID, steps []carried) (top git.ID, err error) {
	top = onto
	for _, step := range steps {
		if top, err = r.rebase(repo, step.work, top); err != nil {
			return "", err
		}
	}
	return top, nil
}
