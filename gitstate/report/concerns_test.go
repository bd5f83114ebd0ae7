package report

import (
	"slices"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestEachTaskIsToldOnce(t *testing.T) {
	r := Report{
		Tasks: []Task{
			{Plan: Plan{ID: "redone"}, State: Reopened},
			{Plan: Plan{ID: "asked"}, State: Reopened},
			{Plan: Plan{ID: "reverted"}, State: Reopened},
			{Plan: Plan{ID: "redone"}, State: Complete, Evidence: Evidence{Agent: "job-1"}},
		},
		Questions: []Note{{Task: "asked"}},
		Run:       &runlog.Live{Attempts: []runlog.LiveAttempt{{Task: "running", Agent: "job-2"}}},
		Board: Board{
			Claims:         []board.Item{{Description: "running: A", ClaimedBy: "job-2"}, {Description: "held: B", ClaimedBy: "ann"}},
			CompletedItems: []board.Item{{Description: "redone: C", CompletedBy: "job-1"}, {Description: "Fix the logo", CompletedBy: "job-1"}},
		},
	}
	expect(t, r.unconcerned(), func(t Task) string { return t.ID + " " + string(t.State) }, "reverted reopened", "redone complete")
	work := r.BoardOutsideRuns()
	expect(t, slices.Concat(work.Claims, work.CompletedItems), func(i board.Item) string { return i.Description }, "held: B", "Fix the logo")
}

func TestStuckTaskHasTheLogOfItsLastFailure(t *testing.T) {
	run := runlog.Run{Last: at("20:30"), Attempts: []runlog.Event{
		{Kind: runlog.Failure, Task: "T1", Log: "first.log"},
		{Kind: runlog.Aborted, Task: "T1", Log: "second.log"},
		{Kind: runlog.Failure, Task: "T2", Log: "other.log"},
	}}
	for failed, want := range map[string][]string{"20:20": {"second.log"}, "20:40": nil} {
		r := Report{Runs: []runlog.Run{run}, Stuck: []Stuck{{Plan{ID: "T1"}, []Event{{Time: at(failed), Text: "no luck"}}}}}
		var logs []string
		for _, line := range r.Concerns(time.UTC)[0].Items[0].Lines {
			if line.IsFile {
				logs = append(logs, line.Text)
			}
		}
		if !slices.Equal(logs, want) {
			t.Errorf("a failure at %s has the logs %q, want %q", failed, logs, want)
		}
	}
}

func TestStuckTaskHasTheAgentsLastWords(t *testing.T) {
	const reason = "the agent committed nothing"
	strike := func(when, words string) runlog.Event {
		return runlog.Event{Kind: runlog.Failure, Task: "T1", Time: at(when), Seconds: 60, Message: runlog.Quote(reason, words)}
	}
	for name, c := range map[string]struct {
		ending runlog.Ending
		rows   []string
	}{
		"the run has recorded both":    {runlog.Left, []string{"20:10", "20:20"}},
		"the run has recorded neither": {runlog.Running, nil},
		"the run has recorded one":     {runlog.Running, []string{"20:10"}},
	} {
		r := Report{Runs: []runlog.Run{{
			Ending: c.ending, Last: at("20:30"), Attempts: []runlog.Event{strike("20:10", "no schema"), strike("20:20", "no table")},
			Left: []runlog.Event{{Kind: runlog.Parked, Task: "T1"}},
		}}}
		var rows []Event
		for _, when := range c.rows {
			rows = append(rows, Event{Time: at(when), Text: reason})
			r.Stuck = []Stuck{{Plan{ID: "T1"}, rows}}
		}
		t.Run(name, func(t *testing.T) {
			items := r.Concerns(time.UTC)[0].Items
			expect(t, items, func(item Item) string { return item.Remark }, "failed 2 times in a row, and was parked")
			expect(t, items[0].Lines, func(l Line) string { return l.Text }, reason+"; it said: no schema", reason+"; it said: no table")
		})
	}
}

func TestKeptFoldersOfEveryRunAreNamed(t *testing.T) {
	var first, second runlog.Run
	first.Add(runlog.Event{Kind: runlog.Success, Task: "T1", Kept: "one"})
	second.Add(runlog.Event{Kind: runlog.Note, Task: "T2", Kept: "two"})
	r := Report{Runs: []runlog.Run{first, second}, Next: Next{task: "T2"}}
	concerns := r.Concerns(time.UTC)
	expect(t, concerns[0].Items, func(item Item) string { return item.Tasks[0].ID + " " + item.Lines[0].Text }, "T2 two", "T1 one")
	if r.IsNextAmong(concerns) {
		t.Error("a kept folder hides what is next")
	}
}
