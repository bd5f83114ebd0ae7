package git

import "strings"

// A Worktree is one of the clone's working trees.
type Worktree struct {
	Top string
	// Head is empty before its first commit.
	Head ID
	// Branch is empty on a detached HEAD.
	Branch string
}

// Worktrees lists the clone's working trees as they are now.
func (r *Repo) Worktrees() ([]Worktree, error) {
	out, err := r.run("worktree", "list", "--porcelain", "-z")
	var worktrees []Worktree
	for line := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "worktree":
			worktrees = append(worktrees, Worktree{Top: RealPath(value)})
		case key == "HEAD" && len(worktrees) > 0 && strings.Trim(value, "0") != "":
			worktrees[len(worktrees)-1].Head = ID(value)
		case key == "branch" && len(worktrees) > 0:
			worktrees[len(worktrees)-1].Branch = strings.TrimPrefix(value, branchPrefix)
		}
	}
	return worktrees, err
}

// UnmergedBranches returns the tips of the local and remote-tracking branches that are not
// merged into a commit. The gsd-run/ branches are left out, since nobody merges them.
func (r *Repo) UnmergedBranches(into ID) ([]ID, error) {
	out, err := r.run("for-each-ref", "--format=%(objectname) %(refname)", "--no-merged="+string(into), "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	var tips []ID
	for line := range strings.Lines(out) {
		if tip, ref, _ := strings.Cut(line, " "); !strings.Contains(ref, "/"+RunBranchPrefix) {
			tips = append(tips, ID(tip))
		}
	}
	return tips, nil
}
