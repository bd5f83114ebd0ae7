// Package testenv builds the real programs and runs them on real git, cut off
// from the configuration of whoever runs the tests.
package testenv

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const gitConfig = `[user]
	name = Author
	email = author@example.com
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[protocol "file"]
	allow = always
[advice]
	detachedHead = false
`

var binDir string

// Main is the body of a TestMain: it removes the built programs after the run.
func Main(m *testing.M) {
	// Run two tests per CPU, since a test often waits for a process or the disk.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // -parallel still overrides it
	code := m.Run()
	if binDir != "" {
		_ = os.RemoveAll(binDir)
	}
	os.Exit(code)
}

var build = sync.OnceValue(func() (err error) {
	if binDir, err = os.MkdirTemp("", "gsd-state-bin-"); err != nil {
		return err
	}
	// Each test package links the programs anew, which takes half as long without debug information.
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binDir+string(filepath.Separator), "github.com/gsd-state/gsd-state/cmd/...")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

// BinDir returns the directory of the built programs.
func BinDir(tb testing.TB) string {
	tb.Helper()
	if err := build(); err != nil {
		tb.Fatal(err)
	}
	return binDir
}

// GitEnv writes a git configuration with a user's name into home, and returns the environment entries that make
// git use it.
func GitEnv(home string) ([]string, error) {
	config := filepath.Join(home, ".gitconfig")
	if err := os.MkdirAll(home, 0o777); err != nil {
		return nil, err
	}
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"GIT_CONFIG_GLOBAL=" + config, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
	}, os.WriteFile(config, []byte(gitConfig), 0o666)
}

// A Repo is a scratch repository, for tests that are written in Go and not as testscript files.
type Repo struct {
	TB  testing.TB
	Dir string
	Env []string
}

// NewRepo runs "git init" with these arguments in a new directory.
func NewRepo(tb testing.TB, initArgs ...string) *Repo {
	tb.Helper()
	root := tb.TempDir()
	isolated, err := GitEnv(filepath.Join(root, "home"))
	if err != nil {
		tb.Fatal(err)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "GSD_STATE")
	})
	r := &Repo{TB: tb, Dir: root, Env: append(inherited, isolated...)}
	r.Git(append(append([]string{"init", "-q"}, initArgs...), "repo")...)
	return r.At(filepath.Join(root, "repo"))
}

// WithPrograms puts the gsd-state programs built for the test first on the repository's PATH.
func (r *Repo) WithPrograms() *Repo {
	r.Env = append(r.Env, "PATH="+BinDir(r.TB)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return r
}

// At returns a Repo with the same environment in another directory.
func (r *Repo) At(dir string) *Repo { return &Repo{r.TB, dir, slices.Clone(r.Env)} }

// Command prepares a program to run in the repository.
func (r *Repo) Command(name string, args ...string) *exec.Cmd {
	if strings.HasPrefix(name, "gsd-state") {
		name = filepath.Join(BinDir(r.TB), name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = r.Dir, slices.Clone(r.Env)
	return cmd
}

// Try runs a program and returns all that it printed.
func (r *Repo) Try(name string, args ...string) (string, error) {
	out, err := r.Command(name, args...).CombinedOutput()
	return string(out), err
}

// Run runs a program that must succeed, and returns its trimmed output.
func (r *Repo) Run(name string, args ...string) string {
	r.TB.Helper()
	var stderr strings.Builder
	cmd := r.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.TB.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Git runs a git command that must succeed, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.TB.Helper()
	return r.Run("git", args...)
}

// Write writes a file of the working tree, and the directories above it.
func (r *Repo) Write(path, content string) {
	r.TB.Helper()
	path = filepath.Join(r.Dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.TB.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		r.TB.Fatal(err)
	}
}

// Read returns a file of the working tree, or "" if it is not there.
func (r *Repo) Read(path string) string {
	r.TB.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, path))
	if err != nil && !os.IsNotExist(err) {
		r.TB.Fatal(err)
	}
	return string(content)
}
