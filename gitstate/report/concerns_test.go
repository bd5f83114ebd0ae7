package report

import (
	"slices"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/runlog"
)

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
