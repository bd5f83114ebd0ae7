package report

import (
	"bytes"
	_ "embed" // for the page and its style sheet
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	styleSheet string
)

const dayAndTime = "2 Jan 15:04"

// HTML returns the report as one page, which has no script and loads nothing.
// It has no output of an agent, and secrets are masked.
func (r *Report) HTML(zone *time.Location) []byte {
	mask := r.masker()
	// The template is parsed here, so that no commit pays for it.
	layout := template.Must(template.New("page").Funcs(pageFuncs(mask, zone)).Parse(pageTemplate))
	var out bytes.Buffer
	if err := layout.Execute(&out, newPage(r.published(mask), zone)); err != nil {
		panic(err) // only a fault in the template can cause it
	}
	return out.Bytes()
}

func pageFuncs(mask func(string) string, zone *time.Location) template.FuncMap {
	text := func(raw string) string { return markdown.OneLine(mask(raw)) }
	return template.FuncMap{
		"text":    text,
		"spans":   func(raw string) []span { return spansOf(text(raw)) },
		"lines":   func(raw string) []string { return slices.Collect(strings.Lines(mask(raw))) },
		"andMore": func(tasks []Plan) string { return markdown.Shorten(text(AndMore(tasks)), 44) },
		"capital": capital,
		"join":    strings.Join,
		"short":   func(commit string) string { return git.ID(commit).Short() },
		"base":    filepath.Base,
		"inRepo":  func(file string) string { return file[strings.LastIndex(filepath.ToSlash(file), "/.git/")+1:] },

		"instant": func(t time.Time) string { return t.Format(time.RFC3339) },
		"day":     func(t time.Time) string { return t.In(zone).Format(dayAndTime) },
		"clock":   func(t time.Time) string { return t.In(zone).Format("15:04") },
		"span":    Span,
		"runSpan": runlog.Span,

		"itemParts":     partsOf[Item],
		"shareEarlier":  func(p Phase) string { return percent(float64(p.Completed-p.InPeriod), float64(p.Total)) },
		"shareInPeriod": func(p Phase) string { return percent(float64(p.InPeriod), float64(p.Total)) },
	}
}

// A span is some text, which is code if it stood between backticks.
type span struct {
	Text   string
	IsCode bool
}

func spansOf(text string) (spans []span) {
	for {
		parts := strings.SplitN(text, "`", 3)
		if len(parts) < 3 {
			return append(spans, span{Text: text})
		}
		spans = append(spans, span{Text: parts[0]}, span{parts[1], true})
		text = parts[2]
	}
}

// A part is a piece of a long list: either its first rows, or the rest, which is collapsed on
// the page.
type part[T any] struct {
	Rows []T
	// Folded is the number of collapsed rows, and Omitted how many of those are left off the
	// page.
	Folded, Omitted int
}

func partsOf[T any](rows []T) []part[T] {
	const shown, listed = 12, 1000
	switch {
	case len(rows) == 0:
		return nil
	case len(rows) <= shown+3:
		return []part[T]{{Rows: rows}}
	}
	return []part[T]{{Rows: rows[:shown]}, {rows[shown:min(listed, len(rows))], len(rows) - shown, max(len(rows)-listed, 0)}}
}

// percent returns a CSS length.
func percent(share, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*min(share/whole, 1))
}

// reversed returns a copy of a list, the last one first.
func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
