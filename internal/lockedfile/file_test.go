//go:build unix

package lockedfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := Read(path, 1<<20)
	check(t, err)
	return string(data)
}

func TestWriteKeepsTheModeAndTheLink(t *testing.T) {
	t.Parallel()
	lock, dir := acquire(t, Queue{Dir: t.TempDir()}), t.TempDir()
	path, link := filepath.Join(dir, "new/file"), filepath.Join(dir, "link")
	check(t, lock.Write(path, []byte("first")))
	check(t, os.Symlink("new/file", link))
	for _, mode := range []fs.FileMode{0o600, 0o444, 0o775} {
		check(t, os.Chmod(path, mode))
		check(t, lock.Write(link, []byte(mode.String())))
		if info, _ := os.Lstat(path); info.Mode() != mode || content(t, path) != mode.String() {
			t.Errorf("a file of mode %v has mode %v, and holds %q", mode, info.Mode(), content(t, path))
		}
	}
}

func TestReadersSeeWholeFiles(t *testing.T) {
	t.Parallel()
	lock, path := acquire(t, Queue{Dir: t.TempDir()}), filepath.Join(t.TempDir(), "file")
	const size = 200_000
	check(t, lock.Write(path, []byte(strings.Repeat("-", size))))
	written := make(chan error, 1)
	go func() {
		var err error
		for _, letter := range "abcdefghijklmnopqrst" {
			err = errors.Join(err, lock.Write(path, []byte(strings.Repeat(string(letter), size))))
		}
		written <- err
	}()
	for len(written) == 0 {
		if text := content(t, path); len(text) != size || text[0] != text[size-1] {
			t.Errorf("a reader saw %d bytes of a write", len(text))
		}
	}
	check(t, <-written)
}

func TestTransformThatFailsOrChangesNothingWritesNothing(t *testing.T) {
	t.Parallel()
	q, path := Queue{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte("text"), 0o666))
	before, _ := os.Stat(path)
	refusal := errors.New("refused")
	if err := q.Transform(path, 4, func([]byte) ([]byte, error) { return []byte("other"), refusal }); !errors.Is(err, refusal) {
		t.Errorf("a failed edit gave %v", err)
	}
	if err := q.Transform(path, 3, func([]byte) ([]byte, error) { return nil, nil }); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("a file over the limit gave %v", err)
	}
	check(t, q.Transform(path, 4, func(old []byte) ([]byte, error) { return old, nil }))
	if after, _ := os.Stat(path); !os.SameFile(before, after) || content(t, path) != "text" {
		t.Error("the file was replaced")
	}
}

func TestFailedWriteLeavesNoDraft(t *testing.T) {
	t.Parallel()
	q, dir := Queue{Dir: t.TempDir()}, t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "taken/below"), 0o777))
	if err := acquire(t, q).Write(filepath.Join(dir, "taken"), []byte("text")); err == nil {
		t.Fatal("a directory was replaced")
	}
	drafts, _ := q.list(draftPrefix)
	if beside, _ := os.ReadDir(dir); len(drafts) > 0 || len(beside) != 1 {
		t.Errorf("left behind: %v, %v", drafts, beside)
	}
}
