package setup

import (
	"slices"
	"strings"
)

// Claude Code adds what a SessionStart hook prints to the session's context,
// and expands ${VAR:-default} in a server's arguments. Both files are committed,
// so they hold no path of one machine and no name of one agent.
const (
	resumeHook  = `{"type":"command","command":"gsd-state -C \"$CLAUDE_PROJECT_DIR\" resume"}`
	resumeGroup = `{"matcher":"startup|resume|clear|compact","hooks":[` + resumeHook + `]}`
	serverName  = "gsd-state"
	server      = `{"type":"stdio","command":"gsd-state-mcp","args":["--agent","${GSD_STATE_AGENT:-claude}"]}`
)

func claudeParts() []part {
	return []part{
		{".claude/settings.json", "the SessionStart hook", addHook, removeHook},
		{".mcp.json", "the MCP server", addServer, removeServer},
	}
}

func addHook(src []byte) ([]byte, error) {
	root, err := parseJSON(src)
	if err != nil {
		return nil, err
	}
	events, ok := root.member("hooks")
	if !ok {
		return root.with("hooks", `{"SessionStart":[`+resumeGroup+`]}`), nil
	}
	if err := events.expect('{'); err != nil {
		return nil, err
	}
	groups, ok := events.member("SessionStart")
	if !ok {
		return events.with("SessionStart", "["+resumeGroup+"]"), nil
	}
	if err := groups.expect('['); err != nil {
		return nil, err
	}
	if findHook(root, runsResume) != nil {
		return src, nil
	}
	return groups.with("", resumeGroup), nil
}

func removeHook(src []byte) ([]byte, error) {
	root, err := parseJSON(src)
	if err != nil {
		return nil, err
	}
	path := findHook(root, func(hook jsonValue) bool { return hook.is(resumeHook) })
	if path == nil {
		if findHook(root, runsResume) != nil {
			return nil, errCustom
		}
		return src, nil
	}
	// A group's matcher means nothing without its last hook.
	if hooks := path[len(path)-2]; len(hooks.items()) == 1 {
		path = path[:len(path)-2]
	}
	return prune(path...), nil
}

// findHook returns the path from the root to the first SessionStart hook that
// is wanted: the events, their groups, its group, the group's hooks, and itself.
func findHook(root jsonValue, wanted func(hook jsonValue) bool) []jsonValue {
	events, _ := root.member("hooks")
	groups, _ := events.member("SessionStart")
	for _, group := range groups.items() {
		hooks, _ := group.member("hooks")
		for _, hook := range hooks.items() {
			if wanted(hook) {
				return []jsonValue{root, events, groups, group, hooks, hook}
			}
		}
	}
	return nil
}

// runsResume also knows a hook that someone wrote or adapted by hand.
func runsResume(hook jsonValue) bool {
	command, _ := hook.member("command")
	_, args, found := strings.Cut(command.text(), "gsd-state")
	return found && slices.Contains(strings.Fields(args), "resume")
}

func addServer(src []byte) ([]byte, error) {
	root, err := parseJSON(src)
	if err != nil {
		return nil, err
	}
	servers, ok := root.member("mcpServers")
	if !ok {
		return root.with("mcpServers", `{"`+serverName+`":`+server+`}`), nil
	}
	if err := servers.expect('{'); err != nil {
		return nil, err
	}
	if _, ok := findServer(servers); ok {
		return src, nil
	}
	return servers.with(serverName, server), nil
}

func removeServer(src []byte) ([]byte, error) {
	root, err := parseJSON(src)
	if err != nil {
		return nil, err
	}
	servers, _ := root.member("mcpServers")
	switch entry, ok := findServer(servers); {
	case !ok:
		return src, nil
	case !entry.is(server):
		return nil, errCustom
	default:
		return prune(root, servers, entry), nil
	}
}

// findServer finds the entry that has our name, else one that runs our server.
func findServer(servers jsonValue) (jsonValue, bool) {
	if entry, ok := servers.member(serverName); ok {
		return entry, true
	}
	for _, entry := range servers.items() {
		if command, _ := entry.member("command"); strings.HasSuffix(strings.TrimSuffix(command.text(), ".exe"), "gsd-state-mcp") {
			return entry, true
		}
	}
	return jsonValue{}, false
}
