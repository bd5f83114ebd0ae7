package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestHeadingsAndMarkers(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"sections", "# A\n## B\ntext\n## C ##\n", "1 A 0-4; 2 B 1-3; 2 C 3-4; "},
		{"fenced", "```\n# A\n<!-- X_START -->\n```\n~~~~\n~~~\n# B\n~~~~\n", ""},
		{"fence never closed", "```\n# A\n", "1 A 1-2; "},
		{"frontmatter", "---\n# comment\nkey: value\n---\n# A", "1 A 4-5; "},
		{"underlined", "A\n===\n\nStatus: done\n---\n", "1 A 0-5; "},
		{"after html", "<details>\n## A\n", "2 A 1-2; "},
		{"windows", "\uFEFF# A\r\n  <!--x_start-->\r\n", "1 A 0-2; <!-- X_START --> 1; "},
		{"old mac", "---\ra: b\r---\r# A\r<!-- X_END -->\r", "1 A 3-5; <!-- X_END --> 4; "},
		{"no-break spaces", "#\u00a0A\u00a0B\u00a0\n<!--\u00a0X_END\u00a0-->\n", "1 A B 0-2; <!-- X_END --> 1; "},
		{"marker in a sentence", "Use <!-- X_START --> here.\n", ""},
	} {
		doc, got := Parse([]byte(c.src)), ""
		for _, h := range doc.Headings {
			got += fmt.Sprintf("%d %s %d-%d; ", h.Level, h.Text, h.Line, h.End)
		}
		for _, m := range doc.Markers() {
			got += fmt.Sprintf("%s %d; ", m, m.Line)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFieldKeepsItsSpelling(t *testing.T) {
	for _, line := range []string{"Phase: old", "**Phase:** old", "**Phase**: old", "- **Phase**: old  ", "**Phase: old**", "| **Phase** | old |", "-\u00a0Phase\u00a0:\u00a0old\u00a0"} {
		field, ok := ParseField(line)
		if want := strings.Replace(line, "old", "new", 1); !ok || field.Name != "Phase" || field.With("new") != want {
			t.Errorf("%q: got %+v, which gives %q", line, field, field.With("new"))
		}
	}
}

func TestFrontmatter(t *testing.T) {
	for yaml, want := range map[string]string{
		"list: [01, '2.10']":                         "[01 2.10] false",
		"List:\n  - 01\n  - \"2.10\" # why":          "[01 2.10] false",
		"list: 01":                                   "[01] false",
		"list:\n\u00a0-\u00a001":                     "[01] false",
		"list: &a [1]\nb: &b [*a, *a]\nc: [*b, *b]":  "[1] false",
		"list: 01\n#" + strings.Repeat("x", maxYAML): "[01] true",
		"list:":                               "[] false",
		"bad: a: b\nlist: [01, \"2.10\"]":     "[01 2.10] true",
		"bad: a: b\nlist:\n- 01\n- 2.10 # no": "[01 2.10] true",
	} {
		front := ParseFrontmatter([]byte("---\n" + yaml + "\n---\n"))
		if got := fmt.Sprint(front.List("list"), front.Invalid != ""); got != want {
			t.Errorf("%q: got %s, want %s", yaml, got, want)
		}
	}
}

func TestEditKeepsOtherBytes(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[a-c #]{1,4}`), 1, 8).Draw(t, "lines")
		eol := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "eol")
		start, end := rapid.SampledFrom([]string{"", bom}).Draw(t, "bom"), eol
		if len(lines) > 1 && rapid.Bool().Draw(t, "unterminated") {
			end = ""
		}
		from := rapid.IntRange(0, len(lines)).Draw(t, "from")
		to := rapid.IntRange(from, len(lines)).Draw(t, "to")

		edit := Parse([]byte(start + strings.Join(lines, eol) + end)).Edit()
		if edit.Replace(from, to, lines[from:to]...); edit.Changed() {
			t.Fatal("replacing lines by themselves is a change")
		}
		edit.Replace(from, to, "x", "y")
		if got, want := string(edit.Bytes()), start+strings.Join(slices.Replace(lines, from, to, "x", "y"), eol)+end; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzEscape(f *testing.F) {
	f.Add("a | b <!-- X_END --> **Status:** &lt; &#124; \\| ![x](y)\x1b[2J\n***")
	f.Fuzz(func(t *testing.T, text string) {
		escaped := Escape(text)
		if strings.ContainsAny(escaped, "|<\n\r\x1b") || strings.Contains(escaped, "**") {
			t.Errorf("%q is not inert", escaped)
		}
		if got := Unescape(escaped); got != OneLine(text) {
			t.Errorf("got %q back, want %q", got, OneLine(text))
		}
	})
}

func FuzzFrontmatter(f *testing.F) {
	f.Add("---\nname: 'it''s' # why\nprogress:\n  percent:\nbad: a: b\n---\n# A\n```\n", "a: \"b\"")
	f.Fuzz(func(t *testing.T, src, value string) {
		doc := Parse([]byte(src))
		doc.Frontmatter()
		if got := string(doc.Edit().Bytes()); got != src {
			t.Fatalf("an empty edit gives %q", got)
		}
		value = OneLine(value)
		for _, key := range doc.Keys() {
			if again, _ := parseKey(key.With(value)); again.Value != value {
				t.Errorf("%q reads as %q, want %q", key.With(value), again.Value, value)
			}
		}
	})
}
