package merge

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

type kind int

const (
	prose kind = iota // a paragraph or a code fence
	heading
	divider // a line such as "---", "<!-- … -->" or "<details>"
	field   // "Name: value", in the frontmatter too
	header  // the first two lines of a table
	item
	row
)

// A block is a piece of markdown that a merge never splits, such as a paragraph, a heading, a list item or a table
// row.
type block struct {
	kind kind
	// text is the block's lines, joined by "\n".
	text string
	// name identifies a field or a table's row whatever its value is: it is the field's label, or
	// the row's first cell.
	name string
	// depth says how deeply the block is nested. For a heading it is the level. Text is deeper
	// than any heading, a list's item deeper than text, and a table's row is deepest.
	depth int
	// within is the text of the headings, items and table header that the block is nested in.
	within string
	// vacant is set if the block stands for an empty list or table, as "None yet." does.
	vacant bool

	// gap is the blank lines before the block, and follows is the kind of the block before those
	// lines.
	gap     []string
	follows kind
}

const (
	textDepth = 7 + iota
	itemDepth
	rowDepth = 1000 // deeper than any item, however far the item is indented
)

var (
	itemStart   = lazyregexp.New(`^\s*(?:[-*+]|\d+[.)])(?:\s|$)`)
	dividerLine = lazyregexp.New(`^\s*(?:(?:[-*_]\s*){3,}|<!--.*-->|</?details>)\s*$`)
	fieldStart  = lazyregexp.New(`^[*_]{0,2}(\pL[\pL ]{0,30})[*_]{0,2}:[*_]{0,2}\s+\S`)
	// placeholder matches what a template puts in an empty list or table.
	placeholder = lazyregexp.New(`(?i)^[-*_(\[|—–\s]*(?:(?:none|no [a-z ]{1,30} yet|n/a|tbd)(?: yet| currently| active| identified)?)?[-*_)\].|—–\s]*$`)
)

func (b block) isEntry() bool { return b.kind == item || b.kind == row }

func besideEntry(blocks []block, i int) bool {
	return i > 0 && blocks[i-1].isEntry() || i+1 < len(blocks) && blocks[i+1].isEntry()
}

// split returns a document's blocks, and the blank lines after the last.
func split(doc *markdown.Doc) (blocks []block, gap []string) {
	starts := map[int]block{}
	for _, key := range doc.Keys() {
		starts[key.Line] = block{kind: field, name: key.Name, depth: textDepth + strings.Count(key.Name, ".")}
	}
	if doc.Body > 0 {
		starts[doc.Body-1] = block{kind: divider}
	}
	for _, h := range doc.Headings {
		starts[h.Line] = block{kind: heading, depth: h.Level}
	}
	for i := 0; i < len(doc.Lines); {
		if doc.Lines[i].Blank() {
			gap = append(gap, doc.Lines[i].Text)
			i++
			continue
		}
		b, known := starts[i]
		if !known {
			b = blockAt(doc, i)
		}
		end := i + 1
		for end < len(doc.Lines) && b.takes(doc, end) && starts[end].kind == prose {
			end++
		}
		b.text, b.gap = strings.Join(doc.Text(i, end), "\n"), gap
		blocks = append(blocks, b)
		gap = nil
		i = end
	}
	place(blocks)
	return blocks, gap
}

// blockAt returns the kind, name and depth of a block that would start at line i, which is below the frontmatter.
func blockAt(doc *markdown.Doc, i int) block {
	line := doc.Lines[i]
	cells := markdown.Cells(line.Text)
	switch {
	case line.Literal:
	case dividerLine().MatchString(line.Text):
		return block{kind: divider, depth: textDepth}
	case len(cells) > 0 && isRule(doc, i+1):
		return block{kind: header, depth: textDepth}
	case len(cells) > 0:
		return block{kind: row, name: cells[0], depth: rowDepth}
	case itemStart().MatchString(line.Text):
		indent := len(line.Text) - len(strings.TrimLeft(line.Text, " \t"))
		return block{kind: item, depth: itemDepth + indent}
	case fieldStart().MatchString(line.Text):
		return block{kind: field, name: strings.ToLower(fieldStart().FindStringSubmatch(line.Text)[1]), depth: textDepth}
	}
	return block{kind: prose, depth: textDepth}
}

func isRule(doc *markdown.Doc, i int) bool {
	return i < len(doc.Lines) && markdown.IsRule(markdown.Cells(doc.Lines[i].Text)) && strings.Contains(doc.Lines[i].Text, "--")
}

// takes reports whether line i is more of block b, and not the start of the next block.
func (b block) takes(doc *markdown.Doc, i int) bool {
	line, before := doc.Lines[i], doc.Lines[i-1]
	switch {
	case i < doc.Body:
		return true
	case line.Literal && before.Literal:
		return i != doc.Body
	case line.Blank():
		return false
	case b.kind == header:
		return isRule(doc, i) && !isRule(doc, i-1)
	case b.kind == heading:
		return strings.Trim(line.Text, "=- ") == "" && !strings.HasPrefix(before.Text, "#")
	}
	return b.kind != row && b.kind != divider && blockAt(doc, i).kind == prose
}

// place notes for each block what it is nested in, what kind of block precedes it, and whether it is a placeholder
// such as "None yet.".
func place(blocks []block) {
	var open []block
	for i := range blocks {
		b := &blocks[i]
		for len(open) > 0 && open[len(open)-1].depth >= b.depth {
			open = open[:len(open)-1]
		}
		for _, holder := range open {
			b.within += holder.text + "\n"
		}
		if i > 0 {
			b.follows = blocks[i-1].kind
		}
		b.vacant = (b.kind == prose || b.isEntry()) && !besideEntry(blocks, i) && placeholder().MatchString(b.text)
		if b.kind != divider {
			open = append(open, *b)
		}
	}
}

// join returns the lines of blocks that may come from several documents. It leaves out a
// placeholder such as "None yet." that now has an entry beside it.
func join(all []block) (lines []string) {
	var blocks []block
	for i, b := range all {
		if !b.vacant || !besideEntry(all, i) {
			blocks = append(blocks, b)
		}
	}
	for i, b := range blocks {
		gap := b.gap
		switch {
		case i == 0:
		case blocks[i-1].kind == b.follows:
		case b.kind == row && blocks[i-1].kind == header, b.isEntry() && blocks[i-1].kind == b.kind:
			gap = nil // a blank line would end the table, or space out the list's items
		case len(gap) == 0 && b.kind != field && b.kind != divider:
			gap = []string{""}
		}
		lines = append(append(lines, gap...), strings.Split(b.text, "\n")...)
	}
	return lines
}
