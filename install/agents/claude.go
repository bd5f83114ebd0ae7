package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// These are the JSON entries for Claude Code: a SessionStart hook, whose output goes into the agent's context, and
// the MCP server. Both are committed, so they name no local path or agent (Claude Code expands ${VAR:-default}),
// and the hook is silent if gsd-state is missing. Under "gsd-state run" the prompt already has what "gsd-state
// resume" prints, so the hook prints it only after the context is cleared or compacted.
const (
	resumeHook = `{"type":"command","command":"command -v gsd-state >/dev/null || exit 0; ` +
		`[ -z \"$GSD_ATTEMPT\" ] || grep -Eq '\"source\": *\"(clear|compact)\"' || exit 0; gsd-state -C \"${CLAUDE_PROJECT_DIR:-.}\" resume"}`
	earlierSources = "startup|resume|clear|compact"
	sources        = earlierSources + "|fork"
	resumeGroup    = `{"matcher":"` + sources + `","hooks":[` + resumeHook + `]}`
	serverName     = "gsd-state"
	server         = `{"type":"stdio","command":"gsd-state-mcp","args":["--agent","${GSD_STATE_AGENT:-claude}"]}`
)

// ourHooks are the texts of the SessionStart hook, as this release and earlier ones wrote it.
var ourHooks = []string{
	resumeHook,
	`{"type":"command","command":"command -v gsd-state >/dev/null || exit 0; gsd-state -C \"${CLAUDE_PROJECT_DIR:-.}\" resume"}`,
	`{"type":"command","command":"gsd-state -C \"$CLAUDE_PROJECT_DIR\" resume"}`,
}

// claudeParts returns the edits for .claude/settings.json and .mcp.json. New files copy the indentation of
// styleSample, another JSON file of the project, so that the project's formatter accepts them.
func claudeParts(styleSample []byte) []part {
	return []part{
		{".claude/settings.json", "the SessionStart hook", inJSON(styleSample, addHook), inJSON(styleSample, removeHook)},
		{".mcp.json", "the MCP server", inJSON(styleSample, addServer), inJSON(styleSample, removeServer)},
	}
}

// inJSON turns an edit of a JSON object into an edit of a file's bytes. A blank file counts as
// {}, and a file whose object becomes empty is deleted.
func inJSON(styleSample []byte, change func(root *jsondoc.Value) error) func([]byte) ([]byte, error) {
	return func(src []byte) ([]byte, error) {
		text := src
		if len(bytes.Trim(src, "\uFEFF \t\r\n")) == 0 {
			text = slices.Concat(src, []byte("{}\n"))
		}
		doc, err := jsondoc.Parse(text)
		if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
			return nil, problem.Problem{Line: syntax.Line, What: "not JSON: " + syntax.Cause,
				Fix: "correct it (JSON has no comments and no comma after the last item)"}
		}
		if !doc.Root.IsObject() {
			return nil, problem.Problem{Line: doc.Root.Line(), What: "the file is not an object", Fix: "make it one, such as {}"}
		}
		if formatted, err := jsondoc.Parse(styleSample); err == nil {
			doc.IndentAs(formatted)
		}
		switch err := change(doc.Root); {
		case err != nil:
			return nil, err
		case bytes.Equal(doc.Bytes(), text):
			return src, nil
		case len(doc.Root.Members()) == 0:
			return nil, nil
		}
		return doc.Bytes(), nil
	}
}

// member returns the object or list under a key of a JSON object. The argument empty, "{}" or "[]", says which
// type is required, and is the value that a missing key is given.
func member(object *jsondoc.Value, key, empty string) (*jsondoc.Value, error) {
	object.Spread()
	v := object.Get(key)
	if v == nil {
		return object.Add(key, json.RawMessage(empty)), nil
	}
	kind, ok := "an object", v.IsObject()
	if empty == "[]" {
		kind, ok = "a list", v.IsArray()
	}
	if !ok {
		return nil, problem.Problem{Line: v.Line(), What: fmt.Sprintf("%q is not %s", key, kind), Fix: "make it one, such as " + empty}
	}
	v.Spread()
	return v, nil
}

// prune removes a value, and each object or list around it that is then empty.
func prune(v *jsondoc.Value) {
	for ; v.Parent() != nil; v = v.Parent() {
		v.Remove()
		if len(v.Parent().Members()) > 0 {
			return
		}
	}
}

func addHook(root *jsondoc.Value) error {
	if hook := findHook(root, isOurHook); hook != nil {
		hook.Replace(json.RawMessage(resumeHook))
		// Update the list of events that trigger our hook, unless other hooks share that list.
		if matcher := hook.Parent().Parent().Get("matcher"); matcher.Text() == earlierSources && len(hook.Parent().Members()) == 1 {
			matcher.Replace(sources)
		}
		return nil
	}
	if findHook(root, runsResume) != nil {
		return nil
	}
	events, err := member(root, "hooks", "{}")
	if err != nil {
		return err
	}
	groups, err := member(events, "SessionStart", "[]")
	if err != nil {
		return err
	}
	groups.Append(json.RawMessage(resumeGroup))
	return nil
}

func removeHook(root *jsondoc.Value) error {
	switch hook := findHook(root, isOurHook); {
	case hook != nil && len(hook.Parent().Members()) == 1:
		// Ours is the only hook in its {"matcher", "hooks"} group, so remove the whole group.
		prune(hook.Parent().Parent())
	case hook != nil:
		hook.Remove()
	case findHook(root, runsResume) != nil:
		return errCustom
	}
	return nil
}

// findHook returns the first SessionStart hook that is wanted, or nil.
func findHook(root *jsondoc.Value, wanted func(hook *jsondoc.Value) bool) *jsondoc.Value {
	for _, group := range root.Get("hooks").Get("SessionStart").Members() {
		for _, hook := range group.Get("hooks").Members() {
			if wanted(hook) {
				return hook
			}
		}
	}
	return nil
}

func isOurHook(hook *jsondoc.Value) bool {
	return slices.ContainsFunc(ourHooks, func(ours string) bool { return hook.Equals(json.RawMessage(ours)) })
}

// runsResume reports whether a hook runs "gsd-state resume", even if someone wrote or changed
// it by hand.
func runsResume(hook *jsondoc.Value) bool {
	_, args, found := strings.Cut(hook.Get("command").Text(), "gsd-state")
	return found && slices.Contains(strings.Fields(args), "resume")
}

func addServer(root *jsondoc.Value) error {
	if servers := root.Get("mcpServers"); servers.IsObject() && findServer(servers) != nil {
		return nil
	}
	servers, err := member(root, "mcpServers", "{}")
	if err != nil {
		return err
	}
	// Put the server's "args" on one line, as a formatter such as Prettier would.
	servers.Add(serverName, json.RawMessage(server)).Get("args").Join()
	return nil
}

func removeServer(root *jsondoc.Value) error {
	entry := findServer(root.Get("mcpServers"))
	if entry == nil {
		return nil
	}
	if !entry.Equals(json.RawMessage(server)) {
		return errCustom
	}
	prune(entry)
	return nil
}

// findServer returns the entry of "mcpServers" named gsd-state, or else one that runs gsd-state-mcp, or nil.
func findServer(servers *jsondoc.Value) *jsondoc.Value {
	if entry := servers.Get(serverName); entry != nil {
		return entry
	}
	for _, entry := range servers.Members() {
		if strings.HasSuffix(strings.TrimSuffix(entry.Get("command").Text(), ".exe"), "gsd-state-mcp") {
			return entry
		}
	}
	return nil
}
