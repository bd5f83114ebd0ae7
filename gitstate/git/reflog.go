package git

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// HasReflog reports whether git logs the moves of HEAD.
func (r *Repo) HasReflog() bool { return !r.refsInFiles || r.has("logs/HEAD") }

// OriginOf reads from HEAD's reflog how the commit at HEAD was made. It returns the commit that was amended to
// make it, if any, and whether it is a cherry-pick.
func (r *Repo) OriginOf(head ID) (amended ID, picked bool) {
	from, to, action := r.lastMove()
	if to != head { // there is no reflog, or HEAD has moved on
		return "", r.hasRef("CHERRY_PICK_HEAD")
	}
	if r.isAmendOf(head, from) {
		amended = from
	}
	// The reflog calls the last commit of "git revert --continue" a plain "commit". Report it as a cherry-pick so
	// that it is not folded: git would see the fold's edits as local changes.
	if action == "commit" && r.isRevert(head) && r.isRevert(from) {
		return amended, true
	}
	return amended, r.has("CHERRY_PICK_HEAD") || action == "cherry-pick" || action == "commit (cherry-pick)"
}

// WasJustCommitted reports whether the last move of HEAD in this working tree
// was "git commit" making that commit.
func (r *Repo) WasJustCommitted(id ID) bool {
	_, to, action := r.lastMove()
	return to == id && strings.HasPrefix(action, "commit")
}

// isAmendOf reports whether one commit is an amended version of an earlier one, that is, has the same parents. The
// reflog's "commit (amend)" is no proof, since GIT_REFLOG_ACTION can replace that text.
func (r *Repo) isAmendOf(id, earlier ID) bool {
	if earlier == "" || earlier == id {
		return false
	}
	commit, err := r.Commit(id)
	if err != nil {
		return false
	}
	if len(commit.Parents) > 0 && commit.Parents[0] == earlier {
		return false // the usual case: a new commit on top of earlier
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

// lastMove returns the last entry of HEAD's reflog. Its action is a word such as "commit".
func (r *Repo) lastMove() (from, to ID, action string) {
	entry, whole := lastLine(filepath.Join(r.Dir, "logs", "HEAD"))
	ids, message, _ := strings.Cut(entry, "\t")
	if !whole || !r.refsInFiles {
		out, _ := r.run("log", "--walk-reflogs", "-2", "--no-show-signature", "--format=%H %gs", "HEAD", "--") // there may be no reflog
		last, earlier, _ := strings.Cut(out, "\n")
		last, message, _ = strings.Cut(last, " ")
		earlier, _, _ = strings.Cut(earlier, " ")
		from, to = ID(earlier), ID(last)
	} else if words := strings.Fields(ids); len(words) >= 2 {
		from, to = idOrNone(words[0]), ID(words[1])
	}
	action, _, _ = strings.Cut(message, ":")
	return from, to, action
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
	start, _ := file.Seek(-window, io.SeekEnd) // seeking fails in a shorter file, which is then read whole
	tail, _ := io.ReadAll(io.LimitReader(file, window))
	text := strings.TrimSuffix(string(tail), "\n")
	end := strings.LastIndexByte(text, '\n')
	return text[end+1:], end >= 0 || start == 0
}
