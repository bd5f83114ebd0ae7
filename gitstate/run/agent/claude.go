package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// claude is the Program for Claude Code. Its elements are the user's extra arguments.
type claude []string

func (claude) Name() string { return "claude" }

func (claude) ReportsCost() bool { return true }

func (userArgs claude) Command(job Job) Command {
	// Claude Code needs its tool Skill to run GSD's slash commands, and Read to open their files in the user's home.
	args := []string{"claude", "-p", "--allowedTools", "Bash,Read,Skill,mcp__gsd-state"}
	if job.Top != "" {
		args = append(args, "--add-dir", job.Top)
	}
	if !hasFlag(userArgs, "--permission-mode", "--dangerously-skip-permissions") {
		args = append(args, "--permission-mode", "acceptEdits")
	}
	if userArgs.takesBudget(job) {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(job.BudgetUSD, 'f', -1, 32))
	}
	c := userArgs.trust(job)
	c.Args = slices.Concat(args, c.Args, []string{"--output-format", "stream-json", "--verbose"}, userArgs)
	// Claude Code still reports its cost after a Ctrl-C, but not after other signals.
	c.Interrupt = true
	// By default, Claude Code ends its subagents ten minutes after its own last turn.
	c.setTime("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", job.Timeout)
	c.setTime("BASH_DEFAULT_TIMEOUT_MS", commandTimeout)
	c.setTime("BASH_MAX_TIMEOUT_MS", max(job.Timeout, commandTimeout))
	return c
}

func (userArgs claude) takesBudget(job Job) bool {
	return job.BudgetUSD > 0 && !hasFlag(userArgs, "--max-budget-usd")
}

type claudeEvent struct {
	Type, Subtype string
	Session       string `json:"session_id"`
	Message       struct {
		ID      string
		Content []claudeBlock
		Usage   claudeTokens
	}
	// Error is a kind such as "rate_limit". If it is set, Message has the error's text.
	Error       string
	Status      int `json:"api_error_status"`
	RetryStatus int `json:"error_status"`
	Limit       struct {
		Status         string
		ResetsAt       int64
		IsUsingOverage bool
	} `json:"rate_limit_info"`

	// Call is the id of a tool call that was denied, and DeniedFor is the kind of reason.
	Call      string `json:"tool_use_id"`
	DeniedFor string `json:"decision_reason_type"`
	Outcomes  []struct {
		ID        string
		RefusedBy string `json:"refused_by"`
	} `json:"tool_result_meta"`

	Result     string
	Errors     []string
	Reason     string   `json:"terminal_reason"`
	IsError    bool     `json:"is_error"`
	CostUSD    *float64 `json:"total_cost_usd"`
	Usage      claudeTokens
	ModelUsage map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64 }
	Denials    []struct {
		Call  string    `json:"tool_use_id"`
		Tool  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	} `json:"permission_denials"`
}

type claudeBlock struct {
	Type, Text, Name string
	Input            toolInput
	// Content is a tool's output, as a string or as blocks.
	Content json.RawMessage
}

type claudeTokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func (c claudeTokens) sum() int64 { return c.Input + c.Output + c.CacheRead + c.CacheWrite }

