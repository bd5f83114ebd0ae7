//go:build unix

package lockedfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestNewFilesAreSharedAsTheirDirectoryIs(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	for parent, want := range map[fs.FileMode]fs.FileMode{0o770: 0o770, 0o775: 0o775, 0o755: 0o700, 0o777 | fs.ModeSticky: 0o700} {
		top := t.TempDir()
		if err := os.Chmod(top, parent); err != nil {
			t.Fatal(err)
		}
		own := filepath.Join(top, "own")
		Scratch(filepath.Join(own, "caches", "cache")).Replace([]byte("text"))
		err := Queue{Dir: filepath.Join(own, "locks", "state")}.With(func(lock *Lock) error {
			if err := lock.Write(filepath.Join(own, "backups", "file"), []byte("text")); err != nil {
				return err
			}
			return filepath.Walk(own, func(path string, info fs.FileInfo, err error) error {
				if err == nil && (info.IsDir() && info.Mode().Perm() != want || !info.IsDir() && info.Mode() != want&0o666) {
					t.Errorf("below a directory of mode %v, %s has %v", parent, path, info.Mode())
				}
				return err
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
