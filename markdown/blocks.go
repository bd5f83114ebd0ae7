package markdown

import (
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxNesting bounds lists and quotes inside one another. goldmark visits every
// open container for every line, so without it the work is quadratic.
const maxNesting = 16

// findBlocks has goldmark find the headings and code fences. HTML blocks are
// left out on purpose: people put headings straight after <details>.
func (d *Doc) findBlocks(src []byte) {
	base := d.offset(d.Body)
	fences := &fenceParser{BlockParser: parser.NewFencedCodeBlockParser(), doc: d, base: base}
	root := parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(fences, 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)).Parse(text.NewReader(src[base:]))

	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok && heading.Lines().Len() == 1 {
			segment := heading.Lines().At(0)
			d.addHeading(heading.Level, d.lineAt(base+segment.Start), string(segment.Value(src[base:])))
		}
	}
	d.closeSections()
}

func (d *Doc) addHeading(level, line int, title string) {
	heading := Heading{Level: level, Text: strings.TrimSpace(title), Line: line, Body: line + 1}
	if !strings.HasPrefix(strings.TrimSpace(d.Lines[line].Text), "#") {
		// "Status: done" above a rule is a field and a rule to its author.
		if strings.ContainsAny(title, ":|<") {
			return
		}
		heading.Body++
	}
	d.Headings = append(d.Headings, heading)
}

func (d *Doc) closeSections() {
	var open []*Heading
	for i := range d.Headings {
		heading := &d.Headings[i]
		heading.End = len(d.Lines)
		for len(open) > 0 && open[len(open)-1].Level >= heading.Level {
			open[len(open)-1].End = heading.Line
			open = open[:len(open)-1]
		}
		open = append(open, heading)
	}
}

// shallow stops a container from opening past maxNesting.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) > 2*maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// fenceParser marks the lines of code fences. It departs from CommonMark in
// one way: a fence that nothing closes is plain text, so that one stray line
// of backticks cannot hide the rest of the file.
type fenceParser struct {
	parser.BlockParser
	doc     *Doc
	base    int
	closers map[byte][]closer
}

// A closer is a line that could close a fence.
type closer struct{ line, length int }

func (p *fenceParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	rest, segment := reader.PeekLine()
	line := p.doc.lineAt(p.base + segment.Start)
	if char, length := fenceRun(string(rest)); length < 3 || !p.closedAfter(line, char, length) {
		return nil, parser.NoChildren
	}
	node, state := p.BlockParser.Open(parent, reader, pc)
	p.doc.Lines[line].Literal = node != nil
	return node, state
}

func (p *fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	_, segment := reader.PeekLine()
	p.doc.Lines[p.doc.lineAt(p.base+segment.Start)].Literal = true
	return p.BlockParser.Continue(node, reader, pc)
}

func (p *fenceParser) closedAfter(line int, char byte, length int) bool {
	if p.closers == nil {
		// From the end, keep each closer that is longer than all after it.
		p.closers = map[byte][]closer{}
		for i, v := range slices.Backward(p.doc.Lines) {
			bare := strings.Trim(v.Text, " \t>")
			c, n := fenceRun(bare)
			if later := p.closers[c]; n >= 3 && n == len(bare) && (len(later) == 0 || n > later[len(later)-1].length) {
				p.closers[c] = append(later, closer{i, n})
			}
		}
	}
	closers := p.closers[char]
	last := sort.Search(len(closers), func(i int) bool { return closers[i].length >= length })
	return last < len(closers) && closers[last].line > line
}

// fenceRun measures the backticks or tildes that start a line.
func fenceRun(line string) (char byte, length int) {
	line = strings.TrimLeft(line, " \t")
	if line == "" || line[0] != '`' && line[0] != '~' {
		return 0, 0
	}
	return line[0], len(line) - len(strings.TrimLeft(line, line[:1]))
}
