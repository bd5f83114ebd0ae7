package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

func runTitle(run runlog.Run) string {
	return fmt.Sprintf("Run of %s, %s: %s", dayAndTime(run.Started), runlog.Span(run.Last.Sub(run.Started)), markdown.OneLine(run.State()))
}

// printRunSummary prints the report on a run that has just ended.
func printRunSummary(out io.Writer, run runlog.Run, isOnto bool) {
	r, err := lastReport()
	if err != nil {
		say("warning: the summary lacks what git knows, flags too: " + err.Error())
		r = &report.Report{}
	}
	r.Runs = []runlog.Run{run}
	// Add the run's successes that the report from git lacks: planning and verifying complete no plan.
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
	printDone(out, r)
	fmt.Fprintf(out, "\nLogs: %s\n", nearPath(run.Logs))
	printNextCommands(out, run, r, isOnto)
	if run.Unchecked != "" {
		fmt.Fprintf(out, "\n%s\n", yellow.paint("Warning: "+run.Unchecked+"."))
	}
}

// A suggestion is a command for the user, and what it is good for.
type suggestion struct{ command, purpose string }

// printNextCommands names the two or three commands that a person most likely wants after a run.
func printNextCommands(out io.Writer, run runlog.Run, r *report.Report, isOnto bool) {
	var next []suggestion
	landed := len(run.Only(runlog.Success)) > 0
	if landed {
		next = append(next, suggestion{"gsd-state show TASK", "read a task's work; `gsd-state reject TASK -m WHY` has it done again"})
	}
	if len(r.Questions)+len(run.LeftAs(runlog.Parked)) > 0 {
		next = append(next, suggestion{"gsd-state answer TASK -m TEXT", "then `gsd-state run` takes it up again"})
	} else if run.Ending != runlog.Done {
		next = append(next, suggestion{"gsd-state run", "go on"})
	}
	if landed && isOnto {
		next = append(next, howToTake(run.Branch))
	}
	if len(next) < 3 {
		next = append(next, suggestion{"gsd-state report --last", "see this again"})
	}
	if len(next) < 2 {
		next = append(next, suggestion{"gsd-state clean", "remove what runs have left"})
	}
	fmt.Fprintln(out, "\nNext:")
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, s := range next {
		fmt.Fprintf(table, "  %s\t# %s\n", printable(s.command), s.purpose)
	}
	_ = table.Flush() // the run's work has landed, whether or not the summary can be printed
}

// howToTake suggests the command that merges or pushes the branch of `run --onto`.
func howToTake(branch string) suggestion {
	advice := suggestion{"git merge " + shell.Word(branch), "take the work"}
	_ = inGit(func(repo *git.Repo) error { // if the repository cannot be opened, suggest the merge
		if repo.Config("remote.origin.url") != "" {
			compare := "gsd-state compare " + shell.Word(cmp.Or(repo.Branch(), "HEAD"))
			advice = suggestion{"git push -u origin " + shell.Word(branch), "`" + compare + "` writes the pull request's text"}
		}
		return nil
	})
	return advice
}

func lastReport() (*report.Report, error) {
	repo, err := gitstate.Open(".", nil) // the run has printed any warnings already
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return repo.LastReport()
}
