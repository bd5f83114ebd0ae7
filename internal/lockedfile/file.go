package lockedfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

const draftPrefix = "draft-"

// Read returns a file's bytes, or nil if there is no such file. It never waits
// for a lock, and refuses a file of more than limit bytes without reading it.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; move it out of the way", textfile.Visible(path))
	case info.Size() > limit:
		return nil, fmt.Errorf("%s has %d bytes, over the limit of %d MB; move old text to another file", textfile.Visible(path), info.Size(), limit>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// The read is limited too: the file may grow, and files in /proc report a size of 0.
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(content.Len()) > limit {
		return nil, fmt.Errorf("%s grew past the limit of %d MB as it was read", textfile.Visible(path), limit>>20)
	}
	return content.Bytes(), nil
}

// Transform takes the lock, reads the file as Read does, and writes what edit returns if that
// differs. If edit fails, or the process crashes, the file is unchanged.
func (q Queue) Transform(path string, limit int64, edit func(old []byte) ([]byte, error)) error {
	return q.With(func(lock *Lock) error { return lock.Transform(path, limit, edit) })
}

// With runs work while it holds the lock.
func (q Queue) With(work func(*Lock) error) error {
	lock, err := q.Acquire()
	if err != nil {
		return err
	}
	defer lock.Release()
	return work(lock)
}

// Transform is like Queue.Transform, with the lock already held.
func (l *Lock) Transform(path string, limit int64, edit func(old []byte) ([]byte, error)) error {
	old, err := Read(path, limit)
	if err != nil {
		return err
	}
	edited, err := edit(old)
	if err != nil {
		return err
	}
	if bytes.Equal(edited, old) {
		return nil
	}
	return l.Write(path, edited)
}

// Write replaces a file atomically, or creates it and its directory. The file keeps its mode,
// and a symbolic link is written through. The temporary file is made in the lock's directory, so
// that a crash leaves nothing in a working tree. It is made beside the file only if it cannot be
// moved from there, as from another file system.
func (l *Lock) Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	err := replace(path, filepath.Join(l.dir, fmt.Sprintf("%s%x", draftPrefix, rand.Uint64())), data)
	if _, unmovable := errors.AsType[*os.LinkError](err); unmovable {
		beside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".gsd-state-draft")
		_ = os.Remove(beside) // a killed writer may have left this temporary file
		err = replace(path, beside, data)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, which is unchanged: %w", textfile.Visible(path), err)
	}
	return nil
}

// replace writes data to the file draft, and renames that to path.
func replace(path, draft string, data []byte) error {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := create(draft, filepath.Dir(path))
	if err != nil {
		return err
	}
	err = errors.Join(fill(file, path, data), file.Close())
	if err == nil {
		// On Windows a rename fails while anyone reads the file, so robustio retries it.
		err = robustio.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// fill writes data to a new file, gives it the mode of the file at path, and flushes it.
func fill(file *os.File, path string, data []byte) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil {
		if err := file.Chmod(info.Mode().Perm()); err != nil {
			return err
		}
	}
	return file.Sync()
}

// Delete removes a file, if it is there. A symbolic link stays, as it does in
// Write, and the file behind it is emptied.
func (l *Lock) Delete(path string) error {
	if ospath.IsLink(path) {
		return l.Write(path, nil)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot delete %s, which is unchanged: %w", textfile.Visible(path), err)
	}
	return nil
}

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
		_ = os.Chmod(dir, mode) // this fails if another user has just made the directory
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

// create makes a new file for writing. The file is group-writable if finalDir, where it will end up, is.
func create(path, finalDir string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if mode, shared := sharedMode(finalDir); shared {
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
