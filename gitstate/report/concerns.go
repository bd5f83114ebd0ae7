package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/shell"
)

const (
	flaggedHeading = "Flagged"
	keptHeading    = "Kept from deleted workspaces"
)

// A Concern is a group of tasks that need the reader's attention for the same reason. The text
// report, the page and a run's summary all start with these.
type Concern struct {
	Heading string
	// Alarm is set if the work has failed, and not if it only waits.
	Alarm bool
	Items []Item
	// Hint says what to do about them, by running Command.
	Hint, Command string

	// noun describes the items in the summary line, as in "3 stuck". If it is empty, they are
	// not counted there.
	noun string
}

// An Item is a task, or several that one change completed.
type Item struct {
	Tasks  []Plan
	Remark string
	Lines  []Line
}

// A Line is a detail of an Item. Its text may have line breaks.
type Line struct {
	Label, Text string
	// Rest is the remainder of a long text, which is hidden at first.
	Rest string
	// IsFile is set if the text is the path of a log or a folder.
	IsFile bool
}

// Concerns returns the report's concerns, without the empty ones. An open task appears only in
// the first that applies to it.
func (r *Report) Concerns(zone *time.Location) []Concern {
	var last runlog.Run
	if len(r.Runs) > 0 {
		last = r.Runs[len(r.Runs)-1]
	}
	concerns := []Concern{
		{Heading: "Questions", Items: r.questions(), Hint: "reply with", noun: "to answer"},
		{Heading: "Stuck", Alarm: true, Items: r.stuckItems(last, zone), Hint: "say what to try next with", noun: "stuck"},
		{Heading: runlog.NeedsPerson.Heading(), Items: leftItems(last.LeftAs(runlog.NeedsPerson)), noun: "for a person"},
		{Heading: runlog.Claimed.Heading(), Items: leftItems(last.LeftAs(runlog.Claimed))},
		{Heading: "Left on branches", Items: keptItems(last)},
	}
	told := map[string]bool{}
	for i := range concerns {
		c := &concerns[i]
		c.Items = slices.DeleteFunc(c.Items, func(item Item) bool { return told[plan.TaskKey(item.Tasks[0].ID)] })
		for _, item := range c.Items {
			told[plan.TaskKey(item.Tasks[0].ID)] = true
		}
		if c.Hint != "" {
			c.Command = "gsd-state answer " + taskWord(c.Items) + " -m TEXT"
		}
	}
	flagged := Flagged(r.Tasks)
	concerns = slices.Insert(concerns, 2, Concern{
		Heading: flaggedHeading, Alarm: true, Items: flagged, Hint: "see the change and how to revert it with", Command: "gsd-state show " + taskWord(flagged),
		noun: "flagged",
	})
	concerns = append(concerns, Concern{Heading: keptHeading, Items: r.keptFolders()})
	return slices.DeleteFunc(concerns, func(c Concern) bool { return len(c.Items) == 0 })
}

// Attention sums up some concerns: "Needs you: 1 to answer, 3 flagged." It may be empty.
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

// taskWord returns the task's id for a suggested command, or "TASK" if there are several.
func taskWord(items []Item) string {
	if len(items) != 1 {
		return "TASK"
	}
	return shell.Word(items[0].Tasks[0].ID)
}

func (r *Report) questions() (items []Item) {
	for _, q := range r.Questions {
		i := slices.IndexFunc(items, func(item Item) bool { return item.Tasks[0].ID == q.Task })
		if i < 0 {
			i = len(items)
			items = append(items, Item{Tasks: []Plan{{q.Task, q.Title}}})
		}
		if line := folded(q.Text); !slices.Contains(items[i].Lines, line) {
			items[i].Lines = append(items[i].Lines, line)
		}
	}
	return items
}

// folded splits a long text into the part that is shown and the rest.
func folded(text string) Line {
	const mostLines, mostCharacters = 6, 500
	lines, characters := 1, 0
	for i, r := range text {
		characters++
		if r == '\n' {
			lines++
		}
		if lines > mostLines || characters > mostCharacters {
			return Line{Text: text[:i], Rest: text[i:]}
		}
	}
	return Line{Text: text}
}

func labelled(label, text string) Line {
	line := folded(text)
	line.Label = label
	return line
}

// stuckItems returns an item for each stuck task. It has the failures that git records, and
// from the last run's log whether the task was parked, its log files and the agent's last
// message.
func (r *Report) stuckItems(last runlog.Run, zone *time.Location) (items []Item) {
	parked := last.LeftAs(runlog.Parked)
	for _, s := range withUnrecorded(r.Stuck, last) {
		item := Item{Tasks: []Plan{s.Plan}, Remark: s.Streak(), Lines: failureLines(s, r.strikesAt(s.ID), zone)}
		if i := slices.IndexFunc(parked, func(e runlog.Event) bool { return e.Task == s.ID }); i >= 0 {
			item.Remark += ", and was parked"
			item.Lines = append(item.Lines, traces(parked[i])...)
			parked = slices.Delete(parked, i, i+1)
		} else if strike, found := lastStrike(s, last); found {
			item.Lines = append(item.Lines, traces(strike)...)
		}
		if spent := last.Tasks[s.ID].Spent(); spent != "" {
			item.Remark += "; " + spent
		}
		items = append(items, item)
	}
	for _, item := range leftItems(parked) {
		item.Remark = "was parked"
		items = append(items, item)
	}
	return items
}

