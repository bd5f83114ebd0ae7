package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Remote is a configured remote, for exchanging single refs with it.
type Remote struct {
	repo    *Repo
	name    string
	timeout time.Duration
}

// Remote returns the remote of that name. Each exchange with it ends after
// timeout, and never prompts.
func (r *Repo) Remote(name string, timeout time.Duration) (Remote, error) {
	if r.Config("remote."+name+".url") == "" {
		return Remote{}, fmt.Errorf("%q is not a remote of this clone; see `git remote -v`, or add it with `git remote add`", name)
	}
	return Remote{r, name, timeout}, nil
}

// Fetch downloads the commit that a ref on the remote points to, and returns it, or "" if there is no such ref. No
// local ref changes.
func (m Remote) Fetch(ref string) (ID, error) {
	out, err := m.run("ls-remote", "--", m.name, ref)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if name != ref {
			continue
		}
		// If someone has pushed since ls-remote printed this ID, the fetch still brings that commit, as an
		// ancestor.
		if !m.repo.hasTree(ID(id)) {
			_, err = m.run("fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-prune",
				"--no-recurse-submodules", "--no-auto-maintenance", "--", m.name, ref)
		}
		return ID(id), err
	}
	return "", nil
}

// hasTree reports whether this clone has a commit and all its files. The commit alone is no proof, since another
// process may be halfway through fetching it.
func (r *Repo) hasTree(commit ID) bool {
	_, err := r.run("rev-list", "--quiet", "--objects", "--missing=error", "--max-count=1", string(commit), "--")
	return err == nil
}

// Push moves a ref of the remote to a commit, provided that the ref still has the expected value, where "" means
// that it does not exist. It runs no pre-push hook.
func (m Remote) Push(ref string, commit, expected ID) error {
	_, err := m.run("push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+string(expected), "--", m.name, string(commit)+":"+ref)
	return err
}

// run runs a git command that talks to the remote.
func (m Remote) run(args ...string) (string, error) {
	env := []string{"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=force"}
	if os.Getenv("SSH_ASKPASS") == "" {
		env = append(env, "SSH_ASKPASS=false")
	}
	client := m.repo.Client()
	client.Exec = func(cmd *exec.Cmd) error {
		cmd.WaitDelay = time.Second // ssh may outlive git, and hold its pipes
		if err := cmd.Start(); err != nil {
			return err
		}
		deadline := time.AfterFunc(m.timeout, func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		inTime := deadline.Stop()
		switch {
		case err == nil, errors.Is(err, exec.ErrWaitDelay):
			return nil
		case !inTime:
			return fmt.Errorf("git %s: no answer in %s", args[0], m.timeout)
		}
		return err
	}
	return client.Call(Call{Env: env}, args...)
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
	// A branch made from origin/main has origin/main as its upstream, but must not be pushed there.
	if follows := r.Config("branch." + branch + ".merge"); follows != "" && follows != ref {
		return Upstream{}, fmt.Errorf("%s follows %s, which has another name; push it yourself", branch, follows)
	}
	return Upstream{remote, ref}, nil
}

func (u Upstream) String() string {
	return u.remote.name + "/" + branchName(u.ref)
}

// Fetch fetches the upstream branch, and returns its commit, or "" if it does not exist yet.
func (u Upstream) Fetch() (ID, error) {
	id, err := u.remote.Fetch(u.ref)
	if err != nil {
		return "", err
	}
	if tracked, _ := u.remote.repo.Resolve("refs/remotes/" + u.String()); id != "" && tracked != id {
		// Update the remote-tracking branch too, or git status would say that the local branch is ahead.
		_, err = u.remote.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", u.remote.name, u.ref)
	}
	return id, err
}

// Push moves the upstream on to a commit, without force.
func (u Upstream) Push(commit ID) error {
	_, err := u.remote.run("push", "--quiet", "--no-follow-tags", "--", u.remote.name, string(commit)+":"+u.ref)
	return err
}
