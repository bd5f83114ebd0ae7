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
	worktrees, _ := r.Worktrees() // on failure, there is still this one
	for _, worktree := range worktrees {
		if worktree.Top != r.Top {
			tops = append(tops, worktree.Top)
		}
	}
	return tops
}

// MainWorktree returns the top of the clone's main working tree, whichever worktree this is.
// It returns "" in a bare repository, and after --separate-git-dir, where the git directory
// does not say.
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
	// Busy is set during a merge, a rebase or the like. Branch is then the one
	// that the operation will move.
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

// CheckoutOf finds the working tree of the clone that has a branch checked out.
// Its Top is empty if none has.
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
		// A worktree's folder may have been deleted.
		if found, _ := c.At(other.Top).Checkout(); found.Top == other.Top && found.Branch == branch {
			return found, nil
		}
	}
	return Checkout{}, err
}

// RunBranchPrefix starts the name of each branch that a run makes.
const RunBranchPrefix = "gsd-run/"

// WorkspaceMarker is the file in the git directory of a run's workspace that
// names the user's checkout.
const WorkspaceMarker = "gsd-state-workspace"

// WorkspaceOf returns the top of the user's checkout if r is a workspace of a
// run, else "".
func (r *Repo) WorkspaceOf() string { return readLine(filepath.Join(r.CommonDir, WorkspaceMarker)) }

// UsersClone returns the user's checkout if r is a workspace, else r itself. It
// is closed with r.
func (r *Repo) UsersClone() *Repo {
	if r.usersClone != nil {
		return r.usersClone
	}
	top := r.WorkspaceOf()
	if top == "" {
		return r
	}
	// Open cannot be used here: in a hook, GIT_DIR and the like would lead it back to the
	// workspace.
	dir, commonDir := gitDirs(filepath.Join(top, ".git"))
	r.usersClone = newRepo(top, dir, commonDir).setFormat(r.ObjectFormat())
	r.usersClone.env = []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + top, "GIT_INDEX_FILE=" + r.usersClone.index}
	return r.usersClone
}
