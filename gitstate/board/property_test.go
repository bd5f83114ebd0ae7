package board

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
	"github.com/gsd-state/gsd-state/markdown"
)

// awkwardText joins the pieces that mean something in a board or a memory.
func awkwardText() *rapid.Generator[string] {
	pieces := []string{
		"a", "b", " ", "    ", "\n", "\r\n", "\r", "\t", "[IP:x]", "[ip:", "]", "[", "(", "- [ ] ", "- [x] ", "## Notes", "## Completed", "# ", "|", `\`,
		"```", "~~~", "<!--", "-->", "&#91;", "&amp;", "&", "---", "===", "> ", "**", "\x1b[2J", "\u2028", "é",
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8), func(parts []string) string { return strings.Join(parts, "") })
}

// typedBoard is a board of a person's making, with its numbered items and its prose.
func typedBoard(t *rapid.T) (src string, prose []string) {
	var lines []string
	for n := range rapid.IntRange(0, 14).Draw(t, "lines") {
		line := rapid.SampledFrom([]string{
			"", "", "## Available Work Items", "## In Progress", "### done", "## Agent Registry", "## Own #N", "Prose #N", "  prose #N", "- prose #N",
			"- [ ] item N", "* [X] item N", "  - [ ] item N [IP:bob]", "1. [ ] item N", "```\n- [ ] prose #N\n```", "<!--\n- [ ] prose #N\n-->",
		}).Draw(t, "line")
		line = strings.ReplaceAll(line, "N", fmt.Sprint(n))
		for part := range strings.SplitSeq(line, "\n") {
			if lines = append(lines, part); strings.Contains(part, " #") {
				prose = append(prose, part)
			}
		}
	}
	eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
	return strings.Join(lines, eol) + rapid.SampledFrom([]string{"", eol}).Draw(t, "end"), prose
}

// checkChange applies a change, and checks that it changed its item and no other.
func checkChange(t failer, src string, c Request) string {
	tally := func(src string) map[Item]int {
		counts := map[Item]int{}
		for _, item := range itemsOf(t, src) {
			counts[item]++
		}
		return counts
	}
	edited, result, err := applied(src, c)
	if err != nil {
		if edited != src {
			t.Fatalf("a refused %+v changed %q to %q", c, src, edited)
		}
		return src
	}
	want := tally(src)
	want[result.Item]++
	if want[result.Was]--; want[result.Was] <= 0 {
		delete(want, result.Was)
	}
	if got := tally(edited); !maps.Equal(got, want) {
		t.Fatalf("%+v changed\n%q to\n%q, which has\n%v, want\n%v", c, src, edited, got, want)
	}
	if c.Action == Add && !strings.EqualFold(result.Item.Description, markdown.OneLine(c.Text)) {
		t.Fatalf("%q was added as %q", c.Text, result.Item.Description)
	}
	return edited
}

func TestAChangeTouchesOnlyItsItem(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		src, prose := typedBoard(t)
		for range 12 {
			c := Request{
				Action: rapid.SampledFrom([]Action{Add, Claim, Claim, Complete, Release}).Draw(t, "action"),
				Agent:  rapid.SampledFrom([]string{"ann", "bob"}).Draw(t, "agent"),
				Force:  rapid.Bool().Draw(t, "force"),
			}
			if items := itemsOf(t, src); c.Action == Add || len(items) == 0 {
				c.Text = awkwardText().Draw(t, "text")
			} else {
				c.Text = rapid.SampledFrom(items).Draw(t, "item").Description
			}
			src = checkChange(t, src, c)
		}
		lines := strings.Split(strings.ReplaceAll(src, "\r\n", "\n"), "\n")
		for _, line := range prose {
			if !slices.Contains(lines, line) {
				t.Fatalf("%q is gone from %q", line, src)
			}
		}
		if crlf := strings.Count(src, "\r\n"); crlf > 0 && crlf != strings.Count(src, "\n") {
			t.Fatalf("line endings are mixed in %q", src)
		}
	})
}

func FuzzBoard(f *testing.F) {
	f.Add("## In Progress\r\n* [ ] A [IP:bob]\r\n  note\r\n## Done", "A")
	f.Add(starterPage+"\n"+claimsHeader+"\n|---|---|---|\n", "x\n- [ ] y [IP:z]")
	f.Add("## Available\n- [ ] A\n  ```\n  - [ ] B\n  ```\n<!-- - [ ] C -->\n", "a")
	f.Fuzz(func(t *testing.T, src, text string) {
		if _, err := decodePage([]byte(src)); err != nil {
			return
		}
		for _, action := range []Action{Add, Claim, Release, Claim, Complete} {
			src = checkChange(t, src, Request{action, text, "ann", true})
		}
	})
}

// checkMemoryChange applies a change, and checks that its section reads back
// as given, and the others as before.
func checkMemoryChange(t failer, src []byte, c MemoryEdit) ([]byte, error) {
	before := parseMemory(src, c.Agent)
	edited, err := c.apply(src)
	if err != nil {
		return nil, err
	}
	after := parseMemory(edited, c.Agent)
	for _, section := range memorySections() {
		want := before.text(section)
		if given := strings.Join(trimmedLines(c.Text), "\n"); section == c.Section && c.Append {
			want = strings.Trim(want+"\n"+given, "\n")
		} else if section == c.Section {
			want = given
		}
		if got := after.text(section); got != want {
			t.Fatalf("after %+v in %q, %s is %q, want %q", c, src, section, got, want)
		}
	}
	return edited, nil
}

func TestMemoryTakesAnyText(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var src []byte
		for range 6 {
			c := MemoryEdit{"ann", rapid.SampledFrom(memorySections()).Draw(t, "section"), awkwardText().Draw(t, "text"), rapid.Bool().Draw(t, "append")}
			edited, err := checkMemoryChange(t, src, c)
			if err != nil {
				t.Fatalf("%+v in %q: %v", c, src, err)
			}
			src = edited
		}
	})
}

func FuzzMemory(f *testing.F) {
	f.Add([]byte("# notes\r\nold\r\n# Mine\r\n"), "## Subtasks\n```", true)
	f.Add([]byte(nil), "Notes\n---", false)
	f.Fuzz(func(t *testing.T, src []byte, text string, appending bool) {
		for _, section := range memorySections() {
			_, _ = checkMemoryChange(t, src, MemoryEdit{"ann", section, text, appending}) // a refusal is a fair answer to a damaged file
		}
	})
}
