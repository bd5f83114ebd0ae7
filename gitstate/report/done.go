package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A DoneRow is a row under "Done": a task that needs no attention, with the others that the same commits
// completed.
type DoneRow struct {
	Task
	Others []Plan
	// Reasons are the agents' reasons for changing existing tests in these tasks, if they did.
	Reasons string
	// Summary is the task's size and cost, and whether it was unchecked: "3 files +120 -4, $0.75, unchecked".
	Summary string
}

// DoneRows returns the rows for the tasks that need no attention, oldest first.
func (r *Report) DoneRows() []DoneRow {
	othersWereChecked := AnyChecked(r.Tasks)
	return seq.Map(groupByChange(r.unconcerned(), slices.Equal), func(together []Task) DoneRow {
		// Choose the task that heads the row: a task with a known cost, or else the first with the most attempts.
		lead := 0
		var reasons []string
		for i, task := range together {
			if task.CostUSD != nil || together[lead].CostUSD == nil && task.Attempts > together[lead].Attempts {
				lead = i
			}
			if task.TestsChanged != "" {
				reasons = append(reasons, task.TestsChanged)
			}
		}
		plans := seq.Map(together, func(t Task) Plan { return t.Plan })
		return DoneRow{
			Task: together[lead], Others: slices.Delete(plans, lead, lead+1),
			Reasons: strings.Join(seq.Distinct(reasons), "; "), Summary: together[lead].summary(othersWereChecked),
		}
	})
}

// DoneHeading returns "Done", or "Done or tried" if some of the rows are not finished.
func DoneHeading(rows []DoneRow) string {
	if slices.ContainsFunc(rows, func(row DoneRow) bool { return row.State != Complete && row.State != Done }) {
		return "Done or tried"
	}
	return "Done"
}

