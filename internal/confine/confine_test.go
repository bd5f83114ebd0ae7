//go:build unix

package confine

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// layout has a working tree, repo, whose links are tracked unless their names start with "own".
const layout = `
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
mkdir out; echo secret > out/file; mkfifo out/fifo
git init -q repo; cd repo
mkdir docs replaced; echo text > docs/file; touch replaced/file
ln -s docs in; ln -s "$PWD/docs" absolute; ln -s . self; ln -s ../repo/docs round
ln -s ../out out; ln -s .. up; ln -s ../../out/file docs/leak; ln -s ../out/new dangling
ln -s .git git; ln -s .GIT/config upper; ln -s own/file behind-own; ln -s loop loop
ln -s store/config stored; ln -s sub/.git/config sub-git; ln -s ../out/fifo fifo
git add .
git init -q --bare store
git init -q sub; ln -s ../../out sub/out; git -C sub add .; ln -s ../../out sub/own
ln -s ../out own; ln -s docs own-in; ln -s out own-to-tracked; rm -r replaced; ln -s ../out replaced
`

func newTree(t *testing.T) Tree {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	if out, err := exec.Command("sh", "-ec", layout).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return Tree(filepath.Join(dir, "repo"))
}

func TestWhereNamesLead(t *testing.T) {
	tree := newTree(t)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(string(tree), ".git", "index")) // as in a hook
	for name, want := range map[string]string{
		".": ".", "docs/file": "docs/file", "new/file": "new/file", "in/file": "docs/file", "absolute/file": "docs/file",
		"round/file": "docs/file", "own/file": "../out/file", "sub/own/file": "../out/file", "replaced/file": "../out/file",
	} {
		if got, err := tree.Path(name); err != nil || got != filepath.Join(string(tree), want) {
			t.Errorf("%s leads to %q, %v; want %s", name, got, err, want)
		}
	}
	for _, name := range []string{
		"../out/file", "/file", ".git/config", ".Git/config", "self/.git/config", "store/config", "sub/.git/config",
		"out/file", "up/out/file", "in/leak", "own-in/leak", "dangling", "git/config", "upper", "stored", "sub-git",
		"sub/out/file", "behind-own", "own-to-tracked/file", "loop",
	} {
		if got, err := tree.Path(name); !errors.Is(err, ErrRefused) {
			t.Errorf("%s leads to %q, %v; want a refusal", name, got, err)
		}
	}
}

func TestEveryWayIsGated(t *testing.T) {
	tree := newTree(t)
	lock, err := lockedfile.Queue{Dir: t.TempDir()}.Acquire()
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Release()
	failure := func(_ any, err error) error { return err }
	for way, err := range map[string]error{
		"Read":     failure(tree.Read("out/file", 100)),
		"ReadDir":  failure(tree.ReadDir("out")),
		"LockPath": failure(tree.LockPath("out/file")),
		"FS":       failure(fs.ReadFile(tree.FS("out"), "file")),
		"in an FS": failure(fs.ReadFile(tree.FS("in"), "leak")),
		"Named":    failure(Named("repo/out/file")),
		"Stored":   failure(Stored("repo/docs/file", "out/file")),
		"Write":    tree.Write(lock, "docs/leak", []byte("changed")),
		"Remove":   tree.Remove(lock, "out/file"),
	} {
		if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "git config gsd-state.followLinks true") {
			t.Errorf("%s gives %v", way, err)
		}
	}
	if _, err := Stored("repo/own-file", "out/file"); err != nil {
		t.Errorf("the user's own file may name any place, but: %v", err)
	}

	if _, err := tree.git("config", followLinks, "true"); err != nil {
		t.Fatal(err)
	}
	if text, err := tree.Read("out/file", 100); string(text) != "secret\n" {
		t.Errorf("an allowed link gives %q, %v", text, err)
	}
	for _, err := range []error{failure(tree.Read("fifo", 100)), failure(tree.FS(".").Open("fifo"))} {
		if err == nil || !strings.Contains(err.Error(), "not a regular file") {
			t.Errorf("a FIFO gives %v", err)
		}
	}
}

func TestLinksThatStayInsideNeedNoGit(t *testing.T) {
	tree := newTree(t)
	t.Setenv("PATH", os.DevNull)
	if text, err := tree.Read("in/file", 100); string(text) != "text\n" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := tree.Read("own/file", 100); !errors.Is(err, ErrRefused) {
		t.Errorf("with no git to ask, a link that leads out gives %v", err)
	}
}
