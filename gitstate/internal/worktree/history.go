package worktree

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Commit reads a commit.
func (t Tree) Commit(id git.ID) (*git.Commit, error) {
	return read(t, func(repo *git.Repo) (*git.Commit, error) { return repo.Commit(id) })
}

// Commits returns those that tip has and the others lack, newest first.
func (t Tree) Commits(tip git.ID, others ...git.ID) ([]*git.Commit, error) {
	if len(slices.Compact(slices.Clone(others))) == 1 {
		if commits := t.straightTo(others[0], tip); commits != nil {
			return commits, nil
		}
	}
	ids, err := t.beyond(tip, others, "--topo-order")
	if err != nil {
		return nil, err
	}
	return read(t, func(repo *git.Repo) (commits []*git.Commit, err error) {
		for id := range strings.FieldsSeq(ids) {
			commit, err := repo.Commit(git.ID(id))
			if err != nil {
				return nil, err
			}
			commits = append(commits, commit)
		}
		return commits, nil
	})
}

// straightTo returns the commits from a base to a tip if they are a few in one
// line, as most attempts leave them. That saves a process. It is nil otherwise.
func (t Tree) straightTo(base, tip git.ID) []*git.Commit {
	const few = 20
	commits, _ := read(t, func(repo *git.Repo) (line []*git.Commit, _ error) {
		for tip != base {
			commit, err := repo.Commit(tip)
			if err != nil || len(commit.Parents) != 1 || len(line) == few {
				return nil, err // git has the words for it
			}
			line, tip = append(line, commit), commit.Parents[0]
		}
		return line, nil
	})
	return commits
}

func (t Tree) beyond(tip git.ID, others []git.ID, options ...string) (string, error) {
	if tip == "" || slices.Contains(others, tip) {
		return "", nil
	}
	var input strings.Builder
	input.WriteString(string(tip) + "\n")
	for _, other := range others {
		if other != "" {
			input.WriteString("^" + string(other) + "\n")
		}
	}
	return t.run(call{input: input.String()}, append([]string{"rev-list", "--ignore-missing", "--stdin"}, options...)...)
}

// Holds reports whether the history of some tips has a commit.
func (t Tree) Holds(commit git.ID, tips ...git.ID) (bool, error) {
	lacking, err := t.beyond(commit, tips, "--max-count=1")
	return lacking == "", err
}

// IsKept reports whether a branch, a tag or a remote-tracking branch holds a commit.
func (t Tree) IsKept(commit git.ID) (bool, error) {
	lacking, err := t.beyond(commit, nil, "--max-count=1", "--not", "--branches", "--tags", "--remotes")
	return lacking == "", err
}

// maxDistance is more commits than one attempt makes. It keeps the walk from
// going through all history when it has missed its goal.
const maxDistance = 200

// Distance counts the commits from a base to a tip, if the base is on the tip's
// first-parent line. Only then is a fast-forward true to what happened.
func (t Tree) Distance(base, tip git.ID) (count int, onLine bool, err error) {
	onLine, err = read(t, func(repo *git.Repo) (bool, error) {
		for ; tip != base; count++ {
			commit, err := repo.Commit(tip)
			if err != nil || len(commit.Parents) == 0 || count == maxDistance {
				return false, err
			}
			tip = commit.Parents[0]
		}
		return true, nil
	})
	return count, onLine, err
}

// SameFiles reports whether two commits have the same tree.
func (t Tree) SameFiles(a, b git.ID) (bool, error) {
	return read(t, func(repo *git.Repo) (bool, error) {
		one, err := repo.Commit(a)
		if err != nil {
			return false, err
		}
		other, err := repo.Commit(b)
		return err == nil && one.Tree == other.Tree, err
	})
}
