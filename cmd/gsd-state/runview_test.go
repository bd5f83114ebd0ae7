package main

import (
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestTheLiveViewSaysWhatEachAgentIsDoing(t *testing.T) {
	v := &runView{}
	for _, agent := range []string{"a", "b"} {
		v.follow(runlog.Event{Kind: runlog.Attempt, Agent: agent})
		v.watch(agent, func() string { return "[Bash] make " + agent })
	}
	v.follow(runlog.Event{Kind: runlog.Check, Agent: "b"})
	if screen := strings.Join(v.liveLines(time.Now()), "\n"); !strings.Contains(screen, "[Bash] make a") || strings.Contains(screen, "make b") {
		t.Errorf("only a is at work, and the screen has:\n%s", screen)
	}
}
