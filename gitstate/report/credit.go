package report

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A lineage finds out which commits are the work on which task. It refers to a commit by its
// number: its position in the log, counted from 1, with parents first.
type lineage struct {
	log     []git.LogEntry
	numbers map[git.ID]int
	// landedBy maps each commit that a run landed to that landing.
	landedBy map[int]*landing
	// landings and naming are indexed by task, and oldest first. naming has the commits that
	// mention the task in their subject or trailers, and that no run landed.
	landings map[string][]*landing
	naming   map[string][]int
	// taken is set for the commits that name some task or only record an outcome, and
	// completes for those that complete a task.
	taken, completes map[int]bool
	// latest has the last completion of each task that has not been reopened.
	latest map[string]*taskHistory
}

// A landing is the commits that a run added to the user's branch in one go.
type landing struct {
	history.Landing
	base git.ID
	// numbers are oldest first, and end with that of the commit that has the trailers.
	numbers []int
}

func (l *landing) last() int { return l.numbers[len(l.numbers)-1] }

// A credit is the work on one task.
type credit struct {
	*taskHistory
	// numbers are those of its commits, oldest first.
	numbers []int
	// landings are empty for work that no run landed.
	landings []*landing
	// partial is set if a shallow clone may lack some of the commits.
	partial bool
}

func newLineage(log []git.LogEntry) *lineage {
	l := &lineage{
		log: log, numbers: make(map[git.ID]int, len(log)), landedBy: map[int]*landing{},
		landings: map[string][]*landing{}, naming: map[string][]int{}, taken: map[int]bool{}, completes: map[int]bool{},
	}
	for i, commit := range log {
		l.numbers[commit.ID] = i + 1
	}
	// Go from newest to oldest, so that landing trailers on commits inside another landing are
	// ignored.
	for n := len(log); n > 0; n-- {
		if record, ok := history.ParseLanding(l.commit(n).Message); ok && l.landedBy[n] == nil {
			l.addLanding(n, record)
		}
	}
	return l
}

// learnTasks finds the commits that name or complete each task.
func (l *lineage) learnTasks(histories []*taskHistory, open map[string]plan.Plan) {
	isTask := map[string]bool{}
	l.latest = map[string]*taskHistory{}
	for key := range open {
		isTask[key], isTask[path.Base(key)] = true, true
	}
	for _, r := range histories {
		if _, isOpen := open[r.key]; r.ending != nil && !isOpen {
			l.latest[r.key] = r
		}
		if r.ending != nil {
			isTask[r.key], isTask[path.Base(r.key)] = true, true
			l.completes[r.ending.number] = true
		}
	}
	for i, commit := range l.log {
		if strings.HasPrefix(commit.Message, history.RecordSubject) && history.HasTrailers(commit.Message) {
			l.taken[i+1] = true // an outcome or a note, which is no work
			continue
		}
		// A revert is about the task of what it reverts.
		for _, id := range history.TasksWorkedOn(strings.TrimPrefix(commit.Message, `Revert "`)) {
			if key := plan.TaskKey(id); l.landedBy[i+1] == nil && len(commit.Parents) < 2 {
				l.naming[key] = append(l.naming[key], i+1)
				l.taken[i+1] = l.taken[i+1] || isTask[key]
			}
		}
	}
}

// isMergedByRun reports whether a commit is on a step's branch that landed as a merge.
func (l *lineage) isMergedByRun(number int) bool {
	landed := l.landedBy[number]
	return landed != nil && number != landed.last() && landed.Commits == 1
}

func (l *lineage) isMergeOfBranch(number int) bool {
	return l.commit(number).Mainline && len(l.commit(number).Parents) > 1
}

func (l *lineage) commit(number int) *git.LogEntry { return &l.log[number-1] }

// parent returns the number of a commit's first parent, or 0.
func (l *lineage) parent(number int) int {
	if parents := l.commit(number).Parents; len(parents) > 0 {
		return l.numbers[parents[0]]
	}
	return 0
}

func (l *lineage) addLanding(tip int, record history.Landing) {
	base := tip
	for i := 0; i < record.Commits && base > 0; i++ {
		base = l.parent(base)
	}
	if base == 0 {
		return // a shallow clone lacks the commit that the landing started from
	}
	landed := &landing{Landing: record, base: l.commit(base).ID, numbers: l.between(base, tip)}
	for _, n := range landed.numbers {
		l.landedBy[n] = landed
	}
	for _, step := range append([]string{record.Step}, record.Carried...) {
		key := plan.TaskKey(step)
		l.landings[key] = slices.Insert(l.landings[key], 0, landed)
	}
}

// between returns the commits that tip adds to base, which is on its first-parent line.
func (l *lineage) between(base, tip int) []int {
	found, seen := []int{tip}, map[int]bool{}
	for i := 0; i < len(found); i++ {
		for _, parent := range l.commit(found[i]).Parents {
			// Commits that a branch got by merging the main line are not its own work.
			if n := l.numbers[parent]; n > base && !seen[n] && (l.commit(tip).Mainline || !l.commit(n).Mainline) {
				found = append(found, n)
				seen[n] = true
			}
		}
	}
	slices.Sort(found)
	return found
}

