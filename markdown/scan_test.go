package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// documents have lines behind any marks of lists and quotes. They leave out
// where the scanner departs from CommonMark: the last lines close any fence.
func documents() *rapid.Generator[string] {
	marks := rapid.SliceOfN(rapid.SampledFrom([]string{"- ", "1. ", "2) ", "*   ", "> ", ">", " ", "  ", "   ", "    "}), 0, 3)
	texts := rapid.SampledFrom([]string{"# One", "## Two ##", "#no", "text", "text", "", "", "---", "===", "***", "```", "```sh", "````", "~~~", "``` a `b`"})
	line := rapid.Custom(func(t *rapid.T) string {
		text := texts.Draw(t, "text")
		if rapid.Bool().Draw(t, "bare") {
			return text
		}
		if text == "" {
			// goldmark closes too much after an empty item inside another.
			return rapid.SampledFrom([]string{"-", "1.", ">"}).Draw(t, "mark")
		}
		return strings.Join(marks.Draw(t, "marks"), "") + text
	})
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(line, 0, 12).Draw(t, "lines"), "\n") + "\n````\n~~~\n````\n"
	})
}

// byGoldmark lists the headings of one line, and the lines inside code fences.
func byGoldmark(src string) (headings []string, code []int) {
	lineOf := func(segment text.Segment) int { return strings.Count(src[:segment.Start], "\n") }
	root := goldmark.DefaultParser().Parse(text.NewReader([]byte(src)))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering && node.Parent() == root && node.Lines().Len() == 1 {
			title := node.Lines().At(0)
			headings = append(headings, fmt.Sprint(lineOf(title), heading.Level, strings.TrimSpace(src[title.Start:title.Stop])))
		}
		if node.Kind() == ast.KindFencedCodeBlock && entering {
			for _, segment := range node.Lines().Sliced(0, node.Lines().Len()) {
				code = append(code, lineOf(segment))
			}
		}
		return ast.WalkContinue, nil
	})
	return headings, code
}

func TestScannerAgreesWithGoldmark(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		src := documents().Draw(t, "src")
		wantHeadings, wantCode := byGoldmark(src)
		eol := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "eol")
		space := rapid.SampledFrom([]string{" ", "\u00a0"}).Draw(t, "space")
		doc := Parse([]byte(strings.NewReplacer("\n", eol, " ", space).Replace(src)))

		var headings []string
		for _, h := range doc.Headings {
			headings = append(headings, fmt.Sprint(h.Line, h.Level, h.Text))
		}
		if !slices.Equal(headings, wantHeadings) {
			t.Fatalf("found the headings %q, want %q", headings, wantHeadings)
		}
		for i, line := range doc.Lines {
			// goldmark does not say where the fences themselves are.
			if !strings.ContainsAny(line.Text, "`~") && !line.Blank() && line.Literal != slices.Contains(wantCode, i) {
				t.Fatalf("line %d: Literal is %t", i, line.Literal)
			}
		}
	})
}
