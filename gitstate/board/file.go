package board

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

const ignoreComment = "# Written by gsd-state: its board and its agents' memory are not for committing.\n"

// A file is one below .hfs, the directory that all worktrees of a clone share.
type file struct {
	home, path, exclude string
	queue               lockedfile.Queue
}

func boardFile(repo *git.Repo) file { return fileAt(repo, "board", boardName) }

func fileAt(repo *git.Repo, queue, name string) file {
	home := filepath.Join(cmp.Or(repo.MainWorktree(), repo.CommonDir), ".hfs")
	return file{home, filepath.Join(home, name), filepath.Join(repo.CommonDir, "info", "exclude"), repo.Queue(queue, lockTimeout)}
}

func (f file) String() string { return f.path }

func (f file) read() ([]byte, error) {
	if err := f.checkLinks(); err != nil {
		return nil, err
	}
	return lockedfile.Read(f.path, MaxFileSize)
}

func (f file) checkLinks() error {
	// A link can arrive with a clone, and would lead our writes anywhere.
	for path := f.path; len(path) >= len(f.home); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link; put what it points to in its place, or remove it", path)
		}
	}
	return nil
}

func (f file) update(edit textEdit) error {
	if err := f.checkLinks(); err != nil {
		return err
	}
	return f.queue.With(func(lock *lockedfile.Lock) error {
		return lock.Transform(f.path, MaxFileSize, func(old []byte) ([]byte, error) {
			edited, _, err := edit(old)
			if err != nil || bytes.Equal(edited, old) {
				return edited, err
			}
			return edited, cmp.Or(checkSize(f, edited), f.hideFromGit(lock))
		})
	})
}

// hideFromGit writes .hfs/.gitignore, whose rules outrank all of a project's
// own. If the project has that file itself, the clone's exclude file serves.
func (f file) hideFromGit(lock *lockedfile.Lock) error {
	ignore := filepath.Join(f.home, ".gitignore")
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		return lock.Write(ignore, []byte(ignoreComment+"/.gitignore\n/state.md\n/agents/\n*.gsd-state-draft\n"))
	}
	if rules, _ := lockedfile.Read(ignore, MaxFileSize); bytes.Contains(rules, []byte(ignoreComment)) {
		return nil
	}
	rules, err := lockedfile.Read(f.exclude, MaxFileSize)
	if err != nil || bytes.Contains(rules, []byte(ignoreComment)) {
		return err
	}
	return lock.Write(f.exclude, append(rules, "\n"+ignoreComment+"/.hfs/state.md\n/.hfs/agents/\n"...))
}

// checkSize refuses to write what could not be read again.
func checkSize(s store, content []byte) error {
	if len(content) > MaxFileSize || textfile.CheckLines(content, textfile.MaxLines) != nil {
		return fmt.Errorf("%s would grow past the limit of %d MB or %d lines, and is unchanged; move old text to another file", s, MaxFileSize>>20, textfile.MaxLines)
	}
	return nil
}
