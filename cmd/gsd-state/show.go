package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show TASK",
		Short: "Show the evidence for one task: flags, checks, commits and cost",
		Long: "It reads all of that from git, so it works in any clone, and before init. It ends with the\n" +
			"git commands that show the task's change and revert it.",
		Example: "gsd-state show 02-01\ngsd-state show T014 --json",
		Args:    argCount(1, 1),
	}
	asJSON := defineJSON(cmd)
	cmd.RunE = onRepo(func(repo *gitstate.Repo, args []string) error {
		detail, err := repo.Show(args[0])
		if err != nil {
			return err
		}
		return printResult(detail, *asJSON, printDetail)
	})
	return cmd
}

func printDetail(out io.Writer, s report.Detail) {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n\n", bold.paint(planLabel(s.Plan)), standingOf(s.Task))
	field := func(label string, look style, values ...string) {
		const width, most = 10, 30
		if more := len(values) - most; more > 1 {
			values = append(values[:most:most], fmt.Sprintf("and %d more; see --json", more))
		}
		if value := strings.Join(values, "\n"); value != "" {
			fmt.Fprintf(&text, "%s%s\n", look.paint(fmt.Sprintf("%-*s", width, label)), indented(value, width))
		}
	}
	for _, flag := range s.Flags {
		field("Flag:", red, string(flag.Kind)+"  "+flag.String())
	}
	for _, note := range s.Notes {
		field(strings.ToUpper(note.Kind[:1])+note.Kind[1:]+":", yellow, printable(note.Text))
	}
	if s.TestsChanged != "" {
		field("Tests:", yellow, "changed: "+s.TestsChanged)
	}
	if len(s.PutBack) > 0 {
		field("Before:", yellow, "the checks fail with these files as they were: "+strings.Join(s.PutBack, ", "))
	}
	if s.OldCheckLog != "" {
		field("", bold, faint.paint(printable(s.OldCheckOutput)))
		field("Log:", bold, nearPath(s.OldCheckLog))
	}
	for _, note := range s.AgentNotes {
		field("Note:", bold, note)
	}
	var failures, commits []string
	for _, e := range s.Events {
		if e.Outcome.Failed() {
			failures = append(failures, faint.paint(dayAndTime(e.Time))+"  "+markdown.OneLine(cmp.Or(e.Text, string(e.Outcome))))
		}
	}
	for i, commit := range s.Commits {
		commits = append(commits, commit[:7]+" "+s.Subjects[i])
	}
	field("Failed:", bold, failures...)
	switch {
	case s.IsChecked():
		field("Passed:", green, s.Checks...)
	case s.Unchecked:
		field("Checks:", yellow, append([]string{"unchecked: " + report.BlindChecks}, s.Checks...)...)
	case s.NeverChecked():
		field("Passed:", yellow, "no check has seen it")
	}
	if s.Partial {
		field("Doubt:", yellow, "this clone is shallow, so commits, flags and checks may be missing; run `git fetch --unshallow`")
	}
	field("Agent:", bold, s.Agent)
	field("Cost:", bold, s.Cost())
	field("Commits:", bold, commits...)
	field("Size:", bold, s.Size())
	field("Files:", bold, seq.Map(s.Files, textfile.Visible)...)
	field("With:", bold, markdown.Shorten(markdown.OneLine(strings.Join(s.With, ", ")), 200))
	field("Diff:", bold, s.Diff)
	field("Revert:", bold, s.Revert)
	if s.State == report.Complete && s.Agent != "" {
		field("Redo:", bold, printable("gsd-state reject "+shell.Word(s.ID)+" -m WHY"))
	}
	fmt.Fprintln(out, strings.TrimRight(text.String(), "\n"))
}

// standingOf describes a task's state, as in "complete since 19 Jan 2026 22:17, after 2 attempts and 1h 05m".
func standingOf(s report.Task) string {
	text := string(s.State)
	if s.State == report.Complete && !s.Last.IsZero() {
		text += " since " + s.Last.Local().Format("2 Jan 2006 15:04")
	}
	if s.Attempts > 0 {
		text += ", after " + notice.Counted(s.Attempts, "attempt")
	}
	if s.Attempts > 0 && s.Seconds > 0 {
		text += " and " + report.Span(s.Took())
	}
	return text
}
