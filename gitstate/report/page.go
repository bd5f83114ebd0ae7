package report

import (
	"bytes"
	_ "embed" // for the page and its style sheet
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	styleSheet string
)

// HTML returns the report as one page, which has no script and loads nothing.
// The page has no output of an agent, and secrets are masked.
func (r *Report) HTML(zone *time.Location) []byte {
	mask := r.masker()
	// Parse the template here, not at start-up, which would slow every git hook.
	layout := template.Must(template.New("page").Funcs(pageFuncs(mask, zone)).Parse(pageTemplate))
	var out bytes.Buffer
	if err := layout.Execute(&out, newPage(r.withoutAgentOutput(mask), zone)); err != nil {
		panic(err) // only a fault in the template can cause it
	}
	return out.Bytes()
}

// A page is a report as page.html reads it. Its lists are newest first.
type page struct {
	*Report
	Zone  *time.Location
	Style template.CSS

	Title, Attention string
	Clauses          []string
	Concerns         []Concern
	Figures          []figure

	DoneHeading, CheckSummary string
	Done                      []DoneRow
	Notes                     []Item
	Chart                     *chart
	PhaseGroups               []phaseGroup
	Board                     Board
	PastRuns                  []*runlog.Run
	Timeline                  []outcomeRow
}

func newPage(r *Report, zone *time.Location) page {
	concerns, done, board := r.Concerns(zone), r.DoneRows(), r.BoardOutsideRuns()
	return page{
		Report: r, Zone: zone, Style: template.CSS(styleSheet),

		Title:     strings.TrimSuffix(r.Headline(), "."),
		Attention: Attention(concerns),
		Clauses:   strings.SplitAfter(r.Headline(), ","),
		Concerns:  concerns,
		Figures:   r.figures(),

		DoneHeading:  DoneHeading(done),
		CheckSummary: CheckSummary(r.Tasks),
		Done:         reversed(done),
		Notes:        reversed(AgentNotes(r.Tasks)),
		Chart:        r.chart(zone),
		PhaseGroups:  r.phaseGroups(),
		Board:        Board{board.Claims, reversed(board.CompletedItems)},
		PastRuns:     seq.Map(reversed(r.Runs), func(run runlog.Run) *runlog.Run { return &run }),
		Timeline:     outcomeRows(r.Events, zone),
	}
}

type figure struct{ Name, Value, Remark string }

func (r *Report) figures() []figure {
	failuresNote := "recorded"
	if r.Failures > 0 {
		attempts := seq.Filter(r.Events, func(e Event) bool { return e.Outcome != history.Skipped })
		failuresNote = "of " + notice.Counted(len(attempts), "attempt")
	}
	finished := seq.Filter(r.Phases, func(p Phase) bool { return p.Total > 0 && p.Completed == p.Total })
	return []figure{
		{"Progress", strconv.Itoa(r.Percent) + "%", strconv.Itoa(r.Plans.Completed) + " of " + strconv.Itoa(r.Plans.Total) + " in scope"},
		{capital(r.PhaseUnit()) + "s finished", strconv.Itoa(len(finished)), "of " + notice.Counted(len(r.Phases), r.PhaseUnit())},
		{"A " + r.Unit() + " took", Span(r.Median()), "at the median"},
		{"Failures", strconv.Itoa(r.Failures), failuresNote},
	}
}

// A phaseGroup is a section of the page's phases: unfinished, finished or archived. If it has a Summary, it is
// collapsed to that line.
type phaseGroup struct {
	Summary  string
	Phases   []Phase
	AreLists bool
}

func (r *Report) phaseGroups() []phaseGroup {
	shown, finished := r.SplitPhases()
	groups := []phaseGroup{{"", shown, r.Lists}, {r.FinishedLine(finished), finished, r.Lists}, {strconv.Itoa(len(r.Archived)) + " archived", r.Archived, true}}
	return slices.DeleteFunc(groups, func(g phaseGroup) bool { return len(g.Phases) == 0 })
}

// An outcomeRow is a row of the page's timeline. Day, a heading, is set only on the first row of each day.
type outcomeRow struct {
	Event
	// Class is the outcome's CSS class, and Word its label.
	Day, Class, Word string
}

func outcomeRows(events []Event, zone *time.Location) (rows []outcomeRow) {
	lastDay := ""
	for _, e := range slices.Backward(events) {
		outcome := strings.ToLower(string(e.Outcome))
		row := outcomeRow{Event: e, Class: outcome, Word: outcome}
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

func pageFuncs(mask func(string) string, zone *time.Location) template.FuncMap {
	text := func(raw string) string { return markdown.OneLine(mask(raw)) }
	return template.FuncMap{
		"text":    text,
		"spans":   func(raw string) []span { return spansOf(text(raw)) },
		"lines":   func(raw string) []string { return slices.Collect(strings.Lines(mask(raw))) },
		"andMore": func(tasks []Plan) string { return markdown.Shorten(text(AndMore(tasks)), 44) },
		"capital": capital,
		"counted": notice.Counted,
		"join":    strings.Join,
		"short":   func(commit string) string { return git.ID(commit).Short() },
		"base":    filepath.Base,
		"inRepo":  func(file string) string { return file[strings.LastIndex(filepath.ToSlash(file), "/.git/")+1:] },

		"instant": func(t time.Time) string { return t.Format(time.RFC3339) },
		"day":     func(t time.Time) string { return t.In(zone).Format(DayAndTime) },
		"clock":   func(t time.Time) string { return t.In(zone).Format("15:04") },
		"span":    Span,
		"runSpan": runlog.Span,

		"parts":         partsOf,
		"lastFirst":     reversed[runlog.Event],
		"shareEarlier":  func(p Phase) string { return percent(float64(p.Completed-p.InPeriod), float64(p.Total)) },
		"shareInPeriod": func(p Phase) string { return percent(float64(p.InPeriod), float64(p.Total)) },
	}
}

// A span is a piece of a message. IsCode is set if the piece stood between backticks.
type span struct {
	Text   string
	IsCode bool
}

func spansOf(text string) (spans []span) {
	for {
		parts := strings.SplitN(text, "`", 3)
		if len(parts) < 3 {
			return append(spans, span{Text: text})
		}
		spans = append(spans, span{Text: parts[0]}, span{parts[1], true})
		text = parts[2]
	}
}

// A part is a piece of a long list: either its first rows, or the rest, which is collapsed on
// the page.
type part struct {
	// From and To are the bounds of the part's rows, as for a slice.
	From, To int
	// Folded is the number of collapsed rows, and Omitted how many of those are left off the
	// page.
	Folded, Omitted int
}

func partsOf(rows int) []part {
	const shown, listed = 12, 1000
	switch {
	case rows == 0:
		return nil
	case rows <= shown+3:
		return []part{{To: rows}}
	}
	return []part{{To: shown}, {shown, min(listed, rows), rows - shown, max(rows-listed, 0)}}
}

// percent returns share/whole as a CSS percentage, at most 100%.
func percent(share, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*min(share/whole, 1))
}

// reversed returns a copy of a list, the last one first.
func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
