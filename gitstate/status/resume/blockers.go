package resume

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/markdown"
)

var (
	blockersHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bblockers?\b`) })
	listItem        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ ?(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?(.*)`) })
	// Lower case counts only at the start, since "must be resolved" is still open.
	settled = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:\[x\]|~~|✅|\W*(?:none|no (?:\w+ )?blockers|resolved|fixed|closed)\b)|\b(?:RESOLVED|FIXED|CLOSED)\b|(?i:\(resolved)`)
	})
	pastHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:resolved|closed|past)\b`) })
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
