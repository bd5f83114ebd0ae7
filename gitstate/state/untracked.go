package state

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// fromWorkingFiles derives the state of a project whose STATE.md git does not track. It starts
// from the rows in the working files, and adds the rows of the commits that those files do not
// record yet.
func (w *walker) fromWorkingFiles(head Snapshot) State {
	p := w.request.Project
	file := validOrEmpty(w.readWorking(p.State(), project.MaxState))
	archived := w.readWorking(p.Archive(), project.MaxArchive)
	stored := history.Stored(file.Rows(), history.NewArchive("working", func() []byte { return archived }, nil))
	source := w.workingSource(head)
	plans := w.read(source)
	plansWith := func(ticks boxSet) *plan.Tree {
		if !maps.Equal(ticks, plans.Source.Ticks) {
			source.Ticks = maps.Clone(ticks)
			plans = w.read(source)
		}
		return plans
	}
	pending := boxSet{}
	state := State{Adopted: file.Adopted(), File: file, Log: w.withoutAmendedRows(stored, head, plans)}
	inFiles := state.Log
	noted := w.repo.Ledger.Complete(string(p))
	commits := w.unrecordedCommits(head, &state)
	mergedByRun := w.mergedByRuns(commits)
	for _, s := range commits {
		// Git does not show when an untracked plan became complete. So each complete plan that the ledger does not
		// list yet counts as completed by the commit that has just been made.
		getsUnnoted := w.isJustMade(s) && noted != nil
		diff := func(ticks boxSet) (d plan.Diff) {
			if !getsUnnoted && len(ticks) == len(pending) {
				return d
			}
			for p, phase := range completePlans(plansWith(ticks)) {
				isNewlyTicked := ticks[p.ID] && !pending[p.ID]
				if isNewlyTicked || getsUnnoted && !isNoted(noted, p) && !hasSuccess(state.Log, p) {
					d.Complete(p, phase)
				}
			}
			return d
		}
		did := w.effectOn(s, plansWith, diff, pending)
		if mergedByRun[s.ID] {
			did.events = slices.DeleteFunc(did.events, func(e history.Event) bool { return e.Outcome == history.Success })
		}
		state.Log = state.Log.Advance(history.Commit{
			InFiles: inFiles, Time: s.Time, Events: did.events, Boundary: did.boundary,
			TimesDeclaredBefore: func(e history.Event) int { return w.timesDeclaredBefore(s, e) },
		}, w.request.Settings.Window)
		pending = did.ticks
		state.Completed = append(state.Completed, did.Completed...)
		if did.Anchor() == "" && plans.OfLists() {
			did = w.ownEffect(s)
		}
		state.anchor = cmp.Or(did.Anchor(), state.anchor)
	}
	state.Plans = plansWith(pending)
	if w.request.Made != nil || noted == nil && w.repo.Projects.Disk.Has(p.State()) {
		state.Unnoted = unnotedNames(state.Plans, noted)
	}
	if state.Log.HasNewRows(stored) {
		state.activity = activity{rewriteStatus: true, rewriteLast: true}
	}
	if log := state.Log; w.request.Tags {
		state.Log = w.rotateAtTags(log, func(s Snapshot) history.Log { return log.Until(s.Time) })
	}
	return state
}

// withoutAmendedRows handles an amend: it removes the rows for outcomes in the old commit's trailers that head's
// trailers lack.
func (w *walker) withoutAmendedRows(log history.Log, head Snapshot, plans *plan.Tree) history.Log {
	old := w.At(w.replacedBy(head))
	if old.ID == "" || old.ID == head.ID {
		return log
	}
	declared := func(s Snapshot) []history.Event {
		events := history.Events(s.Time, nil, w.trailersOf(s), plans)
		return slices.DeleteFunc(events, func(e history.Event) bool { return e.Squashed || e.Earlier })
	}
	return log.Retract(declared(old), declared(head))
}

