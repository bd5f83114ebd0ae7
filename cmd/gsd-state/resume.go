package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxBriefing keeps a briefing cheap for an agent to read, in bytes.
const maxBriefing = 1999

func resumeCommand() command {
	return command{
		name:    "resume",
		summary: "Tell a fresh agent where to go on, in under 2,000 characters",
		details: "It changes nothing and never waits. With --json, \"done\" says when nothing is left.",
		example: "gsd-state resume\ngsd-state resume --json --max-failures 3",
		define: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print JSON")
			limit := flags.Uint("max-failures", 0, "exit 1 once what comes next has failed `N` times in a row")
			return func([]string) error {
				return inRepo(func(repo *gitstate.Repo) error { return resume(repo, *asJSON, int(*limit)) })
			}
		},
	}
}

func resume(repo *gitstate.Repo, asJSON bool, maxFailures int) error {
	briefing, err := repo.Resume()
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(briefing)
	} else {
		_, err = fmt.Print(fitBriefing(briefing))
	}
	if failed := len(briefing.Next.Failures); err == nil && maxFailures > 0 && failed >= maxFailures && !briefing.Done {
		return fmt.Errorf("stuck: %s in a row at what comes next; see `gsd-state history`, and `gsd-state record skipped` to start the count anew", counted(failed, "failure"))
	}
	return err
}

// fitBriefing shortens the lists, and then the lines, until the text fits.
func fitBriefing(b gitstate.Briefing) string {
	for items, width := 8, 400; ; items, width = max(items-1, 1), width*4/5 {
		if text := drawBriefing(b, items, width); len(text) <= maxBriefing {
			return text
		}
	}
}

func drawBriefing(b gitstate.Briefing, items, width int) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			text.WriteString(markdown.Shorten(label+markdown.OneLine(value), max(width, 2)) + "\n")
		}
	}
	list := func(label string, values []string) {
		shown := values[:min(len(values), items)]
		if len(values) > len(shown) {
			label = fmt.Sprintf("%s (%d of %d)", label, len(shown), len(values))
		}
		line(label+": ", strings.Join(shown, ", "))
	}
	position := fmt.Sprintf("%d/%d plans (%d%%)", b.Plans.Completed, b.Plans.Total, b.Percent)
	if b.Phase.ID != "" {
		position += strings.TrimSuffix(fmt.Sprintf(", in phase %s (%s)", b.Phase.ID, b.Phase.Name), " ()")
	}
	line("Position: ", position)
	line("Next: ", b.Next.Description)
	line("Command: ", b.Next.Command)
	line("Read: ", strings.Join(b.Files, ", "))
	if failures := b.Next.Failures; len(failures) > 0 {
		line("Failed: ", counted(len(failures), "time")+" in a row, so try another way")
		for _, row := range failures[:min(len(failures), items, 5)] {
			line("- ", row.Outcome+" "+row.Task)
		}
	}
	list("Complete but not committed", b.Uncommitted)
	list("Uncommitted changes", b.Dirty)
	list("Left behind", b.LeftBehind)
	var claims []string
	for _, claim := range b.Claims {
		claims = append(claims, markdown.Shorten(claim.Description, 40)+" by "+claim.ClaimedBy)
	}
	list("Claimed", claims)
	if b.Waves != nil {
		line("Waves: ", b.Waves.Progress+"; see `gsd-state wave resume`")
		line("Next in the waves: ", b.Waves.Next.String())
	}
	return text.String()
}
