package merge

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const disputed = "disputed"

type aligner func(base, ours, theirs []byte) ([]byte, []byte, []byte)

// merged returns the text that all three versions come to, or disputed.
func (align aligner) merged(base, ours, theirs string) string {
	b, o, t := align([]byte(base), []byte(ours), []byte(theirs))
	if string(b) != string(o) || string(b) != string(t) {
		return disputed
	}
	return string(o)
}

// In a mergeCase ";" ends a line.
type mergeCase struct{ name, base, ours, theirs, want string }

func (align aligner) check(t *testing.T, cases []mergeCase) {
	t.Helper()
	for _, c := range cases {
		for _, eol := range []string{"\n", "\r\n"} {
			text := strings.NewReplacer(";", eol).Replace
			if got := align.merged(text(c.base), text(c.ours), text(c.theirs)); got != text(c.want) {
				t.Errorf("%s: got %q, want %q", c.name, got, text(c.want))
			}
		}
	}
}

func TestNotes(t *testing.T) {
	const table = "|k|v|;|--|--|;"
	aligner(Notes).check(t, []mergeCase{
		{"items", "# A;;- a;", "# A;;- a;- b;", "# A;;- a;- c;", "# A;;- a;- b;- c;"},
		{"at the top", "# A;;- a;", "# A;;- b;- a;", "# A;;- c;- a;", "# A;;- b;- c;- a;"},
		{"no final newline", "- a", "- a;- b", "- a;- c", "- a;- b;- c"},
		{"one in common", "- a;", "- a;- x;- b;", "- a;- x;- c;", "- a;- x;- b;- c;"},
		{"a wrapped item", "- a;", "- a;- b;  more;", "- a;- c;  more;", "- a;- b;  more;- c;  more;"},
		{"the same sub-item", "- a;", "- a;- b;  - done;", "- a;- c;  - done;", "- a;- b;  - done;- c;  - done;"},
		{"a sub-item stays with its item", "- a;", "- a;- b;", "- a;  - c;", "- a;  - c;- b;"},
		{"an item stays in its section", "# A;- a;", "# A;- a;;# B;- b;", "# A;- a;- c;", "# A;- a;- c;;# B;- b;"},
		{"for a placeholder", "# A;;None yet.;;# B;", "# A;;- b;;# B;", "# A;;- c;;# B;", "# A;;- b;- c;;# B;"},
		{"one side empties a list", "# A;;- a;", "# A;;None.;", "# A;;- a;- c;", "# A;;- c;"},
		{"for a row of dashes", table + "| - | - |;", table + "|b|1|;", table + "|c|2|;", table + "|b|1|;|c|2|;"},
		{"a new table", "# A;", "# A;;" + table + "|b|1|;", "# A;;" + table + "|c|2|;", "# A;;" + table + "|b|1|;|c|2|;"},
		{"two new sections", "a;", "a;;# B;" + table + "|b|1|;", "a;;# C;" + table + "|c|2|;", "a;;# B;" + table + "|b|1|;;# C;" + table + "|c|2|;"},
		{"two new paragraphs", "a;", "a;;b;", "a;;c;", "a;;b;;c;"},
		{"two new fences", "a;", "a;;```;x;;- b;```;", "a;;```;x;;- c;```;", "a;;```;x;;- b;```;;```;x;;- c;```;"},
		{"neighbours", "- a;- b;", "- A;- b;", "- a;- B;", "- A;- B;"},
		{"both prune", "- a;- b;", "- b;- c;", "- b;- d;", "- b;- c;- d;"},
		{"a row changes beside a new one", table + "|a|1|;", table + "|z|0|;|a|2|;", table + "|a|1|;|b|1|;", table + "|z|0|;|a|2|;|b|1|;"},
		{"new keys", "---;a: 1;---;b;", "---;a: 1;c: 2;---;b;", "---;a: 1;d: 3;---;b;", "---;a: 1;c: 2;d: 3;---;b;"},

		{"both rewrite an item", "- a;", "- b;", "- c;", disputed},
		{"or a paragraph", "a;b;", "A;b;", "a;B;", disputed},
		{"or a placeholder, as prose", "None.;", "b;", "c;", disputed},
		{"rewritten and removed", "- a;- b;", "- A;- b;", "- b;", disputed},
		{"one new field, two values", "a;", "a;;Owner: b;", "a;;Owner: c;", disputed},
		{"an item for a section that is gone", "# A;- a;# B;- b;", "# A;- a;", "# A;- a;# B;- b;- c;", disputed},
		{"a row for a table that is gone", "a;;" + table + "|a|1|;", "a;", "a;;" + table + "|a|1|;|b|2|;", disputed},
		{"two files with no base", "", "- a;", "- b;", disputed},
	})
}

