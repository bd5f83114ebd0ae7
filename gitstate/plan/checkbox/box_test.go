package checkbox

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestWhatIsABox(t *testing.T) {
	for line, want := range map[string]string{
		"- [ ] T012 [P] [US1] Add it":  "T012: Add it",
		"* [X] **T-012** Add it":       "T-012: Add it",
		"1. [-] 1.2 (P) Add it":        "1.2: Add it",
		"\t+ [~] 3. Add it":            "3: Add it",
		"- [ ] [P] T039a: Add it":      "T039a: Add it",
		"- [ ] 3 retries for S3":       "3-retries-for-s3: 3 retries for S3",
		"- [x]* 依存を追加":                 "依存を追加: 依存を追加",
		"- [ ] $(rm) | <b>":            "rm-b: $(rm) | <b>",
		"- [P] tasks = other files":    "",
		"- [x](link) and [ ](another)": "",
		"<!--\n- [ ] Hidden\n-->":      "",
		"- [?] Unknown":                "passed over",
		"\x1b[1m- [ ] Coloured":        "passed over",
		"- [b] A letter":               "passed over",
		"- [WIP] A word":               "passed over",
		"- [Story] label, [1] note":    "",
		"- [ ][P] T2 Tight":            "passed over",
		"- T2 [ ] After its id":        "passed over",
		"1.1 [ ] No bullet":            "passed over",
		"| T2 | [ ] | A table |":       "passed over",
		"- ⬜ A picture":                "passed over",
		"- [FAILED] T2 A word":         "passed over",
		"Write `[ ]` or [ ] to open":   "",
		"- [] Empty":                   "passed over",
		"-[ ] Tight":                   "passed over",
		"> - [ ] Quoted":               "passed over",
		"### [ ] A heading":            "passed over",
		"- [ ]":                        "passed over",
	} {
		got, text := "", Parse([]byte(line))
		if len(text.Boxes) > 0 {
			got = text.Boxes[0].ID + ": " + text.Boxes[0].Title
		} else if len(text.Unknown) > 0 {
			got = "passed over"
		}
		if got != want {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}

// list writes a box for each line that is no heading. A line may start with its mark.
func list(lines ...string) []byte {
	var text strings.Builder
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "x "):
			line = "- [x]" + line[1:]
		default:
			line = "- [ ] " + line
		}
		text.WriteString(line + "\n")
	}
	return []byte(text.String())
}

