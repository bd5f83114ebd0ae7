package history

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestParseRow(t *testing.T) {
	for _, c := range []struct{ line, want, problem string }{
		{line: "| 17 | 2026-01-19 14:40:51 UTC | FAILURE | 02-02: tests time out |", want: "17 14:40:51 FAILURE 02-02: tests time out"},
		{line: "|3|2026-01-19 14:40:51|success|x|", want: "3 14:40:51 SUCCESS x"},
		{line: "| 3 | 2026-01-19T15:40:51+01:00 | Retry | a &#124; b |", want: "3 14:40:51 RETRY a | b"},
		{line: `| 3 | 2026-01-19 14:40:51 utc | SKIPPED | a \| b |`, want: "3 14:40:51 SKIPPED a | b"},
		{line: "| 3 | 2026-01-19 14:40:51 UTC | SUCCESS |", problem: "it is not"},
		{line: "| 0 | 2026-01-19 14:40:51 UTC | SUCCESS | x |", problem: "not a row number"},
		{line: "| 99999999999 | 2026-01-19 14:40:51 UTC | SUCCESS | x |", problem: "not a row number"},
		{line: "| 3 | yesterday | SUCCESS | x |", problem: "not a time"},
		{line: "| 3 | 2026-01-19 14:40:51 UTC | DONE | x |", problem: "not an outcome"},
	} {
		row, err := ParseRow(c.line)
		if err != nil {
			if c.problem == "" || !strings.Contains(err.Error(), c.problem) {
				t.Errorf("%s: %v", c.line, err)
			}
			continue
		}
		number, _, _ := strings.Cut(row.String()[2:], " ")
		if got := strings.Join([]string{number, row.Time.Format(time.TimeOnly), string(row.Outcome), row.Task}, " "); got != c.want {
			t.Errorf("%s is %q, want %q", c.line, got, c.want)
		}
	}
}

func TestZonelessRowStaysAsWritten(t *testing.T) {
	const line = "| 3 | 2026-01-19 14:40:51 | SUCCESS | 01-01: **Old** style |"
	if row, _ := ParseRow(line); row.String() != line || row.Zoned() {
		t.Errorf("it became %s", row)
	}
}

func TestParseOutcome(t *testing.T) {
	if outcome, err := ParseOutcome("aBorted"); outcome != Aborted || err != nil {
		t.Errorf("got %q, %v", outcome, err)
	}
	if _, err := ParseOutcome("done"); !errors.Is(err, ErrUnknownOutcome) {
		t.Errorf("got %v", err)
	}
}

func TestFailures(t *testing.T) {
	var rows []Row
	for _, cells := range [][2]string{{"RETRY", "2-1: b"}, {"SUCCESS", "02-02"}, {"FAILURE", "02-01: a"}, {"SKIPPED", "02-01"}, {"FAILURE", "02-01"}} {
		rows = append(rows, NewRow(epoch, Outcome(cells[0]), cells[1]))
	}
	for id, want := range map[string]int{"02-01": 2, "02-02": 0, "02-03": 0} {
		if got := len(Failures(rows, id)); got != want {
			t.Errorf("%s has failed %d times in a row, want %d", id, got, want)
		}
	}
}

// Any task at any time makes an withoutControls row that reads back as the same.
func FuzzNewRow(f *testing.F) {
	for _, task := range []string{"", "02-01: plain", `a | b \| c \`, "<!-- HISTORY_END -->", "\x1b[2J\r\n\u202e", "&lt; &#124; &amp;", "`|`", "\xff", strings.Repeat("é ", 200)} {
		f.Add(task, epoch.Unix())
	}
	f.Add("far", int64(1)<<60)
	f.Add("before", int64(-1))
	f.Fuzz(func(t *testing.T, task string, seconds int64) {
		row := NewRow(time.Unix(seconds, 0), Retry, task)
		row.N = 1
		line := row.String()
		if strings.Count(line, "|") != 5 || strings.Contains(line, "<") || strings.ContainsFunc(line, unicode.IsControl) || utf8.RuneCountInString(row.Task) > maxTask {
			t.Fatalf("%q is not withoutControls", line)
		}
		if read, err := ParseRow(line); err != nil || !read.Same(row) || read.String() != line {
			t.Fatalf("%q reads back as %q, %v", line, read.Task, err)
		}
	})
}

// A row that someone else wrote is the same row once we have written it.
func FuzzParseRow(f *testing.F) {
	f.Add("| 17 | 2026-01-19 14:40:51 UTC | FAILURE | 02-02: tests time out |")
	f.Add(`3|2026-01-19T15:40:51.5+01:00|retry|a \| b\`)
	f.Fuzz(func(t *testing.T, line string) {
		row, err := ParseRow(line)
		if err != nil {
			return
		}
		if read, err := ParseRow(row.String()); err != nil || read.N != row.N || !read.Same(row) {
			t.Fatalf("%q reads back as %q, %v", row, read, err)
		}
	})
}
