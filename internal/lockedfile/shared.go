package lockedfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// MkdirAll makes a directory and its missing parents. Like everything that this package
// creates, they are group-writable if their parent is, whatever the umask. So they follow
// core.sharedRepository, as the git directory does.
func MkdirAll(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if mode, shared := sharedMode(parent); shared {
		_ = os.Chmod(dir, mode) // which fails if another user has just made it
	}
	return nil
}

// sharedMode returns a directory's mode, and whether it is group-writable. A sticky directory,
// such as /tmp, does not count as shared.
func sharedMode(dir string) (mode fs.FileMode, shared bool) {
	info, err := os.Stat(dir)
	if err != nil {
		return 0, false
	}
	return info.Mode(), info.Mode()&0o020 != 0 && info.Mode()&fs.ModeSticky == 0
}

// create makes a new file for writing, which is to be kept in the directory home.
func create(path, home string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if mode, shared := sharedMode(home); shared {
		_ = file.Chmod(mode & 0o666) // some file systems have no modes
	}
	return file, nil
}

// createWith makes a new file that holds text.
func createWith(path, text string) error {
	file, err := create(path, filepath.Dir(path))
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