func TestWhichBoxIsWhich(t *testing.T) {
	for name, c := range map[string]struct {
		was, is []string
		want    []int
	}{
		"renumbered":             {[]string{"1. Build", "2. Ship"}, []string{"1. Design", "2. Build", "3. Ship"}, []int{None, 0, 1}},
		"twins by heading":       {[]string{"# A", "Test"}, []string{"# B", "Test", "# A", "x Test"}, []int{None, 0}},
		"twins by neighbour":     {[]string{"Log in", "Test"}, []string{"Pay", "Test", "Log in", "x Test"}, []int{None, None, 0, 1}},
		"twins, heading edited":  {[]string{"# A", "Log in", "x Test", "Pay", "Test"}, []string{"# A!", "Pay", "Test"}, []int{2, 3}},
		"twins by state":         {[]string{"x Test", "Test", "Test"}, []string{"Test", "Test"}, []int{1, 2}},
		"twins by id":            {[]string{"T1 Test", "T2 Test", "T3 Test"}, []string{"T1 Test", "x T3 Test"}, []int{0, 2}},
		"a hash is appended":     {[]string{"Add it", "Ship"}, []string{"x Add it a1b2c3d", "Ship"}, []int{0, 1}},
		"reworded with its id":   {[]string{"T1 Light the kiln"}, []string{"T0 Sweep", "T1 Light our gas kiln with the match"}, []int{None, 0}},
		"a section is put first": {[]string{"# 1. Login", "1.1 Test"}, []string{"# 1. Signup", "1.1 Test", "# 2. Login", "2.1 Test"}, []int{None, 0}},
		"a parent is put first":  {[]string{"1. Login", "1.1 Test"}, []string{"1. Signup", "1.1 Test", "2. Login", "2.1 Test"}, []int{None, None, 0, 1}},
		"twins, and no sign":     {[]string{"# A", "T1 Test"}, []string{"# B", "T1 Test", "# C", "T2 Test"}, []int{None, None}},
		"a like one has its id":  {[]string{"T1 Create the User model"}, []string{"T1 Create the Role model", "T2 Create the User model too"}, []int{None, 0}},
		"another with its id":    {[]string{"1. Build"}, []string{"1. Design"}, []int{None}},
		"another in its place":   {[]string{"Add the test for A"}, []string{"Add the test for B"}, []int{None}},
	} {
		if got := match(Parse(list(c.was...)), Parse(list(c.is...)), false).earlier; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCompare(t *testing.T) {
	for name, c := range map[string]struct {
		was, is []string
		want    string
	}{
		"reworded and ticked":          {[]string{"x Old one", "Write the parser"}, []string{"x Write the new parser"}, "done [0] reopened [] +[] -[0]"},
		"a section is put first":       {[]string{"# 1. Login", "x 1.1 Test"}, []string{"# 1. Signup", "1.1 Test", "# 2. Login", "x 2.1 Test"}, "done [] reopened [] +[0] -[]"},
		"a ticked box is reworded":     {[]string{"x One", "Two"}, []string{"x Quite another", "Two"}, "done [] reopened [] +[] -[]"},
		"a ticked twin of an open box": {[]string{"T1 Build"}, []string{"x T1 Build", "T1 Build"}, "done [] reopened [] +[0] -[]"},
		"one goes, another comes":      {[]string{"One", "Two"}, []string{"One", "# B", "x Three"}, "done [1] reopened [] +[1] -[1]"},
		"a tick moves between twins":   {[]string{"# A", "x Test", "# B", "Test"}, []string{"# A", "Test", "# B", "x Test"}, "done [1] reopened [0] +[] -[]"},
	} {
		d := Compare(Parse(list(c.was...)), Parse(list(c.is...)))
		if got := fmt.Sprintf("done %v reopened %v +%v -%v", d.Completed, d.Reopened, d.Added, d.Removed); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRemarkedIsParse(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"- [ ] a", "- [x] a", "- [?] a", "- [~] b", "  - [X] b", "# [ ] a", "```````"}), 3, 3)
	testenv.Property(t, func(t *rapid.T) {
		was, is := []byte(strings.Join(lines.Draw(t, "was"), "\n")), []byte(strings.Join(lines.Draw(t, "is"), "\n"))
		if got, want := Parse(was).Remarked(is), Parse(is); got != nil && (!reflect.DeepEqual(got.Boxes, want.Boxes) || !bytes.Equal(got.marks, want.marks)) {
			t.Fatalf("got %+v, want %+v", got.Boxes, want.Boxes)
		}
	})
}

func FuzzList(f *testing.F) {
	f.Add([]byte("- [ ] 1. a\n  - [x]* 1.1 (P) b\n- [?] c\n- [ ] 1. a\n"), []byte("# A\n- [x] 1. a\n"))
	f.Fuzz(func(t *testing.T, content, other []byte) {
		boxes := Parser(Parse).File(content)
		all := make([]int, len(boxes.Boxes))
		for i := range all {
			all[i] = i
		}
		ticked := Parser(Parse).File(boxes.Tick(content, all))
		if !slices.EqualFunc(boxes.Boxes, ticked.Boxes, func(a, b Box) bool { return a.ID == b.ID && a.Line == b.Line }) {
			t.Errorf("ticking changed the boxes from %v to %v", boxes.Boxes, ticked.Boxes)
		}
		earlier := slices.DeleteFunc(Compare(boxes, Parser(Parse).File(other)).Earlier, func(j int) bool { return j == None })
		if slices.Sort(earlier); len(slices.Compact(slices.Clone(earlier))) != len(earlier) {
			t.Errorf("a box is paired twice: %v", earlier)
		}
	})
}