// landingsOf returns a task's landings, including those under the id that it had before it was
// reworded.
func (l *lineage) landingsOf(r *taskHistory) []*landing {
	if was := r.formerKey(); was != r.key {
		return slices.Concat(l.landings[was], l.landings[r.key])
	}
	return l.landings[r.key]
}

func (r *taskHistory) formerKey() string {
	if r.ending == nil || r.ending.plan.Was == (plan.ID{}) {
		return r.key
	}
	return plan.TaskKey(r.ending.plan.Was.String())
}

// end returns the commit with which the work on a task ended, or 0 if git does not know.
func (l *lineage) end(r *taskHistory) int {
	landings := l.landingsOf(r)
	switch {
	case r.ending == nil && r.State != Done:
		return len(l.log)
	case r.ending != nil && r.ending.number > 0:
		// If a run ticked the box on a branch that was merged later, the completion is dated
		// at the merge. The landing that really ticked it is found by the time in the history
		// row.
		for _, landed := range landings {
			ticks := func(n int) bool { return l.commit(n).Time.Equal(r.Last) && len(l.commit(n).Changes) > 0 }
			if !l.commit(landed.last()).Mainline && landed.last() < r.ending.number && slices.ContainsFunc(landed.numbers, ticks) {
				return landed.last()
			}
		}
		return r.ending.number
	case len(landings) > 0: // git does not track its plan, so only trailers tell of it
		return landings[len(landings)-1].last()
	}
	return r.number
}

// creditFor returns the work on a task among the commits numbered after+1 to end.
func (l *lineage) creditFor(r *taskHistory, after, end int) credit {
	c := credit{taskHistory: r}
	for _, landed := range l.landingsOf(r) {
		if after < landed.last() && landed.last() <= end && landed != l.landedBy[end] {
			c.landings = append(c.landings, landed)
		}
	}
	if landed := l.landedBy[end]; landed != nil && r.ending != nil || slices.Contains(l.landingsOf(r), landed) {
		c.landings = append(c.landings, landed)
	} else {
		c.numbers = l.byHand(r, after, end)
	}
	for _, landed := range c.landings {
		c.numbers = append(c.numbers, landed.numbers...)
	}
	slices.Sort(c.numbers)
	return c
}

// spans returns the commit ranges that make up some work: one for each landing, and one for
// each other commit. A root commit is left out, since it is no task's work.
func (l *lineage) spans(numbers []int) (spans []git.Span) {
	for _, n := range numbers {
		commit, landed, parent := l.commit(n), l.landedBy[n], l.parent(n)
		switch {
		case landed != nil && landed.last() == n:
			spans = append(spans, git.Span{From: landed.base, To: commit.ID})
		case landed == nil && parent > 0:
			spans = append(spans, git.Span{From: l.commit(parent).ID, To: commit.ID})
		}
	}
	return spans
}

// byHand returns the commits of a task that no run landed: those that name the task, the one
// that completed it, and those in between that name no other task.
func (l *lineage) byHand(r *taskHistory, after, end int) []int {
	if r.ending != nil && l.isMergeOfBranch(end) {
		return []int{end} // the merge stands for all the commits of its branch
	}
	named := slices.DeleteFunc(slices.Clone(l.naming[r.key]), func(n int) bool { return n <= after || n > end })
	if r.ending == nil {
		return named
	}
	// Commits that name the task before its plan was written belong to an earlier milestone
	// with the same id. They count only if no later commit names it, as when the plan was
	// committed after the work.
	written := r.ending.written.number
	if i := slices.IndexFunc(named, func(n int) bool { return n > written }); i >= 0 && named[i] < end {
		named, after = named[i:], named[i]
	}
	numbers := slices.Concat(named, []int{end})
	if r.wasPlanned() {
		numbers = append(numbers, l.unclaimed(r, max(after, written), end, l.completes)...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// unclaimed returns the commits between two that name no other task and that no
// run landed, newest first. It goes no further back than a commit in stops.
func (l *lineage) unclaimed(r *taskHistory, after, end int, stops map[int]bool) (numbers []int) {
	for n := end - 1; n > after && !stops[n] && l.landedBy[n] == nil && (l.commit(end).Mainline || !l.commit(n).Mainline); n-- {
		mine := !l.taken[n] || slices.Contains(l.naming[path.Base(r.key)], n)
		if mine && len(l.commit(n).Parents) < 2 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// wasPlanned reports whether the plan was committed before it was complete. If it was not,
// there is no telling where its work began.
func (r *taskHistory) wasPlanned() bool {
	return r.ending != nil && r.ending.plan.Was != (plan.ID{}) && r.ending.written.number < r.ending.number
}
