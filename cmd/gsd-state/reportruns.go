package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// printRuns adds what only a run knows. Its tasks are in the rest of the report.
func printRuns(out io.Writer, runs []runlog.Run) {
	for _, run := range runs {
		fmt.Fprintf(out, "\n%s\n  %s; logs in %s\n", runTitle(run), run.Headline(), nearPath(run.Logs))
	}
}

func runTitle(run runlog.Run) string {
	return fmt.Sprintf("Run of %s, %s: %s", run.Started.Local().Format(reportTime), runlog.Span(run.Last.Sub(run.Started)), markdown.OneLine(run.State()))
}

// printRunSummary is the report on a run that has just ended.
func printRunSummary(out io.Writer, run runlog.Run) {
	r, err := reportSince(run.Started)
	if err != nil {
		say("warning: the summary lacks what git knows, flags too: " + err.Error())
		r = &report.Report{}
	}
	r.Runs = []runlog.Run{run}
	// What a person completed meanwhile is not the run's.
	r.Tasks = slices.DeleteFunc(r.Tasks, func(t report.Task) bool {
		return t.Agent == "" && !slices.ContainsFunc(run.Attempts, func(e runlog.Event) bool { return e.Task == t.ID })
	})
	// Planning and verifying complete no plan, so git may not tell of them.
	for _, e := range run.Only(runlog.Success) {
		if !slices.ContainsFunc(r.Tasks, func(t report.Task) bool { return t.ID == e.Task }) {
			r.Tasks = append(r.Tasks, report.Task{
				Plan: report.Plan{ID: e.Task, Title: e.Title}, State: report.Done, Attempts: e.Attempt, Last: e.Time, Seconds: int64(e.Seconds),
			})
		}
	}
	slices.SortStableFunc(r.Tasks, func(a, b report.Task) int { return a.Last.Compare(b.Last) })
	fmt.Fprintf(out, "%s\n%s; now at %s\n", bold.paint(runTitle(run)), run.Headline(), run.Plans)
	printConcerns(out, r.Concerns(time.Local), false)
	printReportTasks(out, r)
	fmt.Fprintf(out, "\nLogs: %s\n", nearPath(run.Logs))
}

func reportSince(start time.Time) (*report.Report, error) {
	repo, err := gitstate.Open(".", nil) // the run has given the warnings
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return repo.Report(report.Options{Since: start})
}
