package board

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A section is one of the four headed parts of the board's file, in their usual order.
type section int

const (
	availableSection section = iota
	inProgressSection
	completedSection
	registrySection
)

// titles has the headings that each section may have. gsd-state writes the first; people use the others.
var titles = [...][]string{
	availableSection:  {"Available Work Items", "Available Work", "Available"},
	inProgressSection: {"In Progress", "In-Progress", "Claims"},
	completedSection:  {"Completed", "Done"},
	registrySection:   {"Agent Registry"},
}

func sectionFor(status Status) section {
	return section(slices.Index([]Status{Available, InProgress, Completed}, status))
}

func hasTitle(heading markdown.Heading, title string) bool {
	return strings.EqualFold(markdown.OneLine(strings.Trim(heading.Text, "*_: ")), title)
}

// find returns a section's heading. Its End stops before any subsection, so that items which a
// person has sorted into subsections are not moved.
func (p *page) find(s section) (markdown.Heading, bool) {
	for _, title := range titles[s] {
		for i, heading := range p.doc.Headings {
			if hasTitle(heading, title) {
				heading.End = len(p.doc.Lines)
				if i+1 < len(p.doc.Headings) {
					heading.End = p.doc.Headings[i+1].Line
				}
				return heading, true
			}
		}
	}
	return markdown.Heading{}, false
}

// with returns the board's text after an item's status has changed. It moves the item's line to the right section,
// and updates the tables of claims and completions.
func (p *page) with(e entry, item Item) []byte {
	edit := p.doc.Edit()
	p.dropStaleRows(edit, e)
	tableEnd := p.tableEnds[item.Status]
	if tableEnd > 0 {
		edit.Insert(tableEnd, rowFor(item))
	}
	line, target := e.lineFor(item), sectionFor(item.Status)
	if e.line < 0 {
		p.appendItem(edit, target, line)
	} else if end, moves := p.extent(e, target); moves {
		p.remove(edit, e.line, end)
		p.appendItem(edit, target, append([]string{line}, p.doc.Text(e.line+1, end)...)...)
	} else {
		edit.Replace(e.line, e.line+1, line)
	}
	if item.Status == Available || tableEnd > 0 {
		return edit.Bytes()
	}
	// "Agent Registry" needs a new table for the item. The edit may have added a section just where that goes, so
	// parse the edited text first.
	moved := &page{doc: markdown.Parse(edit.Bytes())}
	hideComments(moved.doc)
	edit = moved.doc.Edit()
	moved.appendBlock(edit, registrySection, tableFor(item)...)
	return edit.Bytes()
}

// extent returns the line number after an item and its indented notes, and whether they should move to the target
// section. An item stays if it is under a person's own heading, in a numbered list, or has items nested in it.
func (p *page) extent(e entry, target section) (end int, moves bool) {
	for s := range registrySection {
		if heading, ok := p.find(s); ok && heading.Body <= e.line && e.line < heading.End {
			end = p.notesEnd(e.line, heading.End)
			return end, s != target && strings.ContainsAny(e.bullet[:1], "-*+") && len(p.entriesIn(e.line, end)) == 1
		}
	}
	return 0, false
}

// notesEnd returns the line number after the indented notes below line, at most limit.
func (p *page) notesEnd(line, limit int) int {
	end := line + 1
	for n := end; n < limit; n++ {
		switch l := p.doc.Lines[n]; {
		case l.Literal && p.doc.Lines[n-1].Literal && end == n:
			end++
		case l.Blank():
		case l.Text[0] == ' ', l.Text[0] == '\t':
			end = n + 1
		default:
			return end
		}
	}
	return end
}

// remove deletes the lines [from, to), and also the blank line before them if two blank lines would meet.
func (p *page) remove(edit *markdown.Edit, from, to int) {
	if lines := p.doc.Lines; lines[from-1].Blank() && (to == len(lines) || lines[to].Blank()) {
		from--
	}
	edit.Replace(from, to)
}

// appendItem puts an item's lines after the last item of a section.
func (p *page) appendItem(edit *markdown.Edit, s section, lines ...string) {
	if heading, ok := p.find(s); ok {
		if entries := p.entriesIn(heading.Body, heading.End); len(entries) > 0 {
			edit.Insert(p.notesEnd(entries[len(entries)-1].line, heading.End), lines...)
			return
		}
	}
	p.appendBlock(edit, s, lines...)
}

// appendBlock puts lines at the end of a section, which it adds if need be.
func (p *page) appendBlock(edit *markdown.Edit, s section, lines ...string) {
	heading, ok := p.find(s)
	if !ok {
		lines = append([]string{"## " + titles[s][0], ""}, lines...)
		heading.End = len(p.doc.Lines)
		for later := registrySection; later > s; later-- {
			if next, ok := p.find(later); ok {
				heading.End = next.Line
			}
		}
	}
	insertBlock(p.doc, edit, textEnd(p.doc, heading.Body, heading.End), lines...)
}

// textEnd returns the end of the lines [from, to), not counting trailing blank lines.
func textEnd(doc *markdown.Doc, from, to int) int {
	for to > from && doc.Lines[to-1].Blank() {
		to--
	}
	return to
}

// insertBlock inserts lines, set apart from their neighbours by blank lines.
func insertBlock(doc *markdown.Doc, edit *markdown.Edit, at int, lines ...string) {
	if at > 0 {
		edit.Insert(at, "")
	}
	edit.Insert(at, lines...)
	if at < len(doc.Lines) && !doc.Lines[at].Blank() {
		edit.Insert(at, "")
	}
}
