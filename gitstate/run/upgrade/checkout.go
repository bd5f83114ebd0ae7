package upgrade

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// returnCheckout puts the checkout back as the user lent it, unless they have
// taken it back themselves.
func (m migration) returnCheckout() error {
	r := m.checkout
	if m.Loan.Base == "" {
		return nil // the run had returned it
	}
	if !m.isStillLent() {
		return m.leaveCheckout()
	}
	home, err := m.rightfulTip()
	if err != nil {
		return err
	}
	head, err := m.collect(r, *m.Killed)
	if err != nil {
		return err
	}
	edited, err := m.withEdits(home, m.Loan.Edited)
	if err != nil {
		return err
	}
	staged, err := m.withEdits(home, m.Loan.Staged)
	if err != nil {
		return err
	}
	// What was written after the kill and not committed is the user's.
	stays := func(path string) bool {
		return m.isUntouched(path) || m.isLate(r.path(path)) && r.ask("hash-object", "--", path) != r.resolve(head+":"+path)
	}
	files, index, err := m.keepUncommitted(r, head, edited, stays)
	if err != nil {
		return err
	}
	if edited, err = r.mix(edited, files, stays); err != nil {
		return err
	}
	if err := m.putTargetBack(home); err != nil {
		return err
	}
	if err := m.keepDeleted(); err != nil {
		return err
	}
	// Git refuses if a file has changed since it was kept.
	if _, err := r.Call(index, "read-tree", "-m", "-u", "--no-recurse-submodules", files, edited); err != nil {
		return err
	}
	// HEAD moves last, so that a later run can tell whether all was done.
	point := []string{"symbolic-ref", "-m", ownAction, "HEAD", heads + m.Target}
	if m.Target == "" {
		point = []string{"update-ref", "-m", ownAction, "--no-deref", "HEAD", home}
	}
	if err := r.each(git.Call{}, []string{"read-tree", "--reset", staged}, []string{"update-index", "-q", "--ignore-submodules", "--refresh"}, point); err != nil {
		return err
	}
	m.say("your checkout is back on %s", cmp.Or(m.Target, git.ID(home).Short()))
	return nil
}

// isStillLent reports whether HEAD is where the run or its agent left it.
func (m migration) isStillLent() bool {
	branch, head := m.checkout.branch(), m.checkout.resolve("HEAD")
	var last move
	if moves := m.checkout.moves("HEAD"); len(moves) > 0 {
		last = moves[0]
	}
	switch {
	case branch == m.workBranch():
		return true
	case branch == "" && last.action == detachAction:
		return true
	case branch == "" && head == m.Merged && strings.HasPrefix(last.action, runAction):
		return m.Target != "" || m.Stage == judging || head != m.Base
	}
	return m.Stage == working && m.hasStoodStill("HEAD")
}

// hasStoodStill reports whether a ref is known not to have moved since the agent ended.
func (m migration) hasStoodStill(ref string) bool {
	ended := m.Ended
	if ended.IsZero() {
		ended = *m.Killed
	}
	return isOlder(m.checkout.reflogFile(ref), ended)
}

func isOlder(file string, than time.Time) bool {
	info, err := os.Lstat(file)
	return err == nil && !info.ModTime().After(than)
}

// leaveCheckout changes neither HEAD nor a file, since they may be the user's.
func (m migration) leaveCheckout() error {
	if m.Stage != working {
		return nil
	}
	m.say("the checkout stays as it is, since you may have worked in it; the attempt's work waits on the branches below %s", m.Branches)
	_, left := trail(m.checkout)
	if err := m.keepCommits(privatePrefix(m.Branches), "commits that no other branch had", left...); err != nil {
		return err
	}
	return m.nameUnchecked()
}

// rightfulTip returns where the user's branch would be but for the agent. A move
// is the agent's only if it was made in this checkout, and before the agent ended.
func (m migration) rightfulTip() (string, error) {
	now := m.targetTip()
	if m.Target == "" || now == "" {
		return m.Base, nil
	}
	if now == m.Base || m.Stage != working || !m.hasStoodStill(heads+m.Target) {
		return now, nil
	}
	added, err := m.checkout.beyond(now, []string{m.Base, m.Start})
	if err != nil {
		return "", err
	}
	moves, _ := trail(m.checkout)
	for _, commit := range append(added, now) {
		// A checkout only visits a commit, which may come from another worktree.
		isOwn := func(mv move) bool { return mv.to == commit && !strings.HasPrefix(mv.action, "checkout:") }
		if !slices.ContainsFunc(moves, isOwn) {
			return now, nil
		}
	}
	return m.Base, nil
}

