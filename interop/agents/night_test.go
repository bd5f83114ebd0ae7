//go:build agents && linux

package agents

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A night is one finished "gsd-state run".
type night struct {
	status int
	events []runlog.Event
}

// run starts a run with the lab's program. Watch, if set, sees each event as it
// comes, and returns true to interrupt the run.
func (l *lab) run(watch func(runlog.Event) bool, flags ...string) (n night) {
	l.TB.Helper()
	cmd := l.Command(sources+"/bin/gsd-state", slices.Concat([]string{"run", "--json", "--for", "5m", "--pause", "100ms", "--agent", l.program}, flags)...)
	cmd.Stderr = l.TB.Output()
	out, err := cmd.StdoutPipe()
	must(l.TB, err)
	must(l.TB, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var e runlog.Event
		must(l.TB, json.Unmarshal(lines.Bytes(), &e))
		l.TB.Log(lines.Text())
		if n.events = append(n.events, e); watch != nil && watch(e) {
			must(l.TB, cmd.Process.Signal(syscall.SIGTERM))
		}
	}
	_, _ = io.Copy(io.Discard, out)
	_ = cmd.Wait()
	n.status = cmd.ProcessState.ExitCode()
	if first := n.all(runlog.Attempt); len(first) > 0 {
		l.TB.Log("the first attempt's log:\n" + l.log(first[0]))
	}
	return n
}

func (l *lab) log(e runlog.Event) string { return l.At("/").Read(e.Log) }

// rows counts those of the history.
func (l *lab) rows() int { return strings.Count(l.sh("gsd-state history --json"), `"outcome"`) }

func (n night) all(kind runlog.Kind) []runlog.Event {
	return slices.DeleteFunc(slices.Clone(n.events), func(e runlog.Event) bool { return e.Kind != kind })
}

// outcomes is such as "wait success".
func (n night) outcomes() string {
	var kinds []string
	for _, e := range n.events {
		if e.Kind.IsOutcome() {
			kinds = append(kinds, string(e.Kind))
		}
	}
	return strings.Join(kinds, " ")
}

func (n night) end() runlog.Event { return n.events[len(n.events)-1] }

// expect checks the exit status, and the outcomes against a pattern.
func (l *lab) expect(n night, status int, outcomes string) {
	l.TB.Helper()
	if n.status != status || !regexp.MustCompile("^"+outcomes+"$").MatchString(n.outcomes()) {
		l.TB.Fatalf("exit status %d after %q, want %d after %q", n.status, n.outcomes(), status, outcomes)
	}
}

var taskInPrompt = regexp.MustCompile(`--task (TODO/(\w+))`)

// command returns the line of the prompt that starts so.
func (t turn) command(start string) string {
	return regexp.MustCompile(regexp.QuoteMeta(start) + `[^\\]*`).FindString(t.text)
}

// finish returns the prompt's command for a step that is done.
func (t turn) finish() string { return t.command("git add -A && gsd-state commit") }

// worker is a model that makes the first moves, and then does the task that it
// was given: it writes a file, tests and finishes as it was told.
func worker(first ...move) func(turn) move {
	return func(t turn) move {
		task := taskInPrompt.FindStringSubmatch(t.text)
		if task == nil {
			return move{say: "I was given no task."}
		}
		return plays(slices.Concat(first, []move{
			{write: task[2] + ".txt"},
			{shell: `make -C "$(git rev-parse --show-toplevel)" test && ` + t.finish()},
			{say: "It is done."},
		})...)(t)
	}
}

// plays is a model that makes these moves in each session, and then repeats the last.
func plays(moves ...move) func(turn) move {
	return func(t turn) move { return moves[min(len(t.results), len(moves)-1)] }
}
