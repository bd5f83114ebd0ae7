//go:build unix

package runs

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A seed has this many agents that misbehave, and a quick run one seed for each
// of the first layouts.
const agentsPerSeed, quickAgents, quickSeeds = 10, 4, 3

var (
	firstSeed = flag.Uint64("seed", 1, "the first `seed`")
	attempts  = flag.Int("attempts", 0, "how many attempts misbehave, 10 for each seed; 0 is a quick run")
	keep      = flag.String("keep", "", "copy the repository and the workspaces of a failed seed to this `directory`")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestGate(t *testing.T) {
	seeds, agents := (*attempts+agentsPerSeed-1)/agentsPerSeed, agentsPerSeed
	if seeds == 0 {
		seeds, agents = quickSeeds, quickAgents
	}
	var made, turns, landings, hits atomic.Int64
	// A seed waits for a second after most kills, so more run at once than t.Parallel allows.
	slots := make(chan struct{}, runtime.GOMAXPROCS(0)+1)
	var all sync.WaitGroup
	for n := range uint64(seeds) {
		slots <- struct{}{}
		all.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprint("seed=", *firstSeed+n), func(t *testing.T) {
				w := newWorld(t, *firstSeed+n, agents)
				defer w.explainFailure()
				w.misbehave(agents)
				w.finish()
				made.Add(int64(w.agentsSoFar()))
				turns.Add(int64(w.turns))
				landings.Add(int64(w.landings))
				hits.Add(int64(w.hits))
			})
		})
	}
	all.Wait()
	t.Logf("%d seeds, %d attempts, %d turns of the person, %d landings, %d kills in mid-run", seeds, made.Load(), turns.Load(), landings.Load(), hits.Load())
	if hits.Load() == 0 {
		t.Error("no kill hit a run that was at work")
	}
}

// misbehave makes runs until the agents' moves are used up.
func (w *world) misbehave(agents int) {
	for runs := 0; w.agentsSoFar() < agents && runs < agents && !w.Failed(); runs++ {
		if w.run(w.hits == 0 || w.IntN(3) > 0) == 0 {
			return
		}
		if w.IntN(2) == 0 {
			w.personActs(w.pick(betweenRuns), w.pick(betweenRuns))
		}
		w.personActs("come_back")
	}
}

// finish lets agents that mean well do the rest.
func (w *world) finish() {
	w.notes.Write("moves", "")
	w.turnsLeft = 0
	w.personActs("make_room")
	for range 3 {
		if w.Failed() {
			return
		}
		if w.run(false) == 0 {
			w.judgeLeftovers()
			return
		}
		w.personActs("make_room")
	}
	w.Error("good agents do not get it done")
}

func (w *world) explainFailure() {
	if !w.Failed() {
		return
	}
	graph, _ := w.Try("git", "log", "--all", "--graph", "--oneline", "--decorate")
	w.Logf("%s with %q:\n%s\n%s", w.kind, w.flags, w.notes.Read("story"), graph)
	if *keep != "" {
		if out, err := w.Try("sh", "-ec", `mkdir -p "$0"; cp -a .. "$0"; cp -a "$OUT" "$0/notes"`, *keep); err != nil {
			w.Log(out)
		}
	}
}