// targetTip returns "" if the user's branch is gone.
func (m migration) targetTip() string {
	if m.Target == "" {
		return m.checkout.resolve("HEAD")
	}
	return m.checkout.resolve(heads + m.Target)
}

func (m migration) putTargetBack(home string) error {
	now := m.targetTip()
	if m.Target == "" {
		return nil
	}
	if now == home {
		if m.Stage == working && now != m.Base {
			m.say("%s has moved from %s to %s, and stays there; the run has not checked that", m.Target, git.ID(m.Base).Short(), git.ID(now).Short())
		}
		return nil
	}
	if err := m.checkout.setBranch(m.Target, now, home); err != nil {
		return err
	}
	m.say("the agent moved or deleted %s, which is back at %s", m.Target, git.ID(home).Short())
	return m.keepCommits(m.Branches, "where the agent had moved "+m.Target, now)
}

// withEdits returns a commit's tree with those of the user's edits whose files it
// has not changed since they were made.
func (m migration) withEdits(commit string, edits []change) (string, error) {
	changed, err := m.checkout.diff(git.Call{}, "diff-tree", m.Loan.Base, commit)
	if err != nil {
		return "", err
	}
	return m.checkout.apply(commit, slices.DeleteFunc(slices.Clone(edits), func(c change) bool { return hasPath(changed, string(c.Path)) }))
}

// keepEdits deletes the run's copy of the user's edits, after it has made a private
// one if any of them is not in the checkout.
func (m migration) keepEdits() error {
	r := m.checkout
	copied := r.resolve(heads + m.Edits)
	if len(m.Loan.Edited)+len(m.Loan.Staged) == 0 || copied == "" && m.Stage != working {
		return nil
	}
	edited, err := r.apply(m.Loan.Base, m.Loan.Edited)
	if err != nil {
		return err
	}
	staged, err := r.apply(m.Loan.Base, m.Loan.Staged)
	if err != nil {
		return err
	}
	missing, err := m.missingEdits(edited, staged)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		parent, err := r.Run("commit-tree", "-p", m.Loan.Base, "-m", "Keep what was staged", staged)
		if err != nil {
			return err
		}
		what := "your uncommitted edits as they were before the attempt; the checkout differs in " + notice.Abridge(missing, notice.Few)
		if err := m.keepFiles(privatePrefix(m.Branches)+"your-edits", edited, parent, what); err != nil {
			return err
		}
	}
	if r.resolve(copied+"^{tree}") != edited || r.branch() == m.Edits {
		return nil // the user has made that branch their own
	}
	return r.deleteBranch(m.Edits, copied)
}

func (m migration) missingEdits(edited, staged string) (paths []string, err error) {
	r := m.checkout
	_, index, err := r.newIndex()
	if err != nil {
		return nil, err
	}
	if err := r.each(index, []string{"read-tree", edited}, []string{"update-index", "-q", "--refresh"}); err != nil {
		return nil, err
	}
	inFiles, err := r.diff(index, "diff-files")
	if err != nil {
		return nil, err
	}
	inIndex, err := r.diff(git.Call{}, "diff-index", "--cached", staged)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Concat(m.Loan.Edited, m.Loan.Staged) {
		path := string(c.Path)
		if (hasPath(inFiles, path) || hasPath(inIndex, path)) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// nameUnchecked is for an agent that worked, or may have, where HEAD is now.
func (m migration) nameUnchecked() error {
	commits, err := m.checkout.beyond(m.checkout.resolve("HEAD"), []string{cmp.Or(m.Start, "HEAD")}, "--abbrev-commit", "--reverse")
	if err != nil {
		return fmt.Errorf("list the attempt's commits: %w", err)
	}
	if len(commits) > 0 {
		m.say("%s has these commits since the attempt began, and any that its agent made are unchecked: %s", cmp.Or(m.checkout.branch(), "HEAD"), notice.Abridge(commits, 20))
	}
	return nil
}
