package board

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

const starterPage = `# Shared State

## Available Work Items

## In Progress

## Completed

## Agent Registry
`

// A page is the parsed text of a board.
type page struct {
	doc      *markdown.Doc
	entries  []entry
	registry registry
}

func parsePage(src []byte) (*page, error) {
	doc, err := parseText(src, starterPage)
	if err != nil {
		return nil, err
	}
	hideComments(doc)
	p := &page{doc: doc}
	p.registry = p.findRegistry()
	for n, line := range doc.Lines {
		if line.Literal {
			continue
		}
		if strings.HasPrefix(line.Text, "<<<<<<< ") {
			return nil, fmt.Errorf("line %d is a conflict marker; resolve the conflict, so that each item stands once", n+1)
		}
		if e, ok := parseEntry(line.Text); ok {
			e.line = n
			e.ClaimedAt = p.registry.times[e.claim()]
			p.entries = append(p.entries, e)
		}
	}
	return p, nil
}

// parseText parses a file of ours, or starter if the file is empty. It refuses
// what it would misread as holding nothing, and then damage.
func parseText(src []byte, starter string) (*markdown.Doc, error) {
	switch {
	case len(src) == 0:
		src = []byte(starter)
	case bytes.IndexByte(src, 0) >= 0:
		return nil, errors.New("it has NUL bytes, as UTF-16 does; save it as UTF-8")
	case bytes.Count(src, []byte("\r")) > 2*bytes.Count(src, []byte("\r\n")) && bytes.Count(src, []byte("\n")) <= 1:
		return nil, errors.New("its lines end in CR alone; save it with LF or CRLF")
	}
	return markdown.Parse(src), nil
}

// hideComments makes the lines of HTML comments literal, so that a person can
// comment items out.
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

// entriesIn returns the entries on the lines from up to but not including to.
func (p *page) entriesIn(from, to int) []entry {
	index := func(line int) int {
		i, _ := slices.BinarySearchFunc(p.entries, line, func(e entry, line int) int { return e.line - line })
		return i
	}
	return p.entries[index(from):index(to)]
}
