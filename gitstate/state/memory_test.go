package state_test

import (
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

type files = plantest.Files

const statePath = plantest.Dir + "/STATE.md"

// A memoryClone is a repository, a working tree and a ledger in memory.
type memoryClone struct {
	t       *testing.T
	head    git.ID
	commits map[git.ID]*git.Commit
	trees   map[git.ID]files
	blobs   map[git.ID]string
	tags    []state.Tag
	// working are the working files that no commit holds.
	working files
	settled map[git.ID]string
	// failing has the errors of paths that cannot be looked up, and of blobs that cannot be read.
	failing map[string]error
	// read has the commits that were asked for.
	read map[git.ID]bool
}

func newClone(t *testing.T) *memoryClone {
	return &memoryClone{
		t: t, commits: map[git.ID]*git.Commit{}, trees: map[git.ID]files{}, blobs: map[git.ID]string{},
		settled: map[git.ID]string{}, failing: map[string]error{}, read: map[git.ID]bool{},
	}
}

func (c *memoryClone) filesAt(id git.ID) files {
	if id == "" {
		return nil
	}
	return c.trees[c.commits[id].Tree]
}

// commit is a commit for which no hook runs.
func (c *memoryClone) commit(message string, changes files, merged ...git.ID) git.ID {
	tree := c.filesAt(c.head).With(changes)
	made := &git.Commit{
		ID: git.ID(fmt.Sprintf("%040x", len(c.commits)+1)), Tree: git.ID(tree.ID(".")), Message: message + "\n",
		Time: time.Date(2026, 1, 1, 0, len(c.commits), 0, 0, time.UTC),
	}
	if c.head != "" {
		made.Parents = append([]git.ID{c.head}, merged...)
	}
	c.commits[made.ID], c.trees[made.Tree], c.head = made, tree, made.ID
	return made.ID
}

// fold puts the derived STATE.md into the last commit, as the hooks do.
func (c *memoryClone) fold() {
	s := c.state(state.Request{Made: &state.Made{}})
	tree := c.filesAt(c.head).With(files{statePath: render(c.t, s)})
	c.commits[c.head].Tree = git.ID(tree.ID("."))
	c.trees[c.commits[c.head].Tree], c.settled[c.head] = tree, "folded"
}

func render(t *testing.T, s *state.State) string {
	t.Helper()
	content, err := s.Render(s.File)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (c *memoryClone) repo() state.Repo {
	memory := state.NewMemory(&plan.Cache{})
	return state.Repo{Sources: state.Sources{History: c, Worktree: memoryWorktree{c}, Ledger: c, Memory: func() state.Memory { return memory }}}
}

// derive lets the State outlive its View, since reads from memory fail only on request.
func (c *memoryClone) derive(request state.Request) (*state.State, error) {
	return state.Query(c.repo(), func(v state.View) (*state.State, error) {
		atHead, err := v.AtCommit(project.Usual, c.commits[c.head])
		if err != nil {
			return nil, err
		}
		request.Project, request.Commit, request.Settings = atHead.Project, atHead.Commit, atHead.Settings
		return v.State(request)
	})
}

func (c *memoryClone) state(request state.Request) *state.State {
	c.t.Helper()
	s, err := c.derive(request)
	if err != nil {
		c.t.Fatal(err)
	}
	return s
}

func (c *memoryClone) Lookup(tree git.ID, name string) (git.Entry, error) {
	if err := c.failing[path.Base(name)]; err != nil {
		return git.Entry{}, err
	}
	id := git.ID(c.trees[tree].ID(name))
	if content, ok := c.trees[tree][name]; ok {
		c.blobs[id] = content
		return git.Entry{}.With(name, id), nil
	}
	below := files{}
	for file, content := range c.trees[tree].Disk(name) {
		below[file] = string(content.Data)
	}
	if len(below) == 0 {
		return git.Entry{}, nil
	}
	c.trees[id] = below
	return new(git.Repo).Lookup(id, ".") // a tree's own entry, which needs no repository
}

func (c *memoryClone) Blob(id git.ID, _ int64) ([]byte, error) {
	return []byte(c.blobs[id]), c.failing[string(id)]
}

func (c *memoryClone) FS(tree git.ID, _ int64) fs.FS { return c.trees[tree].Tree(".") }
func (c *memoryClone) IsShallow(git.ID) bool         { return false }

func (c *memoryClone) Commit(id git.ID) (*git.Commit, error) {
	c.read[id] = true
	if commit, ok := c.commits[id]; ok {
		return commit, nil
	}
	return nil, fmt.Errorf("commit %s: %w", id, fs.ErrNotExist)
}

// reachable returns a commit and its ancestors, oldest first.
func (c *memoryClone) reachable(id git.ID) []git.ID {
	ids := []git.ID{id}
	for _, parent := range c.commits[id].Parents {
		ids = append(ids, c.reachable(parent)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (c *memoryClone) MergeBase(ids []git.ID) git.ID {
	return slices.Max(slices.DeleteFunc(c.reachable(ids[0]), func(id git.ID) bool { return !slices.Contains(c.reachable(ids[1]), id) }))
}

func (c *memoryClone) BroughtBy(merge *git.Commit, _ int) ([]git.ID, error) {
	return slices.DeleteFunc(c.reachable(merge.Parents[1]), func(id git.ID) bool { return slices.Contains(c.reachable(merge.Parents[0]), id) }), nil
}

func (c *memoryClone) Tags(git.ID, []string) ([]state.Tag, error) { return c.tags, nil }

func (c *memoryClone) CommitsChanging(tip git.ID, globs []string) iter.Seq2[git.ID, error] {
	return func(yield func(git.ID, error) bool) {
		for id := tip; id != ""; {
			parent := append(c.commits[id].Parents, "")[0]
			differ, err := plan.Globs(globs).Differ(c.filesAt(parent).Tree("."), c.filesAt(id).Tree("."))
			if differ && !yield(id, err) {
				return
			}
			id = parent
		}
	}
}

func (c *memoryClone) IsEmpty() bool                   { return len(c.settled) == 0 }
func (c *memoryClone) Settled(id git.ID) string        { return c.settled[id] }
func (c *memoryClone) Complete(string) map[string]bool { return nil }

type memoryWorktree struct{ clone *memoryClone }

func (w memoryWorktree) files() files {
	all := maps.Clone(w.clone.filesAt(w.clone.head))
	return all.With(w.clone.working)
}

func (w memoryWorktree) All(*git.Commit) ([]project.Project, error) {
	return []project.Project{project.Usual}, nil
}

func (w memoryWorktree) Default() project.Project { return project.Usual }
func (w memoryWorktree) FS(dir string) fs.FS      { return w.files().Disk(dir) }

func (w memoryWorktree) Has(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(w.files())), func(file string) bool { return strings.HasPrefix(file+"/", name+"/") })
}

func (w memoryWorktree) Read(name string, _ int64) ([]byte, error) {
	return []byte(w.files()[name]), nil
}
