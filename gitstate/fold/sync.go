package fold

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Sync writes the state as of head into a project's working files, and returns what it wrote.
func (t *Turn) Sync(p project.Project, head *git.Commit) ([]Update, error) {
	if err := t.Take(p.State()); err != nil {
		return nil, err
	}
	request := t.AtHead(p, head)
	request.Tags = true
	return state.With(t.Repo, request, t.sync)
}

func (t *Turn) sync(s *state.State) ([]Update, error) {
	isElsewhere := isKeptElsewhere(t.Git, s)
	if !isElsewhere && project.IsAttempt(t.Git) {
		t.Notify(notice.Advise("nothing is written here, since the run updates the state when this work lands"))
		return nil, nil
	}
	updates, err := Pending(t.Git, t.Projects.Disk, s)
	if err != nil {
		return nil, err
	}
	for _, n := range s.Notices {
		t.Notify(n)
	}
	if isElsewhere {
		t.Notify(notice.Advise("nothing is written here, since " + s.Settings.Elsewhere()))
	}
	if err := t.Write(updates...); err != nil {
		return nil, err
	}
	if s.Tracked {
		return updates, nil
	}
	t.Ledger.NoteComplete(string(s.Project), s.Unnoted)
	// Git cannot show when gsd-state began to write an untracked STATE.md. So at the first write, record HEAD as
	// settled, and older commits get no rows.
	if head := s.Commit.ID; !s.Adopted && head != "" && t.Ledger.Settled(head) == "" {
		t.Ledger.Settle(head, ledger.Untracked)
	}
	return updates, nil
}

// Pending returns the updates that a project's working files lack. If some file cannot be edited, it returns an
// error together with the updates of the other files.
func Pending(repo *git.Repo, disk project.Disk, s *state.State) ([]Update, error) {
	if isKeptElsewhere(repo, s) || project.IsAttempt(repo) {
		return nil, nil
	}
	if !disk.Has(s.Project.State()) {
		return nil, fmt.Errorf("%s is not in the working tree; run `gsd-state repair` to restore it", s.Project.State())
	}
	patches := patchDisk(disk, editsFor(s))
	return updatesOf(patches), allErrors(patches)
}

// isKeptElsewhere reports whether the `branches` setting forbids updating STATE.md on the checked-out branch.
func isKeptElsewhere(repo *git.Repo, s *state.State) bool {
	return s.Tracked && s.File.Adopted() && !s.Settings.KeepsStateOn(repo.Branch())
}

// IsBehind reports whether the STATE.md, archive or plans in s.Commit are out of date.
func IsBehind(repo *git.Repo, s *state.State) bool {
	return len(updatesOf(patchCommit(repo, s.Commit, editsFor(s)))) > 0
}

// HooksMissed reports whether commits were made without gsd-state's hooks running. A hook manager or a new
// worktree can lose the hooks, and nothing else would tell the user.
func HooksMissed(r state.Repo, s *state.State) bool {
	head := s.Commit.ID
	if !s.Adopted || head == "" || r.Ledger.Settled(head) != "" || r.Ledger.Attempted() == head || r.Git.IsReplaying() {
		return false
	}
	// For a commit from another clone, only an out-of-date STATE.md, archive or plan shows that the hooks did not
	// run. With the `branches` setting, even that is normal until the next `gsd-state catch-up`.
	missed := r.Git.WasJustCommitted(head) || s.Tracked && len(s.Settings.Branches) == 0 && IsBehind(r.Git, s)
	return missed && !branchFacts(r.Git, s.Settings).withGitConfig(r.Git).isOffLimits()
}
