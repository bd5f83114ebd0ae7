package migrate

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

// restoreCheckout puts the checkout back as it was before the attempt, unless the
// user has switched branches since the kill.
func (m migration) restoreCheckout() error {
	r := m.checkout
	if m.Before.Base == "" {
		return nil // the killed run had restored the checkout already
	}
	if !m.isAsTheRunLeftIt() {
		return m.leaveCheckout()
	}
	tip, err := m.tipWithoutAgent()
	if err != nil {
		return err
	}
	head, err := m.collect(r, m.killed)
	if err != nil {
		return err
	}
	edited, err := m.withEdits(tip, m.Before.Edited)
	if err != nil {
		return err
	}
	staged, err := m.withEdits(tip, m.Before.Staged)
	if err != nil {
		return err
	}
	// A file stays as it is if the run did not store it in git, or if the user has edited it since the kill.
	stays := func(path string) bool {
		return m.isUnsaved(path) || m.isWrittenAfterKill(r.path(path)) && r.query("hash-object", "--", path) != r.resolve(head+":"+path)
	}
	files, index, err := m.keepUncommitted(r, head, edited, stays)
	if err != nil {
		return err
	}
	if edited, err = r.mixTrees(edited, files, stays); err != nil {
		return err
	}
	if err := m.putTargetBack(tip); err != nil {
		return err
	}
	if err := m.keepDeleted(); err != nil {
		return err
	}
	// This fails, and loses nothing, if a file has changed since keepUncommitted saved it.
	if _, err := r.Call(index, "read-tree", "-m", "-u", "--no-recurse-submodules", files, edited); err != nil {
		return err
	}
	// HEAD moves last, so that a later run can tell whether all was done.
	point := []string{"symbolic-ref", "-m", ownAction, "HEAD", heads + m.Target}
	if m.Target == "" {
		point = []string{"update-ref", "-m", ownAction, "--no-deref", "HEAD", tip}
	}
	if err := r.runAll(git.Call{}, []string{"read-tree", "--reset", staged}, []string{"update-index", "-q", "--ignore-submodules", "--refresh"}, point); err != nil {
		return err
	}
	m.say("your checkout is back on %s", cmp.Or(m.Target, git.ID(tip).Short()))
	return nil
}

