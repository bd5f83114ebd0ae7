package run

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// rescue keeps a commit that no branch holds any more, and says so.
func (r *run) rescue(a *attempt, commit git.ID, what string) error {
	if kept, err := r.tree.IsKept(commit); kept || err != nil {
		return err
	}
	name, err := r.keep(a, rescuedName, commit)
	if err == nil {
		r.note(fmt.Sprintf("%s: the branch %s keeps %s", a.Step.ID, name, what))
	}
	return err
}

// rescueCommits keeps all that the agent has left without a branch.
func (r *run) rescueCommits(a *attempt, s scene) error {
	tips, err := r.tree.Tips("")
	if err != nil {
		return err
	}
	left := slices.Concat([]git.ID{s.head.Commit, s.origin, s.tips[a.workBranch()]}, s.Left, s.Reset)
	if a.inOwnCheckout() {
		left = append(left, s.tips[a.Target])
	}
	held := slices.Collect(maps.Values(tips))
	for _, commit := range left {
		if commit != "" && commit != a.Merged && !slices.Contains(held, commit) {
			err = errors.Join(err, r.rescue(a, commit, "commits that the agent left behind"))
		}
	}
	for name, was := range a.Tips {
		// Beside a worktree, other jobs and the user move branches too.
		isOthers := !a.inOwnCheckout() && (tips[name] != "" || r.Jobs > 1 && strings.HasPrefix(name, BranchPrefix))
		if tips[name] != was && !isOthers && name != a.workBranch() && name != a.Target {
			err = errors.Join(err, r.rescueBranch(a, name, was, tips[name] == ""))
		}
	}
	return errors.Join(err, r.rescueStashes(a))
}

func (r *run) rescueBranch(a *attempt, name string, was git.ID, deleted bool) error {
	if deleted && a.inOwnCheckout() && r.tree.SetBranch(name, was) == nil {
		r.note(fmt.Sprintf("%s: the agent deleted the branch %s, which is back", a.Step.ID, name))
		return nil
	}
	return r.rescue(a, was, "what "+name+" held")
}

func (r *run) rescueStashes(a *attempt) error {
	if len(a.Stashes) == 0 {
		return nil
	}
	now, err := r.tree.Stashes()
	for _, stash := range a.Stashes {
		if err == nil && !slices.Contains(now, stash) {
			err = r.rescue(a, stash, "a stash of yours that the agent dropped")
		}
	}
	return err
}

// shelve keeps what is uncommitted. The files of a stopped merge have its
// conflicts in them, so the next agent does not get those.
func (r *run) shelve(a *attempt, survey worktree.Survey, stopped bool) error {
	if err := r.rescueChanges(a, survey.Head, survey.Staged, "what was staged and then changed"); err != nil {
		return err
	}
	if stopped {
		return r.rescueChanges(a, survey.Head, survey.Loose, "the files of a merge or a rebase that the agent left stopped")
	}
	if len(survey.Loose) == 0 {
		return nil
	}
	shelf, err := r.treeOf(a).Shelve(survey.Head, survey.Loose)
	if err == nil {
		_, err = r.keep(a, uncommittedName, shelf)
	}
	return err
}

// dropHanded deletes the branch of what the last agent left uncommitted, now that
// this one has had it. If it threw any of that away, another branch keeps it.
func (r *run) dropHanded(a *attempt, tip git.ID, survey worktree.Survey) error {
	if a.Handed == "" {
		return nil
	}
	shelf := a.Tips[a.Handed]
	delete(a.Tips, a.Handed)
	changes, base, err := r.tree.Shelved(shelf)
	for _, result := range []git.ID{tip, survey.Files} {
		var lacking []string
		if err == nil {
			lacking, err = r.tree.Lacking(changes, base, result)
		}
		changes = slices.DeleteFunc(changes, func(c worktree.Change) bool { return !slices.Contains(lacking, c.Path) })
	}
	if err == nil && len(changes) > 0 {
		_, err = r.keep(a, rescuedName, shelf)
	}
	if err != nil {
		return err
	}
	return r.tree.DeleteBranch(a.Handed)
}

func (r *run) rescueChanges(a *attempt, head git.ID, changes []worktree.Change, what string) error {
	if len(changes) == 0 {
		return nil
	}
	shelf, err := r.treeOf(a).Shelve(head, changes)
	if err != nil {
		return err
	}
	return r.rescue(a, shelf, what)
}
