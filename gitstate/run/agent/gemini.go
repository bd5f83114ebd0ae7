package agent

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/runenv"
)

// gemini is the Program for Google's Gemini CLI. Its elements are the user's extra arguments.
type gemini []string

func (gemini) Name() string { return "gemini" }

func (gemini) ReportsCost() bool { return false }

func (userArgs gemini) Command(job Job) Command {
	args := []string{"gemini"}
	if job.Top != "" {
		args = append(args, "--include-directories", job.Top)
	}
	// Gemini CLI's approval modes other than yolo deny `rm -f` and `$(…)` even where the shell is allowed.
	if !hasFlag(userArgs, "--approval-mode", "--yolo", "-y") {
		args = append(args, "--approval-mode=yolo")
	}
	c := userArgs.trust(job)
	c.Args = slices.Concat(args, []string{"--output-format", "stream-json"}, userArgs)
	// In GitHub Actions, Gemini CLI passes only the variables that it knows to its shell and MCP servers.
	if os.Getenv("GITHUB_SHA") != "" || os.Getenv("SURFACE") == "Github" {
		c.Env = append(c.Env, runenv.ForGemini(slices.Concat(os.Environ(), job.Env))...)
	}
	return c
}

type geminiEvent struct {
	Type, Role, Content, Status, Output, Severity, Message string

	Session    string `json:"session_id"`
	Tool       string `json:"tool_name"`
	Call       string `json:"tool_id"`
	Parameters toolInput
	Error      struct{ Type, Message string }
	Stats      struct {
		Tokens int64 `json:"total_tokens"`
	}
}

func (gemini) decoder(_ Job, t *transcript) decoder {
	var changes []geminiChange
	return func(line []byte) bool {
		e := decode[geminiEvent](line)
		switch e.Type {
		case "init":
			t.session = e.Session
		case "message":
			if e.Role == "assistant" {
				t.sayPart(e.Content)
			}
		case "tool_use":
			t.call(e.Tool, e.Parameters.String())
			if slices.Contains([]string{"run_shell_command", "write_file", "replace"}, e.Tool) {
				changes = last(append(changes, geminiChange{e.Call, e.Tool == "run_shell_command" && !usesGit(e.Parameters.Command)}), 100)
			}
		case "tool_result":
			t.output(cmp.Or(e.Output, e.Error.Message))
			if slices.ContainsFunc(changes, e.deniesEveryTask) {
				t.deny(e.Error.Message, "allow it in Gemini CLI's policies, and leave out `--approval-mode`")
			}
		case "error":
			if e.Severity == "warning" {
				t.logActivity("[warning] " + e.Message)
			} else {
				t.fail(causeOf(e.Message, 0), e.Message)
			}
		case "result":
			t.ended, t.Tokens = true, e.Stats.Tokens
			if e.Status == "success" {
				t.answered()
			} else if e.Error.Message != "" {
				// Only the part in brackets is the error. The rest advises waiting, even if the account has no credit.
				words, _, _ := strings.Cut(e.Error.Message, "]\n")
				t.fail(causeOf(e.Error.Type+": "+words, 0), strings.TrimSuffix(strings.TrimPrefix(words, "["), "]"))
			}
		default:
			return false
		}
		return true
	}
}

// A geminiChange is a tool call that runs a command or writes a file.
type geminiChange struct {
	call string
	// isOptional is set for a shell command that some tasks can do without: any that runs neither git nor gsd-state.
	isOptional bool
}

// deniesEveryTask reports whether a tool's result is a denial that would stop any task. That
// excludes what Gemini CLI denies in every mode: an edit of a file such as a Makefile, or a command
// with a script or flag that it has read in a tool's output. Other tasks can go on after those.
func (e geminiEvent) deniesEveryTask(change geminiChange) bool {
	switch {
	case e.Call != change.call:
		return false
	case e.Error.Type == "policy_violation":
		return !change.isOptional && !strings.Contains(e.Error.Message, "build configuration")
	}
	return e.Error.Type == "tool_not_registered"
}