// isAsTheRunLeftIt reports whether HEAD is still where the run or its agent put it.
func (m migration) isAsTheRunLeftIt() bool {
	branch, head := m.checkout.branch(), m.checkout.resolve("HEAD")
	var last reflogEntry
	if moves := m.checkout.reflog("HEAD"); len(moves) > 0 {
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
	return m.Stage == working && m.isUnmovedSinceAgent("HEAD")
}

// isUnmovedSinceAgent reports whether a ref is known not to have moved since the agent ended.
func (m migration) isUnmovedSinceAgent(ref string) bool {
	ended := m.Ended
	if ended.IsZero() {
		ended = m.killed
	}
	return isOlder(m.checkout.reflogFile(ref), ended)
}

func isOlder(file string, than time.Time) bool {
	info, err := os.Lstat(file)
	return err == nil && !info.ModTime().After(than)
}

// leaveCheckout handles a checkout in which the user may have worked since the kill. It changes no file, but puts
// stray commits on branches and reports them.
func (m migration) leaveCheckout() error {
	if m.Stage != working {
		return nil
	}
	m.say("the checkout stays as it is, since you may have worked in it; the attempt's work waits on the branches below %s", m.Branches)
	_, left := agentsHeadMoves(m.checkout)
	if err := m.keepCommits(privatePrefix(m.Branches), "commits that no other branch had", left...); err != nil {
		return err
	}
	return m.reportUnchecked()
}

// tipWithoutAgent returns where the user's branch would be if the agent had not moved it. A move
// counts as the agent's only if it was made in this checkout, and before the agent ended.
func (m migration) tipWithoutAgent() (string, error) {
	now := m.targetTip()
	if m.Target == "" || now == "" {
		return m.Base, nil
	}
	if now == m.Base || m.Stage != working || !m.isUnmovedSinceAgent(heads+m.Target) {
		return now, nil
	}
	added, err := m.checkout.commitsBeyond(now, []string{m.Base, m.Start})
	if err != nil {
		return "", err
	}
	moves, _ := agentsHeadMoves(m.checkout)
	for _, commit := range append(added, now) {
		// A "git checkout" in the reflog does not show who made the commit: it may be from another worktree.
		isOwn := func(mv reflogEntry) bool { return mv.to == commit && !strings.HasPrefix(mv.action, "checkout:") }
		if !slices.ContainsFunc(moves, isOwn) {
			return now, nil
		}
	}
	return m.Base, nil
}

// targetTip returns the commit of the user's branch, or "" if that branch is gone.
func (m migration) targetTip() string {
	if m.Target == "" {
		return m.checkout.resolve("HEAD")
	}
	return m.checkout.resolve(heads + m.Target)
}

func (m migration) putTargetBack(tip string) error {
	now := m.targetTip()
	if m.Target == "" {
		return nil
	}
	if now == tip {
		if m.Stage == working && now != m.Base {
			m.say("%s has moved from %s to %s, and stays there; the run has not checked that", m.Target, git.ID(m.Base).Short(), git.ID(now).Short())
		}
		return nil
	}
	if err := m.checkout.setBranch(m.Target, now, tip); err != nil {
		return err
	}
	m.say("the agent moved or deleted %s, which is back at %s", m.Target, git.ID(tip).Short())
	return m.keepCommits(m.Branches, "where the agent had moved "+m.Target, now)
}

// withEdits returns a commit's tree with the user's edits applied. It leaves out the edits
// to files that commits have changed since the attempt began.
func (m migration) withEdits(commit string, edits []change) (string, error) {
	changed, err := m.checkout.diff(git.Call{}, "diff-tree", m.Before.Base, commit)
	if err != nil {
		return "", err
	}
	return m.checkout.treeWith(commit, slices.DeleteFunc(slices.Clone(edits), func(c change) bool { return hasPath(changed, string(c.Path)) }))
}

// keepEdits deletes the branch on which the killed run had copied the user's edits. If any
// edit is missing from the checkout, all of them are put on a private branch first.
func (m migration) keepEdits() error {
	r := m.checkout
	copied := r.resolve(heads + m.Edits)
	if len(m.Before.Edited)+len(m.Before.Staged) == 0 || copied == "" && m.Stage != working {
		return nil
	}
	edited, err := r.treeWith(m.Before.Base, m.Before.Edited)
	if err != nil {
		return err
	}
	staged, err := r.treeWith(m.Before.Base, m.Before.Staged)
	if err != nil {
		return err
	}
	missing, err := m.missingEdits(edited, staged)
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		parent, err := r.Run("commit-tree", "-p", m.Before.Base, "-m", "Keep what was staged", staged)
		if err != nil {
			return err
		}
		what := "your uncommitted edits as they were before the attempt; the checkout differs in " + notice.Abridge(missing, notice.Few)
		if err := m.keepTree(privatePrefix(m.Branches)+"your-edits", edited, parent, what); err != nil {
			return err
		}
	}
	if r.resolve(copied+"^{tree}") != edited || r.branch() == m.Edits {
		return nil // the user has committed on that branch, or has it checked out
	}
	return r.deleteBranch(m.Edits, copied)
}

func (m migration) missingEdits(edited, staged string) (paths []string, err error) {
	r := m.checkout
	_, index, err := r.newIndex()
	if err != nil {
		return nil, err
	}
	if err := r.runAll(index, []string{"read-tree", edited}, []string{"update-index", "-q", "--refresh"}); err != nil {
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
	for _, c := range slices.Concat(m.Before.Edited, m.Before.Staged) {
		path := string(c.Path)
		if (hasPath(inFiles, path) || hasPath(inIndex, path)) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// reportUnchecked names the commits since the attempt began on the branch that is checked
// out. The agent may have made them, and no check has run on them.
func (m migration) reportUnchecked() error {
	commits, err := m.checkout.commitsBeyond(m.checkout.resolve("HEAD"), []string{cmp.Or(m.Start, "HEAD")}, "--abbrev-commit", "--reverse")
	if err != nil {
		return fmt.Errorf("list the attempt's commits: %w", err)
	}
	if len(commits) > 0 {
		m.say("%s has these commits since the attempt began, and any that its agent made are unchecked: %s", cmp.Or(m.checkout.branch(), "HEAD"), notice.Abridge(commits, 20))
	}
	return nil
}
