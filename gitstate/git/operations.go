package git

import (
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// has reports whether the git directory has a file, such as MERGE_HEAD.
func (r *Repo) has(name string) bool {
	return ospath.Exists(filepath.Join(r.Dir, filepath.FromSlash(name)))
}

// hasRef reports whether a ref such as CHERRY_PICK_HEAD exists. In a reftable repository it is not a file.
func (r *Repo) hasRef(name string) bool {
	if isFile := r.has(name); isFile || r.refsInFiles {
		return isFile
	}
	_, err := r.run("rev-parse", "--quiet", "--verify", name)
	return err == nil
}

// IsReplaying reports whether a rebase, am or a sequence of picks or reverts
// is under way.
func (r *Repo) IsReplaying() bool {
	return r.has("rebase-merge") || r.has("rebase-apply") || r.has("sequencer")
}

// IsMerging reports whether a merge commit is being made. A squash or a fast-forward does not count.
func (r *Repo) IsMerging() bool { return r.merging || r.has("MERGE_HEAD") }

// AssumeMerging makes IsMerging true. The pre-merge-commit hook needs it, because git runs
// that hook before it writes MERGE_HEAD.
func (r *Repo) AssumeMerging() { r.merging = true }

// IsCombining reports whether the staged files come from a merge, a squash, a rebase, a
// cherry-pick or a revert.
func (r *Repo) IsCombining() bool {
	return r.IsMerging() || r.IsReplaying() || r.has("SQUASH_MSG") || r.has("MERGE_MSG")
}

// AwaitedCommit returns the git operation that the next commit would conclude, such as "merge" or "revert", or "".
func (r *Repo) AwaitedCommit() string {
	switch {
	case r.IsMerging():
		return "merge"
	case r.has("SQUASH_MSG") && !r.IsReplaying():
		return "squash merge"
	case r.hasRef("REVERT_HEAD"):
		return "revert"
	case r.hasRef("CHERRY_PICK_HEAD"):
		return "cherry-pick"
	}
	return ""
}

// HasWorkAfterHooks reports whether the current rebase or merge will still apply an autostash, or move other
// branches for --update-refs, after its hooks have run.
func (r *Repo) HasWorkAfterHooks() bool {
	return r.has("rebase-merge/autostash") || r.has("rebase-apply/autostash") ||
		readLine(filepath.Join(r.Dir, "rebase-merge", "update-refs")) != "" ||
		r.hasRef("MERGE_AUTOSTASH")
}
