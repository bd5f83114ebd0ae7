package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// starterPage is the text of a new board.
const starterPage = `# Shared State

## Available Work Items

## In Progress

## Completed

## Agent Registry
`

// A page is the parsed text of a board.
type page struct {
	doc     *markdown.Doc
	entries []entry
	// rows are the rows of the two tables under "Agent Registry", of claims and of completions. tableEnds has the
	// line after each table that exists.
	rows      []row
	tableEnds map[Status]int
}

// decodePage parses the bytes of a board's file, in any encoding and with any line ends.
func decodePage(src []byte) (*page, error) {
	text, err := textfile.Decode(src)
	if err != nil {
		return nil, err
	}
	return parsePage(text)
}

func parsePage(text []byte) (*page, error) {
	doc := parseText(text, starterPage)
	hideComments(doc)
	p := &page{doc: doc}
	for n, line := range doc.Lines {
		if line.Literal {
			continue
		}
		if strings.HasPrefix(line.Text, "<<<<<<< ") {
			return nil, fmt.Errorf("line %d is a conflict marker; resolve the conflict, so that each item stands once", n+1)
		}
		if e, ok := parseEntry(line.Text); ok {
			e.line = n
			p.entries = append(p.entries, e)
		}
	}
	p.readRegistry()
	return p, nil
}

// parseText parses the Markdown of a board or memory file, or starter if the file is empty.
func parseText(text []byte, starter string) *markdown.Doc {
	if len(text) == 0 {
		text = []byte(starter)
	}
	return markdown.Parse(text)
}

// hideComments marks the lines in HTML comments as literal text, so that items which a person
// has commented out are ignored.
func hideComments(doc *markdown.Doc) {
	opened := -1
	for n, line := range doc.Lines {
		if opened < 0 && !line.Literal && strings.HasPrefix(strings.TrimSpace(line.Text), "<!--") {
			opened = n
		}
		if opened >= 0 && strings.Contains(line.Text, "-->") {
			for i := opened; i <= n; i++ {
				doc.Lines[i].Literal = true
			}
			opened = -1
		}
	}
	doc.Headings = slices.DeleteFunc(doc.Headings, func(h markdown.Heading) bool { return doc.Lines[h.Line].Literal })
}

func (p *page) items() []Item { return seq.Map(p.entries, func(e entry) Item { return e.Item }) }

func (p *page) filter(keep func(entry) bool) []entry {
	var kept []entry
	for _, e := range p.entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (p *page) counts() Counts {
	n := map[Status]int{}
	for _, e := range p.entries {
		n[e.Status]++
	}
	return Counts{n[Available], n[InProgress], n[Completed]}
}

// entriesIn returns the items whose line numbers are in [from, to).
func (p *page) entriesIn(from, to int) []entry {
	index := func(line int) int {
		i, _ := slices.BinarySearchFunc(p.entries, line, func(e entry, line int) int { return e.line - line })
		return i
	}
	return p.entries[index(from):index(to)]
}
