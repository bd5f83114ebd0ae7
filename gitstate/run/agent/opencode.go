package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// opencode is the Program for the agent opencode. Its elements are the user's extra arguments.
type opencode []string

func (opencode) Name() string { return "opencode" }

func (opencode) ReportsCost() bool { return true }

func (userArgs opencode) Command(Job) Command {
	// At a rate limit opencode sleeps without printing an event, and only --print-logs shows why.
	c := Command{Args: slices.Concat([]string{"opencode", "run", "--format", "json", "--print-logs"}, userArgs)}
	if !hasFlag(userArgs, "--log-level") {
		c.Args = append(c.Args, "--log-level", "ERROR")
	}
	// By default opencode quits once it is denied a file outside the project. This setting makes it go on.
	if os.Getenv("OPENCODE_CONFIG_CONTENT") == "" {
		c.Env = []string{`OPENCODE_CONFIG_CONTENT={"experimental":{"continue_loop_on_deny":true}}`}
	}
	c.setTime("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", commandTimeout)
	return c
}

// subagentsQuery adds up the cost of a session's subagents in opencode's database, since its events leave them out.
const subagentsQuery = `with recursive below(id) as (select id from session where parent_id = '%s'
	union select session.id from session join below on parent_id = below.id)
	select total(cost) as cost, total(tokens_input + tokens_output + tokens_reasoning + tokens_cache_read + tokens_cache_write) as tokens
	from session where id in below`

var opencodeSession = lazyregexp.New(`^\w+$`)

// An Asker runs the program once more, with other arguments, and returns its output.
type Asker func(args ...string) ([]byte, error)

// CountSubagents asks opencode what its subagents have cost so far. For other programs it does nothing.
func (r *Reader) CountSubagents(ask Asker) error {
	r.mu.Lock()
	session, mayHaveRun := r.t.session, r.t.hadSubagent || r.t.inStep
	r.mu.Unlock()
	if !mayHaveRun || !opencodeSession().MatchString(session) {
		return nil
	}
	answer, err := ask("db", "--format", "json", fmt.Sprintf(subagentsQuery, session))
	if err != nil {
		return fmt.Errorf("ask opencode what its subagents cost: %w", err)
	}
	var sums [1]struct{ Cost, Tokens float64 }
	if err := json.Unmarshal(answer, &sums); err != nil {
		return fmt.Errorf("read what opencode's subagents cost: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if sum := sums[0]; sum.Tokens > 0 {
		r.subagents = runlog.Usage{CostUSD: &sum.Cost, Tokens: int64(sum.Tokens)}
	}
	r.keepBudget()
	return nil
}

type opencodeEvent struct {
	Type, SessionID string
	Part            struct {
		Text, Tool string
		State      struct {
			Input         toolInput
			Output, Error string
		}
		Cost   *float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error opencodeError
}

type opencodeError struct {
	Name string
	Data struct {
		Message, ResponseBody string
		StatusCode            int
		IsRetryable           bool
		ResponseHeaders       struct {
			RetryAfter string `json:"retry-after"`
		}
	}
}

// streamError matches the line in opencode's log for a failed request of the main model.
var streamError = lazyregexp.New(`^timestamp=\S+ level=ERROR .*message="stream error" .*small=false .*error\.error="(?:AI_\w+: )?((?:[^"\\]|\\.)*)"`)

func (opencode) decoder(_ Job, t *transcript) decoder {
	return func(line []byte) bool {
		e := decode[opencodeEvent](line)
		t.session = cmp.Or(t.session, e.SessionID)
		switch part := e.Part; e.Type {
		case "step_start", "reasoning":
			t.answered()
			t.inStep = true
		case "text":
			t.say(part.Text)
		case "tool_use":
			t.hadSubagent = t.hadSubagent || part.Tool == "task"
			t.call(part.Tool, part.State.Input.String())
			t.output(cmp.Or(part.State.Error, part.State.Output))
			isDenied := strings.Contains(part.State.Error, "rejected permission") || strings.Contains(part.State.Error, "rule which prevents you")
			if isDenied && slices.Contains([]string{"bash", "write", "edit", "apply_patch"}, part.Tool) {
				t.deny(part.Tool+" was denied: "+part.State.Input.String(), "allow it under `permission` in opencode.json")
			}
		case "step_finish":
			t.inStep = false
			used := part.Tokens
			t.Usage = t.Plus(runlog.Usage{CostUSD: part.Cost, Tokens: used.Input + used.Output + used.Reasoning + used.Cache.Read + used.Cache.Write})
		case "error":
			e.Error.read(t)
		default:
			if logged := streamError().FindSubmatch(line); logged != nil {
				// opencode tries again, unless an error event follows that says otherwise.
				t.fail(cmp.Or(causeOf(string(logged[1]), 0), Outage), string(logged[1]))
				return true
			}
			return false
		}
		return true
	}
}

func (e opencodeError) read(t *transcript) {
	data := e.Data
	cause := causeOf(data.Message+"\n"+data.ResponseBody, data.StatusCode)
	switch {
	case e.Name == "ProviderAuthError":
		cause = Account
	case cause == "" && data.IsRetryable:
		cause = Outage
	}
	t.fail(cause, cmp.Or(data.Message, e.Name))
	if seconds, err := strconv.Atoi(data.ResponseHeaders.RetryAfter); err == nil && cause == Limit {
		t.failure.Reset = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	t.ended = true
}
