package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxLiveJobs is how many working agents a terminal shows at once, so that they fit a small window.
const maxLiveJobs = 10

// A runView shows a run as it goes. A pipe gets a line for each event. A terminal gets lines only for outcomes and
// notes, and below them "live" lines, redrawn each second, that show what is under way.
type runView struct {
	asJSON, live bool
	// isOnto is set if the work lands on the branch named by --onto.
	isOnto bool

	mu   sync.Mutex
	run  runlog.Run
	jobs []job
	// drawn counts the status lines at the bottom of the screen, which the next draw erases.
	drawn int
}

// A job is an agent that is at work or pausing, with its newest event.
type job struct {
	runlog.Event
	began time.Time
	// doing returns the agent program's latest action. It is nil unless that program is running.
	doing func() string
}

func newRunView(asJSON bool) *runView {
	return &runView{asJSON: asJSON, live: !asJSON && isSmartTerminal(os.Stdout)}
}

func (v *runView) show(e runlog.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.run.Ending != "" && v.run.Ending != runlog.Running {
		say(e.Message) // only a failure of --notify can follow the end event
		return
	}
	v.run.Add(e)
	switch {
	case v.asJSON:
		_ = printJSONLine(e) // a run goes on even if its output cannot be written
		return
	case !v.live:
		fmt.Print(eventLine(e))
	case v.follow(e):
		v.draw("")
	default:
		v.draw(eventLine(e))
	}
	if e.Kind == runlog.Start && v.live {
		go v.tick()
	}
	if e.Kind == runlog.End && (e.Ending != runlog.Broke || len(v.run.Attempts) > 0) {
		fmt.Println()
		printRunSummary(os.Stdout, v.run, v.isOnto)
	}
}

func (v *runView) watch(agent string, doing func() string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := slices.IndexFunc(v.jobs, func(j job) bool { return j.Agent == agent }); i >= 0 {
		v.jobs[i].doing = doing
	}
}

// follow updates the list of working agents from an event. It reports whether the status lines at the bottom of
// the terminal show the event, which then needs no line of its own.
func (v *runView) follow(e runlog.Event) bool {
	now := job{Event: e, began: e.Time}
	if i := slices.IndexFunc(v.jobs, func(j job) bool { return j.Agent == e.Agent }); i >= 0 {
		if v.jobs[i].Kind != runlog.Pause {
			now.began = v.jobs[i].began
		}
		v.jobs = slices.Delete(v.jobs, i, i+1)
	}
	switch e.Kind {
	case runlog.Setup, runlog.Attempt, runlog.Merge, runlog.Check, runlog.Pause:
		v.jobs = append(v.jobs, now)
		slices.SortFunc(v.jobs, func(a, b job) int { return strings.Compare(a.Agent, b.Agent) })
		return true
	}
	return e.Kind == runlog.Position
}

func (v *runView) tick() {
	for range time.Tick(time.Second) {
		v.mu.Lock()
		if v.run.Ending == runlog.Running {
			v.draw("")
		}
		v.mu.Unlock()
	}
}

// draw erases the status lines at the bottom of the terminal, prints any text that is to stay on the screen, and
// prints new status lines, all in one write.
func (v *runView) draw(lasting string) {
	const eraseBelow, noWrap, wrap = "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	screen := "\r" + strings.Repeat("\x1b[A", v.drawn) + eraseBelow + lasting
	v.drawn = 0
	if v.run.Ending == runlog.Running {
		// Wrapping is turned off, since the next draw must know how many lines to erase.
		lines := v.liveLines(time.Now())
		screen += noWrap + strings.Join(lines, "\n") + "\n" + wrap
		v.drawn = len(lines)
	}
	fmt.Print(screen)
}

func (v *runView) liveLines(now time.Time) []string {
	plans := v.run.Plans
	lines := []string{"", fmt.Sprintf("%s %s  %s", progressBar(plans.Percent, 100, 30), bold.paint(plans.String()), faint.paint(clock(now.Sub(v.run.Started))+"  "+v.run.Spent()))}
	for i, j := range v.jobs {
		if i == maxLiveJobs {
			return append(lines, faint.paint(fmt.Sprintf("  and %d more", len(v.jobs)-i)))
		}
		elapsed := clock(now.Sub(j.began))
		doing := fmt.Sprintf("attempt %d", j.Attempt)
		switch j.Kind {
		case runlog.Setup, runlog.Merge, runlog.Check:
			doing += ", " + string(j.Kind)
		case runlog.Pause:
			left := j.Time.Add(j.Duration()).Sub(now)
			if left <= 0 {
				continue
			}
			elapsed, doing = clock(left+time.Second-1), "wait "+j.Message
		}
		doing = fmt.Sprintf("%-20s", doing)
		if j.Kind == runlog.Pause {
			doing = yellow.paint(doing)
		}
		lines = append(lines, fmt.Sprintf("  %s %7s  %s  %s", faint.paint(j.Agent), elapsed, doing, markdown.Shorten(markdown.OneLine(j.Label()), 60)))
		if j.doing != nil {
			lines = append(lines, "    "+faint.paint(markdown.Shorten(cmp.Or(j.doing(), "…"), 100)))
		}
	}
	return lines
}

// clock returns a duration as "4:07" or "1:04:07".
func clock(d time.Duration) string {
	seconds := int(max(d, 0) / time.Second)
	if seconds < 3600 {
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func kindStyle(kind runlog.Kind) style {
	switch {
	case kind == runlog.Success:
		return green
	case kind.IsStrike(), kind == runlog.Parked, kind == runlog.Halted:
		return red
	case kind.IsLeft(), kind == runlog.Wait, kind == runlog.Asked, kind == runlog.Stopping:
		return yellow
	}
	return faint
}

// eventLine is an event as one line of a log.
func eventLine(e runlog.Event) string {
	word := string(e.Kind)
	if e.Kind == runlog.NeedsPerson {
		word = "person"
	}
	return fmt.Sprintf("%s %s %s\n", faint.paint(e.Time.Local().Format(time.TimeOnly)), kindStyle(e.Kind).paint(fmt.Sprintf("%-8s", word)), eventText(e))
}

func eventText(e runlog.Event) string {
	text := e.Message
	switch {
	case e.Kind == runlog.Start:
		text = e.Agent + ", for " + cmp.Or(e.Branch, "HEAD") + ", with logs in " + nearPath(e.Log)
	case e.Kind == runlog.Position:
		text = e.Plans.String()
	case e.Kind == runlog.Attempt:
		text = fmt.Sprintf("%s (attempt %d, by %s)", e.Label(), e.Attempt, e.Agent)
	case e.Kind == runlog.Pause:
		text = fmt.Sprintf("%s: %s %s", e.Task, runlog.Span(e.Duration()), e.Message)
	case e.Kind == runlog.Success:
		text = strings.TrimSuffix(fmt.Sprintf("%s (attempt %d, %s): %s", e.Label(), e.Attempt, effort(e), e.Message), ": ")
	case e.Kind.IsOutcome(), e.Kind == runlog.Carried:
		text = fmt.Sprintf("%s (attempt %d, %s): %s", e.Task, e.Attempt, effort(e), e.Message)
	case e.Task != "":
		text = e.Task + ": " + e.Message
	}
	return markdown.OneLine(text)
}

// effort returns an attempt's duration, such as "3m05s", and its cost if that is known.
func effort(e runlog.Event) string {
	return strings.TrimSuffix(runlog.Span(e.Duration())+", "+e.Spent(), ", ")
}
