package state_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

type files = plantest.Files

const statePath = plantest.Dir + "/STATE.md"

// A clone is a repository without hooks, whose commits are a minute apart.
type clone struct {
	*testenv.Repo
	t       *testing.T
	commits int
}

func newClone(t *testing.T) *clone { return &clone{Repo: testenv.NewRepo(t), t: t} }

func (c *clone) write(changes files) {
	for path, content := range changes {
		c.Write(path, content)
	}
}

// gitNow runs git with the date of the last commit.
func (c *clone) gitNow(args ...string) {
	c.t.Helper()
	date := fmt.Sprintf("2026-01-01T00:%02d:00Z", c.commits)
	cmd := c.Command("git", args...)
	cmd.Env = append(cmd.Env, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
}

func (c *clone) head() string { return c.Git("rev-parse", "HEAD") }

// commit returns the new commit, for which no hook runs.
func (c *clone) commit(message string, changes files) string {
	c.commits++
	c.write(changes)
	c.Git("add", "-A")
	c.gitNow("commit", "-q", "--allow-empty", "-m", message)
	return c.head()
}

// fold puts the derived STATE.md into the last commit, as the hooks do, and returns the new commit.
func (c *clone) fold() string {
	c.Write(statePath, render(c.t, c.state(state.Request{Made: &state.Made{}})))
	c.gitNow("commit", "-q", "--allow-empty", "--amend", "--all", "--no-edit")
	c.open().Ledger.Settle(git.ID(c.head()), "folded")
	return c.head()
}

// forgetLedger makes the clone like a new one, which cannot tell where the hooks ran.
func (c *clone) forgetLedger() { c.remove(".git/gsd-state/settled") }

// lose deletes the object that a revision names, and returns its id.
func (c *clone) lose(revision string) string {
	id := c.Git("rev-parse", revision)
	c.remove(".git/objects/" + id[:2] + "/" + id[2:])
	return id
}

func (c *clone) remove(path string) {
	c.t.Helper()
	if err := os.Remove(filepath.Join(c.Dir, path)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *clone) open() state.Repo {
	c.t.Helper()
	repo, err := state.Open(c.Dir)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(repo.Close)
	return repo
}

// atHead completes a request with the project, HEAD and its settings.
func (c *clone) atHead(v state.View, request state.Request) (*state.State, error) {
	head, err := v.Git.Commit(git.ID(c.head()))
	if err != nil {
		return nil, err
	}
	request.Project, request.Commit, request.Settings = project.Usual, head, v.Projects.Settings
	return v.State(request)
}

// derive lets the State outlive its View, since reads fail only after a test has lost an object.
func (c *clone) derive(request state.Request) (*state.State, error) {
	return state.Query(c.open(), func(v state.View) (*state.State, error) { return c.atHead(v, request) })
}

func (c *clone) state(request state.Request) *state.State {
	c.t.Helper()
	s, err := c.derive(request)
	if err != nil {
		c.t.Fatal(err)
	}
	return s
}

func render(t *testing.T, s *state.State) string {
	t.Helper()
	content, err := s.Render(s.File)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// expectLost checks that an error is about a lost object.
func expectLost(t *testing.T, err error, id string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), id[:7]) {
		t.Errorf("without the object %s, the error is %v", id, err)
	}
}