func TestNotesAfterAToolChangedTheLineEndings(t *testing.T) {
	if got := aligner(Notes).merged("# A\r\n- a\r\n", "# A\r\n- a\r\n- b\r\n", "# A\n\n- a\n- c\n"); got != "# A\r\n\r\n- a\r\n- b\r\n- c\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestRoadmap(t *testing.T) {
	const (
		table      = "| Phase | Plans | Status | Note |;|--|--|--|--|;"
		one, two   = "| 1. A | 0/3 | Not started | - |;", "| 2. B | 0/3 | Not started | - |;"
		begun, end = "| 1. A | 1/3 | In Progress | - |;", "| 1. A | 3/3 | Complete | - |;"
	)
	other := strings.NewReplacer("1. A", "2. B").Replace
	noted := func(row, note string) string { return table + strings.Replace(row, "| - |", "| "+note+" |", 1) }
	aligner(Roadmap).check(t, []mergeCase{
		{"neighbouring rows", table + one + two, table + begun + two, table + one + other(end), table + begun + other(end)},
		{"one row", table + one, table + begun, table + end, table + end},
		{"and a note in it", table + one, noted(begun, "slow"), table + end, noted(end, "slow")},
		{"a count of plans", "**Plans**: 3 plans;", "**Plans**: 2/3 plans executed;", "**Plans**: 1/3 plans executed;", "**Plans**: 2/3 plans executed;"},
		{"two notes", table + one, noted(begun, "slow"), noted(end, "fast"), disputed},
		{"two totals", table + one, table + begun, table + "| 1. A | 2/4 | In Progress | - |;", disputed},
		{"two new phases", table + one, table + one + two, table + one + "| 2. C | 0/1 | Planned | - |;", disputed},
	})
}

// A section of the property test is a list or a table of words.
type section struct {
	isTable bool
	entries []string
}

func render(sections []section) string {
	var text strings.Builder
	for i, s := range sections {
		fmt.Fprintf(&text, "## Section %d\n\n", i)
		format := "- %s\n"
		switch {
		case s.isTable:
			text.WriteString("| word |\n|---|\n")
			format = "| %s |\n"
		case len(s.entries) == 0:
			text.WriteString("None yet.\n")
		}
		for _, entry := range s.entries {
			fmt.Fprintf(&text, format, entry)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// drawSide adds, rewrites and removes entries. It reports which of the last
// two it did to each entry of the base.
func drawSide(t *rapid.T, name string, base []section) (side []section, did map[string]string) {
	did = map[string]string{}
	for i, s := range base {
		changed := section{isTable: s.isTable}
		for j := range len(s.entries) + 1 {
			for n := range rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "added") {
				changed.entries = append(changed.entries, fmt.Sprintf("%s-new-%d-%d-%d", name, i, j, n))
			}
			if j == len(s.entries) {
				break
			}
			switch entry := s.entries[j]; rapid.IntRange(0, 9).Draw(t, "change") {
			case 8:
				did[entry] = "removed"
			case 9:
				did[entry], changed.entries = "rewrote", append(changed.entries, name+"-"+entry)
			default:
				changed.entries = append(changed.entries, entry)
			}
		}
		side = append(side, changed)
	}
	return side, did
}

// Nothing that a side wrote is lost or leaves its section, and there is a
// dispute only over an entry that both sides touched.
func TestNotesProperties(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		base := make([]section, rapid.IntRange(1, 3).Draw(t, "sections"))
		for i := range base {
			base[i].isTable = rapid.Bool().Draw(t, "table")
			for j := range rapid.IntRange(0, 4).Draw(t, "entries") {
				base[i].entries = append(base[i].entries, fmt.Sprintf("old-%d-%d", i, j))
			}
		}
		ours, weDid := drawSide(t, "our", base)
		theirs, theyDid := drawSide(t, "their", base)
		touched, rewritten := false, false
		for entry, did := range weDid {
			touched = touched || theyDid[entry] != ""
			rewritten = rewritten || did == "rewrote" && theyDid[entry] == did
		}

		got := aligner(Notes).merged(render(base), render(ours), render(theirs))
		if got == disputed && !touched || got != disputed && rewritten {
			t.Fatalf("%q, %q and %q gave %q", render(base), render(ours), render(theirs), got)
		}
		_, ourText, theirText := Notes([]byte(render(base)), []byte(render(ours)), []byte(render(theirs)))
		ourSections, theirSections := strings.Split(string(ourText), "## ")[1:], strings.Split(string(theirText), "## ")[1:]
		for i := range base {
			wanted := func(entry string) bool { return weDid[entry] == "" && theyDid[entry] == "" }
			for _, entry := range slices.Concat(base[i].entries, ours[i].entries, theirs[i].entries) {
				text := ourSections[i]
				if strings.HasPrefix(entry, "their") {
					text = theirSections[i]
				}
				count := strings.Count(text, " "+entry)
				if wanted(entry) && count != 1 || !wanted(entry) && count != 0 && got != disputed {
					t.Fatalf("%s is %d times in\n%s", entry, count, text)
				}
			}
			if got != disputed && strings.Count(ourSections[i], "\n\n") > 2 {
				t.Fatalf("a blank line splits\n%s", ourSections[i])
			}
		}
	})
}

// A side that changed nothing takes away none of the other's text.
func FuzzNotes(f *testing.F) {
	f.Add("---\na: 1\n---\n# A\n- a\n  b\n", "T\n===\n|a|\n|--|\n|b|\n```\n\n")
	f.Fuzz(func(t *testing.T, base, ours string) {
		_, aligned, _ := Notes([]byte(base), []byte(ours), []byte(base))
		if !slices.Equal(strings.Fields(string(aligned)), strings.Fields(ours)) {
			t.Fatalf("%q became %q", ours, aligned)
		}
	})
}
