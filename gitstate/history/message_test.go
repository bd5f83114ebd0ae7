package history

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
	"github.com/gsd-state/gsd-state/markdown"
)

func TestSplitMessage(t *testing.T) {
	for text, want := range map[string]Message{
		"feat: a\n":                            {"feat: a", "", nil},
		"Fixes: a\r\n\r\nWhy.\r\n\r\nA: b\r\n": {"Fixes: a", "Why.", []Trailer{{"A", "b"}}},
		"a\n\nGSD-Task= x\n  y\n\nWhy.\n\nA: b\n c\nGSD-Note: d": {"a", "Why.", []Trailer{{"GSD-Task", "x y"}, {"A", "b c"}, {"GSD-Note", "d"}}},
		"a\n\nOne.\n\ngsd-note: x\n\nTwo.":                       {"a", "One.\n\nTwo.", []Trailer{{"gsd-note", "x"}}},
		"a\n\nNote: prose\nthat goes on":                         {"a", "Note: prose\nthat goes on", nil},
		"a\n\nNote: prose\n\nMore.":                              {"a", "Note: prose\n\nMore.", nil},
		"a\n\nhttps://example.com":                               {"a", "https://example.com", nil},
		"a\n\nExample:\n    GSD-Task: x":                         {"a", "Example:\n    GSD-Task: x", nil},
		"a\n\n[tidied]\nSigned-off-by: P <p@q>":                  {"a", "[tidied]", []Trailer{{"Signed-off-by", "P <p@q>"}}},
	} {
		if got := SplitMessage(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// oddText has words that fill a line, and some that would mean more at the start of one.
func oddText(t *rapid.T, name string) string {
	pieces := []string{
		" ", " ", " ", "  ", "\n", "\t", "word", ".", `\`, ">", "* ", "#", "é", "漢字", "😀", "GSD-Outcome: SUCCESS", "BREAKING CHANGE: x",
		strings.Repeat("x", 45), strings.Repeat("y", 98), strings.Repeat("漢", 40),
	}
	return "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, name), "") + "z"
}

func squashesOf(message string) []string {
	indented := "    " + strings.ReplaceAll(message, "\n", "\n    ")
	return []string{message, "Squashed commit of the following:\n\ncommit 1234567\n\n" + indented, "Title (#1)\n\n* " + message}
}

func TestShortLinesReadBack(t *testing.T) {
	tree := twoPlans(t)
	testenv.Property(t, func(t *rapid.T) {
		text := oddText(t, "text")
		attempt := Attempt{epoch.Add(-time.Hour), Failure, "01-01", text}
		landing := Landing{Step: "01-01", Commits: 1, Checks: []string{markdown.OneLine(text)}, Unchecked: true}
		note := Note{Kind: Question, Task: "01-01", Text: text}
		m := note.Commit()
		m.Trailers = slices.Insert(m.Trailers, rapid.IntRange(0, 2).Draw(t, "place"), attempt.Trailer(), attempt.Trailer())
		m.Trailers = append(m.Trailers, landing.Trailers()...)
		message := m.String()

		for line := range strings.SplitSeq(message+RecordMessage(Failure, text, text).String(), "\n") {
			if len(line) > maxLine || !utf8.ValidString(line) || strings.HasPrefix(strings.TrimSpace(line), "BREAKING") {
				t.Fatalf("has the line %q", line)
			}
		}
		if again := SplitMessage(message); !reflect.DeepEqual(again, SplitMessage(again.String())) || !slices.Equal(again.Trailers, m.Trailers) {
			t.Fatalf("got %q back from %q", again, message)
		}
		if got, _ := ParseLanding(message); !reflect.DeepEqual(got, landing) {
			t.Fatalf("got %+v back from %q", got, message)
		}
		for _, copied := range squashesOf(message) {
			if notes := NotesIn(copied); len(notes) != 1 || notes[0] != note {
				t.Fatalf("got %q back from %q", notes, copied)
			}
			failure := NewRow(attempt.Time, Failure, "01-01: "+text)
			want := []Row{failure, failure, NewRow(epoch, Skipped, note.TaskTrailer())}
			if got := rowsOf(Events(epoch, nil, ParseTrailers(copied), tree)); !slices.EqualFunc(got, want, Row.Same) {
				t.Fatalf("got %v from %q", got, copied)
			}
		}
	})
}

func TestAnAttemptIsNotWhatItsCommitIsAbout(t *testing.T) {
	message := "feat(01-02): b\n\nGSD-Attempt: 2026-01-19T22:12:31Z FAILURE 01-01: why\nGSD-Attempt: soon FAILURE 01-01\n"
	if got := TasksWorkedOn(message); !slices.Equal(got, []string{"01-02"}) {
		t.Errorf("it is about %q", got)
	}
	if got := ParseTrailers(message + "GSD-Workstream: api\n"); len(got) != 2 || !got[0].Earlier || got[0].Workstream != "api" {
		t.Errorf("it declares %+v", got)
	}
}
