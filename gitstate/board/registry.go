package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	registryHeader = "| Agent | Claimed | Item |"
	registryRule   = "|---|---|---|"
	timeLayout     = "2006-01-02 15:04:05 UTC"
)

// The registry is the table that dates the claims, so that an item's line
// holds nothing but its tag. It decides nothing: a lost row loses only an age.
type registry struct {
	rows  []registryRow
	times map[claim]time.Time
	end   int // the line after the table, or 0 if there is none
}

type registryRow struct {
	claim
	line int
}

type claim struct{ agent, description string }

func (i Item) claim() claim { return claim{i.ClaimedBy, i.Description} }

func (p *page) findRegistry() registry {
	r := registry{times: map[claim]time.Time{}}
	heading, _ := p.find(registrySection)
	header := markdown.Cells(registryHeader)
	for n := heading.Body; n < heading.End; n++ {
		cells := markdown.Cells(p.doc.Lines[n].Text)
		switch {
		case r.end == 0:
			if !p.doc.Lines[n].Literal && slices.EqualFunc(cells, header, strings.EqualFold) {
				r.end = n + 1
			}
			continue
		case cells == nil:
			return r
		}
		r.end = n + 1
		if len(cells) == len(header) && cells[0] != "" {
			if since, err := time.Parse(timeLayout, strings.ToUpper(cells[1])); err == nil {
				row := registryRow{claim{cells[0], markdown.Unescape(cells[2])}, n}
				r.rows, r.times[row.claim] = append(r.rows, row), since
			}
		}
	}
	return r
}

// dropEndedClaims drops the rows of the claims that have ended, by hand or by
// this change to an entry.
func (p *page) dropEndedClaims(edit *markdown.Edit, changed entry) {
	standing := map[claim]bool{}
	for _, e := range p.entries {
		if e.Status == InProgress && e.line != changed.line {
			standing[e.claim()] = true
		}
	}
	for _, row := range p.registry.rows {
		if !standing[row.claim] {
			edit.Replace(row.line, row.line+1)
		}
	}
}

func rowFor(item Item) string {
	return fmt.Sprintf("| %s | %s | %s |", item.ClaimedBy, item.ClaimedAt.Format(timeLayout), inert(item.Description))
}
