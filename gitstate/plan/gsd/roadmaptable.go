package gsd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// tableColumns are those of a table whose first column is Phase. A column that
// the table lacks is 0.
type tableColumns struct{ name, plans, status, milestone int }

// A progressRow is "| 1. Core | 2/3 | In progress |".
type progressRow struct {
	number  plan.Number
	name    string
	line    int
	cells   []string
	columns tableColumns
}

func (row progressRow) cell(column int) string {
	if column == 0 || column >= len(row.cells) {
		return ""
	}
	return row.cells[column]
}

// saysComplete reports whether the row's status is Complete, or the like.
func (row progressRow) saysComplete() bool {
	status := strings.TrimLeft(strings.ToLower(row.cell(row.columns.status)), "*✅✓ ")
	return hasPrefix(status, "complete", "done", "shipped")
}

func (r *roadmapReader) readRow(i int, cells []string) {
	if len(cells) == 0 || markdown.IsRule(cells) {
		return
	}
	first := strings.Trim(cells[0], "*~ ")
	if slices.Contains([]string{"phase", "phase #", "phase no.", "phase number"}, strings.ToLower(first)) {
		r.table = columnsOf(cells)
		return
	}
	if r.table == (tableColumns{}) {
		return
	}
	m, ok := parsePhaseTitle(first)
	if !ok {
		m, ok = parsePhaseTitle("Phase " + first)
	}
	if !ok {
		return
	}
	row := progressRow{m.number, m.name, i, cells, r.table}
	row.name = cmp.Or(row.cell(r.table.name), row.name)
	if !r.nesting.current().isPast() {
		r.rowsOf[m.number] = append(r.rowsOf[m.number], row)
	}
	if name := row.cell(r.table.name); name != "" {
		r.add(mention{number: m.number, name: plan.TidyTitle(name), line: i, form: inPassing, struck: strings.HasPrefix(cells[0], "~~")})
	}
}

func columnsOf(header []string) tableColumns {
	var columns tableColumns
	for i, cell := range header {
		switch title := strings.ToLower(strings.Trim(cell, "* ")); {
		case title == "name", title == "phase name":
			columns.name = i
		case strings.HasPrefix(title, "plans"):
			columns.plans = i
		case title == "status":
			columns.status = i
		case title == "milestone":
			columns.milestone = i
		}
	}
	return columns
}
