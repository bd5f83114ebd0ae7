package gitstate

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

const (
	planningDir    = ".planning"
	workstreamsDir = "workstreams"
)

// A project is a directory with a STATE.md, a roadmap and phases, as a path
// from the top of the working tree.
type project string

func (p project) file(name string) string { return path.Join(string(p), name) }
func (p project) state() string           { return p.file(statefile.Name) }
func (p project) archive() string         { return p.file(history.ArchiveFile) }

// root returns the planning directory that the project is, or is a workstream of.
func (p project) root() string {
	if parent := path.Dir(string(p)); path.Base(parent) == workstreamsDir {
		return path.Dir(parent)
	}
	return string(p)
}

// name is what GSD-Workstream calls the project.
func (p project) name() string {
	if p.root() != string(p) {
		return path.Base(string(p))
	}
	return string(p)
}

// PlanningDirs returns the planning directories, from the top of the working
// tree. With none yet, it is where Init would make one.
func (r *Repo) PlanningDirs() []string {
	if r.roots == nil {
		r.roots = r.findRoots()
	}
	return r.roots
}

func (r *Repo) findRoots() []string {
	if r.settings.planning != "" || r.onDisk(planningDir) {
		return []string{cmp.Or(r.settings.planning, planningDir)}
	}
	// Only the shallowest count: deeper ones are fixtures or vendored.
	staged, _ := r.git.Staged(statefile.Name) // whatever reads the index next reports a failure
	var roots []string
	for _, entry := range staged {
		root := project(path.Dir(entry.Name)).root()
		switch depth := strings.Count(root, "/"); {
		case path.Base(root) != planningDir, slices.Contains(roots, root):
		case len(roots) == 0 || depth < strings.Count(roots[0], "/"):
			roots = []string{root}
		case depth == strings.Count(roots[0], "/"):
			roots = append(roots, root)
		}
	}
	for dir := r.here(); len(roots) == 0; dir = path.Dir(dir) {
		if root := path.Join(dir, planningDir); dir == "." || r.onDisk(root) {
			roots = []string{root}
		}
	}
	return roots
}

// here is the directory that the user is in, which a hook has to be told.
func (r *Repo) here() string {
	if prefix := os.Getenv("GIT_PREFIX"); r.git.Prefix == "." && prefix != "" && !path.IsAbs(prefix) {
		return path.Clean(prefix)
	}
	return r.git.Prefix
}

func (r *Repo) onDisk(file string) bool {
	_, err := os.Lstat(r.git.Path(file))
	return err == nil
}

// projects lists those that have a STATE.md in a commit or in the working tree.
func (r *Repo) projects(commit *git.Commit) []project {
	var found []project
	for _, root := range r.PlanningDirs() {
		if root != "." && r.onDisk(root+"/.git") {
			continue // a repository of its own
		}
		streams := path.Join(root, workstreamsDir)
		candidates := []project{project(root)}
		if dir, _ := r.git.Lookup(commit.Tree, streams); dir.IsDir() {
			entries, _ := r.git.Entries(dir.ID)
			for _, entry := range entries {
				candidates = append(candidates, project(path.Join(streams, entry.Name)))
			}
		}
		entries, _ := os.ReadDir(r.git.Path(streams))
		for _, entry := range entries {
			candidates = append(candidates, project(path.Join(streams, entry.Name())))
		}
		slices.Sort(candidates)
		for _, p := range slices.Compact(candidates) {
			if tracked, _ := r.git.Lookup(commit.Tree, p.state()); tracked.ID != "" || r.onDisk(p.state()) {
				found = append(found, p)
			}
		}
	}
	return found
}

// current returns the project that a command is about.
func (r *Repo) current(commit *git.Commit) (project, error) {
	projects := r.projects(commit)
	if len(projects) <= 1 {
		return append(projects, project(r.PlanningDirs()[0]))[0], nil
	}
	here := r.here() + "/"
	nearby := slices.DeleteFunc(slices.Clone(projects), func(p project) bool {
		owner := path.Dir(p.root())
		return owner != "." && !strings.HasPrefix(here, owner+"/")
	})
	for _, chosen := range []func(project) bool{
		func(p project) bool { return p.root() != string(p) && strings.HasPrefix(here, string(p)+"/") },
		func(p project) bool { return p.name() == os.Getenv("GSD_WORKSTREAM") },
		func(p project) bool {
			active, _ := os.ReadFile(r.git.Path(path.Join(p.root(), "active-workstream")))
			return p.name() == strings.TrimSpace(string(active))
		},
		func(p project) bool { return p.root() == string(p) || len(nearby) == 1 },
	} {
		if i := slices.IndexFunc(nearby, chosen); i >= 0 {
			return nearby[i], nil
		}
	}
	return "", fmt.Errorf("there are several projects here: %q; choose one with `gsd-state -C %s …`", projects, projects[0])
}

func errNoState(p project) error {
	return fmt.Errorf("there is no %s; run `gsd-state init` to make one", p.state())
}