func (userArgs claude) decoder(job Job, t *transcript) decoder {
	counted := "" // the id of the last message whose tokens were added to the total
	// guarded are the ids of the tool calls that were denied only because of the files that they name.
	var guarded []string
	return func(line []byte) bool {
		e := decode[claudeEvent](line)
		t.session = cmp.Or(e.Session, t.session)
		switch e.Type {
		case "system":
			if e.Subtype == "permission_denied" && e.guardsFile(line) {
				guarded = last(append(guarded, e.Call), 100)
			}
			if e.Subtype == "api_retry" {
				// An event without an HTTP status means that there was no connection, which counts as a 503.
				t.fail(e.cause("", cmp.Or(e.RetryStatus, 503)), fmt.Sprintf("the request failed (%s), and is tried again", e.Error))
			}
		case "rate_limit_event":
			if e.Limit.Status == "rejected" && !e.Limit.IsUsingOverage {
				t.failure = Trouble{Cause: Limit, Words: cmp.Or(t.failure.Words, "a usage limit is reached")}
				if e.Limit.ResetsAt > 0 {
					t.failure.Reset = time.Unix(e.Limit.ResetsAt, 0)
				}
			}
		case "assistant", "user":
			// Count tokens as they come, since a killed program sends no final "result" event. Each block of a
			// message is an event that repeats the message's tokens, so count each message once.
			if e.Message.ID != counted {
				counted, t.Tokens = cmp.Or(e.Message.ID, counted), t.Tokens+e.Message.Usage.sum()
			}
			e.readMessage(t)
			for _, outcome := range e.Outcomes {
				if outcome.RefusedBy == "rule" { // a rule in the user's settings, which would stop every task
					guarded = slices.DeleteFunc(guarded, func(call string) bool { return call == outcome.ID })
				}
			}
		case "result":
			e.readResult(t, userArgs.takesBudget(job))
			e.readDenials(t, guarded)
		case "tool_progress", "stream_event":
		default:
			return false
		}
		return true
	}
}

func (e claudeEvent) cause(words string, status int) Cause {
	switch e.Error {
	case "authentication_failed", "billing_error", "oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error":
		return Account
	case "rate_limit":
		return Limit
	case "server_error", "overloaded":
		return Outage
	}
	return causeOf(words, status)
}

func (e claudeEvent) readMessage(t *transcript) {
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			t.call(block.Name, block.Input.String())
		case block.Type == "tool_result":
			t.output(decode[string](block.Content))
		case e.Type == "user":
		case e.Error != "":
			t.fail(e.cause(block.Text, e.Status), block.Text)
		default:
			t.say(block.Text)
		}
	}
}

func (e claudeEvent) readResult(t *transcript, hasOurBudget bool) {
	t.ended, t.CostUSD = true, e.CostUSD
	var tokens int64 // ModelUsage includes subagents, and Usage does not
	for _, m := range e.ModelUsage {
		tokens += m.InputTokens + m.OutputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
	}
	t.Tokens = cmp.Or(tokens, e.Usage.sum(), t.Tokens)

	words := cmp.Or(append(e.Errors, e.Result, e.Subtype)...)
	switch {
	case strings.HasPrefix(e.Reason, "aborted"): // the run has interrupted the program
	case !e.IsError && shortLine(e.Result) != t.lastWords:
		t.say(e.Result)
	case !e.IsError:
		t.answered()
	case e.Subtype == "error_max_budget_usd" && hasOurBudget:
		t.fail(Budget, words)
	default:
		t.fail(cmp.Or(t.failure.Cause, causeOf(words, e.Status)), words)
	}
}

// guardsFile reports whether a tool call was denied for a file outside the project, or for one that Claude Code
// protects, such as .npmrc. Such a denial affects one task only, so the run need not end.
func (e claudeEvent) guardsFile(line []byte) bool {
	if e.DeniedFor == "subcommandResults" {
		// For a command such as "a && b", only the "message" field says which parts were denied. claudeEvent
		// cannot hold that string, since the field is an object in other events.
		return !usesGit(decode[struct{ Message string }](line).Message)
	}
	return e.DeniedFor == "safetyCheck" || e.DeniedFor == "workingDir"
}

func (e claudeEvent) readDenials(t *transcript, guarded []string) {
	for _, denial := range e.Denials {
		words := denial.Tool + " was denied: " + denial.Input.String()
		switch {
		case slices.Contains(guarded, denial.Call):
			t.write("[denied] " + shortLine(words))
		case slices.Contains([]string{"Bash", "PowerShell", "Write", "Edit", "MultiEdit", "NotebookEdit"}, denial.Tool):
			t.deny(words, "take out the rule that denies it from Claude Code's settings, or allow it with `-- --allowedTools "+denial.Tool+"` or `-- --add-dir DIR`")
		}
	}
}
