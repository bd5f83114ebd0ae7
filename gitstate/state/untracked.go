package state

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// fromWorkingFiles derives the state of a project whose STATE.md git does not
// track. The working files stand in for the parent's, and the commits that they
// have not seen are added to them.
func (w *walker) fromWorkingFiles(head Snapshot) State {
	p := w.request.Project
	file := soundOrEmpty(w.readWorking(p.State(), project.MaxState))
	archived := w.readWorking(p.Archive(), project.MaxArchive)
	stored := history.Stored(file.Rows(), history.NewArchive("working", func() []byte { return archived }, nil))
	source := w.workingSource(head)
	plans := w.files.read(source)
	plansWith := func(ticks map[plan.ID]bool) *plan.Tree {
		if !maps.Equal(ticks, plans.Source.Ticks) {
			source.Ticks = maps.Clone(ticks)
			plans = w.files.read(source)
		}
		return plans
	}
	pending := map[plan.ID]bool{}
	state := State{Adopted: file.Adopted(), File: file, Log: stored}

	if old := w.files.At(w.replacedBy(head)); old.ID != "" && old.ID != head.ID {
		declared := func(s Snapshot) []history.Event {
			return slices.DeleteFunc(history.Events(s.Time, nil, w.trailersOf(s), plans), func(e history.Event) bool { return e.Squashed || e.Earlier })
		}
		state.Log = state.Log.Retract(declared(old), declared(head))
	}
	own := state.Log
	noted := w.sources.Ledger.Complete(string(p))
	unseen := w.unseen(head, &state)
	landed := w.mergedByRuns(unseen)
	for _, s := range unseen {
		// Git does not show when a plan on disk became complete. So each complete plan
		// that the ledger lacks is credited to the commit that has just been made.
		getsUnnoted := s.ID == head.ID && w.request.Made != nil && noted != nil
		did := w.effectOn(s, sides{plansWith, func(ticks map[plan.ID]bool) plan.Diff {
			if !getsUnnoted && len(ticks) == len(pending) {
				return plan.Diff{}
			}
			return completions(plansWith(ticks), func(p plan.Plan) bool {
				return ticks[p.ID] && !pending[p.ID] || getsUnnoted && !isNoted(noted, p) && !hasSuccess(state.Log, p)
			})
		}}, pending)
		if landed[s.ID] {
			did.events = slices.DeleteFunc(did.events, func(e history.Event) bool { return e.Outcome == history.Success })
		}
		state.Log = state.Log.Advance(history.Commit{
			Own: own, Time: s.Time, Events: did.events, Boundary: did.boundary, Twins: func(e history.Event) int { return w.twins(s, e) },
		}, w.request.Settings.Window)
		pending = did.ticks
		state.Completed = append(state.Completed, did.Completed...)
		if did.Anchor() == "" && plans.OfLists() {
			did = w.ownEffect(s)
		}
		state.anchor = cmp.Or(did.Anchor(), state.anchor)
	}
	state.Plans = plansWith(pending)
	if w.request.Made != nil || noted == nil && w.sources.Worktree.Has(p.State()) {
		for _, done := range completions(state.Plans, func(p plan.Plan) bool { return !isAllNoted(noted, p) }).Completed {
			state.Unnoted = append(state.Unnoted, slices.DeleteFunc(namesOf(done), func(name string) bool { return noted[name] })...)
		}
	}
	if len(state.Log.Since(stored)) > 0 {
		state.activity = activity{rewriteStatus: true, rewriteLast: true}
	}
	if log := state.Log; w.request.Tags {
		state.Log = w.rotateAtTags(log, func(s Snapshot) history.Log { return log.Until(s.Time) })
	}
	return state
}

// completions returns the Diff that completes some of a tree's complete plans.
func completions(tree *plan.Tree, isNew func(plan.Plan) bool) (d plan.Diff) {
	for _, phase := range tree.Phases {
		if phase.Completed() == 0 {
			continue
		}
		for _, p := range phase.All() {
			if p.Complete && isNew(p) {
				d.Complete(p, phase)
			}
		}
	}
	return d
}

// mergedByRuns returns the commits that a run's merge brought in. Their SUCCESS trailers
// are ignored, since the merge itself says what succeeded.
func (w *walker) mergedByRuns(commits []Snapshot) map[git.ID]bool {
	merged := map[git.ID]bool{}
	for _, s := range commits {
		if _, lands := history.ParseLanding(s.Message); lands {
			brought, err := w.sources.History.BroughtBy(s.Commit, MaxWalk)
			w.files.fail(err)
			for _, id := range brought {
				merged[id] = true
			}
		}
	}
	return merged
}

// unseen returns the commits whose rows the working files may lack. If the ledger cannot
// tell, those are the commits after the newest row, and any after the oldest row that
// declare an outcome which has no row.
func (w *walker) unseen(head Snapshot, stored *State) []Snapshot {
	if w.request.Made == nil && (head.ID == "" || !stored.Adopted || w.sources.Ledger.Settled(head.ID) != "") {
		return nil
	}
	rows := sync.OnceValue(stored.Log.All)
	seen := map[git.ID]bool{}
	commits := w.unsettled(head, func(s Snapshot) bool {
		if !stored.Adopted || len(rows()) == 0 || !s.Time.Before(rows()[0].Time) {
			return stored.Adopted
		}
		seen[s.ID] = !history.HasTrailers(s.Message) || slices.ContainsFunc(rows(), func(row history.Row) bool { return row.Time.Equal(s.Time) })
		return s.IsReplayed() || !s.Time.Before(rows()[len(rows())-1].Time)
	})
	return slices.DeleteFunc(commits, func(s Snapshot) bool { return seen[s.ID] })
}

// namesOf returns what the ledger knows a plan by. A box of a list has two
// names, so that it can be reworded or renumbered.
func namesOf(p plan.Plan) []string {
	if p.InList {
		return []string{p.ID.String(), string(p.ID.Phase) + ": " + p.Title}
	}
	return []string{p.Dir + "/" + cmp.Or(p.File, p.ID.String())}
}

func isNoted(noted map[string]bool, p plan.Plan) bool {
	return slices.ContainsFunc(namesOf(p), func(name string) bool { return noted[name] })
}

func isAllNoted(noted map[string]bool, p plan.Plan) bool {
	return !slices.ContainsFunc(namesOf(p), func(name string) bool { return !noted[name] })
}

func hasSuccess(log history.Log, p plan.Plan) bool {
	return slices.ContainsFunc(log.Table(), func(row history.Row) bool { return row.Outcome == history.Success && row.Task == p.Task() })
}

func (w *walker) readWorking(path string, limit int64) []byte {
	content, err := w.sources.Worktree.Read(path, limit)
	w.files.fail(err)
	return content
}

// workingSource returns the plans on disk. If there is no planning directory yet, it
// returns the task lists as head has them.
func (w *walker) workingSource(head Snapshot) plan.Source {
	disk, source := w.sources.Worktree, w.files.source(head)
	switch {
	case disk.Has(source.Dir):
		source.Planning, source.Committed = disk.FS(source.Dir), source.Planning
	case len(w.files.Plans(head).Phases) > 0:
		return source
	default:
		source.Planning = w.sources.History.FS("", 0)
	}
	source.Root = disk.FS(".")
	return source
}
