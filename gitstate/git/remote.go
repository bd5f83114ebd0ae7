package git

import (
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

// Fetch returns the commit of a ref of the remote, or "" if it has no such
// ref. The commit is then present here, and no local ref has changed.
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
		// If someone has pushed to the ref meanwhile, this still fetches id, as an ancestor.
		if !m.repo.hasTree(ID(id)) {
			_, err = m.run("fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-prune",
				"--no-recurse-submodules", "--no-auto-maintenance", "--", m.name, ref)
		}
		return ID(id), err
	}
	return "", nil
}

// hasTree reports whether a commit and all its files are here. Another
// process may be halfway through fetching it.
func (r *Repo) hasTree(commit ID) bool {
	_, err := r.run("rev-list", "--quiet", "--objects", "--missing=error", "--max-count=1", string(commit), "--")
	return err == nil
}

// Push moves a ref of the remote to a commit, provided that it still is at
// lease, or is still missing if lease is "". It runs no pre-push hook.
func (m Remote) Push(ref string, commit, lease ID) error {
	_, err := m.run("push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+string(lease), "--", m.name, string(commit)+":"+ref)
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

// CommitFile makes a commit that differs from parent, which may be "", in one
// file at the top. It moves no ref.
func (r *Repo) CommitFile(parent ID, name string, content []byte, message string) (ID, error) {
	blob, err := r.pipe(content, "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	listing := []byte("100644 blob " + blob + "\t" + name + "\x00")
	args := []string{"-c", commitEncoding + "=" + utf8Name, "commit-tree", "--no-gpg-sign"}
	if parent != "" {
		args = append(args, "-p", string(parent))
		old, err := r.run("ls-tree", "-z", string(parent))
		if err != nil {
			return "", err
		}
		for entry := range strings.SplitAfterSeq(old, "\x00") {
			if !strings.HasSuffix(entry, "\t"+name+"\x00") {
				listing = append(listing, entry...)
			}
		}
	}
	tree, err := r.pipe(listing, "mktree", "-z")
	if err != nil {
		return "", err
	}
	args = append(args, tree)
	id, err := r.pipe([]byte(message), args...)
	if err != nil {
		// An agent's machine may have no user.name or user.email, so try with a stand-in.
		args = append([]string{"-c", "user.name=gsd-state", "-c", "user.email=gsd-state@localhost"}, args...)
		id, err = r.pipe([]byte(message), args...)
	}
	return ID(id), err
}