// completePlans yields each complete plan with its phase. It skips the phases that have no
// complete plan, since listing a phase's plans may mean parsing a long task list.
func completePlans(tree *plan.Tree) iter.Seq2[plan.Plan, plan.Phase] {
	return func(yield func(plan.Plan, plan.Phase) bool) {
		for _, phase := range tree.Phases {
			if phase.Completed() == 0 {
				continue
			}
			for _, p := range phase.All() {
				if p.Complete && !yield(p, phase) {
					return
				}
			}
		}
	}
}

// mergedByRuns returns the commits that a merge by `gsd-state run` brought in. Their SUCCESS
// trailers are ignored, since the merge commit itself says what succeeded.
func (w *walker) mergedByRuns(commits []Snapshot) map[git.ID]bool {
	merged := map[git.ID]bool{}
	for _, s := range commits {
		if _, lands := history.ParseLanding(s.Message); lands {
			brought, err := w.repo.Git.BroughtBy(s.Commit, MaxWalk)
			w.fail(err)
			for _, id := range brought {
				merged[id] = true
			}
		}
	}
	return merged
}

// unrecordedCommits returns the commits whose rows an untracked STATE.md may lack: those since the last settled
// commit. If none is settled, it goes by dates: it takes every commit since the newest row, and, back to the
// oldest row, each commit that has GSD- trailers but no row with its date.
func (w *walker) unrecordedCommits(head Snapshot, stored *State) []Snapshot {
	if w.request.Made == nil && (head.ID == "" || !stored.Adopted || w.repo.Ledger.Settled(head.ID) != "") {
		return nil
	}
	rows := sync.OnceValue(stored.Log.All)
	recorded := map[git.ID]bool{}
	commits := w.unsettled(head, func(s Snapshot) bool {
		if !stored.Adopted || len(rows()) == 0 || !s.Time.Before(rows()[0].Time) {
			return stored.Adopted
		}
		recorded[s.ID] = !history.HasTrailers(s.Message) || slices.ContainsFunc(rows(), func(row history.Row) bool { return row.Time.Equal(s.Time) })
		return s.IsReplayed() || !s.Time.Before(rows()[len(rows())-1].Time)
	})
	return slices.DeleteFunc(commits, func(s Snapshot) bool { return recorded[s.ID] })
}

// ledgerNames returns the names under which the ledger notes a complete plan. A box is noted by
// its id and by its title, so that it is still known after either has changed.
func ledgerNames(p plan.Plan) []string {
	if p.InList {
		return []string{p.ID.String(), string(p.ID.Phase) + ": " + p.Title}
	}
	return []string{p.Dir + "/" + cmp.Or(p.File, p.ID.String())}
}

func isNoted(noted map[string]bool, p plan.Plan) bool {
	return slices.ContainsFunc(ledgerNames(p), func(name string) bool { return noted[name] })
}

// unnotedNames returns the names of a tree's complete plans that the ledger lacks.
func unnotedNames(tree *plan.Tree, noted map[string]bool) (names []string) {
	for p := range completePlans(tree) {
		names = append(names, slices.DeleteFunc(ledgerNames(p), func(name string) bool { return noted[name] })...)
	}
	return names
}

func hasSuccess(log history.Log, p plan.Plan) bool {
	return slices.ContainsFunc(log.Table(), func(row history.Row) bool { return row.Outcome == history.Success && row.Task == p.Task() })
}

func (w *walker) readWorking(path string, limit int64) []byte {
	content, err := w.repo.Projects.Disk.Read(path, limit)
	w.fail(err)
	return content
}

// workingSource returns where to read the plans if git does not track STATE.md. That is the working tree, unless
// there is no planning directory on disk yet and the commit head has task lists: then it is head.
func (w *walker) workingSource(head Snapshot) plan.Source {
	disk, source := w.repo.Projects.Disk, w.source(head)
	switch {
	case disk.Has(source.Dir):
		source.Planning, source.Committed = disk.FS(source.Dir), source.Planning
	case len(w.Plans(head).Phases) > 0:
		return source
	default:
		source.Planning = w.repo.Git.FS("", 0)
	}
	source.Root = disk.FS(".")
	return source
}
