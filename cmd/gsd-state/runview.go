package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxLiveJobs keeps the live lines within a small terminal.
const maxLiveJobs = 10

// A runView shows a run as it goes. A pipe gets a line for each event. A
// terminal gets one for each that lasts, above live lines for what is under way.
type runView struct {
	asJSON, live bool
	// isOnto is set if the work lands on a branch of --onto.
	isOnto bool

	mu  sync.Mutex
	run runlog.Run
	// jobs has the newest event of each agent that is at work or pausing.
	jobs []job
	// drawn counts the live lines on the screen.
	drawn int
}

type job struct {
	runlog.Event
	began time.Time
	// doing says what the agent is doing, while that works.
	doing func() string
}

func newRunView(asJSON bool) *runView {
	return &runView{asJSON: asJSON, live: !asJSON && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"}
}

func printJSONLine[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (v *runView) show(e runlog.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.run.Ending != "" && v.run.Ending != runlog.Running {
		say(e.Message) // --notify has failed for the end, which stays the last event
		return
	}
	v.run.Add(e)
	switch {
	case v.asJSON:
		_ = printJSONLine(e) // the work goes on without a reader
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

// follow updates the jobs, and reports whether the live lines say it all.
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

// draw replaces the live lines by a lasting text and new ones, in one write.
func (v *runView) draw(lasting string) {
	const eraseBelow, noWrap, wrap = "\x1b[J", "\x1b[?7l", "\x1b[?7h"
	screen := "\r" + strings.Repeat("\x1b[A", v.drawn) + eraseBelow + lasting
	v.drawn = 0
	if v.run.Ending == runlog.Running {
		// A line that wrapped would spoil the count.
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
