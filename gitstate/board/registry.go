package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

// The board's section "Agent Registry" has two tables, which say who claimed or completed each item, and when. An
// item's status comes from its checkbox line, never from these tables.
const (
	claimsHeader      = "| Agent | Claimed | Item |"
	completionsHeader = "| Agent | Completed | Item | By |"

	timeLayout = "2006-01-02 15:04:05 UTC"
	byCommit   = "commit"
	byCommand  = "command"
)

var headers = map[Status]string{InProgress: claimsHeader, Completed: completionsHeader}

// A row is a line of the board's table of claims or of completions. A line that cannot be parsed was written by a
// person, and is left alone.
type row struct {
	Item
	line int
}

// readRegistry fills in each item's agent and time from the tables under "Agent Registry". If several items have
// the same text, the last gets the last such row, and so on upwards.
func (p *page) readRegistry() {
	p.tableEnds = map[Status]int{InProgress: p.readTable(InProgress), Completed: p.readTable(Completed)}
	unmatched := map[Item][]row{} // keyed by what an item's checkbox line says
	for _, r := range p.rows {
		key := Item{Description: r.Description, Status: r.Status, ClaimedBy: r.ClaimedBy}
		unmatched[key] = append(unmatched[key], r)
	}
	for i := range slices.Backward(p.entries) {
		e := &p.entries[i]
		rows := unmatched[e.Item]
		if last := len(rows) - 1; last >= 0 {
			unmatched[e.Item] = rows[:last]
			e.Item, e.row = rows[last].Item, rows[last].line
		}
	}
}

// readTable adds to p.rows the table of claims or of completions, as status says. It returns the line after the
// table, or 0 if there is no such table.
func (p *page) readTable(status Status) (end int) {
	heading, _ := p.find(registrySection)
	header := markdown.Cells(headers[status])
	start := slices.IndexFunc(p.doc.Lines[heading.Body:heading.End], func(line markdown.Line) bool {
		return !line.Literal && slices.EqualFunc(markdown.Cells(line.Text), header, strings.EqualFold)
	})
	if start < 0 {
		return 0
	}
	for end = heading.Body + start + 1; end < heading.End; end++ {
		cells := markdown.Cells(p.doc.Lines[end].Text)
		if cells == nil {
			break
		}
		if len(cells) != len(header) || status == InProgress && cells[0] == "" {
			continue
		}
		at, err := time.Parse(timeLayout, strings.ToUpper(markdown.OneLine(cells[1])))
		if err != nil {
			continue
		}
		agent, item := markdown.Unescape(cells[0]), Item{Description: markdown.Unescape(cells[2])}
		if status == InProgress {
			item = item.claimedBy(agent, at)
		} else {
			item = item.completedBy(agent, at)
			item.ByCommit = strings.EqualFold(cells[3], byCommit)
		}
		p.rows = append(p.rows, row{item, end})
	}
	return end
}

// dropStaleRows deletes from the tables of claims and completions the row of the item being changed, and the rows
// of items that a person has changed or removed.
func (p *page) dropStaleRows(edit *markdown.Edit, changed entry) {
	inUse := map[int]bool{}
	for _, e := range p.entries {
		inUse[e.row] = e.line != changed.line
	}
	for _, r := range p.rows {
		if !inUse[r.line] {
			edit.Replace(r.line, r.line+1)
		}
	}
}

func rowFor(item Item) string {
	if item.Status == InProgress {
		return fmt.Sprintf("| %s | %s | %s |", escape(item.ClaimedBy), item.ClaimedAt.Format(timeLayout), escape(item.Description))
	}
	by := byCommand
	if item.ByCommit {
		by = byCommit
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", escape(item.CompletedBy), item.CompletedAt.Format(timeLayout), escape(item.Description), by)
}

// tableFor returns the lines of a new table with an item's row.
func tableFor(item Item) []string {
	header := headers[item.Status]
	return []string{header, "|" + strings.Repeat("---|", len(markdown.Cells(header))), rowFor(item)}
}
