package state

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A commitState is what is true as of one commit of a walk.
type commitState struct {
	Snapshot
	inherited
	// followed is set if this was worked out from the parents. Only then are
	// the plans that the commit completed, and the phase that it ended, known.
	followed  bool
	completed []plan.Plan
	boundary  string
}

// inherited is the part of a commitState that a child commit starts from.
type inherited struct {
	log     history.Log
	adopted bool
	basis   basis
	// ticks are the boxes that SUCCESS trailers have named, and anchor is the phase of the
	// latest work. Each is dropped once a commit's files show it.
	ticks  tickSet
	anchor plan.Number
	// merged is set if the walk has passed a merge.
	merged bool
}

// asStored returns a commit's state as its files have it, without looking at earlier
// commits.
func (w *walker) asStored(id git.ID) *commitState {
	s := w.files.At(id)
	return &commitState{Snapshot: s, inherited: inherited{log: w.files.Log(s), adopted: w.files.StateFile(s).Adopted()}}
}

// follow works out a commit's state from those of its parents.
func (w *walker) follow(s Snapshot, stateAt func(git.ID) *commitState) *commitState {
	if s.Dir == "" || w.sources.History.IsShallow(s.ID) {
		return w.asStored(s.ID)
	}
	parents := []*commitState{w.asStored("")}
	for i, id := range s.Parents {
		parents = append(parents[:i], stateAt(id))
	}
	first := parents[0]
	c := &commitState{Snapshot: s, inherited: first.inherited, followed: true}
	c.merged = c.merged || len(parents) > 1
	isPlain := first.adopted && len(s.Parents) == 1 && !history.HasTrailers(s.Message)
	if isPlain && !w.files.plansDiffer(first.Snapshot, s, string(w.request.Project)) {
		return c
	}

	pending := map[plan.ID]bool{}
	for _, parent := range parents {
		maps.Copy(pending, parent.ticks.set())
	}
	did := w.effectOf(s, first, pending)
	c.log = first.log.Advance(w.describe(s, did, parents[1:]), w.files.settingsAt(s).Window)
	c.ticks = c.ticks.grownTo(did.ticks)
	c.completed, c.boundary = did.Completed, did.boundary
	c.adopted = c.adopted || w.files.StateFile(s).Adopted()
	// If a squash or a merge has work in several phases, only its STATE.md shows which
	// came last.
	anchor := did.Anchor()
	if len(did.Moved) > 1 && !w.isJustMade(s) && slices.Contains(did.Moved, w.statedPhase(s)) {
		anchor = w.statedPhase(s)
	}
	if anchor != "" || c.anchor != "" && (w.statedPhase(s) != w.statedPhase(first.Snapshot) || w.statesItsPhase(first)) {
		c.anchor = anchor
	}
	return c
}

// describe tells the history what it needs to know of a commit.
func (w *walker) describe(s Snapshot, did effect, merged []*commitState) history.Commit {
	commit := history.Commit{
		Own: w.files.Log(s), Time: s.Time, Events: did.events, Boundary: did.boundary,
		Reverts: s.IsRevert(), Replayed: s.IsReplayed() && !w.isOriginal(s),
		Base:     sync.OnceValue(func() history.Log { return w.files.Log(w.files.At(w.sources.History.MergeBase(s.Parents))) }),
		Twins:    func(e history.Event) int { return w.twins(s, e) },
		Authored: func(at time.Time) bool { return w.authored(s, at) },
	}
	_, commit.Lands = history.ParseLanding(s.Message)
	for _, parent := range merged {
		commit.Merged = append(commit.Merged, parent.log)
	}
	if old := w.files.At(w.replacedBy(s)); old.ID != "" {
		commit.Replaced, commit.Reverts = w.undone(old, s), commit.Reverts || old.IsRevert()
	}
	return commit
}

// isOriginal reports whether a commit has just been made by a plain "git commit", and so
// is no rebased or picked copy, whatever its dates suggest.
func (w *walker) isOriginal(s Snapshot) bool {
	return w.isJustMade(s) && *w.request.Made == Made{}
}

func (w *walker) isJustMade(s Snapshot) bool {
	return w.request.Made != nil && s.ID == w.request.Commit.ID
}

// replacedBy returns the commit that one has just replaced, or "".
func (w *walker) replacedBy(s Snapshot) git.ID {
	if !w.isJustMade(s) {
		return ""
	}
	return w.request.Made.Replaces
}

// undone returns the events of an amended or rebased commit whose rows should go, unless
// its replacement has them too. It leaves out the completion of a plan that the new parent
// has complete, and the events that a squash or a GSD-Attempt trailer carries from earlier
// commits.
func (w *walker) undone(old, replacement Snapshot) []history.Event {
	before := w.files.Plans(w.files.FirstParent(replacement))
	return slices.DeleteFunc(w.ownEffect(old).events, func(e history.Event) bool {
		p, _ := before.Find(e.TaskID())
		return e.Squashed || e.Earlier || !e.Declared && p.Complete
	})
}

func (w *walker) statedPhase(s Snapshot) plan.Number { return w.files.StateFile(s).Hints().Stated }

// statesItsPhase reports whether a commit's STATE.md names the right phase.
func (w *walker) statesItsPhase(c *commitState) bool {
	state := State{Plans: w.files.plansWith(c.Snapshot, c.ticks.set()), anchor: c.anchor}
	return state.ProgressFor(w.files.StateFile(c.Snapshot)).Current.Number == w.statedPhase(c.Snapshot)
}

// twins counts how often the commits before s declare the same event in the same second.
// An earlier commit with the date of s counts only if no other date lies between them.
// Otherwise s is taken for a cherry-pick of it.
func (w *walker) twins(s Snapshot, e history.Event) (count int) {
	adjacent := true
	for p := w.files.FirstParent(s); p.ID != "" && !p.Time.Before(e.Time); p = w.files.FirstParent(p) {
		adjacent = adjacent && p.Time.Equal(s.Time)
		if !adjacent && !e.Earlier {
			break
		}
		if p.Time.Equal(e.Time) && (adjacent || !p.Time.Equal(s.Time)) {
			count += e.TimesIn(p.Message)
		}
	}
	return count
}

// authored reports whether a commit has an author date, or one of the rebased commits just
// before it has.
func (w *walker) authored(s Snapshot, at time.Time) bool {
	for range MaxWalk {
		if s.Time.Equal(at) {
			return true
		}
		s = w.files.FirstParent(s)
		if !s.IsReplayed() {
			break
		}
	}
	return false
}
