package branch

import (
	"errors"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// pick is "git cherry-pick" without a working tree, and also updates STATE.md. A question or an answer gets the
// current time, so that its row comes after the rows of a squash merge, which have the squash's date.
func (w *Writer) pick(v state.View, commit *git.Commit, onto git.ID) (Built, error) {
	parent, err := v.Git.Commit(onto)
	if err != nil {
		return Built{}, err
	}
	change := git.Span{From: commit.Parents[0], To: commit.ID}
	if len(history.NotesIn(commit.Message)) > 0 {
		tree, err := w.applyWithoutState(v.Git, parent.Tree, change)
		if err != nil {
			return Built{}, err
		}
		return w.Build(v, git.NewCommit{Tree: tree, Parent: onto}, history.SplitMessage(commit.Message))
	}
	tree, err := w.Apply(v.Git, parent.Tree, commit.ID, change.From)
	if err != nil {
		return Built{}, err
	}
	draft := v.Git.Draft()
	picked := draft.Commit(commit.Onto(onto), tree)
	if err := draft.Store(); err != nil {
		return Built{}, err
	}
	return w.foldInto(v, picked)
}

// Apply returns the given tree plus the changes that a commit has made since the merge bases. To get git to do
// this three-way merge, it wraps the tree in a throwaway commit whose parents are the bases.
func (b *Branch) Apply(repo *git.Repo, tree, commit git.ID, bases ...git.ID) (git.ID, error) {
	draft := repo.Draft()
	ours := draft.Scratch(tree, "Stand for the tip\n", bases...)
	if err := draft.Store(); err != nil {
		return "", err
	}
	return b.Git.MergeTree(ours, commit)
}

// applyWithoutState returns tree plus the diff from change.From to change.To, except in STATE.md and its archive.
func (b *Branch) applyWithoutState(repo *git.Repo, tree git.ID, change git.Span) (git.ID, error) {
	commit, err := b.withoutState(repo, change)
	if err != nil {
		return "", err
	}
	return b.Apply(repo, tree, commit, change.From)
}

// withoutState returns a throwaway child of change.From that has the tree of change.To, except
// that STATE.md and its archive are unchanged.
func (b *Branch) withoutState(repo *git.Repo, change git.Span) (git.ID, error) {
	from, fromErr := repo.Commit(change.From)
	to, toErr := repo.Commit(change.To)
	if err := errors.Join(fromErr, toErr); err != nil {
		return "", err
	}
	var files []git.Entry
	for _, name := range []string{b.Project.State(), b.Project.Archive()} {
		entry, err := repo.Lookup(from.Tree, name)
		if err != nil {
			return "", err
		}
		entry.Name = name
		files = append(files, entry)
	}
	draft := repo.Draft()
	tree, err := draft.Tree(to.Tree, files)
	if err != nil {
		return "", err
	}
	return draft.Scratch(tree, "Leave the state alone\n", from.ID), draft.Store()
}

// IsConflict reports whether an error says that two changes do not merge.
func IsConflict(err error) bool {
	_, is := errors.AsType[*git.ConflictError](err)
	return is
}

// firstParents returns the first-parent commits of span.From..span.To, oldest first.
func firstParents(repo *git.Repo, span git.Span) (line []*git.Commit, err error) {
	out, err := repo.Client().Run("rev-list", "--first-parent", "--reverse", string(span.To), "^"+string(span.From), "--")
	if err != nil {
		return nil, err
	}
	for id := range strings.FieldsSeq(out) {
		commit, err := repo.Commit(git.ID(id))
		if err != nil {
			return nil, err
		}
		line = append(line, commit)
	}
	return line, nil
}
