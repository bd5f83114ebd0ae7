package worktree

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Refusal is git's reason not to merge. It leaves the tree as it was.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refusal(err error) error {
	if failed, ok := errors.AsType[*git.Error](err); ok {
		return &Refusal{failed.Error()}
	}
	return err
}

// CanCommit returns what would keep git from committing here.
func (t Tree) CanCommit() error {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if t.do("var", role) != nil {
			return errors.New("git has no identity to commit with; run `git config user.name NAME` and `git config user.email ADDRESS`")
		}
	}
	if unmerged, err := t.git("ls-files", "--unmerged"); err != nil || unmerged != "" {
		return cmp.Or(err, errUnmerged)
	}
	_, err := read(t, func(repo *git.Repo) (bool, error) { return true, repo.WaitForIndex() })
	return err
}

// commitTree moves no ref.
func (t Tree) commitTree(tree git.ID, message string, parents []git.ID, options ...string) (git.ID, error) {
	args := append([]string{"-c", "i18n.commitEncoding=UTF-8", "commit-tree"}, options...)
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	id, err := t.run(call{input: message + "\n"}, append(args, string(tree))...)
	return git.ID(id), err
}

// NewCommit makes a commit for the user's history, signed if theirs are. Its
// files are those of a tree, or of another commit. It moves no ref.
func (t Tree) NewCommit(files git.ID, message string, parents ...git.ID) (git.ID, error) {
	signs, err := t.git("config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if signs == "true" {
		return t.commitTree(files+"^{tree}", message, parents, "-S")
	}
	return t.commitTree(files+"^{tree}", message, parents)
}

// Reword makes a commit that differs from another only in its message.
func (t Tree) Reword(commit *git.Commit, message string) (git.ID, error) {
	return read(t, func(repo *git.Repo) (git.ID, error) {
		if commit.IsSigned() {
			return repo.SignWithTree(commit.Reworded(message), commit.Tree)
		}
		draft := repo.Draft()
		id := draft.Commit(commit.Reworded(message), commit.Tree)
		return id, draft.Store()
	})
}

// Merge returns a commit that has both of two, with ours on its first-parent
// line: one of them, or else a new one. It needs no working tree, so a kill
// leaves no merge half done.
func (t Tree) Merge(ours, theirs git.ID, message string) (git.ID, error) {
	if _, onLine, err := t.Distance(ours, theirs); onLine || err != nil {
		return theirs, err
	}
	if has, err := t.Holds(theirs, ours); has || err != nil {
		return ours, err
	}
	out, err := t.git("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(ours), string(theirs))
	// It prints the tree, and then the paths that conflict.
	result := records(out)
	switch {
	case err != nil && len(result) > 1:
		return "", &Refusal{"conflict in " + strings.Join(result[1:], ", ")}
	case err != nil:
		return "", refusal(err)
	}
	return t.NewCommit(git.ID(result[0]), message, ours, theirs)
}
