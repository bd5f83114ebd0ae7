package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
)

// A past is what the commits say of a project.
type past struct {
	// tracked is set if any commit holds a plan.
	tracked     bool
	completions []*completion
	declared    []declaration
	// scope has the changes in the number of plans, and reopenings the times at
	// which a complete plan became open again.
	scope      []growth
	reopenings []time.Time
	// planning has the times at which plans were written or revised.
	planning []time.Time
	// work has the times of the commits that name each task.
	work map[string][]time.Time
	// lists is set if the plans are the boxes of task lists.
	lists *plan.ListsReplay
	// ticked has the boxes of each commit that declares an outcome.
	ticked map[git.ID][]plan.Plan
}

// A moment is a commit's place in the history.
type moment struct {
	time   time.Time
	commit git.ID
	number int // orders the commits of one second
}

// A completion is a plan becoming complete.
type completion struct {
	plan plan.Plan
	moment
	written  time.Time
	reopened bool
	// inherited is set if the plan was complete when git first saw it, at the
	// edge of a shallow clone, or if no commit completed it.
	inherited bool
}

// A declaration is a commit with an outcome trailer.
type declaration struct {
	moment
	trailers history.Declaration
}

type growth struct {
	time  time.Time
	plans int
}

// A planName tells apart the plans of two milestones that share an id.
type planName struct {
	id  plan.ID
	dir string
}

func nameOf(p plan.Plan) planName {
	if p.InList() {
		return planName{id: p.ID} // the same once it is archived
	}
	return planName{p.ID, p.Dir}
}

// A reader builds a past, a commit at a time. The first-parent line decides
// what is complete; merged branches only say when that came about.
type reader struct {
	past
	source Source
	apply  func([]plan.FileChange) (plan.Step, error)

	open     int
	listed   bool // all plans so far were lines of the roadmap
	written  map[planName]time.Time
	standing map[planName]*completion
	onBranch map[git.Change]moment // by path and content
}

func readPast(source Source, now *plan.Tree) (*past, error) {
	r := reader{
		past: past{work: map[string][]time.Time{}, ticked: map[git.ID][]plan.Plan{}}, source: source, listed: true,
		written: map[planName]time.Time{}, standing: map[planName]*completion{}, onBranch: map[git.Change]moment{},
	}
	read := func(id string) ([]byte, error) { return source.Repo.Blob(git.ID(id), source.Limit) }
	r.apply = plan.NewReplay(read, source.Cache).Apply
	if r.lists = now.Replay(read); r.lists != nil {
		r.apply = r.lists.Apply
	}
	for i, commit := range source.Log {
		if err := r.read(commit, i+1); err != nil {
			return nil, fmt.Errorf("cannot read the plans of commit %s: %w", commit.ID.Short(), err)
		}
		if source.Reading != nil {
			source.Reading(i+1, len(source.Log))
		}
	}
	r.dropUnconfirmed()
	return &r.past, nil
}

// dropUnconfirmed forgets the summaries that never got a PLAN file, which status
// does not count either.
func (p *past) dropUnconfirmed() {
	p.completions = slices.DeleteFunc(p.completions, func(c *completion) bool {
		alone := c.plan.SummaryPath() != "" && c.plan.File == "" && !c.reopened
		if alone {
			p.scope = append(p.scope, growth{c.written, -1})
		}
		return alone
	})
}

func (r *reader) read(commit git.LogEntry, number int) error {
	at := moment{commit.Time, commit.ID, number}
	if at.time.Year() > 9999 {
		at.time = history.NewRow(at.time, "", "").Time // as a row has it; JSON has no such years either
	}
	for _, trailers := range history.ParseTrailers(commit.Message) {
		if trailers.Outcome != "" && (r.source.Owns == nil || r.source.Owns(commit.ID)) {
			r.declared = append(r.declared, declaration{at, trailers})
		}
	}
	if slices.ContainsFunc(commit.Changes, func(c git.Change) bool { return plan.IsPlanFile(c.Path) }) {
		r.planning = append(r.planning, at.time)
	} else {
		for _, id := range history.TasksOf(commit.Message) {
			r.work[plan.TaskKey(id)] = append(r.work[plan.TaskKey(id)], at.time)
		}
	}

	changes := make([]plan.FileChange, len(commit.Changes))
	for i, c := range commit.Changes {
		changes[i] = plan.FileChange{Path: c.Path, Old: string(c.Old), New: string(c.New)}
		if arrival := (git.Change{Path: c.Path, New: c.New}); !commit.Mainline && r.onBranch[arrival].commit == "" {
			r.onBranch[arrival] = at
		}
	}
	if !commit.Mainline || len(changes) == 0 {
		return nil
	}
	step, err := r.apply(changes)
	if err == nil {
		r.take(step, at, commit.Changes)
	}
	if r.lists != nil && history.HasTrailers(commit.Message) {
		r.ticked[commit.ID] = step.Completed
	}
	return err
}

func (r *reader) take(step plan.Step, at moment, changes []git.Change) {
	if r.listed && !step.Checklist {
		// A young GSD project's roadmap passes for a checklist, but its lines were no plans yet.
		if r.listed = false; len(r.completions) == 0 {
			r.scope, r.open = nil, 0
		}
	}
	for _, p := range step.Written {
		r.written[nameOf(p)] = at.time
	}
	if step.Checklist && len(step.Written) > 0 {
		r.planning = append(r.planning, at.time)
	}
	for _, p := range step.Confirmed {
		if c := r.standing[nameOf(p)]; c != nil {
			c.plan.File = p.File
		}
	}
	grown := step.Open - r.open + len(step.Completed)
	for _, p := range step.Reopened {
		if c := r.standing[nameOf(p)]; c != nil && !c.reopened {
			c.reopened, r.reopenings, grown = true, append(r.reopenings, at.time), grown-1
		}
	}
	for _, p := range step.Completed {
		c := &completion{plan: p, moment: r.origin(p, at, changes), written: r.written[nameOf(p)], inherited: r.source.Repo.IsShallow(at.commit)}
		r.standing[nameOf(p)], r.completions = c, append(r.completions, c)
	}
	if r.open = step.Open; grown != 0 {
		r.scope = append(r.scope, growth{at.time, grown})
	}
}

// origin returns the commit of a merged branch that wrote a plan's summary, if
// there is one, and else the commit at hand.
func (r *reader) origin(p plan.Plan, at moment, changes []git.Change) moment {
	if len(r.onBranch) == 0 {
		return at
	}
	summary := p.SummaryPath()
	for _, c := range changes {
		if c.Path == summary {
			if first, ok := r.onBranch[git.Change{Path: c.Path, New: c.New}]; ok {
				return first
			}
		}
	}
	return at
}
