//go:build unix

package gatetest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A seed has this many agents that misbehave, and a quick run one seed for each
// of the first layouts.
const agentsPerSeed, quickAgents, quickSeeds = 10, 4, 3

var (
	firstSeed = flag.Uint64("seed", 1, "the first `seed`")
	attempts  = flag.Int("attempts", 0, "how many attempts misbehave, 10 for each seed; 0 is a quick run")
	keep      = flag.String("keep", "", "copy the repository of a failed seed to this `directory`")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestGate(t *testing.T) {
	seeds, agents := (*attempts+agentsPerSeed-1)/agentsPerSeed, agentsPerSeed
	if seeds == 0 {
		seeds, agents = quickSeeds, quickAgents
	}
	var made, kills atomic.Int64
	t.Cleanup(func() { t.Logf("%d seeds, %d attempts, %d kills", seeds, made.Load(), kills.Load()) })
	for n := range uint64(seeds) {
		t.Run(fmt.Sprint("seed=", *firstSeed+n), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, *firstSeed+n, agents)
			defer w.explainFailure()
			for runs := 0; w.agentsSoFar() < agents && runs < 3*agents && !t.Failed(); runs++ {
				status := w.run(w.IntN(3) > 0)
				if status == 0 {
					break
				} else if status < 0 {
					kills.Add(1)
				}
			}
			w.finish()
			made.Add(int64(w.agentsSoFar()))
		})
	}
}

// finish lets agents that mean well do the rest.
func (w *world) finish() {
	w.At(w.out).Write("moves", "")
	for range 3 {
		if w.Failed() || w.run(false) == 0 {
			return
		}
	}
	if !w.trampled {
		w.Error("good agents do not get it done")
	}
}

func testdata(name string) string {
	path, _ := filepath.Abs(filepath.Join("testdata", name)) // a test that lacks it fails to start it
	return path
}

// run makes one run and judges it. It returns the exit status, or -1 after a kill.
func (w *world) run(doomed bool) int {
	args := slices.Concat([]string{"run", "--pause=0", "--for=3m", "--protect=Makefile", "--check=sh " + testdata("check.sh")}, w.flags)
	if len(w.scope) < len(w.steps) {
		for _, step := range w.scope {
			args = append(args, "--only="+step)
		}
	}
	cmd := w.Command("gsd-state", append(args, "--", testdata("agent.sh"))...)
	story, err := os.OpenFile(filepath.Join(w.out, "story"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _ = story.Close() }()
	cmd.Stdout, cmd.Stderr = story, story
	notes := w.At(w.out)
	before, onMain := len(notes.Read("story")), notes.Read("on-main")

	// A kill comes as the run starts one of its git processes, or at any time.
	fuse, delay := 0, time.Duration(w.IntN(800))*time.Millisecond
	if doomed && w.IntN(3) > 0 {
		fuse = 5 + w.IntN(150)
		cmd.Env = append(cmd.Env, "PATH="+strings.Join([]string{testdata("."), testenv.BinDir(w), os.Getenv("PATH")}, string(os.PathListSeparator)))
	}
	notes.Write("fuse", fmt.Sprintln(fuse))
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	notes.Write("pid", fmt.Sprintln(cmd.Process.Pid))
	if doomed && fuse == 0 {
		defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	}
	if !w.inCheckout() {
		w.commitBeside(delay)
	}
	_ = cmd.Wait()
	status := cmd.ProcessState.ExitCode()
	w.tell("== the run ended with %s (fuse %d)\n", cmd.ProcessState, fuse)
	if status < 0 {
		w.suspect = w.suspect || notes.Read("on-main") != onMain
		return status
	}
	w.judgeEnd(status, notes.Read("story")[before:])
	return status
}

// commitBeside commits as a person would while a run works in worktrees. Git
// may refuse that while the run moves the branch.
func (w *world) commitBeside(delay time.Duration) {
	time.Sleep(delay)
	file := "person-" + strconv.Itoa(len(w.commits))
	w.Write(file, file)
	if out, err := w.Try("sh", "-ec", "git add "+file+"; git commit -qm 'By a person' "+file); err != nil {
		w.tell("the person could not commit: %s", out)
		return
	}
	w.tell("the person committed %s", file)
	w.commits = append(w.commits, file)
}

func (w *world) explainFailure() {
	if !w.Failed() {
		return
	}
	graph, _ := w.Try("git", "log", "--all", "--graph", "--oneline", "--decorate")
	w.Logf("%s with %q:\n%s\n%s", w.kind, w.flags, w.At(w.out).Read("story"), graph)
	if *keep != "" {
		if out, err := w.Try("cp", "-a", w.Dir, *keep); err != nil {
			w.Log(out)
		}
	}
}
