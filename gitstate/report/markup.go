package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A page is HTML being written. html/template would do this job, but would add
// its start-up to every commit.
type page struct{ strings.Builder }

// add writes markup, in which each %s stands for a text that it escapes. Nothing
// else writes to a page, so markup is only ever a constant of this package.
func (p *page) add(markup string, texts ...string) {
	for _, text := range texts {
		var before string
		before, markup, _ = strings.Cut(markup, "%s")
		p.WriteString(before)
		p.WriteString(html.EscapeString(markdown.OneLine(text)))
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