// unconcerned returns the tasks that have no warning, are not stuck and await no answer. A reverted task is left
// out if there is later work on it.
func (r *Report) unconcerned() (tasks []Task) {
	latest := map[string]int{}
	for i, t := range r.Tasks {
		latest[t.ID] = i
	}
	for i, t := range r.Tasks {
		isStuck := slices.ContainsFunc(r.Stuck, func(s Stuck) bool { return s.ID == t.ID })
		isAsked := slices.ContainsFunc(r.Questions, func(q Note) bool { return q.Task == t.ID })
		needsPerson := (t.State == Open || t.State == Reopened) && (isStuck || isAsked)
		isRedone := t.State == Reopened && i != latest[t.ID]
		if len(t.Flags) == 0 && !needsPerson && !isRedone {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// groupByChange groups the tasks that were completed together: their work ends in the same commit range, and
// areAlike accepts their full lists of ranges. The tasks need not be adjacent, as after a squash. Groups are in
// the order of their first tasks.
func groupByChange(tasks []Task, areAlike func(a, b []git.Span) bool) (groups [][]Task) {
	groupEndingIn := map[git.Span]int{}
	for _, task := range tasks {
		if len(task.Spans) > 0 {
			last := task.Spans[len(task.Spans)-1]
			if i, found := groupEndingIn[last]; found && areAlike(task.Spans, groups[i][0].Spans) {
				groups[i] = append(groups[i], task)
				continue
			}
			groupEndingIn[last] = len(groups)
		}
		groups = append(groups, []Task{task})
	}
	return groups
}

// byLastChange groups the tasks that the same commits completed. In each group, the tasks that the agent was asked
// to do come first.
func byLastChange(tasks []Task) [][]Task {
	isUnasked := func(t Task) bool { return t.hasFlag(evidence.Unasked) }
	return seq.Map(groupByChange(tasks, func(_, _ []git.Span) bool { return true }), func(together []Task) []Task {
		unasked := seq.Filter(together, isUnasked)
		return append(slices.DeleteFunc(together, isUnasked), unasked...)
	})
}

// AgentNotes returns an item for each task that has notes from its agent. If one change
// completed several tasks, each note is shown once.
func AgentNotes(tasks []Task) (items []Item) {
	for _, together := range byLastChange(tasks) {
		var shown []string
		for _, task := range together {
			notes := seq.Filter(task.AgentNotes, func(note string) bool { return !slices.Contains(shown, note) })
			if len(notes) > 0 {
				items = append(items, Item{Tasks: []Plan{task.Plan}, Lines: seq.Map(notes, func(note string) Line { return lineOf("", note) })})
			}
			shown = append(shown, notes...)
		}
	}
	return items
}

// AndMore returns "and 3 more: T2, T3, T4". It leaves the task list's name off each id.
func AndMore(tasks []Plan) string {
	ids := seq.Map(tasks, func(task Plan) string { return path.Base(task.ID) })
	return fmt.Sprintf("and %d more: %s", len(tasks), strings.Join(ids, ", "))
}

const (
	// TestsChanged labels an agent's reason for changing what tests expect.
	TestsChanged = "tests changed"
	// BlindChecks explains why work counts as unchecked although its checks passed.
	BlindChecks = "the checks pass without the project's source files too, so they do not read the workspace"
)

// Size returns "3 files +120 -4", or "" for no work.
func (e Evidence) Size() string {
	if len(e.Files) == 0 {
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", notice.Counted(len(e.Files), "file"), e.Added, e.Removed)
}

// Cost returns "$0.75", or "" if the cost is unknown.
func (e Evidence) Cost() string {
	if e.CostUSD == nil {
		return ""
	}
	return runlog.Dollars(*e.CostUSD)
}

func (e Evidence) hasFlag(kind evidence.Kind) bool {
	return slices.ContainsFunc(e.Flags, func(flag evidence.Flag) bool { return flag.Kind == kind })
}

// IsChecked reports whether the task passed checks when it landed, and those checks depend on the source files.
func (e Evidence) IsChecked() bool { return len(e.Checks) > 0 && !e.Unchecked }

// AnyChecked reports whether any of the tasks passed checks that depend on the source files.
func AnyChecked(tasks []Task) bool { return slices.ContainsFunc(tasks, Task.IsChecked) }

// NeverChecked reports whether the task is complete, and is known to have passed no check that depends on the
// source files.
func (t Task) NeverChecked() bool { return t.State == Complete && !t.IsChecked() && !t.Partial }

// CheckCaveat returns the remark to print beside a task whose checks prove nothing, or that had no checks although
// other tasks did. Otherwise it returns "".
func (t Task) CheckCaveat(othersWereChecked bool) string {
	switch {
	case t.Unchecked:
		return "unchecked"
	case othersWereChecked && t.NeverChecked():
		return "no check has seen it"
	}
	return ""
}

// summary returns "3 files +120 -4, $0.75, unchecked", or as much of that as applies.
func (t Task) summary(othersWereChecked bool) string {
	parts := []string{t.Size(), t.Cost(), t.CheckCaveat(othersWereChecked)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// CheckSummary returns a few sentences on the complete tasks: which checks they passed, how many
// were not checked, and for how many a shallow clone cannot tell. It is empty if no task is
// complete.
func CheckSummary(tasks []Task) string {
	var commands []string
	var partial, blind, checked, unseen, afterChange int
	wasChanged := false
	for _, task := range tasks {
		switch {
		case task.Partial:
			partial++
		case task.Unchecked:
			blind++
		case task.State != Complete:
		case !task.IsChecked():
			unseen++
		default:
			checked++
			commands = append(commands, task.Checks...)
			if task.hasFlag(evidence.CheckChanged) {
				wasChanged = true
			} else if wasChanged {
				afterChange++
			}
		}
	}

	var sentences []string
	if partial > 0 {
		sentences = append(sentences, "This clone is shallow, so the flags and checks of "+notice.Counted(partial, "step")+" may be missing; run `git fetch --unshallow`.")
	}
	if blind > 0 {
		sentences = append(sentences, notice.Counted(blind, "step")+" landed unchecked: "+BlindChecks+".")
	}
	if checked > 0 {
		sentences = append(sentences, "Checks that passed: `"+strings.Join(seq.Distinct(commands), "`, `")+"`.")
	}
	if afterChange > 0 {
		sentences = append(sentences, notice.Counted(afterChange, "step")+" landed after a check was changed.")
	}
	switch {
	case unseen == 0:
	case checked > 0:
		sentences = append(sentences, fmt.Sprintf("No check has seen %d of the %d.", unseen, unseen+checked))
	case partial+blind > 0:
		sentences = append(sentences, "No check has seen the rest.")
	default:
		return "No check has seen this work."
	}
	return strings.Join(sentences, " ")
}
