package board

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// homeName is the directory of the board and of agents' memory.
const homeName = ".hfs"

// ignoreComment marks the ignore rules that gsd-state has written.
const ignoreComment = "# Written by gsd-state: its board and its agents' memory are not for committing.\n"

// A localFile is the board's file, or an agent's memory file, below .hfs. All worktrees of a clone share that
// directory, as do the agents' clones in a run.
type localFile struct {
	// top is the parent of .hfs: the main working tree, or the git directory if there is none.
	top  confine.Tree
	name string // relative to .hfs
	// exclude is the path of .git/info/exclude.
	exclude string
	queue   lockedfile.Queue
}

func boardFile(repo *git.Repo) localFile { return fileAt(repo, "board", boardName) }

func memoryFile(repo *git.Repo, agent string) localFile {
	return fileAt(repo, "memory", filepath.Join("agents", agent+".md"))
}

func fileAt(repo *git.Repo, queue, name string) localFile {
	repo = repo.UsersClone()
	top := confine.Tree(git.RealPath(cmp.Or(repo.MainWorktree(), repo.CommonDir)))
	return localFile{top, name, filepath.Join(repo.CommonDir, "info", "exclude"), repo.Queue(queue, lockTimeout)}
}

// Folders returns the directories in which the local board, the agents' memory and their locks are written.
func Folders(repo *git.Repo) []string {
	board := boardFile(repo)
	return []string{filepath.Join(string(board.top), homeName), board.queue.Dir, memoryFile(repo, "").queue.Dir}
}

func (f localFile) String() string {
	return textfile.Visible(filepath.Join(string(f.top), homeName, f.name))
}

// path returns the real path of a file in .hfs. It refuses a symbolic link to another file of
// the project, through which a cloned repository could make agents overwrite its code.
func (f localFile) path(name string) (string, error) {
	top := string(f.top)
	path, err := f.top.Path(filepath.ToSlash(filepath.Join(homeName, name)))
	if err != nil {
		return "", err
	}
	if inside, ok := ospath.Below(top, path); ok && !strings.HasPrefix(inside, homeName+"/") {
		return "", fmt.Errorf("%s is a symbolic link to %q, or lies behind one; put what it points to in its place, or remove it", filepath.Join(homeName, name), inside)
	}
	return path, nil
}

func (f localFile) read() ([]byte, error) {
	path, err := f.path(f.name)
	if err != nil {
		return nil, err
	}
	return lockedfile.Read(path, MaxFileSize)
}

func (f localFile) update(edit textEdit) error {
	path, err := f.path(f.name)
	if err != nil {
		return err
	}
	return f.queue.With(func(lock *lockedfile.Lock) error {
		return lock.Transform(path, MaxFileSize, func(old []byte) ([]byte, error) {
			edited, _, err := edit(old)
			if err != nil {
				return nil, err
			}
			if bytes.Equal(edited, old) {
				return old, nil
			}
			if err := checkSize(f, edited); err != nil {
				return nil, err
			}
			return edited, f.hideFromGit(lock)
		})
	})
}

// hideFromGit makes git ignore the board and the memory. It writes .hfs/.gitignore, which
// overrides the project's own ignore rules. If the project already has that file, it adds to
// .git/info/exclude instead.
func (f localFile) hideFromGit(lock *lockedfile.Lock) error {
	ignore, err := f.path(".gitignore")
	if err != nil {
		return err
	}
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		return lock.Write(ignore, []byte(ignoreComment+"/.gitignore\n/state.md\n/agents/\n*.gsd-state-draft\n"))
	}
	if rules, _ := lockedfile.Read(ignore, MaxFileSize); bytes.Contains(rules, []byte(ignoreComment)) {
		return nil
	}
	rules, err := lockedfile.Read(f.exclude, MaxFileSize)
	if err != nil {
		return err
	}
	if bytes.Contains(rules, []byte(ignoreComment)) {
		return nil
	}
	return lock.Write(f.exclude, append(rules, "\n"+ignoreComment+"/.hfs/state.md\n/.hfs/agents/\n"...))
}

// checkSize returns an error if content is too large to be read back from s.
func checkSize(s store, content []byte) error {
	if len(content) > MaxFileSize || textfile.CountLines(content) > textfile.MaxLines {
		return fmt.Errorf("%s would grow past the limit of %d MB or %d lines, and is unchanged; move old text to another file", s, MaxFileSize>>20, textfile.MaxLines)
	}
	return nil
}
