package git

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Worktree is one of the clone's working trees.
type Worktree struct {
	Top string
	// Head is empty on a branch that has no commit yet.
	Head ID
	// Branch is empty on a detached HEAD.
	Branch string
}

// Worktrees lists the clone's working trees as they are now.
func (r *Repo) Worktrees() ([]Worktree, error) {
	out, err := r.run("worktree", "list", "--porcelain", "-z")
	var worktrees []Worktree
	for _, record := range Records(out) {
		// Each working tree's records start with its path.
		switch key, value, _ := strings.Cut(record, " "); key {
		case "worktree":
			worktrees = append(worktrees, Worktree{Top: RealPath(value)})
		case "HEAD":
			worktrees[len(worktrees)-1].Head = idOrNone(value)
		case "branch":
			worktrees[len(worktrees)-1].Branch = strings.TrimPrefix(value, branchPrefix)
		}
	}
	return worktrees, err
}

// WorktreeTops returns the top of each working tree of the clone, this one first.
func (r *Repo) WorktreeTops() []string {
	tops := []string{r.Top}
	worktrees, _ := r.Worktrees() // on an error, return only this working tree
	for _, worktree := range worktrees {
		if worktree.Top != r.Top {
			tops = append(tops, worktree.Top)
		}
	}
	return tops
}

// MainWorktree returns the top of the clone's main working tree, even from a linked one. It returns "" for a bare
// repository, and for one made with --separate-git-dir, which does not record the path.
func (r *Repo) MainWorktree() string {
	if r.CommonDir == filepath.Join(r.Top, ".git") {
		return r.Top
	}
	var bare, tree string
	for _, file := range []string{"config", "config.worktree"} {
		bare = cmp.Or(r.valueIn(file, "core.bare"), bare)
		tree = cmp.Or(r.valueIn(file, "core.worktree"), tree)
	}
	switch {
	case strings.EqualFold(bare, "true"):
		return ""
	case tree != "":
		return absolute(r.CommonDir, tree)
	case filepath.Base(r.CommonDir) == ".git":
		return filepath.Dir(r.CommonDir)
	}
	return ""
}

// A Checkout is a working tree, and whether git is in the middle of an operation there.
type Checkout struct {
	Worktree
	// Busy is set during a merge, a rebase or the like. In a rebase, Branch is the branch being rebased, although
	// HEAD is detached.
	Busy bool
}

// Checkout returns the state of this working tree.
func (c Client) Checkout() (Checkout, error) {
	return Read(c, func(r *Repo) (Checkout, error) {
		head, err := r.Head()
		if err != nil {
			return Checkout{}, err
		}
		// A rebase detaches HEAD, and notes the branch in a file.
		rebased := cmp.Or(readLine(filepath.Join(r.Dir, "rebase-merge", "head-name")), readLine(filepath.Join(r.Dir, "rebase-apply", "head-name")))
		branch := cmp.Or(branchName(rebased), r.Branch())
		busy := r.IsReplaying() || r.AwaitedCommit() != ""
		return Checkout{Worktree{Top: r.Top, Head: head, Branch: branch}, busy}, nil
	})
}

// CheckoutOf finds the working tree that has a branch checked out. If there is none, the result's Top is "".
func (c Client) CheckoutOf(branch string) (Checkout, error) {
	own, err := c.Checkout()
	if err != nil {
		return Checkout{}, err
	}
	if own.Branch == branch {
		return own, nil
	}
	others, err := Read(c, func(r *Repo) ([]Worktree, error) {
		if !ospath.Exists(filepath.Join(r.CommonDir, "worktrees")) {
			return nil, nil
		}
		return r.Worktrees()
	})
	for _, other := range others {
		// Ignore the error, since a worktree's folder may have been deleted.
		if found, _ := c.At(other.Top).Checkout(); found.Top == other.Top && found.Branch == branch {
			return found, nil
		}
	}
	return Checkout{}, err
}

// RunBranchPrefix starts the name of each branch that "gsd-state run" makes.
const RunBranchPrefix = "gsd-run/"

// WorkspaceMarker is a file in the .git of a workspace, the clone that "gsd-state run" makes for an agent. It
// holds the path of the user's checkout.
const WorkspaceMarker = "gsd-state-workspace"

// WorkspaceOf returns the top of the user's checkout if r is a clone that "gsd-state run" made for an agent, else
// "".
func (r *Repo) WorkspaceOf() string { return readLine(filepath.Join(r.CommonDir, WorkspaceMarker)) }

// UsersClone opens the user's checkout if r is a clone that "gsd-state run" made for an agent, and else returns r.
// Closing r closes the result.
func (r *Repo) UsersClone() *Repo {
	if r.usersClone != nil {
		return r.usersClone
	}
	top := r.WorkspaceOf()
	if top == "" {
		return r
	}
	// Open cannot be used here: in a hook, GIT_DIR and the like would make it open the agent's clone again.
	dir, commonDir := gitDirs(filepath.Join(top, ".git"))
	r.usersClone = newRepo(top, dir, commonDir).setFormat(r.ObjectFormat())
	r.usersClone.env = []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + top, "GIT_INDEX_FILE=" + r.usersClone.index}
	return r.usersClone
}
