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

// A past is what the commits did to a project's plans. Only first-parent commits decide what
// is complete. The commits of merged branches supply the times.
type past struct {
	*commitLog
	// now is the project's state at the last commit.
	now *state.State

	// isTracked is set if any commit holds a plan.
	isTracked   bool
	completions []*completion
	// lastCompletions has the newest completion of each plan.
	lastCompletions map[planName]*completion
	// written has the commit that added each plan, and removed the time at which the plan with
	// a task's key was last deleted, archived or superseded.
	written map[planName]int
	removed map[string]time.Time
	// ticked has the boxes that each commit with an outcome trailer ticked.
	ticked map[int]plan.Diff

	// planFiles are the paths of the plans that are files of their own.
	planFiles map[string]bool
	// listsExtended has the times at which boxes were added to a list.
	listsExtended []time.Time
	// onBranch has the commit of a merged branch that first gave a file some content, and
	// lastChanged the commit that gave each file its present content.
	onBranch    map[git.BlobDiff]int
	lastChanged map[string]int

	// openPlans counts the plans that are open after the commits read so far.
	openPlans int
	// changes are the steps of the burn-up, each with the difference that it makes to the counts.
	// burnUp adds a step for each completion.
	changes []Point
}

// A completion is a plan becoming complete.
type completion struct {
	plan plan.Plan
	time time.Time
	// number is that of the commit that completed the plan, and written that of the commit
	// that added it. Each is 0 if unknown.
	number, written int
	reopened        bool
	// inherited is set if no commit in this clone completed the plan, as when it was complete
	// already at a shallow clone's oldest commit.
	inherited bool
	// uncounted is set for a plan that has a SUMMARY and no PLAN file. Such a plan is done, but
	// is no part of the project's progress.
	uncounted bool
}

// A planName tells apart the plans of two milestones that share an id.
type planName struct {
	id  plan.ID
	dir string
}

func nameOf(p plan.Plan) planName {
	if p.InList {
		return planName{id: p.ID} // a box keeps its name when its list is archived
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

// noteScope follows the total number of plans: the open ones, plus the completions that were
// not reverted.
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

// noteCompletions notes the plans that a commit reopened and completed. A shallow clone's
// oldest commit only seems to complete its plans, so those completions are inherited.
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

// notePresentPlans gives the plans their present titles, and adds the complete ones that no
// commit completed.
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

// noteSummariesWithoutPlans completes each plan of which git has only the SUMMARY.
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
		ticked := p.lastCompletions[nameOf(found)] // a roadmap's box may have completed the plan
		if hasOnlySummary(found) && found.Summary.Path == file && (ticked == nil || ticked.reopened) {
			number := p.lastChanged[file]
			p.addCompletion(&completion{plan: found, number: number, inherited: repo.IsShallow(p.commits[number].ID), uncounted: true})
		}
	}
}

func hasOnlySummary(p plan.Plan) bool { return p.File == "" && p.Summary.Path != "" }

// burnUp returns the counts at the start of the period, and at each change.
func (p *past) burnUp(since time.Time) []Point {
	changes := slices.Clone(p.changes)
	for _, c := range p.completions {
		// Where git has the plans, a completion with no date is that of a renamed plan, and was
		// counted under its old name.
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
