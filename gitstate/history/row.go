// Package history keeps the record of how each attempt at a task ended: the rows, what a commit adds to them, and
// when they move from STATE.md to the archive. It does not call git.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// An Outcome is how an attempt at a task ended.
type Outcome string

// The outcomes, as the table spells them.
const (
	Success Outcome = "SUCCESS"
	Failure Outcome = "FAILURE"
	Retry   Outcome = "RETRY"
	Skipped Outcome = "SKIPPED"
	Aborted Outcome = "ABORTED"
)

// ErrUnknownOutcome is wrapped by the error of ParseOutcome.
var ErrUnknownOutcome = errors.New("unknown outcome")

// ParseOutcome reads an outcome in any letter case.
func ParseOutcome(text string) (Outcome, error) {
	for _, outcome := range [...]Outcome{Success, Failure, Retry, Skipped, Aborted} {
		if strings.EqualFold(text, string(outcome)) {
			return outcome, nil
		}
	}
	return "", fmt.Errorf("%w %.40q; use SUCCESS, FAILURE, RETRY, SKIPPED or ABORTED", ErrUnknownOutcome, text)
}

// Failed reports whether the task must be tried again.
func (o Outcome) Failed() bool { return o == Failure || o == Retry || o == Aborted }

const (
	zone = " UTC"
	// maxTask is the most characters in a row's task. Rows are kept short, since agents read the table at every
	// start.
	maxTask = 120
)

// A Row is one outcome in the history. Two rows are the same if their time, outcome and task are,
// whatever their numbers.
type Row struct {
	// N is 0 until the row has a number.
	N       int
	Time    time.Time
	Outcome Outcome
	// Task is plain text on one line.
	Task string

	// cells is the text of the row after its number, as the file has it.
	cells string
	// section is the heading in the archive that the row is under, or is due to move to.
	// It is empty for a row of the table.
	section string
	// replayed is set if the row comes from a rebased commit, into which other commits may have
	// been squashed.
	replayed bool
	// sortTime, if set, replaces Time when rows are sorted for numbering. It keeps the row of a
	// GSD-Attempt trailer before the other rows of the same commit, even if that commit's author
	// date is older than the attempt.
	sortTime time.Time
}

// NewRow returns a row that has no number yet.
func NewRow(at time.Time, outcome Outcome, task string) Row {
	// Git accepts author dates beyond the year 9999, which the table's format cannot hold.
	latest := time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
	at = time.Unix(min(max(at.Unix(), 0), latest.Unix()), 0).UTC()
	task = markdown.Shorten(markdown.OneLine(task), maxTask)
	return Row{Time: at, Outcome: outcome, Task: task, cells: Stamp(at) + " | " + string(outcome) + " | " + markdown.Escape(task)}
}

// Stamp returns a time in the table's form, such as "2026-01-19 14:32:05 UTC".
func Stamp(at time.Time) string { return at.UTC().Format(time.DateTime) + zone }

// String returns the row as a line of a table.
func (r Row) String() string { return "| " + strconv.Itoa(r.N) + " | " + r.cells + " |" }

// TaskID returns the id that the task starts with, or else all of the task.
func (r Row) TaskID() string {
	id, _, _ := strings.Cut(r.Task, ": ")
	return id
}

// IsAbout reports whether the row is about the task with an id. "2-1" and "02-01" are the same
// id.
func (r Row) IsAbout(id string) bool { return plan.TaskKey(r.TaskID()) == plan.TaskKey(id) }

// Same reports whether two rows have the same time, outcome and task, whatever their numbers.
func (r Row) Same(other Row) bool { return r.key() == other.key() }

// Zoned reports whether the row's time ends in "UTC", as gsd-state writes it. Tables that other
// tools wrote have no zone.
func (r Row) Zoned() bool { return strings.Contains(r.cells, zone+" | ") }

// IsHeader reports whether a line is a table's header, the rule below it, or
// the row of dashes that stands in an empty table.
func IsHeader(line string) bool {
	cells := markdown.Cells(line)
	return markdown.IsRule(cells) || len(cells) > 1 && (cells[0] == "#" || strings.EqualFold(cells[1], "Timestamp") || strings.Trim(cells[0]+cells[1], "-–—") == "")
}

// ParseRow reads a line of a table.
func ParseRow(line string) (Row, error) {
	cells := markdown.Cells(line)
	if len(cells) != 4 {
		return Row{}, errors.New("it is not `| # | Timestamp | Outcome | Task |`")
	}
	n, err := strconv.ParseUint(cells[0], 10, 31)
	if err != nil {
		return Row{}, fmt.Errorf("%.20q is not a row number", cells[0])
	}
	if n == 0 {
		return Row{}, errors.New(`"0" is not a row number`)
	}
	at, err := time.Parse(time.DateTime, strings.TrimSuffix(strings.ToUpper(cells[1]), zone))
	if err != nil {
		if at, err = time.Parse(time.RFC3339, cells[1]); err != nil {
			return Row{}, fmt.Errorf("%.40q is not a time such as 2026-01-19 14:32:05 UTC", cells[1])
		}
	}
	outcome, err := ParseOutcome(cells[2])
	if err != nil {
		return Row{}, fmt.Errorf("%.40q is not an outcome", cells[2])
	}
	return Row{N: int(n), Time: at.UTC(), Outcome: outcome, Task: strings.Clone(markdown.Unescape(cells[3])), cells: strings.Join(cells[1:], " | ")}, nil
}

// Table returns the lines of a table of these rows, in their order.
func Table(rows []Row) []string {
	lines := append(make([]string, 0, len(rows)+2), "| # | Timestamp | Outcome | Task |", "|---|-----------|---------|------|")
	for _, row := range rows {
		lines = append(lines, row.String())
	}
	return lines
}

// Failures returns the rows of a task's latest attempts, back to the last attempt that did not
// fail. Both rows and the result are newest first.
func Failures(rows []Row, id string) []Row {
	var failures []Row
	for _, row := range rows {
		if !row.IsAbout(id) {
			continue
		}
		if !row.Outcome.Failed() {
			break
		}
		failures = append(failures, row)
	}
	return failures
}

// byNumber orders rows oldest first, with those that have no number last.
func byNumber(a, b Row) int {
	return cmp.Compare(cmp.Or(a.N, math.MaxInt), cmp.Or(b.N, math.MaxInt))
}

// byNumberOrTime orders rows by number, and puts those without a number last, in order of time.
func byNumberOrTime(a, b Row) int {
	if a.N == 0 && b.N == 0 {
		return cmp.Or(a.sortTime, a.Time).Compare(cmp.Or(b.sortTime, b.Time))
	}
	return byNumber(a, b)
}

func newestFirst(rows []Row) []Row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int { return byNumber(b, a) })
}

func oldestFirst(rows []Row) []Row { return slices.SortedStableFunc(slices.Values(rows), byNumber) }
