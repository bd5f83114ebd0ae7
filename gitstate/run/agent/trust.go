package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Agent programs remember by path which folders the user trusts, so they would not trust a new workspace. This
// file reads what the user has decided for the checkout, and passes the same decision for the workspace to one
// process. Settings that cannot be read grant nothing; the program reads them too, and reports the fault. opencode
// has no such settings.

// claudeProject is what Claude Code remembers of a repository.
type claudeProject struct {
	IsTrusted bool `json:"hasTrustDialogAccepted"`
	// MCPServers are those that the user added for this repository alone.
	MCPServers                                 map[string]json.RawMessage
	DisabledMCPServers, DisabledMCPJSONServers []string
}

// trust returns flags that give the workspace the permissions and MCP servers that Claude Code has in the user's
// checkout. No flag makes Claude Code trust a folder outright.
func (userArgs claude) trust(job Job) (c Command) {
	if job.Checkout == "" {
		return c
	}
	var user struct{ Projects map[string]claudeProject }
	_ = json.Unmarshal(readSettings(filepath.Join(homeOr("CLAUDE_CONFIG_DIR", ""), ".claude.json")), &user)
	project := user.Projects[filepath.ToSlash(mainWorktree(job.Checkout))]

	var denied []string
	for _, name := range slices.Concat(project.DisabledMCPServers, project.DisabledMCPJSONServers) {
		denied = append(denied, `{"serverName":`+jsonString(name)+`}`)
	}
	if len(denied) > 0 && !hasFlag(userArgs, "--settings") {
		c.Args = append(c.Args, "--settings", `{"deniedMcpServers":[`+strings.Join(denied, ",")+`]}`)
	}
	if len(project.MCPServers) > 0 && userArgs.loads("local") && !hasFlag(userArgs, "--strict-mcp-config", "--bare") {
		// The servers go in a file, since they may hold keys that `ps` would show on a command line.
		servers, _ := json.Marshal(project.MCPServers)
		c.File = job.privateFile("claude-mcp.json", `{"mcpServers":`+string(job.redirect(servers))+`}`)
		c.Args = append(c.Args, "--mcp-config", c.File.Path)
	}
	if project.IsTrusted && userArgs.loads("project") {
		c.Args = append(c.Args, claudeGrants(job)...)
	}
	return c
}

// loads reports whether Claude Code will read a source of settings, such as "project",
// given the user's --setting-sources.
func (userArgs claude) loads(source string) bool {
	_, sources, isChosen := strings.Cut(strings.Join(userArgs, "="), "--setting-sources=")
	sources, _, _ = strings.Cut(sources, "=")
	return !isChosen || strings.Contains(sources, source)
}

// claudeGrants turns the permissions in .claude/settings.json, which apply only in a trusted folder, into flags.
// It reads the checkout's file, so that an agent cannot grant more to the next attempt.
func claudeGrants(job Job) (flags []string) {
	var settings struct {
		Permissions struct{ Allow, AdditionalDirectories []string }
	}
	_ = json.Unmarshal(job.redirect(readSettings(filepath.Join(job.inCheckout(job.Dir), ".claude", "settings.json"))), &settings)
	for _, rule := range settings.Permissions.Allow {
		if !strings.HasPrefix(rule, "Bash(") { // the shell is allowed already
			flags = append(flags, "--allowedTools="+rule)
		}
	}
	for _, dir := range settings.Permissions.AdditionalDirectories {
		flags = append(flags, "--add-dir="+dir)
	}
	return flags
}

// codexTrust is the part of Codex's config.toml that is keyed by path.
type codexTrust struct {
	Projects map[string]struct {
		Level string `toml:"trust_level,omitempty"`
	} `toml:"projects,omitempty"`
	Hooks struct {
		// State has the hooks that the user has reviewed, by a key that starts with the path of the hook's file. A
		// hook that has changed since then no longer matches its Hash.
		State map[string]struct {
			Enabled *bool  `toml:"enabled,omitempty"`
			Hash    string `toml:"trusted_hash,omitempty"`
		} `toml:"state,omitempty"`
	} `toml:"hooks,omitempty"`
}

// trust returns -c flags that make Codex trust the workspace and its hooks as far as it does the checkout's.
func (userArgs codex) trust(job Job) (flags []string) {
	if job.Checkout == "" || hasFlag(userArgs, "--ignore-user-config") {
		return nil
	}
	var trust codexTrust
	_ = toml.Unmarshal(readSettings(filepath.Join(homeOr("CODEX_HOME", ".codex"), "config.toml")), &trust)
	trust.Projects = forWorkspace(job, trust.Projects)
	trust.Hooks.State = forWorkspace(job, trust.Hooks.State)
	// Write inline TOML tables, since -c splits a dotted key at each dot, even within a path.
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(trust)
	for line := range strings.Lines(text.String()) {
		flags = append(flags, "-c", strings.TrimSpace(line))
	}
	return flags
}

