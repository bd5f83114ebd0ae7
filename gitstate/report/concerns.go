package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Concern is a group of tasks that need the reader's attention for the same reason. The text
// report, the page and a run's summary all start with the concerns.
type Concern struct {
	Heading string
	// Alarm is set if the tasks are stuck or have warnings, as opposed to merely waiting.
	Alarm bool
	Items []Item
	// Hint and Command form the advice below the items, such as "reply with" and "gsd-state answer …".
	Hint, Command string

	// noun describes the items in the summary line, as in "3 stuck". If it is empty, they are
	// not counted there.
	noun string
	// mayRepeat is set for a group about past work, such as "Flagged", whose tasks may be in another group too.
	mayRepeat bool
}

// An Item is one entry under a heading of the report: a task, or several tasks that the same commits completed.
type Item struct {
	Tasks  []Plan
	Remark string
	Lines  []Line
}

// A Line is a detail shown below a task, such as a warning or a log's path. Its text may have line breaks.
type Line struct {
	Label, Text string
	// Rest is the remainder of a long text, which is hidden at first.
	Rest string
	// IsFile is set if the text is the path of a log or a folder.
	IsFile bool
}

// Concerns returns the groups of tasks that need the reader, such as "Questions" and "Stuck", without empty
// groups. An open task appears only in the first group that applies.
func (r *Report) Concerns(zone *time.Location) []Concern {
	var last runlog.Run
	if len(r.Runs) > 0 {
		last = r.Runs[len(r.Runs)-1]
	}
	const answer, show = "gsd-state answer %s -m TEXT", "gsd-state show %s"
	concerns := []Concern{
		{Heading: "Questions", Items: r.questionItems(), Hint: "reply with", Command: answer, noun: "to answer"},
		{Heading: "Stuck", Alarm: true, Items: r.stuckItems(last, zone), Hint: "say what to try next with", Command: answer, noun: "stuck"},
		{Heading: "Flagged", Alarm: true, Items: Flagged(r.Tasks), Hint: "see the change and how to revert it with", Command: show, noun: "flagged", mayRepeat: true},
		{Heading: runlog.NeedsPerson.Heading(), Items: seq.Map(last.LeftAs(runlog.NeedsPerson), leftItem), noun: "for a person"},
		{Heading: runlog.Claimed.Heading(), Items: seq.Map(last.LeftAs(runlog.Claimed), leftItem)},
		{Heading: "Left on branches", Items: branchItems(last)},
		{Heading: "Kept from deleted workspaces", Items: r.keptFolderItems(), mayRepeat: true},
	}
	isListed := map[string]bool{}
	for i := range concerns {
		c := &concerns[i]
		if !c.mayRepeat {
			c.Items = slices.DeleteFunc(c.Items, func(item Item) bool { return isListed[plan.TaskKey(item.Tasks[0].ID)] })
			for _, item := range c.Items {
				isListed[plan.TaskKey(item.Tasks[0].ID)] = true
			}
		}
		if c.Command != "" {
			c.Command = fmt.Sprintf(c.Command, taskArgument(c.Items))
		}
	}
	return slices.DeleteFunc(concerns, func(c Concern) bool { return len(c.Items) == 0 })
}

// taskArgument returns the task id to put in a suggested command, or "TASK" if there are several items.
func taskArgument(items []Item) string {
	if len(items) != 1 {
		return "TASK"
	}
	return shell.Word(items[0].Tasks[0].ID)
}

// Attention returns a line such as "Needs you: 1 to answer, 3 flagged.", or "".
func Attention(concerns []Concern) string {
	var counts []string
	for _, c := range concerns {
		tasks := 0
		for _, item := range c.Items {
			tasks += len(item.Tasks)
		}
		if c.noun != "" {
			counts = append(counts, strconv.Itoa(tasks)+" "+c.noun)
		}
	}
	if counts == nil {
		return ""
	}
	return "Needs you: " + strings.Join(counts, ", ") + "."
}

