package report

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A commitLog finds out which commits are the work on which task. It refers to a commit by
// its number: its position in the log, counted from 1, with parents first.
type commitLog struct {
	// commits is the log, parents first. The first element is empty, so that index 0 can stand for "no commit".
	commits []commit
	numbers map[git.ID]int
	// For each task's normalised id, landings has the work that "gsd-state run" landed, and mentions the other
	// commits that name the task in their subject or trailers. Both are oldest first.
	landings map[string][]*landing
	mentions map[string][]int
}

// A commit is an entry of git's log, with how it relates to tasks and runs.
type commit struct {
	git.LogEntry
	// parent is the first parent's index in commitLog.commits, or 0.
	parent  int
	isMerge bool
	// landing is set if "gsd-state run" landed the commit, and has all the commits that landed together.
	landing *landing
	// isAttributed is set if the commit names a known task, or only records an outcome. Other commits may be taken
	// for work on the next task to be completed.
	isAttributed  bool
	completesTask bool
}

// A landing is the commits that a run added to the user's branch in one go.
type landing struct {
	history.Landing
	// base is the commit that the branch was at before the landing, and tip the last commit, which has the run's
	// trailers.
	base, tip int
	// numbers are the landed commits, as indexes in commitLog.commits, oldest first.
	numbers []int
}

func newCommitLog(entries []git.LogEntry) *commitLog {
	l := &commitLog{
		commits:  make([]commit, 1, len(entries)+1),
		numbers:  make(map[git.ID]int, len(entries)),
		landings: map[string][]*landing{},
		mentions: map[string][]int{},
	}
	for _, entry := range entries {
		if entry.Time.Year() > 9999 {
			entry.Time = history.NewRow(entry.Time, "", "").Time // clamp the year, which JSON cannot hold, as history rows do
		}
		c := commit{LogEntry: entry}
		if parents := entry.Parents; len(parents) > 0 {
			c.parent, c.isMerge = l.numbers[parents[0]], len(parents) > 1
		}
		l.numbers[entry.ID] = len(l.commits)
		l.commits = append(l.commits, c)
	}
	// Find the commits that runs landed, newest first. A run's trailers are then ignored on a commit that is
	// itself part of work which landed later.
	for n := len(entries); n > 0; n-- {
		if trailers, ok := history.ParseLanding(l.commits[n].Message); ok && l.commits[n].landing == nil {
			l.addLanding(n, trailers)
		}
	}
	return l
}

func (l *commitLog) addLanding(tip int, trailers history.Landing) {
	base := tip
	for i := 0; i < trailers.Commits && base > 0; i++ {
		base = l.commits[base].parent
	}
	if base == 0 {
		return // a shallow clone lacks the commit that the landing started from
	}
	landed := &landing{Landing: trailers, base: base, tip: tip, numbers: l.between(base, tip)}
	for _, n := range landed.numbers {
		l.commits[n].landing = landed
	}
	for _, step := range append([]string{trailers.Step}, trailers.Carried...) {
		key := plan.TaskKey(step)
		l.landings[key] = slices.Insert(l.landings[key], 0, landed)
	}
}

// between returns the commits that tip adds to base, which is on tip's first-parent line.
func (l *commitLog) between(base, tip int) []int {
	found, seen := []int{tip}, map[int]bool{}
	for i := 0; i < len(found); i++ {
		for _, parent := range l.commits[found[i]].Parents {
			// Commits that a branch got by merging the main line are not the branch's own work.
			if n := l.numbers[parent]; n > base && !seen[n] && (l.commits[tip].Mainline || !l.commits[n].Mainline) {
				found = append(found, n)
				seen[n] = true
			}
		}
	}
	slices.Sort(found)
	return found
}

// learnTasks records which commits name a task in their message, and which complete a task.
func (l *commitLog) learnTasks(tasks []*Task, open map[string]plan.Plan) {
	isKnown := map[string]bool{}
	for key := range open {
		isKnown[key], isKnown[path.Base(key)] = true, true
	}
	for _, t := range tasks {
		if t.completion != nil {
			isKnown[t.key], isKnown[path.Base(t.key)] = true, true
			l.commits[t.completion.number].completesTask = true
		}
	}
	for n := range l.commits {
		c := &l.commits[n]
		if strings.HasPrefix(c.Message, history.RecordSubject) && history.HasTrailers(c.Message) {
			c.isAttributed = true // the commit only records an outcome, question or answer
			continue
		}
		if c.landing != nil || c.isMerge {
			continue
		}
		// A revert is about the task of the commit that it reverts.
		for _, id := range history.TasksWorkedOn(strings.TrimPrefix(c.Message, `Revert "`)) {
			key := plan.TaskKey(id)
			l.mentions[key] = append(l.mentions[key], n)
			c.isAttributed = c.isAttributed || isKnown[key]
		}
	}
}

// isMergedByRun reports whether commit n is on an agent's branch that "gsd-state run" landed with a merge commit.
func (l *commitLog) isMergedByRun(n int) bool {
	landed := l.commits[n].landing
	return landed != nil && n != landed.tip && landed.Commits == 1
}

