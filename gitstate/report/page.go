package report

import (
	"cmp"
	_ "embed" // for the style sheet
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

//go:embed page.css
var styleSheet string

const (
	shownRows  = 12   // of a list, before the reader asks for the rest
	listedRows = 1000 // of a list, at all
	dayAndTime = "2 Jan 15:04"
)

// HTML returns the report as one page, which has no script and loads nothing.
// It has no output of an agent, and secrets are masked.
func (r *Report) HTML(zone *time.Location) []byte {
	p := page{mask: r.masker()}
	r = r.published(p.mask)
	p.add(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>%s: %s</title>
`, r.Project, strings.TrimSuffix(r.Headline(), "."))
	p.add("<style>\n" + styleSheet + "</style>\n")
	p.add(`<main class="%ss">`+"\n", r.group())
	p.add(`<header><p><b>%s</b> <span>%s</span></p><h1>`, r.Project, r.Period(zone))
	for clause := range strings.SplitAfterSeq(r.Headline(), ",") {
		p.add(`<strong>%s</strong> `, clause)
	}
	concerns := r.Concerns(zone)
	p.add("</h1><p>%s</p></header>\n", Attention(concerns))
	p.live(r.Run, zone)
	for _, concern := range concerns {
		p.concern(concern)
	}
	p.figures(r)
	p.tasks(r, zone)
	p.chart(r, zone)
	p.phases(r)
	p.work(r.UntoldWork(), zone)
	p.outlook(r, concerns)
	p.runs(r, zone)
	p.timeline(r, zone)
	p.add(`<footer>Made by gsd-state from commit <code>%s</code>.</footer>`+"\n</main>\n</html>\n", cmp.Or(short(r.Commit), "none"))
	return []byte(p.String())
}

func (p *page) figures(r *Report) {
	const figure = `<div><dt>%s</dt><dd>%s <small>%s</small></dd></div>`
	finished, failuresNote := 0, "recorded"
	if r.Failures > 0 {
		attempts := slices.DeleteFunc(slices.Clone(r.Events), func(e Event) bool { return e.Outcome == skipped })
		failuresNote = "of " + counted(len(attempts), "attempt")
	}
	for _, phase := range r.Phases {
		if phase.Total > 0 && phase.Completed == phase.Total {
			finished++
		}
	}
	p.add(`<dl class="figures">`)
	p.add(figure, "Progress", strconv.Itoa(r.Percent)+"%", strconv.Itoa(r.Plans.Completed)+" of "+strconv.Itoa(r.Plans.Total)+" in scope")
	p.add(figure, plural(r.group())+" finished", strconv.Itoa(finished), "of "+counted(len(r.Phases), r.group()))
	p.add(figure, "A "+r.Unit()+" took", Span(r.Median()), "at the median")
	p.add(figure, "Failures", strconv.Itoa(r.Failures), failuresNote)
	p.add("</dl>\n")
}

func (p *page) concern(c Concern) {
	tone := "waits"
	if c.Alarm {
		tone = "alarm"
	}
	p.add(`<section class="note concern %s"><h2>%s</h2>`, tone, c.Heading)
	list(p, c.Items, "ul", func(item Item) {
		p.add(`<li>`)
		p.named(item.Tasks[0])
		if item.Remark != "" {
			p.add(` <small>%s</small>`, item.Remark)
		}
		p.companions(item.Tasks[1:])
		for _, line := range item.Lines {
			p.add(`<p>`)
			if line.Label != "" {
				p.add(`<em>%s</em> `, line.Label)
			}
			p.detail(line)
			p.add(`</p>`)
			if line.Rest != "" {
				p.add(`<details><summary>The rest</summary><p>`)
				p.detail(Line{Text: line.Rest})
				p.add(`</p></details>`)
			}
		}
		p.add("</li>\n")
	})
	if c.Command != "" {
		p.add(`<p class="soft">%s <kbd>%s</kbd></p>`, strings.ToUpper(c.Hint[:1])+c.Hint[1:], c.Command)
	}
	p.add("</section>\n")
}

func (p *page) detail(line Line) {
	if line.IsFile {
		p.add(`<code title="%s">%s</code>`, line.Text, line.Text[strings.LastIndex(filepath.ToSlash(line.Text), "/.git/")+1:])
		return
	}
	for text := range strings.Lines(line.Text) {
		p.add(`%m<br>`, text)
	}
}

func (p *page) named(task Plan) { p.add(`<code class="id">%s</code> <b>%m</b>`, task.ID, task.Title) }

// companions names the tasks that were completed together with another.
func (p *page) companions(tasks []Plan) {
	if len(tasks) == 0 {
		return
	}
	p.add(`<details><summary>%s</summary>`, markdown.Shorten(AndMore(tasks), 44))
	for _, task := range tasks {
		p.named(task)
		p.add(`<br>`)
	}
	p.add(`</details>`)
}

// outlook is what lies ahead.
func (p *page) outlook(r *Report, concerns []Concern) {
	if len(r.LeftBehind) > 0 {
		p.add(`<section class="note behind"><h2>Left behind</h2>`)
		list(p, r.LeftBehind, "ul", func(left Plan) {
			p.add(`<li><code>%s</code> <span title="%s">%m</span></li>`, left.ID, left.Title, left.Title)
		})
		p.add("</section>\n")
	}
	if len(r.Doubts) > 0 {
		p.add(`<section class="note behind"><h2>Doubts</h2>`)
		list(p, r.Doubts, "ul", func(doubt Doubt) { p.add(`<li class="doubt">%m</li>`, doubt.String()) })
		p.add("</section>\n")
	}
	if r.IsNextAmong(concerns) {
		return
	}
	p.add(`<section class="note next"><h2>Next</h2><p>%m</p>`, r.Next.Description)
	if r.Next.NeedsPerson {
		p.add(`<p><b>Needs a person:</b> %m</p>`, r.Next.Reason)
	}
	if command := r.Next.Advice(); command != "" {
		p.add(`<kbd>%s</kbd>`, command)
	}
	p.add("</section>\n")
}

func (p *page) phases(r *Report) {
	if len(r.Phases)+len(r.Archived) == 0 {
		return
	}
	p.add(`<section id="phases"><div class="head"><h2>%s</h2>`, plural(r.group()))
	if !r.Since.IsZero() {
		p.add(`<p class="legend"><span><i class="before"></i>earlier</span><span><i class="success"></i>in this period</span></p>`)
	}
	p.add(`</div><ol>`)
	shown, finished := r.Folded()
	for _, phase := range shown {
		p.phase(phase, r.Lists)
	}
	p.add("</ol>")
	p.foldedPhases(r.Finished(), finished, r.Lists)
	p.foldedPhases(strconv.Itoa(len(r.Archived))+" archived", r.Archived, true)
	p.add("</section>\n")
}

func (p *page) foldedPhases(summary string, phases []Phase, areLists bool) {
	if len(phases) == 0 {
		return
	}
	p.add(`<details><summary>%s</summary><ol>`, summary)
	for _, phase := range phases {
		p.phase(phase, areLists)
	}
	p.add(`</ol></details>`)
}

func (p *page) phase(phase Phase, isList bool) {
	if isList {
		p.add(`<li aria-current="%s"><span title="%s">%s</span>`, strconv.FormatBool(phase.Current), phase.ID, phase.ID)
	} else {
		p.add(`<li aria-current="%s"><code>%s</code><span>%s</span>`, strconv.FormatBool(phase.Current), phase.ID, phase.Name)
	}
	p.add(`<span class="bar"><i class="before" style="width:%s"></i><i class="success" style="width:%s"></i></span>`,
		percent(float64(phase.Completed-phase.InPeriod), float64(phase.Total)), percent(float64(phase.InPeriod), float64(phase.Total)))
	p.add(`<span class="soft">%s</span></li>`+"\n", phase.Count())
}

// Count returns "2/3", or "unplanned".
func (p Phase) Count() string {
	if p.Total == 0 {
		return "unplanned"
	}
	return strconv.Itoa(p.Completed) + "/" + strconv.Itoa(p.Total)
}

func (p *page) tasks(r *Report, zone *time.Location) {
	tasks := r.Unconcerned()
	groups, checked := ByChange(tasks), Checked(r.Tasks)
	if len(groups) == 0 && checked == "" {
		return
	}
	p.add(`<section id="plans"><div class="head"><h2>%s</h2><p class="soft">%m</p></div>`, DoneHeading(tasks), checked)
	besideChecked := anyChecked(r.Tasks)
	list(p, newest(groups, len(groups)), "ol", func(together []Task) {
		task, others := Lead(together)
		p.add(`<li><div>`)
		p.named(task.Plan)
		if task.State != Complete {
			p.add(` <em class="tag %s">%s</em>`, string(task.State), string(task.State))
		}
		p.companions(others)
		p.add(`</div><span class="soft">%s</span>`, task.summary(besideChecked))
		p.time(task.Last, zone, dayAndTime)
		p.attempts(task)
		p.add(`<span>%s</span></li>`+"\n", Span(task.Took()))
	})
	p.add("</section>\n")
}

func (p *page) attempts(task Task) {
	label := counted(task.Attempts, "attempt") + ", " + strconv.Itoa(task.Failures) + " failed"
	p.add(`<span class="attempts" role="img" aria-label="%s" title="%s">`, label, label)
	if task.Failures > 3 {
		p.add(`%s<i class="failure"></i>`, strconv.Itoa(task.Failures))
	} else {
		p.add(strings.Repeat(`<i class="failure"></i>`, task.Failures))
	}
	if task.Attempts > task.Failures {
		p.add(`<i class="success"></i>`)
	}
	p.add(`</span>`)
}

func (p *page) timeline(r *Report, zone *time.Location) {
	if len(r.Events) == 0 {
		return
	}
	p.add(`<section id="timeline"><details><summary>Every outcome, newest first</summary>`)
	lastDay := ""
	list(p, newest(r.Events, len(r.Events)), "ol", func(e Event) {
		if day := e.Time.In(zone).Format("Monday 2 January 2006"); day != lastDay {
			p.add(`<li class="day">%s</li>`, day)
			lastDay = day
		}
		outcome := strings.ToLower(e.Outcome)
		word := outcome
		if e.IsNote() {
			word, e.Text, _ = strings.Cut(e.Text, ": ")
		}
		p.add(`<li>`)
		p.time(e.Time, zone, "15:04")
		p.add(`<i class="%s"></i><span><em class="%s">%s</em> <code>%s</code> %m</span><code class="soft">%s</code></li>`+"\n",
			outcome, outcome, word, e.ID, e.Text, short(e.Commit))
	})
	p.add("</details></section>\n")
}

// list writes the first rows, and folds the others away.
func list[T any](p *page, rows []T, element string, write func(T)) {
	part := func(from, to int) {
		p.add(`<%s>`, element)
		for _, row := range rows[from:min(to, len(rows))] {
			write(row)
		}
		p.add(`</%s>`, element)
	}
	if len(rows) <= shownRows+3 {
		part(0, len(rows))
		return
	}
	part(0, shownRows)
	p.add(`<details><summary>%s more</summary>`, strconv.Itoa(len(rows)-shownRows))
	part(shownRows, listedRows)
	if len(rows) > listedRows {
		p.add(`<p class="soft">The last %s are in <code>gsd-state report --json</code>.</p>`, strconv.Itoa(len(rows)-listedRows))
	}
	p.add(`</details>`)
}

func (p *page) time(t time.Time, zone *time.Location, layout string) {
	p.add(`<time datetime="%s">%s</time>`, t.Format(time.RFC3339), t.In(zone).Format(layout))
}

// newest returns the last n of a list, the last one first.
func newest[T any](oldestFirst []T, n int) []T {
	last := slices.Clone(oldestFirst[max(len(oldestFirst)-n, 0):])
	slices.Reverse(last)
	return last
}

func short(commit string) string { return commit[:min(len(commit), 7)] }
