package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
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
	// ofLists is set if the plans are the boxes of lists.
	ofLists bool
	// ticked has the boxes that each commit with an outcome trailer ticked.
	ticked map[git.ID]plan.Diff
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
	written  moment
	reopened bool
	// inherited is set if no commit in this clone completed the plan, as when it was complete
	// already at a shallow clone's oldest commit.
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
	if p.InList {
		return planName{id: p.ID} // the same once it is archived
	}
	return planName{p.ID, p.Dir}
}

// A reader builds a past, one commit at a time. Only first-parent commits decide what is
// complete. The commits of merged branches supply the times.
type reader struct {
	past
	source  Source
	lineage *lineage

	open     int
	written  map[planName]moment
	standing map[planName]*completion
	// planFiles are the paths of the plans that are files of their own.
	planFiles map[string]bool
	// onBranch records when a merged branch first gave a file some content. arrived records
	// when each file got its present content.
	onBranch map[git.BlobDiff]moment
	arrived  map[string]moment
}

func readPast(source Source, lineage *lineage, now *plan.Tree) (*past, error) {
	r := reader{
		past: past{work: map[string][]time.Time{}, ticked: map[git.ID]plan.Diff{}, ofLists: now.OfLists()}, source: source, lineage: lineage,
		written: map[planName]moment{}, standing: map[planName]*completion{}, planFiles: map[string]bool{},
		onBranch: map[git.BlobDiff]moment{}, arrived: map[string]moment{},
	}
	for i, commit := range source.Log {
		if err := r.readFiles(commit, momentOf(commit, i)); err != nil {
			return nil, fmt.Errorf("cannot read the plans of commit %s: %w", commit.ID.Short(), err)
		}
		if source.Reading != nil {
			source.Reading(i+1, len(source.Log))
		}
	}
	// Only now is it known which of a branch's files were plans.
	for i, commit := range source.Log {
		r.readMessage(commit, momentOf(commit, i))
	}
	return &r.past, nil
}

// momentOf returns the moment of the commit at an index in the log.
func momentOf(commit git.LogEntry, index int) moment {
	at := moment{commit.Time, commit.ID, index + 1}
	if at.time.Year() > 9999 {
		at.time = history.NewRow(at.time, "", "").Time // clamp it as history rows do, since JSON cannot hold such a year
	}
	return at
}

func (r *reader) readMessage(commit git.LogEntry, at moment) {
	for _, trailers := range history.ParseTrailers(commit.Message) {
		// A success trailer on a branch that a run merged is ignored, since the run may have
		// refused that attempt.
		if trailers.Outcome == history.Success && r.lineage.isMergedByRun(at.number) {
			continue
		}
		if trailers.Outcome != "" && (r.source.Owns == nil || r.source.Owns(commit.ID)) {
			r.declared = append(r.declared, declaration{at, trailers})
		}
	}
	if slices.ContainsFunc(commit.Changes, func(c git.BlobDiff) bool { return r.planFiles[c.Path] }) {
		r.planning = append(r.planning, at.time)
		return
	}
	for _, id := range history.TasksOf(commit.Message) {
		r.work[plan.TaskKey(id)] = append(r.work[plan.TaskKey(id)], at.time)
	}
}

func (r *reader) readFiles(commit git.LogEntry, at moment) error {
	for _, c := range commit.Changes {
		arrival := git.BlobDiff{Path: c.Path, New: c.New}
		first := cmp.Or(r.onBranch[arrival], at)
		if commit.Mainline {
			r.arrived[c.Path] = first
		} else if !r.lineage.isMergedByRun(at.number) {
			r.onBranch[arrival] = first
		}
	}
	if !commit.Mainline || len(commit.Changes) == 0 {
		return nil
	}
	diff, err := r.source.Diff(commit.ID)
	if err != nil {
		return err
	}
	r.takeScope(diff, at)
	r.takeCompletions(diff, at)
	if r.ofLists && history.HasTrailers(commit.Message) {
		r.ticked[commit.ID] = plan.Diff{Completed: diff.Completed, Renumbered: diff.Renumbered}
	}
	return nil
}

// takeScope updates the total number of plans: the open ones, plus the completions that were
// not reverted.
func (r *reader) takeScope(diff plan.Diff, at moment) {
	if diff.Afresh {
		r.grow(at, -r.open)
		r.open = 0
		if len(r.completions) == 0 {
			r.scope = nil
		}
	}
	grown := len(diff.Reopened)
	for _, p := range diff.Added {
		r.written[nameOf(p)] = at
		if !p.Complete {
			grown++
		}
		if p.Line == 0 {
			r.planFiles[p.Path()] = true
		}
	}
	if len(diff.Added) > 0 && diff.Added[0].Line > 0 {
		r.planning = append(r.planning, at.time)
	}
	for _, p := range diff.Removed {
		if !p.Complete {
			grown--
		}
	}
	r.open += grown
	r.grow(at, grown)
}

func (r *reader) takeCompletions(diff plan.Diff, at moment) {
	for _, p := range diff.Reopened {
		if c := r.standing[nameOf(p)]; c != nil && !c.reopened {
			c.reopened = true
			r.reopenings = append(r.reopenings, at.time)
			r.grow(at, -1)
		}
	}
	for _, p := range diff.Completed {
		// A plan is complete from when its summary was written, on whichever branch.
		c := &completion{plan: p, moment: cmp.Or(r.arrived[p.Summary.Path], at), inherited: r.source.Repo.IsShallow(at.commit)}
		c.written = cmp.Or(r.written[planName{p.Was, nameOf(p).dir}], r.written[nameOf(p)])
		if p.Was == (plan.ID{}) {
			r.grow(c.moment, 1)
		} else {
			r.open--
		}
		r.standing[nameOf(p)] = c
		r.completions = append(r.completions, c)
	}
}

func (r *reader) grow(at moment, plans int) {
	if plans != 0 {
		r.scope = append(r.scope, growth{at.time, plans})
	}
}
