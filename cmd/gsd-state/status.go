package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func statusCommand() command {
	return command{
		name:    "status",
		summary: "Show progress and what comes next",
		details: "It describes HEAD, changes nothing, never waits, and works before init.",
		example: "gsd-state status\ngsd-state status --json --rev HEAD~10",
		define: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print JSON")
			revision := flags.String("rev", "", "describe the commit `R`")
			return func([]string) error {
				return inRepo(func(repo *gitstate.Repo) error {
					status, err := repo.Status(*revision)
					switch {
					case err != nil:
						return err
					case *asJSON:
						return printJSON(status)
					}
					_, err = fmt.Print(drawStatus(status))
					return err
				})
			}
		},
	}
}

func drawStatus(s gitstate.Status) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s (%d/%d plans)\n", progressBar(s.Plans.Completed, s.Plans.Total, 30), bold.paint(fmt.Sprint(s.Percent, "%")), s.Plans.Completed, s.Plans.Total)
	if len(s.Phases) > 0 {
		text.WriteString("\n")
	}
	for _, phase := range s.Phases {
		text.WriteString(drawPhase(phase, phase.ID == s.Phase.ID && s.Next.Action != "done"))
	}
	text.WriteString("\n")
	line := func(label string, look style, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s %s\n", look.paint(fmt.Sprintf("%-12s", label)), printable(value))
		}
	}
	line("Next:", bold, s.Next.Description)
	line("Command:", bold, s.Next.Command)
	line("Read:", bold, strings.Join(s.Next.Read, ", "))
	if failures := s.Next.Failures; len(failures) > 0 {
		line("Failed:", red, counted(len(failures), "time")+" in a row, last "+failures[0].Task)
	}
	line("Uncommitted:", yellow, strings.Join(s.Uncommitted, ", "))
	line("Left behind:", yellow, strings.Join(s.LeftBehind, ", "))
	for _, claim := range s.Claims {
		line("Claimed:", bold, strings.TrimSuffix(fmt.Sprintf("%s, by %s for %s", claim.Description, claim.ClaimedBy, claim.Age(time.Now())), " for "))
	}
	if !s.Adopted {
		text.WriteString(faint.paint("\nRun `gsd-state init`, and each commit keeps STATE.md as true as this.") + "\n")
	}
	return text.String()
}

func drawPhase(phase gitstate.Phase, current bool) string {
	count := fmt.Sprintf("%d/%d", phase.Plans.Completed, phase.Plans.Total)
	if phase.Plans.Total == 0 {
		count = "-"
	}
	row := fmt.Sprintf("%7s  Phase %s", count, strings.TrimSuffix(phase.ID+": "+printable(phase.Name), ": "))
	switch {
	case current:
		return bold.paint("→"+row) + "\n"
	case phase.Plans.Total > 0 && phase.Plans.Completed == phase.Plans.Total:
		return green.paint("✓") + faint.paint(row) + "\n"
	}
	return " " + row + "\n"
}
