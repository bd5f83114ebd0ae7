package resume

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

var (
	blockersHeading = lazyregexp.New(`(?i)\bblockers?\b`)
	listItem        = lazyregexp.New(`^ ?(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?(.*)`)
	// settled matches a blocker that is marked as resolved. The word counts in lower case
	// only at the start, since "must be resolved" is still open.
	settled     = lazyregexp.New(`^(?i:\[x\]|~~|✅|\W*(?:none|no (?:\w+ )?blockers|resolved|fixed|closed)\b)|\b(?:RESOLVED|FIXED|CLOSED)\b|(?i:\(resolved)`)
	pastHeading = lazyregexp.New(`(?i)\b(?:resolved|closed|past)\b`)
)

// Blockers returns the items under STATE.md's headings about blockers, but for
// those marked as resolved.
func Blockers(state []byte) (open []string) {
	doc := markdown.Parse(state)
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
			if item != nil && !line.Literal && !settled().MatchString(item[1]) {
				open = append(open, markdown.OneLine(strings.ReplaceAll(item[1], "**", "")))
			}
		}
	}
	return open
}
