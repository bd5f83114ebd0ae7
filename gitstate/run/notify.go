package run

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

const notifyTimeout = 15 * time.Second

// A notifier runs the command of --notify for one event after another, while the work goes on.
type notifier struct {
	// last is closed once the --notify command has exited for the newest event, so that the next can start.
	last  chan struct{}
	count int
	// hasHung is set if the last command timed out, and isEnding once the run's last event is in the queue.
	hasHung, isEnding atomic.Bool
}

// notify queues the --notify command if a step is parked or needs a person, or the run ends. The caller holds r.mu.
func (r *run) notify(e runlog.Event) {
	isWanted := e.Kind == runlog.Parked || e.Kind == runlog.NeedsPerson || e.Kind == runlog.End
	isDryRun := r.journal == nil
	if r.Notify == "" || !isWanted || isDryRun {
		return
	}
	n := &r.notifier
	before, done := n.last, make(chan struct{})
	n.last, n.count = done, n.count+1
	n.isEnding.Store(e.Kind == runlog.End)
	log := filepath.Join(r.journal.Dir, fmt.Sprintf("notify.%d.txt", n.count))
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		// If the run is over and the command hangs, skip queued events, or each would have to time out.
		isOverdue := n.hasHung.Load() && n.isEnding.Load()
		if e.Kind == runlog.End || !isOverdue {
			r.runNotify(e, log)
		}
	}()
}

func (r *run) runNotify(e runlog.Event, log string) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // an event always encodes
	ctx, cancel := withTimeout(context.Background(), notifyTimeout)
	defer cancel()
	sh, _ := r.shell() // findPrograms has made sure that there is one
	result, err := r.processes.Run(ctx, process.Command{
		Args: []string{sh, "-c", r.Notify}, Dir: filepath.Join(r.git.Top, r.branch.Here), Input: line.String(), Log: log,
	})
	r.notifier.hasHung.Store(result.Cut != nil)
	if err != nil {
		r.note("--notify failed: " + err.Error())
	} else if !result.OK || result.Cut != nil {
		r.note(fmt.Sprintf("--notify failed (%s); see %s", howEnded(result), log))
	}
}

// wait returns once the commands for all events have ended.
func (n *notifier) wait() {
	if n.last != nil {
		<-n.last
	}
}
