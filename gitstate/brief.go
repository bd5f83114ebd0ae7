package gitstate

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// maxBriefing keeps a briefing cheap for an agent to read, in bytes.
const maxBriefing = 1999

// Text returns the briefing in under 2,000 characters. It shortens the lists,
// and then the lines, until they fit.
func (b Briefing) Text() string {
	for items, width := 8, 400; ; items, width = max(items-1, 1), width*4/5 {
		if text := b.draw(items, width); len(text) <= maxBriefing {
			return text
		}
	}
}

func (b Briefing) draw(items, width int) string {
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
		times := fmt.Sprintf("%d times", len(failures))
		if len(failures) == 1 {
			times = "1 time"
		}
		line("Failed: ", times+" in a row, so try another way")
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
