package main

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A client is the SDK's client, connected to the real program.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, repo *testenv.Repo, args ...string) client {
	t.Helper()
	transport := &mcp.CommandTransport{Command: repo.Command(programName, args...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end well: %v", err)
		}
	})
	return client{session, t}
}

// call returns a tool's result, which must be the same as text and as structure.
func call[Result any](c client, name, args string) (result Result) {
	c.t.Helper()
	answer, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		c.t.Errorf("%s %s: %v", name, args, err)
		return result
	}
	text := answer.Content[0].(*mcp.TextContent).Text
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil || !reflect.DeepEqual(fields, answer.StructuredContent) {
		c.t.Errorf("%s %s: the text %s differs from the structure %v", name, args, text, answer.StructuredContent)
	}
	if fields["success"] != !answer.IsError || fields["message"] == "" || answer.IsError && fields["hint"] == nil {
		c.t.Errorf("%s %s: isError is %v with %s", name, args, answer.IsError, text)
	}
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		c.t.Errorf("%s %s: %v", name, args, err)
	}
	return result
}

// expect calls a tool that must fail for a reason, or succeed if that is "".
func (c client) expect(reason board.Reason, name, args string) board.Reply {
	c.t.Helper()
	reply := call[board.Reply](c, name, args)
	if reply.Reason != reason || reply.Success != (reason == "") {
		c.t.Errorf("%s %s = %+v, want the reason %q", name, args, reply, reason)
	}
	return reply
}
