package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show progress and what comes next",
		Long:    "It describes HEAD, changes nothing, never waits, and works before init.",
		Example: "gsd-state status\ngsd-state status --explain\ngsd-state status --json --rev HEAD~10",
	}
	flags := cmd.Flags()
	asJSON := defineJSON(cmd)
	explain := flags.Bool("explain", false, "show each phase's state, and the file and line that decided it")
	revision := flags.String("rev", "", "describe the commit `R`")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		s, err := repo.Status(*revision)
		if err != nil {
			return err
		}
		return printResult(s, *asJSON, func(out io.Writer, s status.Status) { printStatus(out, s, *explain) })
	})
	return cmd
}

func printStatus(out io.Writer, s status.Status, explain bool) {
	fmt.Fprintf(out, "%s %s (%s)\n", progressBar(s.Percent, 100, 30), bold.paint(fmt.Sprint(s.Percent, "%")), s.Count())
	printPhases(out, s, explain)
	fmt.Fprintln(out)
	line := func(label string, look style, value string) {
		if value != "" {
			fmt.Fprintf(out, "%s %s\n", look.paint(fmt.Sprintf("%-12s", label)), textfile.Visible(value))
		}
	}
	if u := s.Unmerged; u != nil {
		asked := ""
		if len(u.Questions) > 0 {
			asked = ", and " + notice.Counted(len(u.Questions), "open question")
		}
		line("Unmerged:", yellow, fmt.Sprintf("%s has %d/%d done%s; see `gsd-state report --last`", u.Branch, u.Plans.Completed, u.Plans.Total, asked))
	}
	line("Next:", bold, s.Next.Description)
	isReasonObvious := s.Next.Action == "execute" || s.Phase.State == "unplanned"
	if s.Next.NeedsPerson {
		line("Needs you:", yellow, s.Next.Reason)
	} else if explain || !isReasonObvious {
		line("Why:", bold, s.Next.Reason)
	}
	if s.Next.DoneStatus != "" {
		line("Task:", bold, fmt.Sprintf("%s:%d", s.Next.Path, s.Next.Line))
	} else if s.Lists && s.Next.Plan != "" {
		line("Box:", bold, fmt.Sprintf("%s:%d", s.Next.Path, s.Next.Line))
	}
	command := s.Next.Command
	awaitsAnswer := slices.ContainsFunc(s.Questions, func(q report.Note) bool { return q.Task == s.Next.Plan })
	if len(s.Next.Failures) > 0 || awaitsAnswer {
		command = report.Next{Command: command}.Advice()
	}
	line("Command:", bold, command)
	line("Read:", bold, strings.Join(s.Next.Read, ", "))
	if failures := s.Next.Failures; len(failures) > 0 {
		line("Failed:", red, notice.Counted(len(failures), "time")+" in a row, last "+failures[0].Task)
	}
	for _, running := range runningLines(s.Run, time.Now()) {
		line("Running:", bold, running)
	}
	for _, q := range s.Questions {
		line("Question:", yellow, markdown.Shorten(markdown.OneLine(q.Task+": "+q.Text), questionWidth))
	}
	line("Uncommitted:", yellow, strings.Join(s.Uncommitted, ", "))
	if more := len(s.LeftBehind) - fewLists; more > 0 && !explain {
		line("Left behind:", yellow, fmt.Sprintf("%s, and %d more", strings.Join(s.LeftBehind[:fewLists], ", "), more))
	} else {
		line("Left behind:", yellow, strings.Join(s.LeftBehind, ", "))
	}
	for _, claim := range s.Claims {
		held := claim.Description + ", by " + claim.ClaimedBy
		if age := claim.Age(time.Now()); age != "" {
			held += " for " + age
		}
		line("Claimed:", bold, held)
	}
	if explain {
		printDoubts(out, s.Doubts, len(s.Doubts))
	} else {
		printDoubts(out, s.Doubts, fewDoubts)
	}
	if s.HooksMissed {
		line("Hooks:", yellow, "commits have passed without them; run `gsd-state doctor`")
	}
	if !s.Adopted {
		fmt.Fprintln(out, faint.paint("\nRun `gsd-state init`, and each commit keeps STATE.md as true as this."))
	}
}