// forWorkspace returns the entries whose keys are paths in the checkout, each under the matching workspace path.
func forWorkspace[T any](job Job, byPath map[string]T) map[string]T {
	moved := map[string]T{}
	for _, top := range []string{mainWorktree(job.Checkout), job.Checkout} {
		for path, entry := range byPath {
			if below, ok := ospath.Below(top, path); ok {
				moved[filepath.Join(realPath(job.Workspace), below)] = entry
			}
		}
	}
	return moved
}

// trust gives Gemini CLI a list of trusted folders that has only the workspace.
// Its --skip-trust would trust every folder.
func (gemini) trust(job Job) Command {
	if job.Checkout == "" {
		return Command{}
	}
	const variable = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
	list := cmp.Or(os.Getenv(variable), filepath.Join(homeOr("GEMINI_CLI_HOME", ""), ".gemini", "trustedFolders.json"))
	var rules map[string]string
	if text := readSettings(list); text != nil {
		if err := json.Unmarshal(stringOrComment().ReplaceAll(text, []byte("$1")), &rules); err != nil {
			return Command{} // Gemini CLI then reads the user's list, and reports the fault
		}
	}
	own := map[string]string{}
	for _, dir := range []string{job.Workspace, job.Dir} {
		own[dir] = "DO_NOT_TRUST"
		if geminiTrusts(rules, job.inCheckout(dir)) {
			own[dir] = "TRUST_FOLDER"
		}
	}
	text, _ := json.Marshal(own)
	file := job.privateFile("gemini-trust.json", string(text))
	return Command{Env: []string{variable + "=" + file.Path}, File: file}
}

// stringOrComment matches a comment, or captures a JSON string. Replacing each match by
// its capture removes the comments, and keeps the "//" in a URL.
var stringOrComment = lazyregexp.New(`("(?:[^"\\]|\\.)*")|//.*|(?s:/\*.*?\*/)`)

// geminiTrusts decides as Gemini CLI does: by the longest path whose rule covers dir.
func geminiTrusts(rules map[string]string, dir string) bool {
	longest := ""
	for _, path := range slices.Sorted(maps.Keys(rules)) {
		covered := filepath.Clean(path)
		if rules[path] == "TRUST_PARENT" {
			covered = filepath.Dir(covered)
		}
		if _, ok := ospath.Below(foldCase(realPath(covered)), foldCase(realPath(dir))); ok && len(path) > len(longest) {
			longest = path
		}
	}
	return rules[longest] == "TRUST_FOLDER" || rules[longest] == "TRUST_PARENT"
}

// foldCase puts a path in lower case on macOS and Windows, as Gemini CLI does before it compares paths.
func foldCase(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

// inCheckout returns the checkout's counterpart of a path in the workspace.
func (job Job) inCheckout(path string) string {
	below, _ := ospath.Below(job.Workspace, path)
	return filepath.Join(job.Checkout, below)
}

// redirect replaces the checkout's path by the workspace's in JSON settings, so that no MCP server or permission
// leads the agent to the user's files.
func (job Job) redirect(text []byte) []byte {
	from := strings.Trim(jsonString(job.Checkout), `"`)
	to := strings.Trim(jsonString(job.Workspace), `"`)
	path := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(from) + `([/\\"':;) ])`)
	return path.ReplaceAll(text, []byte("${1}"+strings.ReplaceAll(to, "$", "$$")+"${2}"))
}

// privateFile returns a file in the workspace's git directory, where no commit picks it up.
func (job Job) privateFile(name, content string) File {
	return File{Path: filepath.Join(job.Workspace, ".git", "gsd-state-"+name), Content: content}
}

// mainWorktree returns the top of a repository's first working tree. Claude Code and Codex
// look up a linked worktree's trust under that path.
func mainWorktree(top string) string {
	link, _ := os.ReadFile(filepath.Join(top, ".git"))
	gitDir := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(top, gitDir)
	}
	if main, isLinked := strings.CutSuffix(filepath.Dir(gitDir), filepath.FromSlash("/.git/worktrees")); isLinked {
		return main
	}
	return top
}

// homeOr returns an environment variable's value, or else a default path in the user's home, such as ~/.codex.
func homeOr(variable, below string) string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(variable), filepath.Join(home, below))
}

// readSettings returns a file's content, or nil if it cannot be read. It refuses a relative path, since that could
// name a file in the repository.
func readSettings(path string) []byte {
	if !filepath.IsAbs(path) {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return textfile.UTF8(content)
}

func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
