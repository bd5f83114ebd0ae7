package fold

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/markdown"
)

// Work is what one project's files lack.
type Work struct {
	State   *state.State
	Patches []Patch
}

// Facts are what git says of the commit and the clone.
type Facts struct {
	// Commit is the one that has just been made.
	Commit *git.Commit
	// Branch is empty on a detached HEAD, and Linked is set in a linked worktree.
	Branch string
	Linked bool
	// Foreign is set if the committed settings give the state to other branches.
	Foreign bool
	// Branches and Mode are gsd-state.branches and gsd-state.update.
	Branches []string
	Mode     string
	// Moved is set if HEAD is another commit by now.
	Moved bool
	// Picked is set after a cherry-pick, whose patch id must stay.
	Picked bool
	// GitIsBusy is set if git has yet to apply an autostash or move other branches.
	GitIsBusy bool
	// HeldBy names another ref that holds the commit.
	HeldBy string
	// Filters names, by path, the attributes that make git convert a file.
	Filters map[string]string
}

// A Decision is all that a fold, a sync or a repair does. The zero Decision
// does nothing.
type Decision struct {
	// Tracked changes are made in the working tree and the index. If Replace is
	// set, they are also made in a commit that replaces it.
	Tracked []Patch
	Replace *git.Commit
	// Child, if set, is a commit on top of Replace that has the changes already.
	// HEAD moves on to it, and no commit is replaced.
	Child git.ID
	// Working updates are made in the working tree alone.
	Working []Update
	// Noted are the projects whose STATE.md git does not track. Their complete plans are
	// written to the ledger, so that none gets a second row.
	Noted []*state.State
	// Completed are the projects whose completed plans are closed on the board.
	Completed []*state.State
	// Waves, if set, has events for the wave file.
	Waves *WaveWork

	// These are messages for the user. Remarks are shown first, Updated after the working
	// updates are made, and Summary, on one line, after the tracked ones are.
	Remarks          []notice.Notice
	Updated, Summary []string
	// HeldBack is set if the files are left out of date, for a later commit to update.
	HeldBack bool
}

// Decide chooses whether to amend the commit, to stage the update, or to leave the files
// for a later commit. It reads and writes nothing.
func Decide(work []Work, waves *WaveWork, facts Facts) (Decision, error) {
	var d Decision
	offLimits := facts.isOffLimits()
	for _, w := range work {
		if err := d.consider(w, facts, offLimits); err != nil {
			return Decision{}, err
		}
	}
	if offLimits {
		d.HeldBack = d.HeldBack || len(d.Tracked) > 0 || waves != nil
		d.Tracked, d.Summary = nil, nil
		return d, nil
	}
	d.considerWaves(waves, facts)
	if len(d.Tracked) == 0 {
		return d, nil
	}
	mode := strings.ToLower(facts.Mode)
	switch {
	case mode != "" && mode != "amend" && mode != "stage":
		return Decision{}, fmt.Errorf("gsd-state.update is %.40q; set it to amend or stage with `git config`", facts.Mode)
	case facts.Moved, facts.Picked, facts.GitIsBusy, facts.HeldBy != "":
		// Even a staged update would get in the way of what git has yet to do.
		d.Tracked, d.Summary = nil, nil
		d.HeldBack = true
	case mode == "stage":
		d.HeldBack = true
	default:
		d.Replace = facts.Commit
	}
	return d, nil
}

// consider adds one project's work, or the reason to leave its files alone.
func (d *Decision) consider(w Work, facts Facts, offLimits bool) error {
	s := w.State
	if !s.Tracked && offLimits && len(w.Patches)+len(s.Completed) > 0 {
		d.HeldBack = true
		return nil
	}
	d.Remarks = append(d.Remarks, s.Remarks...)
	if len(s.Completed) > 0 {
		d.Completed = append(d.Completed, s)
	}
	if !s.Tracked {
		updates, err := updatesOf(w.Patches)
		d.Working = append(d.Working, updates...)
		d.Noted = append(d.Noted, s)
		if len(updates) > 0 {
			d.Updated = append(d.Updated, summary(s)+"; "+s.Project.State()+" is updated, and not tracked")
		}
		return err
	}
	err := whyNot(w.Patches, facts)
	if errors.As(err, new(unsafeError)) {
		d.HeldBack = true
		d.Remarks = append(d.Remarks, notUpdated(err))
		return nil
	}
	if len(w.Patches) > 0 {
		d.Tracked = append(d.Tracked, w.Patches...)
		d.Summary = append(d.Summary, summary(s))
	}
	return err
}

func notUpdated(why error) notice.Notice {
	return notice.Warn("the state was not updated: " + why.Error())
}

// updatesOf returns the updates that can be made, and the errors of all the others.
func updatesOf(patches []Patch) (updates []Update, err error) {
	for _, patch := range patches {
		if patch.Err == nil {
			updates = append(updates, patch.Update)
		}
		err = errors.Join(err, patch.Err)
	}
	return updates, err
}

// An unsafeError says why a file must be left alone.
type unsafeError struct{ error }

func errSymlink(path string) error {
	return unsafeError{fmt.Errorf("%s is a symbolic link; make it a plain file", path)}
}

func errFiltered(path, filter string) error {
	return unsafeError{fmt.Errorf("%s is filtered (%s); exempt it in .gitattributes, or run `gsd-state sync` before you commit", path, filter)}
}

// whyNot returns the first reason not to make changes to a commit's files.
func whyNot(patches []Patch, facts Facts) error {
	for _, patch := range patches {
		switch {
		case facts.Filters[patch.Path] != "":
			return errFiltered(patch.Path, facts.Filters[patch.Path])
		case problem.Is(patch.Err), errors.Is(patch.Err, git.ErrTooLarge):
			return unsafeError{patch.Err}
		case patch.Err != nil:
			return patch.Err
		case git.IsLFSPointer(patch.Old):
			return unsafeError{fmt.Errorf("%s is a Git LFS pointer; store it as plain text", patch.Path)}
		}
	}
	return nil
}

// mayBeFiltered reports whether a committed file looks odd enough to ask git about its
// filters. An encrypted STATE.md looks like one that has no regions yet.
func (patch Patch) mayBeFiltered() bool {
	unadopted := patch.Err == nil && path.Base(patch.Path) == statefile.Name && !statefile.MayHaveRegions(patch.Old)
	return unadopted || problem.Is(patch.Err) || git.IsLFSPointer(patch.Old)
}

// isOffLimits reports whether the state is not to be touched on this branch.
func (f Facts) isOffLimits() bool {
	return f.isExecutor() || f.Foreign || len(f.Branches) > 0 && !project.MatchesAny(f.Branches, f.Branch)
}

// isExecutor reports whether this is the worktree of one of GSD's executor agents. The
// state is updated when its branch is merged.
func (f Facts) isExecutor() bool {
	return f.Linked && project.MatchesAny([]string{"agent-*", "worktree-agent-*", "worktree-wf_*"}, strings.ReplaceAll(f.Branch, "/", "-"))
}

// summary says in a few words where a project stands.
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
