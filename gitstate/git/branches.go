package git

import (
	"fmt"
	"strings"
)

const branchPrefix = "refs/heads/"

// BranchRef returns refs/heads/BRANCH, which git cannot mistake for a tag of the same name. It
// returns "" for "".
func BranchRef(branch string) string {
	if branch == "" {
		return ""
	}
	return branchPrefix + branch
}

// branchName returns "main" for refs/heads/main, and "" for a ref that is no branch.
func branchName(ref string) string {
	if branch, ok := strings.CutPrefix(ref, branchPrefix); ok {
		return branch
	}
	return ""
}

// Head returns the commit that is checked out now, or "" if the branch has no commit yet.
func (r *Repo) Head() (ID, error) {
	if !r.refsInFiles {
		return r.askForRefs()
	}
	if id, _, sure := r.readHead(); sure {
		return id, nil
	}
	id, err := r.run("rev-parse", "--quiet", "--verify", "HEAD")
	return ID(id), unlessSaidNo(err)
}

// Branch returns the name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	_, ref, sure := r.readHead()
	if !sure {
		ref, _ = r.run("symbolic-ref", "--quiet", "HEAD") // it fails on a detached HEAD
	}
	return branchName(ref)
}

// BranchNamed returns the branch that a revision names: "main" for main or origin/main, and "" for a tag or a
// hash.
func (r *Repo) BranchNamed(revision string) string {
	ref, _ := r.run("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision) // it fails if there is none
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, branch, _ := strings.Cut(remote, "/")
		return branch
	}
	return branchName(ref)
}

// Branches maps the name of each branch that starts with prefix, such as "gsd-run/", to its commit. The prefix
// must end in a slash, or be empty.
func (c Client) Branches(prefix string) (map[string]ID, error) {
	refs, err := Read(c, func(r *Repo) ([]Ref, error) { return r.Refs(branchPrefix+prefix, nil) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the branches: %w", err)
	}
	tips := map[string]ID{}
	for _, ref := range refs {
		tips[branchName(ref.Name)] = ref.ID
	}
	return tips, nil
}

// BranchTip returns a branch's commit, or "" if there is no such branch.
func (c Client) BranchTip(branch string) (ID, error) {
	tips, err := c.Branches(branch[:strings.LastIndex(branch, "/")+1])
	return tips[branch], err
}

// SetBranch points a branch at a commit, wherever it was. It changes no file.
func (c Client) SetBranch(branch string, to ID, why string) error {
	_, err := c.Run("update-ref", "-m", why, branchPrefix+branch, string(to))
	return err
}

// MoveBranch moves a branch from one commit to another, and fails if the branch has moved meanwhile. If from is
// "", the branch must not exist yet. The reference-transaction hook runs.
func (c Client) MoveBranch(branch string, from, to ID, why string) error {
	_, err := c.Call(Call{Hooks: true}, "update-ref", "-m", why, branchPrefix+branch, string(to), string(from))
	return err
}

// DeleteBranch deletes a branch, merged or not, provided that it still points to the expected commit.
func (c Client) DeleteBranch(branch string, expected ID) error {
	_, err := c.Run("update-ref", "-d", branchPrefix+branch, string(expected))
	return err
}

// UnmergedBranches returns the last commit of each local or remote-tracking branch that is not merged into a
// commit. It skips the gsd-run/ branches, which nobody merges.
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

// FastForward runs "git merge --ff-only", with env added to git's environment.
func (r *Repo) FastForward(to ID, env ...string) error {
	_, err := r.Client().Call(Call{Env: env}, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", string(to))
	return err
}
