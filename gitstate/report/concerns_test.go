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
			{Plan: Plan{ID: "redone"}, State: Complete, Evidence: &Evidence{Agent: "job-1"}},
		},
		Questions: []Note{{Task: "asked"}},
		Run:       &runlog.Live{Attempts: []runlog.LiveAttempt{{Task: "running", Agent: "job-2"}}},
		Work: Work{
			Claims:         []board.Item{{Description: "running: A", ClaimedBy: "job-2"}, {Description: "held: B", ClaimedBy: "ann"}},
			CompletedItems: []board.Item{{Description: "redone: C", CompletedBy: "job-1"}, {Description: "Fix the logo", CompletedBy: "job-1"}},
		},
	}
	expect(t, r.Unconcerned(), func(t Task) string { return t.ID + " " + string(t.State) }, "reverted reopened", "redone complete")
	work := r.UntoldWork()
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
