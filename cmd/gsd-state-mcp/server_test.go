package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestToolsDescribeThemselves(t *testing.T) {
	t.Parallel()
	c := connect(t, testenv.NewRepo(t), "--agent", "agent-7")
	if got := c.InitializeResult().Instructions; !strings.Contains(got, `"agent-7"`) {
		t.Errorf("the instructions do not name the agent: %s", got)
	}
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if tool.Title == "" || tool.Description == "" || tool.Annotations.ReadOnlyHint != strings.HasPrefix(tool.Name, "get_") {
			t.Errorf("%s: title %q, description %q, annotations %+v", tool.Name, tool.Title, tool.Description, tool.Annotations)
		}
		var schema jsonschema.Schema
		if text, err := json.Marshal(tool.InputSchema); err != nil || json.Unmarshal(text, &schema) != nil {
			t.Fatalf("%s has the schema %v", tool.Name, tool.InputSchema)
		}
		for name, argument := range schema.Properties {
			if argument.Description == "" {
				t.Errorf("%s does not describe %s", tool.Name, name)
			}
		}
	}
}

func TestARemoteBoardIsAnOpenWorld(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	for remote, want := range map[string]string{"": "", "origin": "claim_next_plan get_work_items update_work_item"} {
		var open []string
		for tool, err := range connect(t, repo, "--agent", "a", "--remote", remote).Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			if *tool.Annotations.OpenWorldHint {
				open = append(open, tool.Name)
			}
		}
		if got := strings.Join(open, " "); got != want {
			t.Errorf("with the remote %q, these reach outside: %s", remote, got)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	t.Parallel()
	c := connect(t, testenv.NewRepo(t), "--agent", "a")
	for args, want := range map[string]string{
		`{"description": "x", "action": "steal"}`:                "release",
		`{"action": "claim"}`:                                    "description",
		`{"description": 7, "action": "add"}`:                    "string",
		`{"description": "x", "action": "claim", "force": true}`: "force",
	} {
		answer, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "update_work_item", Arguments: json.RawMessage(args)})
		if err != nil {
			t.Fatal(err)
		}
		if text := answer.Content[0].(*mcp.TextContent).Text; !answer.IsError || !strings.Contains(text, want) {
			t.Errorf("%s gave %s, want an error with %q", args, text, want)
		}
	}
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	for _, test := range []struct {
		args, want string
		status     int
	}{
		{"--help", "Example:", 0},
		{"--version", programName + " ", 0},
		{"--agent a", "", 0},
		{"", "no agent is named", exitUsage},
		{"--agent ../a", "is not an agent id", exitUsage},
		{"--agnet a", "unknown flag", exitUsage},
		{"agent-1", "unexpected argument", exitUsage},
		{"--agent a -C missing", "cannot change to", exitFailed},
	} {
		out, err := repo.Try(programName, strings.Fields(test.args)...)
		status := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status = exit.ExitCode()
		}
		if status != test.status || !strings.Contains(out, test.want) {
			t.Errorf("%q: status %d and %q, want %d and %q", test.args, status, out, test.status, test.want)
		}
	}
}

// A client seldom shows why a server did not start, so the tools say it.
func TestOutsideARepository(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	outside := repo.At(t.TempDir())
	if reply := connect(t, outside, "--agent", "a").expect(board.Failed, "get_work_items", `{}`); !strings.Contains(reply.Message, "-C DIR") {
		t.Errorf("message %q does not mention -C", reply.Message)
	}
	connect(t, outside, "--agent", "a", "-C", repo.Dir).expect("", "get_work_items", `{}`)
}

func TestSetupClaudeStartsTheServer(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Run("gsd-state", "setup", "claude")
	var config struct {
		Servers map[string]struct {
			Command string
			Args    []string
		} `json:"mcpServers"`
	}
	withDefaults := os.Expand(repo.Read(".mcp.json"), func(variable string) string {
		_, fallback, _ := strings.Cut(variable, ":-")
		return fallback
	})
	if err := json.Unmarshal([]byte(withDefaults), &config); err != nil {
		t.Fatal(err)
	}
	entry := config.Servers["gsd-state"]
	if got := call[board.Memory](connect(t, repo, entry.Args...), "get_agent_memory", `{}`); entry.Command != programName || got.Agent != "claude" {
		t.Errorf("%+v serves the agent %q", entry, got.Agent)
	}
}
