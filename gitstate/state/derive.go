// Package state works out what is true of a project as of a commit, whatever
// that commit's STATE.md says. It changes no file and takes no lock.
//
// Progress comes from the commit's tree. History comes from its parents'
// history and the commit itself, so nothing is ever incremented.
package state

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A Source is where a project's STATE.md and archive are kept.
type Source int

const (
	// Commits means that git tracks STATE.md, as in most projects.
	Commits Source = iota
	// WorkingFiles means that git does not track STATE.md, so the working tree has the only copy.
	WorkingFiles
	// WhereKept chooses by itself: the commit's STATE.md if there is one, and otherwise the working tree's.
	WhereKept
)

// A Request says which project's state to work out, as of which commit, and how.
type Request struct {
	Project project.Project
	Commit  *git.Commit
	Source  Source
	// Settings apply to Commit. Each earlier commit uses the settings file that it holds.
	Settings project.Settings
	// Made is non-nil if Commit has just been made in this clone, and says whether by an amend, a rebase or a
	// cherry-pick.
	Made *Made
	// Tags asks to move old rows to the archive at each tag in Commit's history that ends a
	// phase, such as phase-2.
	Tags bool
	// Quick skips the long search for rows in earlier commits, if the last few commits show no
	// sign that gsd-state has written to the project.
	Quick bool
	// Whole asks for details that STATE.md omits, such as every abandoned task list. Checkout lets the working
	// tree choose the current task list. Set both for a state that is shown to the user, not one written to
	// STATE.md.
	Whole    bool
	Checkout *plan.Checkout
}

// Made says whether a new commit came from an amend, a rebase or a cherry-pick. It is zero for a plain commit.
type Made struct {
	// Rebased is set at the end of a rebase, and Picked after a cherry-pick.
	Rebased, Picked bool
	// Replaces is the commit that the new commit amends or was rebased from. It is empty if there
	// are none or several.
	Replaces git.ID
}

// AtCommit returns the request for a commit's state as any clone would see it, which is with the
// settings that the commit holds.
func (r Repo) AtCommit(p project.Project, commit *git.Commit) (Request, error) {
	settings, err := project.SettingsAt(r.Git, commit)
	return Request{Project: p, Commit: commit, Settings: settings}, err
}

// State works out a project's progress and history as of the requested commit.
func (v View) State(request Request) (*State, error) {
	w := &walker{Files: v.files(request.Project), request: request, derived: map[git.ID]*commitState{}}
	state := w.derive()
	if w.err != nil {
		return nil, w.err
	}
	v.watch(w.Files)
	return state, nil
}

func (w *walker) derive() *State {
	request := w.request
	w.tip, w.tipSettings = request.Commit.ID, &request.Settings
	tip := w.At(request.Commit.ID)
	var state State
	isUntracked := tip.State.ID == "" && (tip.Dir == "" || w.repo.Projects.Disk.Has(request.Project.State()))
	if request.Source == WorkingFiles || request.Source == WhereKept && isUntracked {
		state = w.fromWorkingFiles(tip)
	} else {
		state = w.fromCommits(tip)
	}
	state.Project, state.Settings = request.Project, request.Settings
	state.Commit, state.files = tip.Commit, w.Files
	hints := state.hintsOf(state.File)
	hints.Whole, hints.Checkout = request.Whole, request.Checkout
	state.Progress = state.Plans.Progress(hints)
	if request.Made != nil {
		state.Notices = trailerNotices(w.trailersOf(tip), &state)
	}
	if w.cutShort {
		state.Notices = append(state.Notices, notice.Warn(fmt.Sprintf("catching up stopped %d commits back, so older outcomes have no row; `gsd-state report` still shows them", MaxWalk)))
	}
	return &state
}

// A walker derives one State. It walks back through the commits to one whose files can be
// trusted, and then forward again, adding what each commit did.
type walker struct {
	*Files
	request Request
	// derived holds the result for each commit visited, since the walk along a merged branch
	// leads back to commits that are done already.
	derived map[git.ID]*commitState
	// cutShort is set if the walk back gave up after MaxWalk commits, so that older outcomes may have no row.
	cutShort bool
}

func (w *walker) fromCommits(tip Snapshot) State {
	var c *commitState
	switch {
	case w.request.Made != nil:
		c = w.follow(tip, w.stateAt)
	case w.request.Quick && w.repo.Ledger.IsEmpty() && !w.looksAdopted(tip):
		c = w.asStored(tip.ID)
	default:
		c = w.stateAt(tip.ID)
	}
	w.derived[tip.ID] = c
	state := State{
		Tracked: true, Adopted: c.adopted, File: w.StateFile(tip), Plans: w.plansWith(tip, c.ticks.set()),
		Log: c.log, Completed: c.completed, anchor: c.anchor,
	}
	if c.followed {
		state.activity = w.activityAt(c)
	}
	// Read the tags after a merge too, since the merged branch may bring a tag that ends a phase.
	if w.request.Tags || w.request.Made != nil && c.merged {
		state.Log = w.rotateAtTags(c.log, func(s Snapshot) history.Log { return w.stateAt(s.ID).log })
	}
	return state
}