// lastStrike returns the run's log entry for a task's last failure, if that failure happened
// in this run.
func lastStrike(s Stuck, run runlog.Run) (runlog.Event, bool) {
	for _, e := range slices.Backward(run.Only(runlog.Failure, runlog.Aborted)) {
		if e.Task == s.ID {
			return e, !s.Failures[len(s.Failures)-1].Time.After(run.Last)
		}
	}
	return runlog.Event{}, false
}

// withUnrecorded adds the failures of the steps that an unfinished run has parked. They are
// not in git yet, since a run commits them when it ends.
func withUnrecorded(stuck []Stuck, run runlog.Run) []Stuck {
	if run.Ending != runlog.Running && run.Ending != runlog.Killed {
		return stuck
	}
	stuck = slices.Clone(stuck)
	for _, parked := range run.LeftAs(runlog.Parked) {
		i := slices.IndexFunc(stuck, func(s Stuck) bool { return s.ID == parked.Task })
		if i >= 0 {
			recorded := stuck[i].Failures
			stuck[i].Failures = slices.Concat(recorded, streakAfter(recorded[len(recorded)-1].Time, run, parked.Task))
		} else if streak := streakAfter(time.Time{}, run, parked.Task); len(streak) > 0 {
			stuck = append(stuck, Stuck{Plan{parked.Task, parked.Title}, streak})
		}
	}
	return stuck
}

// streakAfter returns the failures with which a run's attempts at a task end, counting only
// attempts that began after a time.
func streakAfter(since time.Time, run runlog.Run, task string) (streak []Event) {
	for _, e := range run.Attempts {
		began := e.Time.Add(-e.Duration()).Truncate(time.Second)
		switch {
		case e.Task != task || e.Kind == runlog.Wait || !began.After(since):
		case e.Kind.IsStrike():
			streak = append(streak, Event{Time: e.Time, Outcome: strings.ToUpper(string(e.Kind)), ID: task, Text: e.Message})
		default:
			streak = nil
		}
	}
	return streak
}

// strikesAt returns the runs' own messages on the failures at a task, newest first.
func (r *Report) strikesAt(task string) (messages []string) {
	for _, run := range r.Runs {
		for _, e := range run.Attempts {
			if e.Task == task && e.Kind.IsStrike() {
				messages = append(messages, e.Message)
			}
		}
	}
	slices.Reverse(messages)
	return messages
}

// isRowOf reports whether a history row's text comes from a run's message. The row may lack
// the agent's words, or be cut short.
func isRowOf(row, message string) bool {
	start, isCut := strings.CutSuffix(row, "…")
	return row == message || row == runlog.Unquoted(message) || isCut && strings.HasPrefix(message, start)
}

// failureLines returns the last few distinct reasons for a task's failures. Where a run's log
// has a reason in full, that is used.
func failureLines(s Stuck, strikes []string, zone *time.Location) (lines []Line) {
	const shown = 3
	for _, failure := range slices.Backward(s.Failures) {
		text := cmp.Or(failure.Text, strings.ToLower(failure.Outcome))
		if i := slices.IndexFunc(strikes, func(message string) bool { return isRowOf(failure.Text, message) }); i >= 0 && failure.Text != "" {
			text, strikes = strikes[i], strikes[i+1:]
		}
		if len(lines) < shown && !slices.ContainsFunc(lines, func(l Line) bool { return l.Text == text }) {
			lines = append(lines, Line{Label: failure.Time.In(zone).Format(dayAndTime), Text: text})
		}
	}
	slices.Reverse(lines)
	return lines
}

func leftItems(left []runlog.Event) (items []Item) {
	for _, e := range left {
		items = append(items, Item{Tasks: []Plan{{e.Task, e.Title}}, Lines: append([]Line{{Text: e.Message}}, traces(e)...)})
	}
	return items
}

func keptItems(last runlog.Run) (items []Item) {
	for _, e := range last.Only(runlog.Success) {
		if len(e.Branches) > 0 {
			items = append(items, Item{Tasks: []Plan{{ID: e.Task}}, Lines: []Line{{Label: "kept", Text: strings.Join(e.Branches, ", ")}}})
		}
	}
	return items
}

// keptFolders returns the folders in which runs have saved files from deleted workspaces,
// newest first. It covers all runs, since each folder has the only copy of its files.
func (r *Report) keptFolders() (items []Item) {
	for _, run := range r.Runs {
		for _, e := range run.Kept {
			items = append(items, Item{Tasks: []Plan{{e.Task, e.Title}}, Lines: []Line{{Label: "kept", Text: e.Kept, IsFile: true}}})
		}
	}
	slices.Reverse(items)
	return items
}

