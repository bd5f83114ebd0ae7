package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Finder finds the projects of one working tree.
type Finder struct {
	Disk Disk
	// Settings are those of the working tree, committed or not.
	Settings Settings

	git   *git.Repo
	roots []string
}

// NewFinder returns a Finder for the planning directories in roots; with nil it searches for them. Call Reload to
// read the settings.
func NewFinder(repo *git.Repo, roots []string) *Finder {
	return &Finder{Disk: Disk{confine.Tree(repo.Top)}, git: repo, roots: roots}
}

// Reload reads the working tree's settings, and forgets the planning directories that were found
// before.
func (f *Finder) Reload() error {
	text, err := f.Disk.Read(SettingsFile, maxSettings)
	if err != nil {
		return err
	}
	f.roots = nil
	f.Settings, err = parseSettings(text)
	return err
}

// Roots returns the planning directories. If there is none yet, it returns the place where
// `gsd-state init` would make one.
func (f *Finder) Roots() []string {
	if f.roots == nil {
		f.roots = f.findRoots()
	}
	return f.roots
}

// Default returns the first planning directory, which is where init makes a project if
// there is none.
func (f *Finder) Default() Project { return Project(f.Roots()[0]) }

func (f *Finder) findRoots() []string {
	if f.Settings.Planning != "" || f.Disk.Has(string(Usual)) {
		return f.withNamed(cmp.Or(f.Settings.Planning, string(Usual)))
	}
	// Use only the planning directories nearest the top of the working tree. Deeper ones are most likely test
	// fixtures or vendored code.
	staged, _ := f.git.Staged(statefile.Name) // an error is reported by the next read of the index
	var roots []string
	for _, entry := range staged {
		root := Project(path.Dir(entry.Name)).Root()
		switch depth := strings.Count(root, "/"); {
		case path.Base(root) != string(Usual), slices.Contains(roots, root):
		case len(roots) == 0 || depth < strings.Count(roots[0], "/"):
			roots = []string{root}
		case depth == strings.Count(roots[0], "/"):
			roots = append(roots, root)
		}
	}
	for dir := f.here(); len(roots) == 0; dir = path.Dir(dir) {
		if root := path.Join(dir, string(Usual)); dir == "." || f.Disk.Has(root) {
			roots = f.withNamed(root)
		}
	}
	return roots
}

// projectVariable is the environment variable that makes GSD use a subdirectory: .planning/shop for "shop".
const projectVariable = "GSD_PROJECT"

