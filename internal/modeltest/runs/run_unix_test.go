//go:build unix

package runs

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// patience is how long a run and all that it has started may be silent.
const patience = 2 * time.Minute

// The scripts in testdata say on descriptor 9 what is about to happen. Git then
// waits for a line on descriptor 7, and a check for one on 8.
const (
	beforeGit   = "git"
	beforeMerge = "merge"
	duringCheck = "check"
	checkPassed = "passed"
	killWanted  = "kill"
)

// A process is a run under way. Whatever it starts inherits the descriptors, so
// events is closed only when all of that has ended.
type process struct {
	*exec.Cmd
	events               <-chan string
	gitGoesOn, checkGoOn *os.File
	isKilled             bool
}

// A doom says when a run is killed: so many git commands, or so long, after some
// checks have passed. The first check comes before any agent, and the others before a landing.
type doom struct {
	passes, commands int
	delay            time.Duration
}

func (w *world) newDoom() doom {
	switch w.IntN(8) {
	case 0:
		return doom{commands: 1 + w.IntN(40)}
	case 1, 2:
		return doom{passes: 1, delay: time.Duration(1+w.IntN(1500)) * time.Millisecond}
	case 3, 4:
		return doom{passes: 1, commands: 1 + w.IntN(150)}
	}
	return doom{passes: 2, commands: 1 + w.IntN(20)}
}

// run makes one run and judges it. It returns the exit status, or -1 after a kill.
func (w *world) run(isDoomed bool) int {
	before := len(w.notes.Read("story"))
	w.tips = []string{w.tip}
	var d doom
	if isDoomed {
		d = w.newDoom()
	}
	p := w.start()
	w.accompany(p, d)
	_ = p.Wait()
	status, printed := p.ProcessState.ExitCode(), w.notes.Read("story")[before:]
	w.tell("== the run ended with %s", p.ProcessState)
	if status < 0 && strings.Contains(printed, " attempt ") && !strings.Contains(printed, " end ") {
		w.hits++
	}
	w.judgeEnd(status, printed)
	return status
}

func (w *world) start() *process {
	args := slices.Concat([]string{"run", "--pause=0", "--protect=Makefile", "--check=" + testdata("check.sh")}, w.flags)
	if len(w.scope) < len(w.steps) {
		for _, step := range w.scope {
			args = append(args, "--only="+step)
		}
	}
	p := &process{Cmd: w.Command("gsd-state", append(args, "--", testdata("agent.sh"))...)}
	p.Env = append(p.Env, "PATH="+testdata(".")+string(os.PathListSeparator)+w.path)
	p.Stdout, p.Stderr = w.story, w.story

	gitWaits, gitGoesOn := w.pipe()
	checkWaits, checkGoOn := w.pipe()
	heard, said := w.pipe()
	// No descriptor below these is free, or the run might move one of its own over them.
	p.ExtraFiles = append(slices.Repeat([]*os.File{gitWaits}, 5), checkWaits, said)
	w.must(p.Start())
	w.must(said.Close())
	events := make(chan string)
	go func() {
		defer close(events)
		for lines := bufio.NewScanner(heard); lines.Scan(); {
			events <- lines.Text()
		}
	}()
	p.events, p.gitGoesOn, p.checkGoOn = events, gitGoesOn, checkGoOn
	return p
}

func (w *world) pipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	w.must(err)
	w.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

func (p *process) kill() {
	p.isKilled = true
	_ = p.Process.Kill() // it may have ended
}

// accompany lets the person act and the doom strike, until all processes have ended.
func (w *world) accompany(p *process, d doom) {
	var timer <-chan time.Time
	hasChosenBranch := false
	for {
		var event string
		select {
		case event = <-p.events:
		case <-timer:
			event = killWanted
		case <-time.After(patience):
			p.kill()
			w.Fatal("the run hangs, or something has outlived it")
		}
		switch event {
		case "":
			return
		case killWanted:
			p.kill()
		case checkPassed:
			d.passes--
			if d.passes == 0 && d.delay > 0 {
				timer = time.After(d.delay)
			}
		case duringCheck:
			hasChosenBranch = true
			w.personMayAct(p, 3)
			_, _ = p.checkGoOn.WriteString("\n")
		case beforeGit, beforeMerge:
			if event == beforeGit && w.hasOneJob() && hasChosenBranch {
				w.personMayAct(p, 60)
			}
			if d.passes <= 0 {
				d.commands--
			}
			if d.passes <= 0 && d.commands == 0 {
				p.kill()
			}
			_, _ = p.gitGoesOn.WriteString("\n")
		}
	}
}

// personMayAct gives the person a turn once in so many times.
func (w *world) personMayAct(p *process, times int) {
	if p.isKilled || w.turnsLeft == 0 || w.IntN(times) > 0 {
		return
	}
	w.turnsLeft--
	w.personActs(w.pick(duringRuns), w.pick(duringRuns))
}
