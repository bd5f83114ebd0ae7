//go:build interop

// Package packages tests the ways in which gsd-state reaches its users: the
// archives, the .deb, make install, the pre-commit framework and the action.
package packages

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const version = "1.2.3"

// newUser returns an empty repository of someone who has Go, with its caches as
// they are here and no network, and who has no gsd-state.
func newUser(t *testing.T) *testenv.Repo {
	t.Helper()
	repo := testenv.NewRepo(t)
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		repo.Env = append(repo.Env, name+"="+strings.TrimSpace(string(value)))
	}
	var path []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if _, err := os.Stat(filepath.Join(dir, "gsd-state")); err != nil {
			path = append(path, dir)
		}
	}
	repo.Env = append(repo.Env, "GOPROXY=off", "GOTELEMETRY=off", "PATH="+strings.Join(path, ":"))
	return repo
}

// release commits this checkout's files, as they are now, to a new repository,
// and tags them.
func release(t *testing.T) *testenv.Repo {
	t.Helper()
	origin := newUser(t)
	top, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	origin.Git("--work-tree", top, "add", "--all")
	origin.Git("commit", "-qm", "Release")
	origin.Git("reset", "-q", "--hard")
	origin.Git("tag", "v"+version)
	return origin
}

// userWith returns a new user who has bin first on PATH.
func userWith(t *testing.T, bin string) *testenv.Repo {
	t.Helper()
	user := newUser(t)
	user.Env = append(user.Env, "PATH="+bin+":"+user.Run("printenv", "PATH"))
	return user
}

// sh runs a script, which finds its programs on the user's own PATH.
func sh(user *testenv.Repo, script string) string {
	user.TB.Helper()
	return user.Run("sh", "-ec", script)
}

// adopt writes and commits a project of two plans.
func adopt(user *testenv.Repo) {
	user.TB.Helper()
	user.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: Start\n")
	user.Write(".planning/phases/01-start/01-01-PLAN.md", "<objective>First</objective>\n")
	user.Write(".planning/phases/01-start/01-02-PLAN.md", "<objective>Second</objective>\n")
	sh(user, "gsd-state init; git add -A; git commit -qm Adopt")
}

func wantText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
