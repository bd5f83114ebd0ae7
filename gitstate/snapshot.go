package gitstate

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// A chronicle reads one project through its commits. Like a bufio.Scanner it
// keeps its first error, after which its answers mean nothing: check err.
type chronicle struct {
	*Repo
	project project
	err     error
	// original is a commit known to be no replay, whatever dates it was given.
	original git.ID

	files    recent[*statefile.File]
	trees    recent[*plan.Tree]
	archives recent[*history.Archive]
	truths   map[git.ID]*truth
}

func (r *Repo) chronicle(p project) *chronicle {
	return &chronicle{Repo: r, project: p, truths: map[git.ID]*truth{}}
}

func (c *chronicle) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// recent remembers the last few things made from objects. A walk needs only
// neighbours again, and must not hold every version of a file.
type recent[T any] map[git.ID]T

func (m *recent[T]) get(id git.ID, build func() T) T {
	value, ok := (*m)[id]
	if !ok {
		if len(*m)%8 == 0 {
			*m = recent[T]{}
		}
		value = build()
		(*m)[id] = value
	}
	return value
}

// A snapshot is the project in one commit.
type snapshot struct {
	*git.Commit
	// dir is the project's tree, and empty if the commit has none.
	dir            git.ID
	state, archive git.Entry
}

func (c *chronicle) at(id git.ID) snapshot {
	if id == "" {
		return snapshot{Commit: &git.Commit{}}
	}
	commit, err := c.git.Commit(id)
	if err != nil {
		c.fail(err)
		return c.at("")
	}
	s := snapshot{Commit: commit}
	if dir := c.lookup(commit.Tree, string(c.project)); dir.IsDir() {
		s.dir, s.state, s.archive = dir.ID, c.lookup(dir.ID, statefile.Name), c.lookup(dir.ID, history.ArchiveFile)
	}
	return s
}

func (c *chronicle) firstParent(s snapshot) snapshot {
	if len(s.Parents) == 0 {
		return c.at("")
	}
	return c.at(s.Parents[0])
}

func (c *chronicle) lookup(tree git.ID, path string) git.Entry {
	entry, err := c.git.Lookup(tree, path)
	c.fail(err)
	return entry
}

// blob reads a file of a commit or the index; one that is not there is nil.
func (r *Repo) blob(path string, entry git.Entry, limit int64) ([]byte, error) {
	if !entry.IsRegular() {
		return nil, nil
	}
	content, err := r.git.Blob(entry.ID, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w; move old text to another file", path, err)
	}
	return content, err
}

// file returns a commit's STATE.md. One that is missing, damaged or too large
// is empty, since nothing in it can be trusted.
func (c *chronicle) file(s snapshot) *statefile.File {
	return c.files.get(s.state.ID, func() *statefile.File {
		if file := statefile.Parse(c.stateBytes(s)); len(file.Errors()) == 0 {
			return file
		}
		return statefile.Parse(nil)
	})
}

func (c *chronicle) stateBytes(s snapshot) []byte {
	content, err := c.blob(c.project.state(), s.state, maxState)
	if !errors.Is(err, git.ErrTooLarge) {
		c.fail(err)
	}
	return content
}

func (c *chronicle) archiveOf(entry git.Entry) *history.Archive {
	if !entry.IsRegular() {
		return &history.Archive{}
	}
	return c.archives.get(entry.ID, func() *history.Archive {
		return history.NewArchive(string(entry.ID), func() []byte {
			content, err := c.blob(c.project.archive(), entry, maxArchive)
			c.fail(err)
			return content
		}, c.memo)
	})
}

func (c *chronicle) memo(key string, compute func() string) string {
	value, _ := c.planCache().Memo(key, func() (string, error) {
		value := compute()
		return value, c.err
	})
	return value
}

// stored returns the history as a commit's files hold it.
func (c *chronicle) stored(s snapshot) history.Log {
	return history.Stored(c.file(s).Rows(), c.archiveOf(s.archive))
}

func (c *chronicle) plans(s snapshot) *plan.Tree {
	return c.trees.get(s.dir, func() *plan.Tree { return c.loadPlans(c.git.FS(s.dir, maxState)) })
}

func (c *chronicle) loadPlans(fsys fs.FS) *plan.Tree {
	tree, err := plan.Load(fsys, c.planCache())
	if err != nil {
		c.fail(fmt.Errorf("cannot read the plans in %s: %w", c.project, err))
		tree, _ = plan.Load(c.git.FS("", 0), c.planCache())
	}
	return tree
}
