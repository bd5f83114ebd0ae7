package git

import (
	"strings"
)

// Version returns the version of the git program, such as 2.39.5.
func (r *Repo) Version() string {
	version, _ := r.run("version")
	return strings.TrimPrefix(version, "git version ")
}

// HooksDir returns the directory from which git runs this worktree's hooks.
func (r *Repo) HooksDir() (string, error) {
	dir, err := r.run("rev-parse", "--git-path", "hooks")
	return absolute(r.Top, dir), err
}

// HasConfigHooks reports whether git runs the hooks that hook.NAME.command sets.
func (r *Repo) HasConfigHooks() bool {
	// Only such a git can list a hook that is set on its command line.
	_, err := r.run("-c", "hook.gsd-state-probe.command=true", "-c", "hook.gsd-state-probe.event=pre-commit", "hook", "list", "pre-commit")
	return err == nil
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

// MergeDriverOf returns the merge attribute of a path.
func (r *Repo) MergeDriverOf(path string) string {
	out, _ := r.run("check-attr", "-z", "merge", "--", path)
	return strings.TrimSuffix(strings.TrimPrefix(out, path+"\x00merge\x00"), "\x00")
}
