package fold

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/markdown"
)

// Work is one project's state, and the changes that its files need to show that state.
type Work struct {
	State   *state.State
	Patches []Patch
}

// needsFacts reports whether the project has anything to update, so that git must be asked whether updating is
// safe.
func (w Work) needsFacts() bool {
	return len(w.Patches) > 0 || !w.State.Tracked && len(w.State.Completed) > 0
}

// Facts are what decides whether a commit may be amended, such as its branch and whether HEAD has moved.
type Facts struct {
	// Commit is the commit that has just been made.
	Commit *git.Commit
	// Branch is empty on a detached HEAD, and Linked is set in a linked worktree.
	Branch string
	Linked bool
	// StateIsElsewhere is set if `branches` in .gsd-state.yml leaves Branch out.
	StateIsElsewhere bool
	// Branches limits the branches on which the state is updated, and Mode is "amend" (the default) or "stage".
	// They are gsd-state.branches and gsd-state.update in git's config.
	Branches []string
	Mode     string
	// Moved is set if HEAD is no longer Commit.
	Moved bool
	// Picked is set after a cherry-pick. Amending would change the commit's patch id, by which
	// a later rebase knows to skip the commit.
	Picked bool
	// GitIsBusy is set if git has yet to apply an autostash or move other branches.
	GitIsBusy bool
	// HeldBy names a tag or another branch that has Commit, and that an amend would leave on the old commit.
	HeldBy string
}

// A Decision lists the files to write after a commit, and says whether to move HEAD. The zero Decision does
// nothing.
type Decision struct {
	// Tracked are the changes to files that git tracks, to be made in the working tree and the index. If Replace
	// is set, that commit is amended with them too.
	Tracked []Patch
	Replace *git.Commit
	// Child, if set, is a catch-up commit on top of Replace that has the changes already. HEAD then moves on to
	// Child, and nothing is amended.
	Child git.ID
	// Untracked is the work on projects whose STATE.md git does not track. Their patches are
	// made in the working tree alone, and their complete plans are noted in the ledger.
	Untracked []Work
	// CloseOnBoard are the projects with newly completed plans. Those plans are marked done on the board, the list
	// of work that agents share.
	CloseOnBoard []*state.State
	// Waves, if set, is the update to remediation-wave-state.json, which tracks tasks that run in batches
	// ("waves").
	Waves *WaveWork

	// Notices are shown to the user before anything is written. Summary, such as "25% (1/4 plans)", is shown once
	// the tracked files are written.
	Notices []notice.Notice
	Summary []string
	// HeldBack is set if the files are left out of date, for a later commit to update.
	HeldBack bool
}

// Decide chooses whether to amend the commit, to stage the update, or to leave the files
// for a later commit. It reads and writes nothing.
func Decide(work []Work, waves *WaveWork, facts Facts) (Decision, error) {
	var d Decision
	for _, w := range work {
		if err := d.addProject(w, facts); err != nil {
			return Decision{}, err
		}
	}
	if facts.isOffLimits() {
		d.HeldBack = d.HeldBack || len(d.Tracked) > 0 || waves != nil
		d.Tracked, d.Summary = nil, nil
		return d, nil
	}
	d.addWaves(waves)
	if len(d.Tracked) == 0 {
		return d, nil
	}
	switch mode := strings.ToLower(facts.Mode); {
	case mode != "" && mode != "amend" && mode != "stage":
		return Decision{}, fmt.Errorf("gsd-state.update is %.40q; set it to amend or stage with `git config`", facts.Mode)
	case facts.Moved, facts.Picked, facts.GitIsBusy, facts.HeldBy != "":
		// Write nothing: even a staged update could disturb what git does next, such as applying an autostash.
		d.Tracked, d.Summary = nil, nil
		d.HeldBack = true
	case mode == "stage":
		d.HeldBack = true
	default:
		d.Replace = facts.Commit
	}
	return d, nil
}

// addProject adds one project's work to the decision, or the reason to leave that project's
// files alone.
func (d *Decision) addProject(w Work, facts Facts) error {
	s := w.State
	if !s.Tracked && facts.isOffLimits() && w.needsFacts() {
		d.HeldBack = true
		return nil
	}
	d.Notices = append(d.Notices, s.Notices...)
	if len(s.Completed) > 0 {
		d.CloseOnBoard = append(d.CloseOnBoard, s)
	}
	if !s.Tracked {
		d.Untracked = append(d.Untracked, w)
		return allErrors(w.Patches)
	}
	err := d.addTracked(w)
	if errors.As(err, new(unsafeError)) {
		d.HeldBack = true
		d.Notices = append(d.Notices, notUpdated(err))
		return nil
	}
	return err
}

// addTracked adds the changes to a project's tracked files to the decision. If any of them failed, it adds none
// and returns the error.
func (d *Decision) addTracked(w Work) error {
	if err := firstError(w.Patches); err != nil {
		return err
	}
	if len(w.Patches) > 0 {
		d.Tracked = append(d.Tracked, w.Patches...)
		d.Summary = append(d.Summary, summary(w.State))
	}
	return nil
}

// An unsafeError says why a file must be left alone. A fold then warns, and does not fail.
type unsafeError struct{ error }

func notUpdated(why error) notice.Notice {
	return notice.Warn("the state was not updated: " + why.Error())
}

// firstError returns the error of the first patch that failed. If the cause is that the file
// is damaged or too large, the error is an unsafeError.
func firstError(patches []Patch) error {
	for _, patch := range patches {
		if problem.Is(patch.Err) || errors.Is(patch.Err, git.ErrTooLarge) {
			return unsafeError{patch.Err}
		}
		if patch.Err != nil {
			return patch.Err
		}
	}
	return nil
}

// isOffLimits reports whether the state must not be updated on the checked-out branch.
func (f Facts) isOffLimits() bool {
	return f.isExecutor() || f.StateIsElsewhere || len(f.Branches) > 0 && !project.MatchesAny(f.Branches, f.Branch)
}

// isExecutor reports whether the commit was made in the worktree of one of GSD's executor
// agents. The state is updated when that agent's branch is merged.
func (f Facts) isExecutor() bool {
	return f.Linked && project.MatchesAny([]string{"agent-*", "worktree-agent-*", "worktree-wf_*"}, strings.ReplaceAll(f.Branch, "/", "-"))
}

// summary says where a project stands, as in "25% (1/4 plans), next 01-02".
func summary(s *state.State) string {
	p := s.Progress
	text := fmt.Sprintf("%d%% (%s)", p.Percent(), p.Count())
	if s.Project.IsWorkstream() {
		text = markdown.OneLine(s.Project.Name()) + " " + text
	}
	if p.Next.Action != plan.Done {
		text += ", next " + p.Next.TaskID()
	}
	return text
}
