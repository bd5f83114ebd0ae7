package wave

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Check is one test of a task's work, with its result.
type Check struct {
	Command  string `json:"command"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Passed   bool   `json:"passed"`
	// Output is the end of what a check printed, if it did not pass.
	Output string `json:"output,omitempty"`
}

// Compare returns a Check of actual against expected, and runs nothing. expected is a text, a bound such as
// ">=50", or "exit N". Empty means "exit 0".
func Compare(command, expected, actual, output string) Check {
	expected = cmp.Or(strings.TrimSpace(expected), "exit 0")
	actual = strings.TrimSpace(actual)
	check := Check{Command: command, Expected: expected, Actual: markdown.Shorten(actual, 500), Passed: meets(actual, expected)}
	if output = lastLines(output); !check.Passed && output != check.Actual {
		check.Output = output
	}
	return check
}

// meets reports whether actual is the expected text, or a number within a bound such as ">=50".
func meets(actual, expected string) bool {
	bound := strings.TrimLeft(expected, "<>=")
	operator := strings.TrimSuffix(expected, bound)
	if operator == "" {
		return actual == expected
	}
	limit, err := strconv.ParseFloat(strings.TrimSpace(bound), 64)
	if err != nil {
		return actual == expected
	}
	value, err := strconv.ParseFloat(actual, 64)
	if err != nil {
		return actual == expected
	}
	return value < limit && strings.Contains(operator, "<") || value > limit && strings.Contains(operator, ">") ||
		value == limit && strings.Contains(operator, "=")
}

// A CheckRequest describes one check of "gsd-state wave verify".
type CheckRequest struct {
	// Command is a line for sh. If Args is set, that program is run instead, without a shell.
	Command string
	Args    []string
	// Expected is the output that passes, a bound such as ">=50", or "exit N". Empty means "exit 0".
	Expected string
	// Actual, if set, is a result that the caller found itself. Nothing is run then.
	Actual *string
}

// RunChecks runs the checks with which a task is to be verified, without holding the wave file's lock. It runs
// nothing if the task may not be verified now. It runs only the commands in requests, never those in the file,
// which anyone may have written.
func (s *Session) RunChecks(id string, requests []CheckRequest) ([]Check, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	st, err := s.load()
	if err != nil {
		return nil, err
	}
	if _, err := st.allow(Verify, id); err != nil {
		return nil, err
	}
	checks := make([]Check, len(requests))
	for i, request := range requests {
		if checks[i], err = request.run(); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

// expectsExit matches an expected result that is an exit status rather than output: "exit N", or "".
var expectsExit = lazyregexp.New(`^(exit [-+]?\d+)?$`)

func (r CheckRequest) run() (Check, error) {
	command := cmp.Or(r.Command, commandLine(r.Args))
	if r.Actual != nil {
		return Compare(command, r.Expected, *r.Actual, ""), nil
	}
	if len(r.Args) == 0 {
		r.Args = []string{"sh", "-c", r.Command}
	}
	var stdout head
	var output tail
	cmd := exec.Command(r.Args[0], r.Args[1:]...)
	cmd.Stdout = io.MultiWriter(&stdout, &output)
	cmd.Stderr = io.MultiWriter(&output, os.Stderr)
	cmd.WaitDelay = time.Second // do not wait for a background process that keeps the pipes open
	err := cmd.Run()
	actual := string(stdout)
	switch ended := cmd.ProcessState; {
	case ended == nil:
		return Check{}, fmt.Errorf("cannot make the check %s: %w; the task is unchanged", command, err)
	case !ended.Exited():
		return Check{}, fmt.Errorf("the check %s was cut short by a %s; the task is unchanged", command, ended)
	case expectsExit().MatchString(strings.TrimSpace(r.Expected)):
		actual = "exit " + strconv.Itoa(ended.ExitCode())
	}
	return Compare(command, r.Expected, actual, string(output.text)), nil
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
