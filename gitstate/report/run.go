package report

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// live is what a run is doing as the page is made.
func (p *page) live(run *runlog.Live, zone *time.Location) {
	if run == nil {
		return
	}
	p.add(`<section class="note next"><h2>Running</h2>`)
	for _, a := range run.Attempts {
		p.add(`<p>`)
		p.named(Plan{a.Task, a.Title})
		p.add(` <small>attempt %s, by %s, since %s</small></p>`, strconv.Itoa(a.Attempt), a.Agent, a.Began.In(zone).Format("15:04"))
	}
	if len(run.Attempts) == 0 {
		p.add(`<p>Between attempts</p>`)
	}
	p.add("</section>\n")
}

func (p *page) branches(e runlog.Event) {
	if len(e.Branches) > 0 {
		p.add(`<span class="why">kept <code>%s</code></span>`, strings.Join(e.Branches, ", "))
	}
}

// runs lists every attempt, with who made it and its logs.
func (p *page) runs(r *Report, zone *time.Location) {
	if len(r.Runs) == 0 {
		return
	}
	p.add(`<section id="runs">`)
	for _, run := range slices.Backward(r.Runs) {
		p.add(`<div class="head"><h2>Run of %s</h2><p class="legend">%s, %s</p></div>`,
			run.Started.In(zone).Format(dayAndTime), runlog.Span(run.Last.Sub(run.Started)), run.State())
		p.add(`<p>%s.</p><p class="why">Logs in <code>%s</code></p>`, run.Headline(), run.Logs)
		if len(run.Attempts) > 0 {
			p.add(`<details><summary>Every attempt, with its logs</summary>`)
			list(p, newest(run.Attempts, len(run.Attempts)), "ol", func(e runlog.Event) { p.attempt(e, zone) })
			p.add(`</details>`)
		}
	}
	p.add("</section>\n")
}

func (p *page) attempt(e runlog.Event, zone *time.Location) {
	kind := string(e.Kind)
	p.add(`<li>`)
	p.time(e.Time, zone, "15:04")
	p.add(`<i class="%s"></i><span><em class="%s">%s</em> <code>%s</code> %m`, kind, kind, kind, e.Task, e.Title)
	if e.Message != "" {
		p.add(`<span class="why">%m</span>`, e.Message)
	}
	p.branches(e)
	p.add(`</span><span class="soft">%s, attempt %s, %s`, e.Agent, strconv.Itoa(e.Attempt), runlog.Span(e.Duration()))
	for _, log := range e.Logs() {
		p.add(`<br><code title="%s">%s</code>`, log, filepath.Base(log))
	}
	p.add("</span></li>\n")
}
