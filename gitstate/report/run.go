package report

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/runlog"
)

// runStyle adds to the style sheet of a page that tells of runs.
const runStyle = `
#runs li, .left li { display: block; }
#runs ol li { display: grid; grid-template-columns: 3rem 9px 1fr auto; gap: 0 0.6rem; align-items: baseline; padding: 0.3rem 0; border-top: 1px solid var(--line); }
#runs ol li > .soft { font-size: 0.87rem; text-align: right; }
#runs .why, .left .why { display: block; font-size: 0.87rem; color: var(--soft); }
#runs ol { margin-top: 0.75rem; }
#runs details ol { margin-top: 0; }
#runs .head:not(:first-child) { margin-top: 1.5rem; }
.left li + li { margin-top: 0.5rem; }
.progress { color: var(--accent); }
.wait { color: var(--retry); }
i.progress, i.wait { background: none; border: 1.5px solid; }
@media (max-width: 40rem) { #runs ol li > .soft { grid-column: 3; text-align: left; } }
`

// left is what the last run has left for the reader.
func (p *page) left(r *Report) {
	if len(r.Runs) == 0 {
		return
	}
	p.add("<style>" + runStyle + "</style>\n")
	for _, kind := range []runlog.Kind{runlog.Parked, runlog.NeedsPerson, runlog.Claimed} {
		steps := r.Runs[len(r.Runs)-1].LeftAs(kind)
		if len(steps) == 0 {
			continue
		}
		tone := "behind"
		if kind == runlog.Parked {
			tone = "stuck"
		}
		p.add(`<section class="note left %s"><h2>%s</h2>`, tone, kind.Heading())
		list(p, steps, "ul", func(e runlog.Event) {
			p.add(`<li><code>%s</code> %m<br>%m`, e.Task, e.Title, e.Message)
			for _, log := range e.Logs() {
				p.add(`<span class="why">log <code>%s</code></span>`, log)
			}
			p.branches(e)
			p.add("</li>\n")
		})
		p.add("</section>\n")
	}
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
		list(p, newest(run.Attempts, len(run.Attempts)), "ol", func(e runlog.Event) { p.attempt(e, zone) })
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