// IsNextAmong reports whether the task to do next is already listed as needing the reader, as when it is stuck.
func (r *Report) IsNextAmong(concerns []Concern) bool {
	isNext := func(item Item) bool { return item.Tasks[0].ID == r.Next.task }
	return slices.ContainsFunc(concerns, func(c Concern) bool { return !c.mayRepeat && slices.ContainsFunc(c.Items, isNext) })
}

func (r *Report) questionItems() (items []Item) {
	for _, q := range r.Questions {
		i := slices.IndexFunc(items, func(item Item) bool { return item.Tasks[0].ID == q.Task })
		if i < 0 {
			i = len(items)
			items = append(items, Item{Tasks: []Plan{{q.Task, q.Title}}})
		}
		items[i].addOnce(lineOf("", q.Text))
	}
	return items
}

func (item *Item) addOnce(line Line) {
	if !slices.Contains(item.Lines, line) {
		item.Lines = append(item.Lines, line)
	}
}

// lineOf splits a long text into the part that is shown and the rest.
func lineOf(label, text string) Line {
	const maxLines, maxCharacters = 6, 500
	lines, characters := 1, 0
	for i, r := range text {
		characters++
		if r == '\n' {
			lines++
		}
		if lines > maxLines || characters > maxCharacters {
			return Line{Label: label, Text: text[:i], Rest: text[i:]}
		}
	}
	return Line{Label: label, Text: text}
}

// leftItem returns the report's entry for a step that a run left unfinished, with the reason and the log files.
func leftItem(e runlog.Event) Item {
	return Item{Tasks: []Plan{{e.Task, e.Title}}, Lines: append([]Line{{Text: e.Message}}, logLines(e)...)}
}

// logLines returns the lines that name an attempt's log files, and the branches on which its work was saved.
func logLines(e runlog.Event) []Line {
	lines := seq.Map(e.Logs(), func(log string) Line { return Line{Label: "log", Text: log, IsFile: true} })
	if len(e.Branches) > 0 {
		lines = append(lines, branchesLine(e))
	}
	return lines
}

func branchesLine(e runlog.Event) Line {
	return Line{Label: "kept", Text: strings.Join(e.Branches, ", ")}
}

// branchItems returns an entry for each step that a run completed, but with some work left on side branches.
func branchItems(run runlog.Run) (items []Item) {
	for _, e := range run.Only(runlog.Success) {
		if len(e.Branches) > 0 {
			items = append(items, Item{Tasks: []Plan{{ID: e.Task}}, Lines: []Line{branchesLine(e)}})
		}
	}
	return items
}

// keptFolderItems returns the folders in which runs have saved files from deleted workspaces,
// newest first. It covers all runs, since each folder has the only copy of its files.
func (r *Report) keptFolderItems() (items []Item) {
	for _, run := range r.Runs {
		for _, e := range run.Kept {
			items = append(items, Item{Tasks: []Plan{{e.Task, e.Title}}, Lines: []Line{{Label: "kept", Text: e.Kept, IsFile: true}}})
		}
	}
	return reversed(items)
}

// Flagged returns the tasks that have warnings, such as of removed tests, newest first. Tasks that the same
// commits completed show each warning only once.
func Flagged(tasks []Task) (items []Item) {
	othersWereChecked := AnyChecked(tasks)
	for _, together := range slices.Backward(byLastChange(tasks)) {
		itemWith := map[evidence.Flag]int{}
		for _, task := range together {
			if len(task.Flags) == 0 {
				continue
			}
			var item Item
			for _, flag := range task.Flags {
				if _, isShown := itemWith[flag]; !isShown {
					itemWith[flag] = len(items)
					item.Lines = append(item.Lines, lineOf(string(flag.Kind), flag.String()))
				}
			}
			if !task.hasFlag(evidence.Unasked) {
				item.Remark = task.summary(othersWereChecked)
			}
			// If all of a task's warnings are shown already, add the task to the entry that shows its last
			// warning.
			i := itemWith[task.Flags[len(task.Flags)-1]]
			if item.Lines != nil {
				i = len(items)
				items = append(items, item)
			}
			items[i].Tasks = append(items[i].Tasks, task.Plan)
			if task.TestsChanged != "" {
				items[i].addOnce(lineOf(TestsChanged, task.TestsChanged))
			}
		}
	}
	return items
}
