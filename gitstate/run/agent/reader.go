package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// closingLines is how many of a program's last lines that are not JSON are searched for an error.
const closingLines = 5

// A Report is what a program's output says of an attempt.
type Report struct {
	Trouble Trouble      `json:",omitzero"`
	Usage   runlog.Usage `json:",omitzero"`
	Session string       `json:",omitempty"`
	// LastWords are the program's last error, or else the last thing that it said, as one line.
	LastWords string `json:",omitempty"`
	// LastLines are the end of the log.
	LastLines string `json:",omitempty"`
}

// A Reader takes a program's standard output and error, and logs JSON events as readable text. It is
// safe for concurrent use, and its memory is bounded.
type Reader struct {
	// OnOverspent is called when the job's budget is spent, for a program that would not stop by itself.
	OnOverspent func()

	mu          sync.Mutex
	t           transcript
	budget      float64
	isOverspent bool
	// subagents is the cost and tokens of opencode's subagents, which its events leave out.
	subagents runlog.Usage
	isClosed  bool
	// logged is the end of the log, and plain the end of the lines that were not JSON events.
	logged, plain tail
	prompt        string
	name          string
	// decode parses a line of JSON. It is nil for a command given after "--", whose output is logged as it is.
	decode decoder
	lines  splitter
}

// Read returns a Reader for one start of a program.
func Read(p Program, job Job, log io.Writer) *Reader {
	r := &Reader{prompt: job.Prompt, name: p.Name(), budget: job.BudgetUSD}
	r.t.log = io.MultiWriter(&r.logged, log)
	r.decode, r.lines.each = p.decoder(job, &r.t), r.readLine
	return r
}

func (r *Reader) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.decode == nil {
		return io.MultiWriter(&r.plain, r.t.log).Write(data)
	}
	n, err := r.lines.Write(data)
	r.keepBudget()
	return n, err
}

func (r *Reader) usage() runlog.Usage { return r.t.Plus(r.subagents) }

func (r *Reader) keepBudget() {
	// Stop an agent that is over budget only during a request to the model. Between requests it may be about to finish.
	goesOn := r.t.inStep && !r.isClosed && !r.isOverspent
	if goesOn && r.budget > 0 && r.usage().Cost() >= r.budget && r.OnOverspent != nil {
		r.isOverspent = true
		r.OnOverspent()
	}
}

func (r *Reader) readLine(line []byte) {
	line = bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("\uFEFF")), []byte("\r"))
	switch {
	case r.decode(line):
	case bytes.HasPrefix(line, []byte(`{"`)):
		r.t.write("[not understood] " + shortLine(string(line[:min(len(line), tailSize)])))
	default:
		fmt.Fprintf(&r.plain, "%s\n", line)
		r.t.write(string(line))
	}
}

// Doing says in a line what the program did last.
func (r *Reader) Doing() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.decode == nil {
		return lastLine(plainLines(r.plain.String()))
	}
	return r.t.doing
}

// Close logs a last line that has no line break.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isClosed = true
	r.lines.flush()
	if r.t.partial != "" {
		fmt.Fprintln(r.t.log)
	}
	return nil
}

// Report sums up the output. failed says that the program exited with an error by itself. waitOn, if set, is the
// user's pattern for a rate limit's message, and replaces the built-in patterns.
func (r *Reader) Report(failed bool, waitOn *regexp.Regexp) Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	failure := r.t.failure
	closing := last(slices.DeleteFunc(r.plain.linesBut(r.prompt), traceLine().MatchString), closingLines)
	if failed && !r.t.ended && failure.Cause == "" {
		failure = r.failureIn(closing, waitOn != nil)
	}
	report := Report{
		Usage: r.usage(), Session: shortLine(r.t.session),
		LastWords: cmp.Or(failure.Words, r.t.lastWords, r.t.doing, lastLine(closing)),
		LastLines: LastLines(r.logged.String()),
	}
	switch limit := r.find(waitOn); {
	case r.isOverspent:
		report.Trouble = Trouble{Cause: Budget, Words: "it has spent " + runlog.Dollars(r.usage().Cost())}
	case limit != "" && (r.decode == nil || failure.Cause != Limit):
		report.Trouble = Trouble{Cause: Limit, Words: limit, Reset: failure.Reset, UnlessCommitted: true}
	case failure.Cause != "":
		report.Trouble = failure
		report.Trouble.Remedy, report.Trouble.UnlessCommitted = r.remedy(failure), failure.Cause == Permission
	default:
		report.Trouble = r.t.denial
	}
	return report
}

// failureIn looks for a rate limit, an outage or the like in the last lines of a program that failed with no error
// event. If the user has given their own pattern for rate limits (ownLimitWords), it does not look for those.
func (r *Reader) failureIn(closing []string, ownLimitWords bool) Trouble {
	for _, line := range slices.Backward(closing) {
		if cause := causeOf(line, 0); cause != "" && !testLine().MatchString(line) && (cause != Limit || !ownLimitWords) {
			failure := Trouble{Cause: cause, Words: shortLine(line)}
			if cause == Limit && r.decode != nil {
				failure.Reset = resetIn(line, time.Now())
			}
			return failure
		}
	}
	if r.t.failure.Words != "" {
		return r.t.failure
	}
	return Trouble{Words: lastLine(closing)}
}

// testLine matches the output of a failed test, where "401" or "invalid API key" is not the agent's own trouble.
var testLine = lazyregexp.New(`^\W*(FAIL(ED)?|not ok)\b|(?i)\bassert|\bexpected\b`)

// traceLine matches the lines of a stack trace, and of the error object that Node.js prints after one.
var traceLine = lazyregexp.New(`^\s+at .*(:\d+|\))( \{)?$|^\s+\w+: (\{|\w+,?|[\['].*)$|^\s*[}\]],?$|^Node\.js v\d`)

// find returns the last line of the log that matches a pattern, or "".
func (r *Reader) find(words *regexp.Regexp) string {
	if words == nil {
		return ""
	}
	for _, line := range slices.Backward(r.logged.linesBut(r.prompt)) {
		if words.MatchString(line) {
			return shortLine(line)
		}
	}
	return ""
}

func (r *Reader) remedy(failure Trouble) string {
	switch {
	case failure.Cause == Account:
		return "see to its key, login or credit"
	case failure.Cause != Permission:
		return ""
	case strings.Contains(failure.Words, "trusted"):
		return "start " + r.name + " in your checkout once, and trust the folder"
	}
	return "let " + r.name + " write to the git directory"
}