// chosenRoot returns the subdirectory of the planning directory root that $GSD_PROJECT names, or "".
func chosenRoot(root string) string {
	name := strings.TrimSpace(os.Getenv(projectVariable))
	if name == "" || name == "." || strings.ContainsAny(name, `/\`) || strings.Contains(name, "..") {
		return ""
	}
	return path.Join(root, name)
}

// withNamed returns the subdirectories of root that are projects, such as .planning/shop, and then root itself.
// The one that $GSD_PROJECT names comes first. If root has its own STATE.md, the other subdirectories are left
// out, since they are most likely backups.
func (f *Finder) withNamed(root string) (roots []string) {
	if chosen := chosenRoot(root); chosen != "" {
		roots = append(roots, chosen)
	}
	if f.Disk.Has(Project(root).State()) {
		return append(roots, root)
	}
	entries, _ := f.Disk.ReadDir(root) // a directory that cannot be listed has no projects
	for _, entry := range entries {
		p := Project(path.Join(root, entry.Name()))
		if entry.IsDir() && !slices.Contains(roots, string(p)) && f.Disk.Has(p.State()) && f.Disk.Has(p.File(formats.Roadmap)) {
			roots = append(roots, string(p))
		}
	}
	return append(roots, root)
}

// here returns the directory that the user is in. Git starts a hook at the top of the working
// tree, and passes the user's directory in GIT_PREFIX.
func (f *Finder) here() string {
	if prefix := os.Getenv("GIT_PREFIX"); f.git.Prefix == "." && prefix != "" && !path.IsAbs(prefix) {
		return path.Clean(prefix)
	}
	return f.git.Prefix
}

// All lists the projects that have a STATE.md in a commit or in the working tree.
func (f *Finder) All(commit *git.Commit) (found []Project, err error) {
	for _, root := range f.Roots() {
		if root != "." && f.Disk.Has(root+"/.git") {
			continue // a submodule or nested repository, whose projects are its own
		}
		workstreams, err := f.subdirs(commit, path.Join(root, workstreamsDir))
		if err != nil {
			return nil, err
		}
		for _, p := range append([]Project{Project(root)}, workstreams...) {
			exists, err := f.HasState(p, commit)
			if err != nil {
				return nil, err
			}
			if exists {
				found = append(found, p)
			}
		}
	}
	return found, nil
}

// subdirs returns the paths of dir's entries in a commit and in the working tree, sorted, as possible projects.
func (f *Finder) subdirs(commit *git.Commit, dir string) (found []Project, err error) {
	tree, err := f.git.Lookup(commit.Tree, dir)
	if err != nil {
		return nil, err
	}
	if tree.IsDir() {
		committed, err := f.git.Entries(tree.ID)
		if err != nil {
			return nil, err
		}
		for _, entry := range committed {
			found = append(found, Project(path.Join(dir, entry.Name)))
		}
	}
	entries, _ := f.Disk.ReadDir(dir) // most projects have no such directory
	for _, entry := range entries {
		found = append(found, Project(path.Join(dir, entry.Name())))
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

// ByTracking lists the projects whose STATE.md is in a commit, and those that have it only in the working tree.
func (f *Finder) ByTracking(commit *git.Commit) (tracked, untracked []Project, err error) {
	all, err := f.All(commit)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range all {
		entry, err := f.git.Lookup(commit.Tree, p.State())
		if err != nil {
			return nil, nil, err
		}
		if entry.ID != "" {
			tracked = append(tracked, p)
		} else {
			untracked = append(untracked, p)
		}
	}
	return tracked, untracked, nil
}

// HasState reports whether a commit or the working tree has a project's STATE.md.
func (f *Finder) HasState(p Project, commit *git.Commit) (bool, error) {
	entry, err := f.git.Lookup(commit.Tree, p.State())
	return entry.ID != "" || f.Disk.Has(p.State()), err
}

// Each visits all projects, and joins the errors. It fails if there is no project.
func (f *Finder) Each(commit *git.Commit, visit func(Project) error) error {
	projects, err := f.All(commit)
	if err != nil {
		return err
	}
	if len(projects) == 0 {
		return f.Default().ErrNoState()
	}
	for _, p := range projects {
		err = errors.Join(err, visit(p))
	}
	return err
}

// Current returns the project that a command should work on, which among several depends on the user's directory
// and environment.
func (f *Finder) Current(commit *git.Commit) (Project, error) {
	projects, err := f.All(commit)
	if err != nil {
		return "", err
	}
	if root := f.Roots()[0]; root == chosenRoot(path.Dir(root)) {
		projects = slices.DeleteFunc(projects, func(p Project) bool { return p.Root() != root })
	}
	if len(projects) <= 1 {
		return append(projects, f.Default())[0], nil
	}
	here := f.here() + "/"
	nearby := slices.DeleteFunc(slices.Clone(projects), func(p Project) bool {
		return p.Owner() != "." && !strings.HasPrefix(here, p.Owner()+"/")
	})
	// Take the project that the user is in, else the one that GSD_WORKSTREAM names, else the one in the file
	// active-workstream, else the main project or the only one nearby.
	for _, chosen := range []func(Project) bool{
		func(p Project) bool { return p.isNested() && strings.HasPrefix(here, string(p)+"/") },
		func(p Project) bool { return p.Name() == os.Getenv("GSD_WORKSTREAM") },
		func(p Project) bool {
			active, _ := f.Disk.Read(path.Join(p.Root(), "active-workstream"), maxSettings) // an unreadable file names no project
			return p.Name() == strings.TrimSpace(string(textfile.UTF8(active)))
		},
		func(p Project) bool { return !p.isNested() || len(nearby) == 1 },
	} {
		if i := slices.IndexFunc(nearby, chosen); i >= 0 {
			return nearby[i], nil
		}
	}
	return "", fmt.Errorf("there are several projects here: %q; choose one with `gsd-state -C %s …`", projects, projects[0])
}
