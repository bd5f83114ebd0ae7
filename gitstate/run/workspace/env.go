package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

const listSeparator = string(os.PathListSeparator)

// homeVariables stay as they are. A login is renewed in place, so an agent that
// worked on a copy of one would log the user out.
var homeVariables = []string{"HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}

// An envChanges maps variables to the values that they have in a workspace.
type envChanges map[string]string

func (e envChanges) get(name string) string {
	if value, ok := e[name]; ok {
		return value
	}
	return os.Getenv(name)
}

func (e envChanges) prepend(name, dir string) {
	if old := e.get(name); old != "" {
		dir += listSeparator + old
	}
	e[name] = dir
}

// Env returns the entries to add to our environment for an agent, a setup or a
// check, so that it does not lead back to the checkout. They depend on what the
// workspace has, so ask again for each program.
func (w *Workspace) Env() []string {
	env := envChanges{}
	for _, entry := range os.Environ() {
		name, old, _ := strings.Cut(entry, "=")
		if slices.Contains(homeVariables, name) {
			continue
		}
		if value := w.redirectVariable(name, old); value != old {
			env[name] = value
		}
	}
	w.redirectPython(env)
	w.redirectGoWork(env)
	w.trustMise(env)
	w.trustDirenv(env)

	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}

func (w *Workspace) redirectVariable(variable, value string) string {
	var elements []string
	for element := range strings.SplitSeq(value, listSeparator) {
		name, inside := w.move().below(element)
		if inside && strings.EqualFold(variable, "PATH") && w.lacksTools(name) {
			elements = append(elements, w.Path(name), element)
			continue
		}
		moved := w.move().inText(element)
		if inside && moved == element { // it reaches the checkout through a link
			moved = w.Path(name)
		}
		elements = append(elements, moved)
	}
	return strings.Join(elements, listSeparator)
}

// lacksTools reports whether a folder on PATH has tools that the user has installed
// in the checkout, and the workspace has not. The project's own programs are no
// tools: work that breaks or deletes one would pass on the user's.
func (w *Workspace) lacksTools(dir string) bool {
	if ospath.Exists(w.Path(dir)) || !isFolder(filepath.Join(w.Checkout.Top, dir)) {
		return false
	}
	for _, name := range upward(dir) {
		if output, _ := buildOutput(w.Checkout.Top, name); output {
			return false
		}
	}
	tracked, err := w.Checkout.Run("--literal-pathspecs", "ls-files", "--recurse-submodules", "--", dir)
	return err == nil && tracked == ""
}
