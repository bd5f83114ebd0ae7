package git

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// CommitTree makes a commit as the user, signed if their commits are. It moves
// no ref and runs no hook.
func (r *Repo) CommitTree(tree, parent ID, message string) (ID, error) {
	if err := r.Client().CheckIdentity(); err != nil {
		return "", err
	}
	signs, err := r.Client().SignsCommits()
	if err != nil {
		return "", err
	}
	args := []string{"-c", commitEncoding + "=" + utf8Name, "commit-tree", string(tree), "-p", string(parent)}
	if signs {
		args = append(args, "-S")
	}
	id, err := r.pipe([]byte(message), args...)
	return ID(id), err
}

// IsAncestor reports whether a commit is another, or in its history.
func (r *Repo) IsAncestor(commit, of ID) bool {
	return commit == of || r.MergeBase([]ID{commit, of}) == commit
}

// ShallowEdgesSince returns the commits at which a shallow clone's history is cut off. It
// looks only at those after the newest first-parent commit with the given subject.
func (r *Repo) ShallowEdgesSince(tip ID, subject string) (edges []ID, err error) {
	if len(r.shallowEdges()) == 0 {
		return nil, nil
	}
	last, err := r.run("rev-list", "--first-parent", "--max-count=1", "--basic-regexp", "--grep=^"+subject+"$", string(tip), "--")
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--max-parents=0", string(tip)}
	if last != "" {
		args = append(args, "^"+last)
	}
	roots, err := r.listIDs(append(args, "--")...)
	return slices.DeleteFunc(roots, func(root ID) bool { return !r.IsShallow(root) }), err
}

// An Upstream is the branch of a remote that a local one follows.
type Upstream struct {
	remote Remote
	ref    string
}

// UpstreamOf returns a branch's upstream, or else the branch of the same name on origin.
func (r *Repo) UpstreamOf(branch string, timeout time.Duration) (Upstream, error) {
	remote, err := r.Remote(cmp.Or(r.Config("branch."+branch+".remote"), "origin"), timeout)
	if err != nil {
		return Upstream{}, err
	}
	ref := BranchRef(branch)
	// A branch made from origin/main has that as its upstream, and must not be pushed there.
	if follows := r.Config("branch." + branch + ".merge"); follows != "" && follows != ref {
		return Upstream{}, fmt.Errorf("%s follows %s, which has another name; push it yourself", branch, follows)
	}
	return Upstream{remote, ref}, nil
}

func (u Upstream) String() string {
	return u.remote.name + "/" + strings.TrimPrefix(u.ref, "refs/heads/")
}

// Fetch returns the upstream's commit, or "" if there is none yet.
func (u Upstream) Fetch() (ID, error) {
	id, err := u.remote.Fetch(u.ref)
	if err != nil {
		return "", err
	}
	if tracked, _ := u.remote.repo.Resolve("refs/remotes/" + u.String()); id != "" && tracked != id {
		// Update the remote-tracking branch too, or git status would say that ours is ahead.
		_, err = u.remote.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", u.remote.name, u.ref)
	}
	return id, err
}

// Push moves the upstream on to a commit, without force.
func (u Upstream) Push(commit ID) error {
	_, err := u.remote.run("push", "--quiet", "--no-follow-tags", "--", u.remote.name, string(commit)+":"+u.ref)
	return err
}

// FastForward moves the branch and the files on to a later commit. Env is added
// to git's environment.
func (r *Repo) FastForward(to ID, env ...string) error {
	_, err := r.Client().Call(Call{Env: env}, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", string(to))
	return err
}

// BranchNamed returns the branch, local or remote, that a revision is a name of.
func (r *Repo) BranchNamed(revision string) string {
	ref, _ := r.run("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	if remote, ok := strings.CutPrefix(ref, "refs/remotes/"); ok {
		_, branch, _ := strings.Cut(remote, "/")
		return branch
	}
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}
