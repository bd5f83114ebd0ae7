package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// reportSaying has the text wherever a project can put some.
func reportSaying(text string) *Report {
	named := Plan{text, text}
	failure := Event{Time: at("20:10"), Outcome: "FAILURE", ID: text, Text: text}
	attempt := runlog.Event{Kind: runlog.Success, Task: text, Title: text, Agent: text, Message: text, Log: "log", Branches: []string{text}}
	return &Report{
		Runs:    []runlog.Run{{Message: text, Logs: text, Attempts: []runlog.Event{attempt}}},
		Run:     &runlog.Live{Attempts: []runlog.LiveAttempt{{Task: text, Title: text, Agent: text}}},
		Board:   Board{Claims: []board.Item{{Description: "c" + text, ClaimedBy: text}}, CompletedItems: []board.Item{{Description: "c" + text, CompletedBy: text, CompletedAt: at("20:00")}}},
		Project: text, Phases: []Phase{{ID: text, Name: text}}, Next: Next{Action: text, Command: "/" + text, Description: text, Reason: text, NeedsPerson: true},
		Doubts: []Doubt{{Path: text, Message: text}}, Archived: []Phase{{ID: text}},
		Stuck: []Stuck{{named, []Event{failure}}}, LeftBehind: []Plan{named}, Questions: []Note{{Task: "q" + text, Title: text, Text: "?" + text}},
		Tasks: []Task{
			{Plan: named, State: Open},
			{Plan: named, State: Complete, Evidence: Evidence{Checks: []string{text}, TestsChanged: text, AgentNotes: []string{text}}},
			{Plan: named, State: Complete, Evidence: Evidence{Flags: []evidence.Flag{{Kind: "no-work", Path: text, Message: "!" + text}}}},
		},
		Events: []Event{failure}, BurnUp: []Point{{Time: at("20:00"), Written: 1}},
	}
}

func TestTextAddsNoMarkup(t *testing.T) {
	ofLength := strings.NewReplacer("<br>", "", "<details><summary>The rest</summary><p>", "", "</p></details>", "")
	syntax := func(text string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune("<>\"'\x00\x1b\u202e", r) {
				return r
			}
			return -1
		}, ofLength.Replace(string(reportSaying("a"+text).HTML(time.UTC))))
	}
	plain := syntax("plain")
	testenv.Property(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"<script>", `"`, "'", "</title>", "&", "%s", "%m", "\x00", "\x1b", "\u202e", "\n", "é"})
		if text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""); syntax(text) != plain {
			t.Fatal("the page's markup changed")
		}
	})
}

func TestCodeSpansStayInert(t *testing.T) {
	got := string((&Report{LeftBehind: []Plan{{"T1", "`<a>` and `b"}}}).HTML(time.UTC))
	if want := "<span title=\"`&lt;a&gt;` and `b\"><code>&lt;a&gt;</code> and `b</span>"; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s in it", got, want)
	}
}

func TestLongListsAreFolded(t *testing.T) {
	got := string((&Report{LeftBehind: slices.Repeat([]Plan{{"T1", "Title"}}, 1005)}).HTML(time.UTC))
	if strings.Count(got, "<code>T1") != 1000 || !strings.Contains(got, "<summary>993 more") || !strings.Contains(got, "The last 5 are in") {
		t.Errorf("got %s", got)
	}
}

func TestAxisKeepsOrderAndShortensPauses(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var times []time.Time
		for _, seconds := range rapid.SliceOfN(rapid.Int64Range(0, 1e9), 1, 30).Draw(t, "times") {
			times = append(times, time.Unix(seconds, 0))
		}
		a := newAxis(times)
		if !slices.IsSorted(a.places) || a.places[0] != 0 || a.places[len(a.places)-1] != 1 {
			t.Fatalf("places are %v", a.places)
		}
		for _, when := range a.times {
			if back := a.time(a.place(when)); back.Sub(when).Abs() > time.Second {
				t.Fatalf("%v comes back as %v", when, back)
			}
		}
	})
	a := newAxis([]time.Time{at("01:00"), at("01:10"), at("20:00"), at("20:10")})
	if want := []float64{0, 0.2, 0.8, 1}; !slices.Equal(a.places, want) {
		t.Errorf("places are %v, want %v", a.places, want)
	}
}
