package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// A past records when each of a project's plans was added, completed and removed. Only first-parent commits decide
// what is complete, but the times may be those of commits on merged branches.
type past struct {
	*commitLog
	// now is the project's state at the last commit.
	now *state.State

	// isTracked is set if any commit holds a plan.
	isTracked   bool
	completions []*completion
	// lastCompletions has the newest completion of each plan.
	lastCompletions map[planName]*completion
	// written has the commit that added each plan. removed has, by normalised id, when each plan was last deleted,
	// archived or superseded.
	written map[planName]int
	removed map[string]time.Time
	// ticked has, for each commit with an outcome trailer, the boxes that the commit ticked.
	ticked map[int]plan.Diff

	// planFiles are the paths of the plans that are whole files, not boxes in a list.
	planFiles map[string]bool
	// listsExtended has the times at which boxes were added to a list.
	listsExtended []time.Time
	// onBranch has, for each version of a file, the first commit on a merged branch that wrote it. lastChanged
	// has, by path, the commit that wrote the file's present version.
	onBranch    map[git.BlobDiff]int
	lastChanged map[string]int

	// openPlans counts the plans that are open after the commits read so far.
	openPlans int
	// changes are the rises and falls in the chart's counts of written and completed plans. The burnUp method adds
	// the rise for each completed plan.
	changes []Point
}

// A completion is a plan becoming complete.
type completion struct {
	plan plan.Plan
	time time.Time
	// number is the commit that completed the plan, and written the commit that added it, as indexes in the log.
	// Each is 0 if unknown.
	number, written int
	reopened        bool
	// inherited is set if no commit in this clone completed the plan, as when it was complete
	// already at a shallow clone's oldest commit.
	inherited bool
	// uncounted is set for a plan that has a SUMMARY and no PLAN file. Such a plan is done, but
	// is no part of the project's progress.
	uncounted bool
}

// A planName identifies a plan by its id and folder, since two milestones may use the same id.
type planName struct {
	id  plan.ID
	dir string
}

func nameOf(p plan.Plan) planName {
	if p.InList {
		return planName{id: p.ID} // no folder, so that a box is the same plan after its list moves to an archive
	}
	return planName{p.ID, p.Dir}
}

// readPast reads what each commit did to the plans, and calls reading after each commit.
func readPast(repo *git.Repo, log *commitLog, now *state.State, reading func(done, total int)) (*past, error) {
	p := &past{
		commitLog: log, now: now,
		lastCompletions: map[planName]*completion{}, written: map[planName]int{}, removed: map[string]time.Time{}, ticked: map[int]plan.Diff{},
		planFiles: map[string]bool{}, onBranch: map[git.BlobDiff]int{}, lastChanged: map[string]int{},
	}
	for n := 1; n < len(log.commits); n++ {
		p.noteChangedFiles(n)
		if c := log.commits[n]; c.Mainline && len(c.Changes) > 0 {
			diff, err := now.DiffAt(c.ID)
			if err != nil {
				return nil, fmt.Errorf("cannot read the plans of commit %s: %w", c.ID.Short(), err)
			}
			p.noteScope(diff, n)
			p.noteCompletions(diff, n, repo.IsShallow(c.ID))
		}
		reading(n, len(log.commits)-1)
	}
	p.notePresentPlans()
	p.noteSummariesWithoutPlans(repo)
	return p, nil
}

func (p *past) noteChangedFiles(n int) {
	for _, change := range p.commits[n].Changes {
		content := git.BlobDiff{Path: change.Path, New: change.New}
		first := cmp.Or(p.onBranch[content], n)
		if p.commits[n].Mainline {
			p.lastChanged[change.Path] = first
		} else if !p.isMergedByRun(n) {
			p.onBranch[content] = first
		}
	}
}

// noteScope records the plans that commit n added, removed or reopened, for the chart's line of written plans.
// That line counts the open plans, and the completed plans that were not reverted.
func (p *past) noteScope(diff plan.Diff, n int) {
	at := p.commits[n].Time
	if diff.Afresh {
		p.addOpenPlans(at, -p.openPlans)
		if len(p.completions) == 0 {
			p.changes = nil
		}
	}
	opened := len(diff.Reopened)
	for _, added := range diff.Added {
		p.written[nameOf(added)] = n
		if !added.Complete {
			opened++
		}
		if added.Line == 0 {
			p.planFiles[added.Path()] = true
		}
	}
	if len(diff.Added) > 0 && diff.Added[0].Line > 0 {
		p.listsExtended = append(p.listsExtended, at)
	}
	for _, removed := range diff.Removed {
		p.removed[plan.TaskKey(removed.ID.String())] = at
		if !removed.Complete {
			opened--
		}
	}
	p.addOpenPlans(at, opened)
}

