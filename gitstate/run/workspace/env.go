package workspace

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

const listSeparator = string(os.PathListSeparator)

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
		if name == "HOME" {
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
		name, ok := w.move().below(element)
		switch {
		case !ok || !ospath.Exists(element):
			elements = append(elements, w.redirectText(element))
		case strings.EqualFold(variable, "PATH"):
			elements = append(elements, w.Path(name))
			if w.lacksPrograms(name) {
				elements = append(elements, element)
			}
		case w.staysInCheckout(name):
			elements = append(elements, element)
		case os.IsPathSeparator(element[len(element)-1]):
			elements = append(elements, w.Path(name)+string(filepath.Separator))
		default:
			elements = append(elements, w.Path(name))
		}
	}
	return strings.Join(elements, listSeparator)
}

func (w *Workspace) redirectText(text string) string { return w.move().inText(text, w.staysInCheckout) }

// staysInCheckout is true of an untracked path that only the checkout has. A
// tracked one never stays: work that deletes it would pass on the user's file.
func (w *Workspace) staysInCheckout(name string) bool {
	if ospath.Exists(w.Path(name)) || !ospath.Exists(filepath.Join(w.Checkout.Top, name)) {
		return false
	}
	return len(w.trackedInCheckout(name)) == 0
}

// lacksPrograms reports whether a folder on PATH has untracked programs in the
// checkout alone. Those of a venv do not count, as its pip would change that venv.
func (w *Workspace) lacksPrograms(dir string) bool {
	if isVenv(w.Path(path.Dir(dir))) {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(w.Checkout.Top, dir)) // what cannot be listed is not missed
	var lacking []string
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !entry.IsDir() && !ospath.Exists(w.Path(name)) {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) == 0 {
		return false
	}
	tracked := newPathSet(w.trackedInCheckout(dir))
	return slices.ContainsFunc(lacking, func(name string) bool { return !tracked[name] })
}

// trackedInCheckout takes a path for tracked if git cannot say, which is the safe side.
func (w *Workspace) trackedInCheckout(name string) []string {
	out, err := w.Checkout.Run("--literal-pathspecs", "ls-files", "-z", "--recurse-submodules", "--", name)
	if err != nil {
		return []string{name}
	}
	return git.Records(out)
}