// traces returns the lines that name an attempt's log files and kept branches.
func traces(e runlog.Event) (lines []Line) {
	for _, log := range e.Logs() {
		lines = append(lines, Line{Label: "log", Text: log, IsFile: true})
	}
	if len(e.Branches) > 0 {
		lines = append(lines, Line{Label: "kept", Text: strings.Join(e.Branches, ", ")})
	}
	return lines
}

// Flagged returns the tasks that have flags, newest first. If one change completed several
// tasks, each of its flags is shown once.
func Flagged(tasks []Task) (items []Item) {
	besideChecked := anyChecked(tasks)
	for _, together := range slices.Backward(grouped(tasks, func(_, _ []git.Span) bool { return true })) {
		toldBy := map[Flag]int{}
		for _, task := range askedFirst(together) {
			if len(task.flags()) == 0 {
				continue
			}
			var item Item
			for _, flag := range task.Flags {
				if _, told := toldBy[flag]; !told {
					toldBy[flag] = len(items)
					item.Lines = append(item.Lines, labelled(string(flag.Kind), flag.String()))
				}
			}
			if task.count(evidence.Unasked) == 0 {
				item.Remark = task.summary(besideChecked)
			}
			at := toldBy[task.Flags[len(task.Flags)-1]]
			if item.Lines != nil {
				at = len(items)
				items = append(items, item)
			}
			items[at].Tasks = append(items[at].Tasks, task.Plan)
			if reason := labelled(TestsChanged, task.TestsChanged); reason.Text != "" && !slices.Contains(items[at].Lines, reason) {
				items[at].Lines = append(items[at].Lines, reason)
			}
		}
	}
	return items
}

// ByChange groups the tasks that were completed by the very same commits.
func ByChange(tasks []Task) [][]Task { return grouped(tasks, slices.Equal) }

// Lead picks the task to show for a group of ByChange, and returns it and the others. It is
// the first, unless another has a cost or took more attempts.
func Lead(together []Task) (lead Task, others []Plan) {
	at := 0
	for i, task := range together {
		if task.Cost() != "" || together[at].Cost() == "" && task.Attempts > together[at].Attempts {
			at = i
		}
	}
	for i, task := range together {
		if i != at {
			others = append(others, task.Plan)
		}
	}
	return together[at], others
}

// grouped groups the tasks whose work ends in the same commit range, and for which alike is
// true. They need not be neighbours, as after a squash. Groups are in the order of their first
// tasks.
func grouped(tasks []Task, alike func(a, b []git.Span) bool) (groups [][]Task) {
	endingWith := map[git.Span]int{}
	for _, task := range tasks {
		if task.Evidence != nil && len(task.spans) > 0 {
			last := task.spans[len(task.spans)-1]
			if i, found := endingWith[last]; found && alike(task.spans, groups[i][0].spans) {
				groups[i] = append(groups[i], task)
				continue
			}
			endingWith[last] = len(groups)
		}
		groups = append(groups, []Task{task})
	}
	return groups
}

// Unconcerned returns the tasks that appear in no Concern. A reverted completion is left out
// if there is later work on the same task.
func (r *Report) Unconcerned() []Task {
	latest := map[string]Task{}
	for _, t := range r.Tasks {
		latest[t.ID] = t
	}
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t Task) bool {
		isStuck := slices.ContainsFunc(r.Stuck, func(s Stuck) bool { return s.ID == t.ID })
		isAsked := slices.ContainsFunc(r.Questions, func(q Note) bool { return q.Task == t.ID })
		isOvertaken := t.State == Reopened && t != latest[t.ID]
		return len(t.flags()) > 0 || isOvertaken || (t.State == Open || t.State == Reopened) && (isStuck || isAsked)
	})
}

// DoneHeading returns the heading for the list of Unconcerned tasks.
func DoneHeading(tasks []Task) string {
	if slices.ContainsFunc(tasks, func(t Task) bool { return t.State != Complete && t.State != Done }) {
		return "Done or tried"
	}
	return "Done"
}

// flags returns the task's flags, or nil if it has no Evidence.
func (t Task) flags() []Flag {
	if t.Evidence == nil {
		return nil
	}
	return t.Flags
}

func (t Task) count(kind evidence.Kind) (n int) {
	for _, flag := range t.flags() {
		if flag.Kind == kind {
			n++
		}
	}
	return n
}

// IsNextAmong reports whether the next step's task is listed among the concerns already.
func (r *Report) IsNextAmong(concerns []Concern) bool {
	return slices.ContainsFunc(concerns, func(c Concern) bool {
		return c.Heading != flaggedHeading && c.Heading != keptHeading && slices.ContainsFunc(c.Items, func(item Item) bool { return item.Tasks[0].ID == r.Next.task })
	})
}
