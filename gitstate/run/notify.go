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

const notifyPatience = 15 * time.Second

// A notifier runs the command of --notify for one event after another, while the work goes on.
type notifier struct {
	// last is closed once the newest event has been told.
	last  chan struct{}
	count int
	// If the command hangs, an ending run waits only for the end to be told.
	hasHung, isEnding atomic.Bool
}

// notify is called in the eventTurn.
func (r *run) notify(e runlog.Event) {
	if r.Notify == "" || r.journal == nil || e.Kind != runlog.Parked && e.Kind != runlog.NeedsPerson && e.Kind != runlog.End {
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
		if e.Kind == runlog.End || !n.hasHung.Load() || !n.isEnding.Load() {
			r.runNotify(e, log)
		}
	}()
}

func (r *run) runNotify(e runlog.Event, log string) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // an event always encodes
	ctx, cancel := withTimeout(context.Background(), notifyPatience)
	defer cancel()
	sh, _ := r.shell() // the run has found it at its start
	result, err := r.processes.Run(ctx, process.Command{
		Args: []string{sh, "-c", r.Notify}, Dir: filepath.Join(r.git.Top, r.here), Input: line.String(), Log: log,
	})
	r.notifier.hasHung.Store(result.Cut != nil)
	if err != nil {
		r.note("--notify failed: " + err.Error())
	} else if !result.OK || result.Cut != nil {
		r.note(fmt.Sprintf("--notify failed (%s); see %s", ending(result), log))
	}
}

// wait returns once the end has been told.
func (n *notifier) wait() {
	if n.last != nil {
		<-n.last
	}
}
