package state

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A commitState is the history that has been worked out as of one commit, which may be ahead of the commit's
// files.
type commitState struct {
	Snapshot
	inherited
	// followed is set if the state was worked out from the parents, and not just read from the
	// commit's files. Only then are completed and boundary known: the plans that the commit
	// completed, and the phase that it ended.
	followed  bool
	completed []plan.Plan
	boundary  string
}

// inherited is the part of a commitState that a child commit starts from.
type inherited struct {
	log     history.Log
	adopted bool
	basis   basis
	// ticks are the boxes that SUCCESS trailers have named, and that the commit's files still
	// show as open.
	ticks *tickList
	// anchor is the phase of the latest work, which STATE.md's Phase line should follow. It is cleared once that
	// line is right, or a commit has changed it.
	anchor plan.Number
	// merged is set if this commit is a merge, or if one was passed on the way from the walk's starting commit.
	merged bool
}

// A tickList is the boxes that SUCCESS trailers have named but that are still open in the files. Every commit has
// such a set, so to save memory it is a linked list that shares its tail with the parent's. nil is empty.
type tickList struct {
	id      plan.ID
	earlier *tickList
}

func (t *tickList) set() boxSet {
	set := boxSet{}
	for ; t != nil; t = t.earlier {
		set[t.id] = true
	}
	return set
}

// changedTo returns the boxes in ticks as a linked list. It reuses t as the tail if ticks has all of t's boxes.
func (t *tickList) changedTo(ticks boxSet) *tickList {
	added := maps.Clone(ticks)
	for link := t; link != nil; link = link.earlier {
		delete(added, link.id)
		if !ticks[link.id] {
			t, added = nil, ticks
			break
		}
	}
	for id := range added {
		t = &tickList{id, t}
	}
	return t
}

// asStored returns a commit's state as its files have it, without looking at earlier
// commits.
func (w *walker) asStored(id git.ID) *commitState {
	s := w.At(id)
	return &commitState{Snapshot: s, inherited: inherited{log: w.Log(s), adopted: w.StateFile(s).Adopted()}}
}

// follow works out a commit's state from its parents' states, which stateAt gives.
func (w *walker) follow(s Snapshot, stateAt func(git.ID) *commitState) *commitState {
	if s.Dir == "" || w.repo.Git.IsShallow(s.ID) {
		return w.asStored(s.ID)
	}
	parents := seq.Map(s.Parents, stateAt)
	if len(parents) == 0 {
		parents = append(parents, w.asStored(""))
	}
	first := parents[0]
	c := &commitState{Snapshot: s, inherited: first.inherited, followed: true}
	c.merged = c.merged || len(parents) > 1
	isPlain := first.adopted && len(s.Parents) == 1 && !history.HasTrailers(s.Message)
	if isPlain && !w.plansDiffer(first.Snapshot, s, string(w.request.Project)) {
		return c
	}

	pending := boxSet{}
	for _, parent := range parents {
		maps.Copy(pending, parent.ticks.set())
	}
	did := w.effectOf(s, first, pending)
	c.log = first.log.Advance(w.historyCommit(s, did, parents[1:]), w.settingsAt(s).Window)
	c.ticks = c.ticks.changedTo(did.ticks)
	c.completed, c.boundary = did.Completed, did.boundary
	c.adopted = c.adopted || w.StateFile(s).Adopted()
	// If a squash or a merge has work in several phases, only the Phase line of its STATE.md shows which phase was
	// worked on last.
	anchor := did.Anchor()
	if len(did.Moved) > 1 && !w.isJustMade(s) && slices.Contains(did.Moved, w.statedPhase(s)) {
		anchor = w.statedPhase(s)
	}
	// Remember the phase that this commit worked in. If there is none, forget the phase of earlier work once this
	// commit changes STATE.md's Phase line, or the parent's Phase line was right already.
	if anchor != "" || c.anchor != "" && (w.statedPhase(s) != w.statedPhase(first.Snapshot) || w.statesItsPhase(first)) {
		c.anchor = anchor
	}
	return c
}

// historyCommit gathers what is needed to work out a commit's rows: its files, its events and its merged parents.
func (w *walker) historyCommit(s Snapshot, did effect, merged []*commitState) history.Commit {
	commit := history.Commit{
		InFiles: w.Log(s), Time: s.Time, Events: did.events, Boundary: did.boundary,
		Reverts: s.IsRevert(), Replayed: s.IsReplayed() && !w.isOriginal(s),
		Base:                sync.OnceValue(func() history.Log { return w.Log(w.At(w.repo.Git.MergeBase(s.Parents))) }),
		TimesDeclaredBefore: func(e history.Event) int { return w.timesDeclaredBefore(s, e) },
		HasAuthorDate:       func(at time.Time) bool { return w.hasAuthorDate(s, at) },
	}
	_, commit.IsLanding = history.ParseLanding(s.Message)
	for _, parent := range merged {
		commit.Merged = append(commit.Merged, parent.log)
	}
	if old := w.At(w.replacedBy(s)); old.ID != "" {
		commit.Replaced = w.replacedEvents(old, s)
		commit.Reverts = commit.Reverts || old.IsRevert()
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

// replacedBy returns the commit that s has just replaced in an amend or a rebase, or "".
func (w *walker) replacedBy(s Snapshot) git.ID {
	if !w.isJustMade(s) {
		return ""
	}
	return w.request.Made.Replaces
}

// replacedEvents returns the events of old, an amended or rebased commit, whose rows must go unless the
// replacement gives them too. It omits events whose rows must stay: a plan that is complete in the replacement's
// parent, and an outcome that old only repeats from a squashed commit or a GSD-Attempt trailer.
func (w *walker) replacedEvents(old, replacement Snapshot) []history.Event {
	before := w.Plans(w.FirstParent(replacement))
	return slices.DeleteFunc(w.ownEffect(old).events, func(e history.Event) bool {
		p, _ := before.Find(e.TaskID())
		return e.Squashed || e.Earlier || !e.Declared && p.Complete
	})
}

func (w *walker) statedPhase(s Snapshot) plan.Number { return w.StateFile(s).Hints().Stated }

// statesItsPhase reports whether a commit's STATE.md names the right phase.
func (w *walker) statesItsPhase(c *commitState) bool {
	state := State{Plans: w.plansWith(c.Snapshot, c.ticks.set()), anchor: c.anchor}
	return state.ProgressFor(w.StateFile(c.Snapshot)).Current.Number == w.statedPhase(c.Snapshot)
}

// timesDeclaredBefore counts how often the trailers of commits before s state e's outcome and task with e's time,
// as when a task fails twice in one second. An earlier commit with the author date of s is taken for the original
// of a cherry-pick, and not counted, if a commit with another date lies between the two.
func (w *walker) timesDeclaredBefore(s Snapshot, e history.Event) (count int) {
	adjacent := true
	for p := w.FirstParent(s); p.ID != "" && !p.Time.Before(e.Time); p = w.FirstParent(p) {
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

// hasAuthorDate reports whether at is the author date of s, or of one of the rebased commits just
// before s.
func (w *walker) hasAuthorDate(s Snapshot, at time.Time) bool {
	for range MaxWalk {
		if s.Time.Equal(at) {
			return true
		}
		s = w.FirstParent(s)
		if !s.IsReplayed() {
			break
		}
	}
	return false
}