func (l *commitLog) isMergeOfBranch(n int) bool { return l.commits[n].Mainline && l.commits[n].isMerge }

// landingsOf returns the work that runs landed for a task, also under the id that the task had before it was
// reworded.
func (l *commitLog) landingsOf(t *Task) []*landing {
	if former := t.formerKey(); former != t.key {
		return slices.Concat(l.landings[former], l.landings[t.key])
	}
	return l.landings[t.key]
}

// endOfWork returns the commit with which the work on a task ended, or 0 if git does not know.
func (l *commitLog) endOfWork(t *Task) int {
	landings := l.landingsOf(t)
	switch {
	case t.events == nil && t.State == Complete:
		return 0
	case !t.hasEnded():
		return len(l.commits) - 1
	case t.completion != nil && t.completion.number > 0:
		// If a run ticked the task's box on a branch that was merged later, completion.number is the merge. Look
		// for the run's own commit instead: it changes the plans, and has the time of the task's history row.
		ticksBox := func(n int) bool { return l.commits[n].Time.Equal(t.Last) && len(l.commits[n].Changes) > 0 }
		for _, landed := range landings {
			if !l.commits[landed.tip].Mainline && landed.tip < t.completion.number && slices.ContainsFunc(landed.numbers, ticksBox) {
				return landed.tip
			}
		}
		return t.completion.number
	case len(landings) > 0: // git does not track the task's plan, so only trailers tell of the task
		return landings[len(landings)-1].tip
	}
	return slices.MaxFunc(t.events, func(a, b Event) int { return a.number - b.number }).number
}

// findWork fills in t.landings and t.numbers with the task's work among the commits after+1 to end.
func (l *commitLog) findWork(t *Task, after, end int) {
	landings, final := l.landingsOf(t), l.commits[end].landing
	for _, landed := range landings {
		if after < landed.tip && landed.tip <= end && landed != final {
			t.landings = append(t.landings, landed)
		}
	}
	if final != nil && (t.completion != nil || slices.Contains(landings, final)) {
		t.landings = append(t.landings, final)
	} else {
		t.numbers = l.workOutsideRuns(t, after, end)
	}
	for _, landed := range t.landings {
		t.numbers = append(t.numbers, landed.numbers...)
	}
	slices.Sort(t.numbers)
}

// workOutsideRuns returns a task's commits that were made without "gsd-state run": those that name the task, the
// commit that completed it, and those in between that name no other task.
func (l *commitLog) workOutsideRuns(t *Task, after, end int) []int {
	named := l.mentionsOf(t, after, end)
	if t.completion == nil {
		return named
	}
	if l.isMergeOfBranch(end) {
		return []int{end} // the merge stands for all the commits of its branch
	}
	// Commits that name the task before its plan was written belong to an earlier milestone
	// with the same id. They count only if no later commit names the task, as when the plan
	// was committed after the work.
	written := t.completion.written
	if i := slices.IndexFunc(named, func(n int) bool { return n > written }); i >= 0 && named[i] < end {
		named, after = named[i:], named[i]
	}
	numbers := slices.Concat(named, []int{end})
	if t.wasPlanned() {
		numbers = append(numbers, l.probableWork(t, l.lastCompletion(max(after, written), end), end)...)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// mentionsOf returns the commits numbered after+1 to end that name a task.
func (l *commitLog) mentionsOf(t *Task, after, end int) []int {
	return slices.DeleteFunc(slices.Clone(l.mentions[t.key]), func(n int) bool { return n <= after || n > end })
}

// lastCompletion returns the newest commit numbered after+1 to end-1 that completed any task. If there is none, it
// returns the lower bound.
func (l *commitLog) lastCompletion(after, end int) int {
	for n := end - 1; n > after; n-- {
		if l.commits[n].completesTask {
			return n
		}
	}
	return after
}

// probableWork returns the commits numbered after+1 to end-1 that name no task other than t, newest first. It
// stops at work that a run landed, or at the start of the branch that commit end is on.
func (l *commitLog) probableWork(t *Task, after, end int) (numbers []int) {
	for n := end - 1; n > after; n-- {
		c := l.commits[n]
		if c.landing != nil || c.Mainline && !l.commits[end].Mainline {
			break
		}
		isOwn := !c.isAttributed || slices.Contains(l.mentions[path.Base(t.key)], n)
		if isOwn && !c.isMerge {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// spans returns the commit ranges that make up some work: one for each landing, and one for
// each other commit. A root commit is left out, since it is no task's work.
func (l *commitLog) spans(numbers []int) (spans []git.Span) {
	for _, n := range numbers {
		switch c := l.commits[n]; {
		case c.landing != nil && c.landing.tip == n:
			spans = append(spans, git.Span{From: l.commits[c.landing.base].ID, To: c.ID})
		case c.landing == nil && c.parent > 0:
			spans = append(spans, git.Span{From: l.commits[c.parent].ID, To: c.ID})
		}
	}
	return spans
}
