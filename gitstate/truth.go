package gitstate

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// A truth is a project as of a commit, whatever that commit's files say.
type truth struct {
	snapshot
	log history.Log
	// adopted is set if gsd-state has written to the project by then.
	adopted bool
	footing footing
	// ticks are the boxes of a checklist that trailers have earned, and anchor
	// the phase of the latest work, for as long as the files lag behind them.
	ticks  map[plan.ID]bool
	anchor plan.Number

	// The rest is set only if the truth was worked out from the parents'.
	followed  bool
	amends    git.ID
	completed []plan.Plan
	boundary  string
	// merged is set if a merge may have brought tags within reach.
	merged bool
}

// follow works out a commit's truth from those of its parents.
func (c *chronicle) follow(s snapshot, truthOf func(git.ID) *truth, amends git.ID) *truth {
	if s.dir == "" || c.git.IsShallow(s.ID) {
		return c.asStored(s.ID)
	}
	first := c.asStored("")
	if len(s.Parents) > 0 {
		first = truthOf(s.Parents[0])
	}
	t := &truth{
		snapshot: s, log: first.log, adopted: first.adopted, footing: first.footing, ticks: first.ticks, anchor: first.anchor,
		followed: true, amends: amends, merged: first.merged || len(s.Parents) > 1,
	}
	if first.adopted && s.dir == first.dir && len(s.Parents) == 1 && !history.HasTrailers(s.Message) {
		return t
	}

	commit := history.Commit{Own: c.stored(s), Time: s.Time, Reverts: s.IsRevert(), Replayed: s.IsReplayed() && s.ID != c.original}
	t.ticks = maps.Collect(maps.All(first.ticks))
	for _, id := range s.Parents[min(1, len(s.Parents)):] {
		other := truthOf(id)
		commit.Merged = append(commit.Merged, other.log)
		maps.Copy(t.ticks, other.ticks)
	}
	commit.Base = sync.OnceValue(func() history.Log { return c.stored(c.at(c.git.MergeBase(s.Parents))) })
	commit.Twins = func() int { return c.twins(s) }
	commit.Authored = func(at time.Time) bool { return c.authored(s, at) }
	if amends != "" {
		old := c.at(amends)
		commit.Replaced, commit.Reverts = c.undone(old, s), commit.Reverts || old.IsRevert()
	}
	did := c.deedsOf(s, first, t.ticks)
	commit.Events, commit.Boundary = did.events, did.boundary

	t.log, t.completed, t.boundary = first.log.Advance(commit, c.settings.window), did.Completed, did.boundary
	t.adopted = t.adopted || c.file(s).Adopted()
	stated := c.file(s).Bearing().Stated
	if did.Anchor != "" || t.anchor != "" && (stated != c.file(first.snapshot).Bearing().Stated || c.states(first)) {
		t.anchor = did.Anchor
	}
	return t
}

// undone returns the events of a commit that its replacement may have taken
// back. A completion stands while the plan does, even where a rebase finds
// that someone else has completed it too.
func (c *chronicle) undone(old, replacement snapshot) []history.Event {
	before := c.plans(c.firstParent(replacement))
	events := c.deedsOf(old, c.asStored(c.firstParent(old).ID), map[plan.ID]bool{}).events
	return slices.DeleteFunc(events, func(e history.Event) bool {
		p, _ := before.Find(e.TaskID())
		return !e.Declared && p.Complete
	})
}

// states reports whether a commit's file names the right phase.
func (c *chronicle) states(t *truth) bool {
	file := c.file(t.snapshot)
	return c.progress(c.plans(t.snapshot).Ticked(t.ticks), file, t.anchor).Current.Number == file.Bearing().Stated
}

func (r *Repo) progress(tree *plan.Tree, file *statefile.File, anchor plan.Number) plan.Progress {
	bearing := file.Bearing()
	bearing.Anchor, bearing.Spelling = anchor, cmp.Or(r.settings.spelling, bearing.Spelling)
	return tree.Progress(bearing)
}

// deeds are what a commit did, judged against its first parent.
type deeds struct {
	plan.Change
	events   []history.Event
	boundary string
}

// deedsOf also brings ticks, those that the parents left pending, up to date.
func (c *chronicle) deedsOf(s snapshot, parent *truth, ticks map[plan.ID]bool) deeds {
	trailers, tree := c.trailersOf(s), c.plans(s)
	earnTick(ticks, trailers, tree)
	change, err := plan.Compare(c.plans(parent.snapshot).Ticked(parent.ticks), tree.Ticked(ticks), parent.state.ID == "")
	c.fail(err)
	return deeds{change, history.Events(s.Time, change.Completed, trailers, tree), cmp.Or(trailers.Boundary(), string(change.Finished))}
}

// earnTick adds the box that a success ticks, and drops those ticked by now.
func earnTick(ticks map[plan.ID]bool, trailers history.Trailers, tree *plan.Tree) {
	for _, task := range trailers.Successes() {
		if p, ok := tree.Find(task); ok {
			ticks[p.ID] = true
		}
	}
	maps.DeleteFunc(ticks, func(id plan.ID, _ bool) bool {
		return !tree.Checklist || !slices.ContainsFunc(tree.Phase(id.Phase).Plans, func(p plan.Plan) bool { return p.ID == id && !p.Complete })
	})
}

// twins counts the commits just before one that declare the same in the same second.
func (c *chronicle) twins(s snapshot) int {
	count, own := 0, history.ParseTrailers(s.Message)
	for p := c.firstParent(s); p.ID != "" && p.Time.Equal(s.Time); p = c.firstParent(p) {
		if own.DeclaresSame(history.ParseTrailers(p.Message)) {
			count++
		}
	}
	return count
}

// authored reports whether a commit, or a replayed one just before it, has a date.
func (c *chronicle) authored(s snapshot, at time.Time) bool {
	for range maxWalk {
		if s.Time.Equal(at) {
			return true
		}
		if s = c.firstParent(s); !s.IsReplayed() {
			break
		}
	}
	return false
}

// trailersOf returns those of a commit's trailers that are meant for this project.
func (c *chronicle) trailersOf(s snapshot) history.Trailers {
	return slices.DeleteFunc(history.ParseTrailers(s.Message), func(d history.Declaration) bool { return !c.owns(s, d) })
}

func (c *chronicle) owns(s snapshot, d history.Declaration) bool {
	projects := c.projects(s.Commit)
	task, _ := d.Task()
	// Narrow them down by each test that some pass.
	for _, passes := range []func(other *chronicle) bool{
		func(other *chronicle) bool { return other.project.name() == d.Workstream },
		func(other *chronicle) bool { return other.at(s.ID).dir != other.firstParent(s).dir },
		func(other *chronicle) bool { _, ok := other.plans(other.at(s.ID)).Find(task); return ok },
	} {
		if len(projects) <= 1 {
			break
		}
		if some := slices.DeleteFunc(slices.Clone(projects), func(p project) bool { return !passes(c.chronicle(p)) }); len(some) > 0 {
			projects = some
		}
	}
	// A planning directory changes with its workstreams, which sort after it.
	return len(projects) == 0 || projects[len(projects)-1] == c.project
}
