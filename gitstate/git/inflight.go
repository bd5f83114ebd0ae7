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

// AssumeMerging makes IsMerging true. The pre-merge-commit hook needs it, because git runs
// that hook before it writes MERGE_HEAD.
func (r *Repo) AssumeMerging() { r.merging = true }

// IsCombining reports whether the staged files come from a merge, a squash, a rebase, a
// cherry-pick or a revert.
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

// HasWorkAfterHooks reports whether git still has to apply an autostash or update other
// branches once the hooks have run.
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

// OriginOf tells how the commit at HEAD was made, from the last entry of HEAD's reflog.
func (r *Repo) OriginOf(head ID) Origin {
	from, to, action := r.lastMove()
	origin := Origin{Picked: r.has("CHERRY_PICK_HEAD")}
	if to != head {
		origin.Picked = r.hasRef("CHERRY_PICK_HEAD")
		return origin
	}
	origin.Picked = origin.Picked || action == "cherry-pick" || action == "commit (cherry-pick)"
	// The last commit of "revert --continue" looks like an ordinary one. It is treated as a
	// pick, because git would take a change to it for local changes.
	origin.Picked = origin.Picked || action == "commit" && r.isRevert(head) && r.isRevert(from)
	if r.isAmendOf(head, from) {
		origin.Amends = from
	}
	return origin
}

// isAmendOf reports whether two different commits have the same parents. The
// reflog's "commit (amend)" is no proof, since GIT_REFLOG_ACTION can replace it.
func (r *Repo) isAmendOf(id, earlier ID) bool {
	if presentID(string(earlier)) == "" || earlier == id {
		return false
	}
	commit, err := r.Commit(id)
	if err != nil {
		return false
	}
	if len(commit.Parents) > 0 && commit.Parents[0] == earlier {
		return false // the usual case, which needs no second object read
	}
	old, err := r.Commit(earlier)
	if err != nil {
		return false
	}
	return slices.Equal(old.Parents, commit.Parents)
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

// lastLine returns the last line of a file. If the line is very long, it returns only its end,
// and whole is false.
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
