// Package state works out what is true of a project as of a commit, whatever
// that commit's STATE.md says. It changes no file and takes no lock.
//
// Progress comes from the commit's tree. History comes from its parents'
// history and the commit itself, so nothing is ever incremented.
package state

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// A Source is where a project's STATE.md and archive are kept.
type Source int

const (
	// Commits hold the files of most projects.
	Commits Source = iota
	// WorkingFiles are all there is of a STATE.md that git does not track.
	WorkingFiles
	// WhereKept is whichever of the two the project uses.
	WhereKept
)

// A Request names the State to derive.
type Request struct {
	Project project.Project
	Commit  *git.Commit
	Source  Source
	// Settings apply to Commit. Earlier commits use those that they hold.
	Settings project.Settings
	// Made is set if Commit has just been made here.
	Made *Made
	// Tags asks to archive old rows at each tag that ends a phase, in Commit's history.
	Tags bool
	// Quick skips the long search for rows in a project that shows no sign of
	// ever having had any.
	Quick bool
	// Whole and Checkout become those of plan.Hints. Set them for a state that is shown,
	// and not written into a file.
	Whole    bool
	Checkout *plan.Checkout
}

// Made says how a commit has just come to be.
type Made struct {
	// Rebased is set at the end of a rebase, and Picked after a cherry-pick.
	Rebased, Picked bool
	// Replaces is the commit that it amends or was rebased from, if just one.
	Replaces git.ID
}

// AtCommit returns the request for a commit as any clone would see it.
func (r Sources) AtCommit(p project.Project, commit *git.Commit) (Request, error) {
	settings, err := project.SettingsAt(r.History, commit)
	return Request{Project: p, Commit: commit, Settings: settings}, err
}

// State derives a project's state.
func (v View) State(request Request) (*State, error) {
	w := v.walker(request)
	state := w.derive()
	if w.files.err != nil {
		return nil, w.files.err
	}
	v.watch(w.files)
	return state, nil
}

func (w *walker) derive() *State {
	request := w.request
	w.files.tip, w.files.tipSettings = request.Commit.ID, &request.Settings
	tip := w.files.At(request.Commit.ID)
	var state State
	isUntracked := tip.State.ID == "" && (tip.Dir == "" || w.sources.Worktree.Has(request.Project.State()))
	if request.Source == WorkingFiles || request.Source == WhereKept && isUntracked {
		state = w.fromWorkingFiles(tip)
	} else {
		state = w.fromCommits(tip)
	}
	state.Project, state.Settings = request.Project, request.Settings
	state.Commit, state.files = tip.Commit, w.files
	hints := state.hintsOf(state.File)
	hints.Whole, hints.Checkout = request.Whole, request.Checkout
	state.Progress = state.Plans.Progress(hints)
	if request.Made != nil {
		state.Notices = remarks(w.trailersOf(tip), &state)
	}
	if w.cutShort {
		state.Notices = append(state.Notices, cutShortWarning())
	}
	return &state
}

// A walker does one derivation, going from commit to commit.
type walker struct {
	sources Sources
	request Request
	files   *Files
	// derived holds each commit's result, since merged branches lead back to them.
	derived map[git.ID]*commitState
	// cutShort is set if catching up stopped at MaxWalk.
	cutShort bool
}

func (r Sources) walker(request Request) *walker {
	return &walker{sources: r, request: request, files: r.files(request.Project), derived: map[git.ID]*commitState{}}
}

func (w *walker) fromCommits(tip Snapshot) State {
	var c *commitState
	switch {
	case w.request.Made != nil:
		c = w.follow(tip, w.stateAt)
	case w.request.Quick && w.sources.Ledger.IsEmpty() && !w.looksAdopted(tip):
		c = w.asStored(tip.ID)
	default:
		c = w.stateAt(tip.ID)
	}
	w.derived[tip.ID] = c
	state := State{
		Tracked: true, Adopted: c.adopted, File: w.files.StateFile(tip), Plans: w.files.plansWith(tip, c.ticks.set()),
		Log: c.log, Completed: c.completed, anchor: c.anchor,
	}
	if c.followed {
		state.activity = w.activityAt(c)
	}
	// A merged branch may have tags that end a phase.
	if w.request.Tags || w.request.Made != nil && c.merged {
		state.Log = w.rotateAtTags(c.log, func(s Snapshot) history.Log { return w.stateAt(s.ID).log })
	}
	return state
}
