package report

import (
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A page is a report as page.html reads it.
type page struct {
	*Report
	Zone  *time.Location
	Style template.CSS

	Title, Attention, Group string
	Clauses                 []string
	Concerns                []Concern
	Figures                 []figure

	DoneHeading, Checked string
	Done                 []part[doneRow]
	Notes                []Item
	Chart                *chart
	PhaseGroups          []phaseGroup

	Claimed, CompletedOnBoard []part[board.Item]
	Behind                    []part[Plan]
	Doubted                   []part[Doubt]
	PastRuns                  []*pastRun
	Timeline                  []part[outcomeRow]
}

func newPage(r *Report, zone *time.Location) page {
	concerns, tasks, work := r.Concerns(zone), r.Unconcerned(), r.UntoldWork()
	return page{
		Report: r, Zone: zone, Style: template.CSS(styleSheet),

		Title:     strings.TrimSuffix(r.Headline(), "."),
		Clauses:   strings.SplitAfter(r.Headline(), ","),
		Attention: Attention(concerns),
		Group:     r.group(),
		Concerns:  concerns,
		Figures:   r.figures(),

		DoneHeading: DoneHeading(tasks),
		Checked:     Checked(r.Tasks),
		Done:        partsOf(doneRows(tasks, anyChecked(r.Tasks))),
		Notes:       reversed(AgentNotes(r.Tasks)),
		Chart:       r.chart(zone),
		PhaseGroups: r.phaseGroups(),

		Claimed:          partsOf(work.Claims),
		CompletedOnBoard: partsOf(reversed(work.CompletedItems)),
		Behind:           partsOf(r.LeftBehind),
		Doubted:          partsOf(r.Doubts),
		PastRuns:         seq.Map(reversed(r.Runs), newPastRun),
		Timeline:         partsOf(outcomeRows(r.Events, zone)),
	}
}

type figure struct{ Name, Value, Remark string }

func (r *Report) figures() []figure {
	failuresNote := "recorded"
	if r.Failures > 0 {
		attempts := seq.Filter(r.Events, func(e Event) bool { return e.Outcome != skipped })
		failuresNote = "of " + notice.Counted(len(attempts), "attempt")
	}
	finished := seq.Filter(r.Phases, func(p Phase) bool { return p.Total > 0 && p.Completed == p.Total })
	return []figure{
		{"Progress", strconv.Itoa(r.Percent) + "%", strconv.Itoa(r.Plans.Completed) + " of " + strconv.Itoa(r.Plans.Total) + " in scope"},
		{capital(r.group()) + "s finished", strconv.Itoa(len(finished)), "of " + notice.Counted(len(r.Phases), r.group())},
		{"A " + r.Unit() + " took", Span(r.Median()), "at the median"},
		{"Failures", strconv.Itoa(r.Failures), failuresNote},
	}
}

// A doneRow is a task, and the others that the same change completed.
type doneRow struct {
	Task
	Others                  []Plan
	Reasons, Summary, Tries string
}

func doneRows(tasks []Task, besideChecked bool) []doneRow {
	return seq.Map(reversed(ByChange(tasks)), func(together []Task) doneRow {
		task, others := Lead(together)
		return doneRow{
			Task: task, Others: others, Reasons: Reasons(together...), Summary: task.summary(besideChecked),
			Tries: notice.Counted(task.Attempts, "attempt") + ", " + strconv.Itoa(task.Failures) + " failed",
		}
	})
}

// A phaseGroup is folded away if it has a summary.
type phaseGroup struct {
	Summary  string
	Phases   []Phase
	AreLists bool
}

func (r *Report) phaseGroups() []phaseGroup {
	shown, finished := r.Folded()
	groups := []phaseGroup{{"", shown, r.Lists}, {r.Finished(), finished, r.Lists}, {strconv.Itoa(len(r.Archived)) + " archived", r.Archived, true}}
	return slices.DeleteFunc(groups, func(g phaseGroup) bool { return len(g.Phases) == 0 })
}

type pastRun struct {
	runlog.Run
	Parts []part[runlog.Event]
}

func newPastRun(run runlog.Run) *pastRun { return &pastRun{run, partsOf(reversed(run.Attempts))} }

// An outcomeRow has a Day if it is the first of that day on the page.
type outcomeRow struct {
	Event
	Day, Word string
}

func outcomeRows(events []Event, zone *time.Location) (rows []outcomeRow) {
	lastDay := ""
	for _, e := range slices.Backward(events) {
		row := outcomeRow{Event: e, Word: strings.ToLower(e.Outcome)}
		row.Outcome = row.Word
		if e.IsNote() {
			row.Word, row.Text, _ = strings.Cut(e.Text, ": ")
		}
		if day := e.Time.In(zone).Format("Monday 2 January 2006"); day != lastDay {
			row.Day, lastDay = day, day
		}
		rows = append(rows, row)
	}
	return rows
}