// questionWidth keeps a long question from pushing the rest off the screen.
const questionWidth = 300

// fewLists is how many task lists "status" shows one by one. If there are more, the finished lists share one line.
const fewLists = 8

func phaseName(id, name string, isList bool) string {
	if isList {
		return printable(id)
	}
	return "Phase " + strings.TrimSuffix(id+": "+printable(name), ": ")
}

func printPhases(out io.Writer, s status.Status, explain bool) {
	if len(s.Phases) > 0 {
		fmt.Fprintln(out)
	}
	phases := s.Phases
	if s.Lists && !explain && len(phases) > fewLists {
		phases = seq.Filter(phases, func(p status.Phase) bool { return p.State != "complete" })
		if finished := len(s.Phases) - len(phases); finished > 0 {
			fmt.Fprintln(out, green.paint("✓")+faint.paint(fmt.Sprintf("%7s  %s", "", notice.Counted(finished, "finished list"))))
		}
	}
	for _, phase := range phases {
		isCurrent := phase.ID == s.Phase.ID && s.Next.Action != "done"
		fmt.Fprintln(out, phaseLine(phase, s.Lists, isCurrent))
		if explain {
			fmt.Fprintln(out, causeLine(phase))
		}
	}
	if explain && len(s.OutOfScope) > 0 {
		fmt.Fprintln(out, "\nOut of scope:")
		for _, phase := range s.OutOfScope {
			fmt.Fprintf(out, "%s\n%s\n", phaseLine(phase, s.Lists, false), causeLine(phase))
		}
	}
}

func phaseLine(phase status.Phase, isList, isCurrent bool) string {
	count := fmt.Sprintf("%d/%d", phase.Plans.Completed, phase.Plans.Total)
	if phase.Plans.Total == 0 {
		count = "-"
	}
	row := fmt.Sprintf("%7s  %s", count, phaseName(phase.ID, phase.Name, isList)+stateNotes[phase.State])
	switch {
	case isCurrent:
		return bold.paint("→" + row)
	case phase.State == "complete", phase.State == "closed":
		return green.paint("✓") + faint.paint(row)
	}
	return " " + row
}

// stateNotes has the remark to print after a phase's name, for each state that a count such as "3/3" does not
// show.
var stateNotes = map[string]string{
	"unverified": " (not verified)",
	"gaps":       " (has gaps)",
	"human":      " (awaits a person's check)",
	"closed":     " (closed)",
}

// causeLine names the file and line that decided a phase's state.
func causeLine(phase status.Phase) string {
	const indent = "          "
	cause := report.Doubt{Path: phase.Cause.Path, Line: phase.Cause.Line, Message: phase.Reason}
	return indent + phase.State + ", by " + faint.paint(cause.String())
}

// fewDoubts is how many doubts are shown without --explain. An old project can have screens of them.
const fewDoubts = 3

func printDoubts(out io.Writer, doubts []report.Doubt, limit int) {
	label := yellow.paint(fmt.Sprintf("%-12s", "Doubt:"))
	for _, doubt := range doubts[:min(len(doubts), limit)] {
		fmt.Fprintln(out, label, doubt)
	}
	if more := len(doubts) - limit; more > 0 {
		fmt.Fprintf(out, "%s and %d more; see `gsd-state status --explain`\n", label, more)
	}
}

// runningLines returns a line for each attempt of a run that is under way.
func runningLines(run *runlog.Live, now time.Time) (lines []string) {
	if run == nil {
		return nil
	}
	for _, a := range run.Attempts {
		label := markdown.Shorten(markdown.OneLine(a.Task+" "+a.Title), 60)
		line := fmt.Sprintf("%s (attempt %d, by %s, %s)", label, a.Attempt, a.Agent, runlog.Span(now.Sub(a.Began)))
		if a.Log != "" {
			line += "; log " + nearPath(a.Log)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return []string{"between attempts; `gsd-state stop` ends the run"}
	}
	return lines
}
