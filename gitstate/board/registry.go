package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

// The registry is a section with two tables, which say who claimed or completed each item, and
// when. An item's status comes from its own line, never from the registry.
const (
	claimsHeader      = "| Agent | Claimed | Item |"
	completionsHeader = "| Agent | Completed | Item | By |"

	timeLayout = "2006-01-02 15:04:05 UTC"
	byCommit   = "commit"
	byCommand  = "command"
)

var headers = map[Status]string{InProgress: claimsHeader, Completed: completionsHeader}

// A table holds the rows of the items with one status.
type table struct {
	rows []row
	end  int // the line after it, or 0 if there is no such table
}

// A row is a line of a registry table that we can parse. Other lines were written by a person,
// and are left alone.
type row struct {
	line               int
	agent, description string
	time               time.Time
	byCommit           bool
}

func (p *page) findTable(status Status) (t table) {
	heading, _ := p.find(registrySection)
	header := markdown.Cells(headers[status])
	for n := heading.Body; n < heading.End; n++ {
		cells := markdown.Cells(p.doc.Lines[n].Text)
		switch {
		case t.end == 0:
			if !p.doc.Lines[n].Literal && slices.EqualFunc(cells, header, strings.EqualFold) {
				t.end = n + 1
			}
			continue
		case cells == nil:
			return t
		}
		t.end = n + 1
		if len(cells) != len(header) || status == InProgress && cells[0] == "" {
			continue
		}
		if at, err := time.Parse(timeLayout, strings.ToUpper(markdown.OneLine(cells[1]))); err == nil {
			committed := status == Completed && strings.EqualFold(cells[3], byCommit)
			t.rows = append(t.rows, row{n, markdown.Unescape(cells[0]), markdown.Unescape(cells[2]), at, committed})
		}
	}
	return t
}

// readRegistry fills in each entry's agent and time from its row. If several entries have the
// same text, they are matched to the rows from the last one backwards.
func (p *page) readRegistry() {
	type subject struct {
		status                Status
		claimant, description string
	}
	p.tables = map[Status]table{InProgress: p.findTable(InProgress), Completed: p.findTable(Completed)}
	rows := map[subject][]row{}
	for status, t := range p.tables {
		for _, r := range t.rows {
			s := subject{status: status, description: r.description}
			if status == InProgress {
				s.claimant = r.agent
			}
			rows[s] = append(rows[s], r)
		}
	}
	for i := range slices.Backward(p.entries) {
		e := &p.entries[i]
		s := subject{e.Status, e.ClaimedBy, e.Description}
		left := rows[s]
		if len(left) == 0 {
			continue
		}
		r := left[len(left)-1]
		rows[s] = left[:len(left)-1]
		e.row = r.line
		if e.Status == InProgress {
			e.ClaimedAt = r.time
		} else {
			e.CompletedBy, e.CompletedAt, e.ByCommit = r.agent, r.time, r.byCommit
		}
	}
}

// dropSpentRows drops the row of a changed entry, and those of the entries
// that a person has changed or removed.
func (p *page) dropSpentRows(edit *markdown.Edit, changed entry) {
	inUse := map[int]bool{}
	for _, e := range p.entries {
		inUse[e.row] = e.line != changed.line
	}
	for _, r := range slices.Concat(p.tables[InProgress].rows, p.tables[Completed].rows) {
		if !inUse[r.line] {
			edit.Replace(r.line, r.line+1)
		}
	}
}

func rowFor(item Item) string {
	if item.Status == InProgress {
		return fmt.Sprintf("| %s | %s | %s |", inert(item.ClaimedBy), item.ClaimedAt.Format(timeLayout), inert(item.Description))
	}
	by := byCommand
	if item.ByCommit {
		by = byCommit
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", inert(item.CompletedBy), item.CompletedAt.Format(timeLayout), inert(item.Description), by)
}

// tableFor returns the lines of a new table with an item's row.
func tableFor(item Item) []string {
	header := headers[item.Status]
	return []string{header, "|" + strings.Repeat("---|", len(markdown.Cells(header))), rowFor(item)}
}
