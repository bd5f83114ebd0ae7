package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/internal/runner"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// isInAttempt reports whether HEAD has just been committed for a run's attempt,
// and warns a person who may not have meant that.
func (r *Repo) isInAttempt() bool {
	if runner.IsAgent(r.git) {
		return true
	}
	// In a reftable the refs came with HEAD, while its branch costs a process.
	if steps, err := r.git.Refs("refs/heads/"+runner.BranchPrefix, nil); err == nil && len(steps) == 0 {
		return false
	}
	branch := r.git.Branch()
	if !runner.IsStepBranch(branch) {
		return false
	}
	r.notify(notice.Warn("this commit is on " + branch + ", a step's branch of `gsd-state run`; it reaches your own branch only with that step's work\n" +
		"hint: to commit beside a run, start that with --worktree"))
	return true
}
