package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

// codex is the Program for OpenAI's Codex CLI. Its elements are the user's extra arguments.
type codex []string

func (codex) Name() string { return "codex" }

func (codex) ReportsCost() bool { return false }

func (userArgs codex) Command(job Job) Command {
	variables, _ := json.Marshal(runenv.Names)
	// A login shell may set PATH anew, and then lacks gsd-state.
	args := []string{"codex", "exec", "--json", "-c", "allow_login_shell=false",
		// To pre-approve an MCP server's tools on Codex's command line, the server must be declared there too.
		"-c", `mcp_servers.gsd-state={command="gsd-state-mcp",env_vars=` + string(variables) + `,default_tools_approval_mode="approve"}`}
	if !hasFlag(userArgs, "--sandbox", "-s", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo") {
		args = append(args, "--sandbox", "workspace-write", "-c", "approval_policy=never")
	}
	// Codex's sandbox keeps a git directory read-only unless --add-dir names that directory itself, not a parent.
	for _, dir := range slices.Compact(append([]string{job.Top}, job.Writable...)) {
		if dir != "" {
			args = append(args, "--add-dir", dir)
		}
	}
	return Command{Args: slices.Concat(args, userArgs.trust(job), userArgs, []string{"-"})}
}

type codexEvent struct {
	Type, Message string
	Thread        string `json:"thread_id"`
	Error         struct{ Message string }
	Item          codexItem
	Usage         struct {
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

type codexItem struct {
	ID, Type, Status, Text, Message, Command, Server, Tool, Query string
	Output                                                        string `json:"aggregated_output"`
	Changes                                                       []struct{ Path string }
}

const codexRemedy = "let its sandbox write there, with `-- --add-dir DIR`; if the sandbox cannot start, as in some containers, `-- --sandbox danger-full-access` turns it off"

// sandboxWords match git's error when the sandbox blocks a write, and the error of a
// sandbox that cannot start. Codex has no event for either.
var sandboxWords = lazyregexp.New(`\A(bwrap|sandbox-exec): .*|(?m)^(fatal|error|gsd-state): .*(\.git\b|\.lock\b).*: (?i:read-only file system|operation not permitted)`)

func (codex) decoder(_ Job, t *transcript) decoder {
	begun := "" // the id of the last command or message logged, since both its start and its end are events
	return func(line []byte) bool {
		e := decode[codexEvent](line)
		switch e.Type {
		case "thread.started":
			t.session = e.Thread
		case "turn.started", "item.updated":
		case "item.started", "item.completed":
			if e.Item.ID == "" || e.Item.ID != begun {
				e.Item.readStart(t)
			}
			begun = e.Item.ID
			e.Item.readEnd(t)
		case "error", "turn.failed":
			words := cmp.Or(e.Message, e.Error.Message)
			t.fail(causeOf(words, 0), words)
			t.ended = e.Type == "turn.failed"
		case "turn.completed":
			t.answered()
			t.ended, t.Tokens = true, t.Tokens+e.Usage.Input+e.Usage.Output
		default:
			_, refusal, refused := bytes.Cut(line, []byte(" ERROR codex_core::tools::router: error="))
			if e.Type == "" && refused && (bytes.HasPrefix(refusal, []byte("approval")) || bytes.HasPrefix(refusal, []byte("patch rejected"))) {
				t.deny(string(refusal), codexRemedy)
				return true
			}
			return false
		}
		return true
	}
}

func (item codexItem) readStart(t *transcript) {
	switch item.Type {
	case "agent_message":
		t.say(item.Text)
	case "reasoning":
		t.answered()
	case "error": // only a warning: Codex goes on working
		t.logActivity("[warning] " + item.Message)
	case "command_execution":
		t.call("shell", item.Command)
	case "file_change":
		for _, change := range item.Changes {
			t.call("edit", change.Path)
		}
	default:
		t.call(cmp.Or(item.Tool, item.Type), item.Query)
	}
}

func (item codexItem) readEnd(t *transcript) {
	t.output(item.Output)
	words := sandboxWords().FindString(item.Output)
	switch {
	case item.Status == "declined":
		t.deny("it was not allowed to "+cmp.Or(item.Command, "edit a file"), codexRemedy)
	case item.Status != "failed" || words == "":
	case strings.HasPrefix(item.Output, words) || usesGit(item.Command):
		t.deny(words, codexRemedy)
	}
}
