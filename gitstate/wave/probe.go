package wave

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Probe is a Check that has yet to be made.
type Probe struct {
	// Command is run by sh, unless there are Args, which need no shell.
	Command string
	Args    []string
	// Expected is the output, a bound on it such as ">=50", or "exit N".
	// Empty means "exit 0".
	Expected string
	// Actual, if set, is what the caller found, and nothing is run.
	Actual *string
	// Output is what the caller saw beside Actual.
	Output string
}

// Probe runs the checks for a task's Verify step, without holding the wave file's lock. It
// runs nothing if that step would be refused. It runs only the commands that it is given,
// never those in the file, which anyone may have written.
func (s *Session) Probe(id string, probes []Probe, stderr io.Writer) ([]Check, error) {
	if len(probes) == 0 {
		return nil, nil
	}
	st, err := s.load()
	if err != nil {
		return nil, err
	}
	if _, err := st.allow(Verify, id); err != nil {
		return nil, err
	}
	checks := make([]Check, len(probes))
	for i, probe := range probes {
		if checks[i], err = probe.make(stderr); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

func (p Probe) make(stderr io.Writer) (Check, error) {
	check := Check{Command: cmp.Or(p.Command, commandLine(p.Args)), Expected: cmp.Or(strings.TrimSpace(p.Expected), "exit 0")}
	var end tail
	if p.Actual != nil {
		check.Actual, end.text = *p.Actual, []byte(p.Output)
	} else {
		if len(p.Args) == 0 {
			p.Args = []string{"sh", "-c", p.Command}
		}
		var out head
		cmd := exec.Command(p.Args[0], p.Args[1:]...)
		cmd.Stdout = io.MultiWriter(&out, &end)
		cmd.Stderr = io.MultiWriter(&end, stderr)
		cmd.WaitDelay = time.Second // do not wait for a background process that keeps the pipes open
		if err := cmd.Run(); cmd.ProcessState == nil {
			return check, fmt.Errorf("cannot make the check %s: %w; the task is unchanged", check.Command, err)
		}
		switch check.Actual = string(out); {
		case !cmd.ProcessState.Exited():
			return check, fmt.Errorf("the check %s was cut short by a %s; the task is unchanged", check.Command, cmd.ProcessState)
		case isExit(check.Expected):
			check.Actual = "exit " + strconv.Itoa(cmd.ProcessState.ExitCode())
		}
	}
	check.Actual = strings.TrimSpace(check.Actual)
	check.Passed = meets(check.Actual, check.Expected)
	check.Actual = markdown.Shorten(check.Actual, 500)
	if output := lastLines(string(end.text)); !check.Passed && output != check.Actual {
		check.Output = output
	}
	return check, nil
}

func isExit(expected string) bool {
	code, ok := strings.CutPrefix(expected, "exit ")
	_, err := strconv.Atoi(code)
	return ok && err == nil
}

func meets(actual, expected string) bool {
	bound := strings.TrimLeft(expected, "<>=")
	operator := strings.TrimSuffix(expected, bound)
	if operator == "" {
		return actual == expected
	}
	limit, limitErr := strconv.ParseFloat(strings.TrimSpace(bound), 64)
	value, valueErr := strconv.ParseFloat(actual, 64)
	if limitErr != nil || valueErr != nil {
		return actual == expected
	}
	return value < limit && strings.Contains(operator, "<") || value > limit && strings.Contains(operator, ">") ||
		value == limit && strings.Contains(operator, "=")
}

// A head is a writer that keeps the first megabyte.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 1<<20-len(*h))]...)
	return len(p), nil
}

// How much of a failed check's output is stored: enough for a test runner's
// summary, and little enough for an agent to read the wave file.
const (
	maxOutputLines = 20
	maxOutputBytes = 2000
)

// A tail is a writer that keeps the last few kilobytes. Two streams may write to it at once.
type tail struct {
	mutex sync.Mutex
	text  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-4*maxOutputBytes):] // keep extra, since colour codes are removed later
	return len(p), nil
}

// lastLines returns the end of an output, without its colours.
func lastLines(output string) string {
	output = textfile.WithoutColours(strings.ReplaceAll(output, "\r\n", "\n"))
	lines := strings.Split(strings.TrimSpace(output), "\n")
	output = strings.Join(lines[max(0, len(lines)-maxOutputLines):], "\n")
	return strings.ToValidUTF8(output[max(0, len(output)-maxOutputBytes):], "")
}
