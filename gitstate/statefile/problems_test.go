package statefile

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const sampleRow = "| 1 | 2026-01-19 14:32:05 UTC | SUCCESS | A |\n"

// marked expands "[A" and "A]" on lines of their own to markers.
func marked(src string) []byte {
	lines := strings.Split(src, "\n")
	for i, line := range lines {
		if name, ok := strings.CutPrefix(line, "["); ok {
			lines[i] = "<!-- " + name + "_START -->"
		} else if name, ok := strings.CutSuffix(line, "]"); ok {
			lines[i] = "<!-- " + name + "_END -->"
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

func TestErrorsAreFoundAndMended(t *testing.T) {
	for src, want := range map[string]string{
		"[A\nA]\n[B\nB]": "",
		"```\n[A\n<<<<<<< x\n```\nTitle\n=======\n":    "",
		"---\na: 1\n---\n---\n## Notes\nKey: x\n---":   "",
		"---\na: 1\n---\n\n---\n\nOwner: me\n\n---":    "",
		"[HISTORY\n| - | - | - | none yet |\nHISTORY]": "",
		"x\n[A":                 "2 has no",
		"x\nA]":                 "2 has no",
		"A]\nx\n[A":             "1 comes before",
		"[A\n[B\nB]\nA]":        "2 nested",
		"[A\n[B\nA]\nB]":        "2 nested",
		"[A\nA]\n[A\nA]":        "3 repeated",
		"[NEXT\n## Mine\nNEXT]": "2 a heading",
		"<<<<<<< a\nx\n||||||| b\n=======\ny\n>>>>>>> c": "1 conflict",
		"<<<<<<< a\nx":                        "1 conflict",
		"---\na: 1\n---\n\n---\nb: 2\n---\nx": "5 second frontmatter",
		"---\ngsd_state_version: 1\n---\nx\ngsd_state_version: 1": "5 second frontmatter",
		"\xff\xfex\x00": "1 NUL",
		"[HISTORY\n" + sampleRow + sampleRow + "| 2 | x |\nHISTORY]": "3 repeated;4 malformed",
	} {
		problems := Parse(marked(src)).Errors()
		wanted := strings.FieldsFunc(want, func(r rune) bool { return r == ';' })
		if len(problems) != len(wanted) {
			t.Errorf("%q: got %v, want %q", src, problems, want)
			continue
		}
		for i, p := range problems {
			if line, what, _ := strings.Cut(wanted[i], " "); fmt.Sprint(p.Line) != line || !strings.Contains(p.What, what) {
				t.Errorf("%q: got %v, want %q", src, p, wanted[i])
			}
		}
		mended, _ := Mend(marked(src))
		checkUpdate(t, mended)
	}
}

func TestALeftoverClosingMarkerOnlyWarns(t *testing.T) {
	f := Parse([]byte("x\n>>>>>>> side\n"))
	if errors, warnings := f.Errors(), f.Warnings(); len(errors) != 0 || len(warnings) != 1 || warnings[0].Line != 2 {
		t.Errorf("got %v and %v", errors, warnings)
	}
	if mended, _ := Mend(f.Bytes()); string(mended.Bytes()) != "x\n" {
		t.Errorf("mended to %q", mended.Bytes())
	}
}

func TestMendJoinsStackedFrontmatter(t *testing.T) {
	mended, _ := Mend([]byte("---\na: new\n---\n\n---\na: old\nb:\n  c: kept\n---\nProse.\n"))
	if got := string(mended.Bytes()); got != "---\na: new\nb:\n  c: kept\n---\nProse.\n" {
		t.Errorf("got %q", got)
	}
}

func TestMendDeletesNoProse(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		src, prose := document(t, "<!-- NEXT_START -->\nRead: x", "<!-- NEXT_END -->", "<!-- OTHER_END -->", "<!-- THIRD_START -->",
			"<!-- HISTORY_END -->\n", "<<<<<<< a\nPhase: 1\n=======\nPhase: 2\n>>>>>>> b")
		if len(Parse([]byte(src)).Errors()) == 0 {
			return
		}
		if mended, _ := Mend([]byte(src)); !mended.IsBlank() {
			checkProse(t, prose, checkUpdate(t, mended))
		}
	})
}