func (p *past) addOpenPlans(at time.Time, count int) {
	if count != 0 {
		p.openPlans += count
		p.changes = append(p.changes, Point{Time: at, Written: count})
	}
}

// noteCompletions records the plans that commit n reopened and completed. A shallow clone's oldest commit only
// seems to complete its plans, so those are marked as complete before this clone's history.
func (p *past) noteCompletions(diff plan.Diff, n int, isShallow bool) {
	for _, reopened := range diff.Reopened {
		if c := p.lastCompletions[nameOf(reopened)]; c != nil && !c.reopened {
			c.reopened = true
			p.changes = append(p.changes, Point{Time: p.commits[n].Time, Completed: -1, Written: -1})
		}
	}
	for _, done := range diff.Completed {
		// A plan is complete from when its summary was written, on whichever branch.
		number := cmp.Or(p.lastChanged[done.Summary.Path], n)
		written := cmp.Or(p.written[planName{done.Was, nameOf(done).dir}], p.written[nameOf(done)])
		p.addCompletion(&completion{plan: done, number: number, written: written, inherited: isShallow})
		if wasOpen := done.Was != (plan.ID{}); wasOpen {
			p.openPlans--
		} else {
			p.changes = append(p.changes, Point{Time: p.commits[number].Time, Written: 1})
		}
	}
	if p.now.Plans.OfLists() && history.HasTrailers(p.commits[n].Message) {
		p.ticked[n] = plan.Diff{Completed: diff.Completed, Renumbered: diff.Renumbered}
	}
}

func (p *past) addCompletion(c *completion) {
	c.time = p.commits[c.number].Time
	p.completions = append(p.completions, c)
	p.lastCompletions[nameOf(c.plan)] = c
}

// notePresentPlans updates the completed plans' titles, and records the plans that are complete now although no
// commit completed them.
func (p *past) notePresentPlans() {
	p.isTracked = len(p.completions) > 0 || len(p.changes) > 0
	for _, present := range p.now.Plans.Plans() {
		if c := p.lastCompletions[nameOf(present)]; c != nil {
			c.plan.Title = cmp.Or(present.Title, c.plan.Title)
		} else if present.Complete {
			p.addCompletion(&completion{plan: present, inherited: true})
		}
	}
	if !p.isTracked {
		p.changes = []Point{{Written: len(p.now.Plans.Plans())}}
	}
}

// noteSummariesWithoutPlans records as completed each plan that has a SUMMARY in git and no PLAN file.
func (p *past) noteSummariesWithoutPlans(repo *git.Repo) {
	isNoted := map[string]bool{}
	for _, c := range p.completions {
		isNoted[c.plan.Summary.Path] = !c.reopened
	}
	for _, file := range slices.Sorted(maps.Keys(p.lastChanged)) {
		id, isSummary := strings.CutSuffix(path.Base(file), "-SUMMARY.md")
		if !isSummary || isNoted[file] {
			continue
		}
		found, _ := p.now.Plans.Find(id)
		ticked := p.lastCompletions[nameOf(found)] // set if the plan was completed already, as by its box in the roadmap
		if hasOnlySummary(found) && found.Summary.Path == file && (ticked == nil || ticked.reopened) {
			number := p.lastChanged[file]
			p.addCompletion(&completion{plan: found, number: number, inherited: repo.IsShallow(p.commits[number].ID), uncounted: true})
		}
	}
}

func hasOnlySummary(p plan.Plan) bool { return p.File == "" && p.Summary.Path != "" }

// burnUp returns the chart's points: the numbers of completed and written plans at since, and after each change.
func (p *past) burnUp(since time.Time) []Point {
	changes := slices.Clone(p.changes)
	for _, c := range p.completions {
		// If git tracks the plans, a complete plan that no commit completed must have been renamed since. The
		// chart has it under its old name already.
		isRenamed := p.isTracked && c.time.IsZero()
		if !isRenamed && !c.uncounted {
			changes = append(changes, Point{Time: c.time, Completed: 1})
		}
	}
	slices.SortFunc(changes, func(a, b Point) int { return a.Time.Compare(b.Time) })

	points := []Point{}
	completed, written := 0, 0
	for i, change := range changes {
		completed += change.Completed
		written += change.Written
		if change.Time.Before(since) {
			change.Time = since
		}
		isLastAtItsTime := i+1 == len(changes) || changes[i+1].Time.After(change.Time)
		if isLastAtItsTime && !change.Time.IsZero() {
			// A plan can be completed on a branch before the main line has it, so keep written
			// from falling below completed.
			points = append(points, Point{change.Time, max(completed, 0), max(written, completed, 0)})
		}
	}
	return points
}
