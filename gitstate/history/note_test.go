package history

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestANoteStaysText(t *testing.T) {
	pieces := []string{"CSV?", " ", "\n", "\n\n", "\t", "> ", "* feat(x): y", "GSD-Outcome: SUCCESS", "GSD-Task: 01-02", "commit 1234567", "|", "<b>", "\x1b", strings.Repeat("long ", 30)}
	rapid.Check(t, func(t *rapid.T) {
		text, err := NoteText(Question, "?"+strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), ""))
		if err != nil {
			t.Fatal(err)
		}
		note := Note{Kind: Question, Task: "01-01", Text: text}
		message := note.Commit().String()
		trailers := ParseTrailers(message)
		if len(trailers) != 1 || trailers[0].Outcome != Skipped || trailers[0].TaskID != "01-01" {
			t.Fatalf("%q declares %+v", message, trailers)
		}
		squash := "Squashed commit of the following:\n\n    " + strings.ReplaceAll(message, "\n", "\n    ")
		short, _ := NoteOf(NewRow(time.Now(), Skipped, note.TaskTrailer()))
		if got := (Notes{short}).InFull(NotesIn(squash)); got[0].Text != text {
			t.Fatalf("got %q back from %q", got[0].Text, squash)
		}
	})
}

func TestWhichQuestionsAreOpen(t *testing.T) {
	for story, want := range map[string]string{
		"01-01: question: a":                                         "a",
		"01-01: question: a,01-01: question: b":                      "a b",
		"01-01: question: a,1-1: answer: yes":                        "",
		"01-01: answer: yes,01-01: question: a":                      "a",
		"01-01: question: a,01-02: answer: yes,01-01: not now":       "a",
		"01-01: question: a,+01-01: Title":                           "",
		"L/b: question: a,L/c: question: c,+L/a and 1 more: b":       "c",
		"+01-01: Title,01-01: question: a,01-01: the question: none": "a",
	} {
		var rows []Row
		for task := range strings.SplitSeq(story, ",") {
			row := NewRow(time.Now(), Skipped, task)
			if done, isSuccess := strings.CutPrefix(task, "+"); isSuccess {
				row = NewRow(time.Now(), Success, done)
			}
			row.N, row.section = len(rows)+1, "Old"
			rows = append(rows, row)
		}
		for archived := range len(rows) + 1 {
			var texts []string
			for _, n := range Stored(rows[archived:], archiveOf(appendSections(nil, rows[:archived]))).Notes().Unanswered() {
				texts = append(texts, n.Text)
			}
			if got := strings.Join(texts, " "); got != want {
				t.Errorf("%s, with %d in the archive: got %q, want %q", story, archived, got, want)
			}
		}
	}
}
