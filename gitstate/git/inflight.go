package git

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

func (r *Repo) has(name string) bool {
	return ospath.Exists(filepath.Join(r.Dir, filepath.FromSlash(name)))
}

// hasRef looks for a ref such as CHERRY_PICK_HEAD, which is not always a file.
func (r *Repo) hasRef(name string) bool {
	if r.refsInFiles || r.has(name) {
		return r.has(name)
	}
	_, err := r.run("rev-parse", "--quiet", "--verify", name)
	return err == nil
}

// IsReplaying reports whether a rebase, am or a sequence of picks or reverts
// is under way.
func (r *Repo) IsReplaying() bool {
	return r.has("rebase-merge") || r.has("rebase-apply") || r.has("sequencer")
}

// IsMerging reports whether a true merge is being made.
func (r *Repo) IsMerging() bool { return r.merging || r.has("MERGE_HEAD") }

// AssumeMerging is for pre-merge-commit, which runs before git has left any
// sign of the merge.
func (r *Repo) AssumeMerging() { r.merging = true }

// IsCombining reports whether git has put the index together from two commits.
func (r *Repo) IsCombining() bool {
	return r.IsMerging() || r.IsReplaying() || r.has("SQUASH_MSG") || r.has("MERGE_MSG")
}

// AwaitedCommit names the operation that the next commit would conclude, or
// returns "".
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

// HasWorkAfterHooks reports whether git will yet apply an autostash to HEAD,
// or move other branches to the commits of a rebase.
func (r *Repo) HasWorkAfterHooks() bool {
	return r.has("rebase-merge/autostash") || r.has("rebase-apply/autostash") ||
		readLine(filepath.Join(r.Dir, "rebase-merge", "update-refs")) != "" ||
		r.hasRef("MERGE_AUTOSTASH")
}

// HasReflog reports whether git logs the moves of HEAD.
func (r *Repo) HasReflog() bool { return !r.refsInFiles || r.has("logs/HEAD") }

// An Origin is how a commit that was just made came about.
type Origin struct {
	Picked bool
	// Amends is the commit that it replaces, if any.
	Amends ID
}

// OriginOf reads HEAD's reflog, whose last entry should be that commit's.
func (r *Repo) OriginOf(head ID) Origin {
	from, to, action := r.lastMove()
	origin := Origin{Picked: r.has("CHERRY_PICK_HEAD")}
	if to != head {
		origin.Picked = r.hasRef("CHERRY_PICK_HEAD")
		return origin
	}
	origin.Picked = origin.Picked || action == "cherry-pick" || action == "commit (cherry-pick)"
	// Git has removed the sequencer by the time that "revert --continue" commits
	// the last step, and would then take a fold for local changes.
	origin.Picked = origin.Picked || action == "commit" && r.isRevert(head) && r.isRevert(from)
	// GIT_REFLOG_ACTION can hide "commit (amend)", but not that the commit
	// does not follow the one before it.
	if c, err := r.Commit(head); err == nil && strings.Trim(string(from), "0") != "" && from != head && (len(c.Parents) == 0 || c.Parents[0] != from) {
		if old, err := r.Commit(from); err == nil && slices.Equal(old.Parents, c.Parents) {
			origin.Amends = from
		}
	}
	return origin
}

func (r *Repo) isRevert(id ID) bool {
	c, err := r.Commit(id)
	return err == nil && c.IsRevert()
}

// IsRevert reports whether the commit has the message that git gives a revert.
func (c *Commit) IsRevert() bool { return strings.Contains(c.Message, "\nThis reverts commit ") }

// lastMove returns the last entry of HEAD's reflog.
func (r *Repo) lastMove() (from, to ID, action string) {
	entry, whole := lastLine(filepath.Join(r.Dir, "logs", "HEAD"))
	if !whole || !r.refsInFiles {
		return r.askForLastMove()
	}
	ids, message, _ := strings.Cut(entry, "\t")
	if words := strings.Fields(ids); len(words) >= 2 {
		from, to = ID(words[0]), ID(words[1])
	}
	action, _, _ = strings.Cut(message, ":")
	return from, to, action
}

func (r *Repo) askForLastMove() (from, to ID, action string) {
	out, _ := r.run("log", "--walk-reflogs", "-2", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	last, earlier, _ := strings.Cut(out, "\n")
	id, message, _ := strings.Cut(last, " ")
	earlier, _, _ = strings.Cut(earlier, " ")
	action, _, _ = strings.Cut(message, ":")
	return ID(earlier), ID(id), action
}

// lastLine returns the end of a file, and whether that is all of its last line.
func lastLine(path string) (line string, whole bool) {
	const window = 4 << 10
	file, err := openRegular(path)
	if err != nil {
		return "", true
	}
	defer func() { _ = file.Close() }()
	start, _ := file.Seek(-window, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(io.LimitReader(file, window))
	text := strings.TrimSuffix(string(tail), "\n")
	end := strings.LastIndexByte(text, '\n')
	return text[end+1:], end >= 0 || start == 0
}
