package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A page is HTML being written. html/template would do this job, but would add
// its start-up to every commit.
type page struct {
	strings.Builder
	// mask hides the secrets in each text.
	mask func(string) string
}

// add writes markup, which must be a constant of this package. Each %s in it
// stands for a text to escape, and each %m for one whose `code` is set as such.
func (p *page) add(markup string, texts ...string) {
	for _, text := range texts {
		var before string
		before, markup, _ = strings.Cut(markup, "%")
		text = html.EscapeString(markdown.OneLine(p.mask(text)))
		if markup[0] == 'm' {
			for strings.Count(text, "`") >= 2 {
				text = strings.Replace(strings.Replace(text, "`", "<code>", 1), "`", "</code>", 1)
			}
		}
		p.WriteString(before + text)
		markup = markup[1:]
	}
	p.WriteString(markup)
}

// percent returns a CSS length.
func percent(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*min(part/whole, 1))
}
