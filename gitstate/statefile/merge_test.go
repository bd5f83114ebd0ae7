package statefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

const unadopted = "---\nprogress:\n  percent: 0\n---\n\n# State\n\n## Current Position\n\nPhase: 1\nPlan: 1\nStatus: Ready\nLast activity: none\n\nProgress: [    ] 0%\n\n## Decisions\n\nNone.\n"

// version returns a file with so many plans complete, and a row for each letter.
func version(completed int, tasks string) string {
	s := sampleState()
	s.Progress.Completed, s.Progress.Next.Description, s.Rows = completed, fmt.Sprint("Step ", completed), nil
	for i, task := range tasks {
		row := history.NewRow(time.Unix(int64(task), 0), history.Success, string(task))
		row.N = i + 1
		s.Rows = slices.Insert(s.Rows, 0, row)
	}
	return string(Parse([]byte(unadopted)).Update(s))
}

func align(base, ours, theirs string) [3]string {
	b, o, t := Align([]byte(base), []byte(ours), []byte(theirs))
	return [3]string{string(b), string(o), string(t)}
}

func TestAlign(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"both advance", version(1, "a"), version(2, "ab"), version(3, "ac"), version(2, "abc")},
		{"only they do", version(1, "a"), version(1, "a"), version(3, "ac"), version(3, "ac")},
		{"both adopt", unadopted, version(2, "b"), version(3, "c"), version(2, "bc")},
		{"they adopt", unadopted, unadopted, version(3, "c"), version(3, "c")},
		{"nobody adopts", unadopted, unadopted, unadopted, unadopted},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			with := func(text string) string { return strings.ReplaceAll(text, "\n", eol) }
			for i, got := range align(with(c.base), with(c.ours), with(c.theirs)) {
				if got != with(c.want) {
					t.Errorf("%s: version %d is\n%s\nwant\n%s", c.name, i, got, c.want)
				}
			}
		}
	}
}

func TestAlignLeavesDamageAlone(t *testing.T) {
	versions := [3]string{version(1, "a"), version(2, "ab"), version(3, "ac") + "<!-- NEXT_END -->\n"}
	if got := align(versions[0], versions[1], versions[2]); got != versions {
		t.Errorf("got %q", got)
	}
}

// The three come to differ in their prose alone, and each keeps its own.
func TestAlignProperties(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var versions [3]string
		for i := range versions {
			text := unadopted
			if i == 1 || rapid.Bool().Draw(t, "adopted") {
				tasks := rapid.SliceOfDistinct(rapid.RuneFrom([]rune("abcdef")), rapid.ID).Draw(t, "tasks")
				text = version(rapid.IntRange(0, 4).Draw(t, "completed"), string(tasks))
			}
			versions[i] = strings.Replace(text, "None.", fmt.Sprint("Decision ", i), 1)
		}
		aligned := align(versions[0], versions[1], versions[2])
		for i, text := range aligned {
			if strings.Replace(text, fmt.Sprint("Decision ", i), "Decision 0", 1) != aligned[0] {
				t.Fatalf("version %d is\n%s\nand the base\n%s", i, text, aligned[0])
			}
		}
		if problems := Parse([]byte(aligned[1])).Errors(); len(problems) > 0 {
			t.Fatal(problems)
		}
	})
}

// Sound files stay sound, and damaged ones stay as they are.
func FuzzAlign(f *testing.F) {
	f.Add([]byte(version(1, "a")), []byte(version(2, "ab")), []byte(version(3, "ac")))
	f.Add([]byte{}, []byte(unadopted), []byte(version(3, "c")))
	f.Fuzz(func(t *testing.T, base, ours, theirs []byte) {
		_, alignedOurs, alignedTheirs := Align(base, ours, theirs)
		for _, pair := range [][2][]byte{{ours, alignedOurs}, {theirs, alignedTheirs}} {
			if problems := Parse(pair[1]).Errors(); len(problems) > 0 && !bytes.Equal(pair[0], pair[1]) {
				t.Fatalf("%q became %q: %v", pair[0], pair[1], problems)
			}
		}
	})
}
