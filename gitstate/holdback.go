package gitstate

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// isOffLimits reports whether the state is not to be touched on this branch.
func (r *Repo) isOffLimits() bool {
	if r.isExecutor() {
		return true
	}
	var allowed []string
	for _, value := range r.git.Settings("branches") {
		allowed = append(allowed, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
	}
	return len(allowed) > 0 && !matchesAny(allowed, r.git.Branch())
}

// isExecutor recognises the worktree of a GSD executor, whose results arrive
// with its merge.
func (r *Repo) isExecutor() bool {
	return r.git.IsLinked() && matchesAny([]string{"agent-*", "worktree-agent-*", "worktree-wf_*"}, strings.ReplaceAll(r.git.Branch(), "/", "-"))
}

// mayReplace reports whether nothing relies on a commit staying as it is.
func (r *Repo) mayReplace(commit git.ID, made Made) (bool, error) {
	if made.picked || r.git.HasWorkAfterHooks() {
		return false, nil
	}
	holder, err := r.git.HeldBy(commit, !made.Rebased)
	return holder == "", err
}

// amendsCommits reads gsd-state.update.
func (r *Repo) amendsCommits() (bool, error) {
	switch mode := r.git.Setting("update"); strings.ToLower(mode) {
	case "", "amend":
		return true, nil
	case "stage":
		return false, nil
	default:
		return false, fmt.Errorf("gsd-state.update is %.40q; set it to amend or stage with `git config`", mode)
	}
}
