package status

import (
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

var (
	blockersHeading = lazyregexp.New(`(?i)\bblockers?\b`)
	listItem        = lazyregexp.New(`^ ?(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?(.*)`)
	// resolved matches a blocker that is marked as resolved. The word counts in lower case only
	// at the start of the item, since "must be resolved" is still open.
	resolved    = lazyregexp.New(`^(?i:\[x\]|~~|✅|\W*(?:none|no (?:\w+ )?blockers|resolved|fixed|closed)\b)|\b(?:RESOLVED|FIXED|CLOSED)\b|(?i:\(resolved)`)
	pastHeading = lazyregexp.New(`(?i)\b(?:resolved|closed|past)\b`)
)

// blockers returns the open blockers in STATE.md. It prefers the working file to the committed
// one, since a session that ends on a blocker may not get to commit.
func (r Reader) blockers(s *state.State) []string {
	text := readText(r.Disk, s.Project.State(), project.MaxState)
	if len(text) == 0 {
		text = s.File.Bytes()
	}
	return openBlockers(text)
}

// openBlockers returns the list items under STATE.md's headings about blockers, except those that
// are marked as resolved.
func openBlockers(text []byte) []string {
	open := []string{}
	doc := markdown.Parse(text)
	for i, heading := range doc.Headings {
		if !blockersHeading().MatchString(heading.Text) || pastHeading().MatchString(heading.Text) {
			continue
		}
		end := heading.End
		if i+1 < len(doc.Headings) {
			end = doc.Headings[i+1].Line
		}
		for _, line := range doc.Lines[heading.Body:end] {
			item := listItem().FindStringSubmatch(line.Text)
			if item != nil && !line.Literal && !resolved().MatchString(item[1]) {
				open = append(open, markdown.OneLine(strings.ReplaceAll(item[1], "**", "")))
			}
		}
	}
	return open
}
