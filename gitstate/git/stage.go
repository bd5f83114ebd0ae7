package git

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// indexPatience is how long to wait for another git process to release the index lock.
const indexPatience = 5 * time.Second

// An Addition is a file to stage, whose object is stored.
type Addition struct {
	Entry
	// Working says how the file in the working tree compares with it.
	Working Likeness
	// Assumed keeps the entry's assume-unchanged bit.
	Assumed bool
}

// A Likeness is how a working file compares with a blob.
type Likeness int

// The likenesses.
const (
	Different Likeness = iota
	Identical
	// Converted differs in line endings at most, so git may see no change.
	Converted
)

// WaitForIndex waits until no git process is changing the index.
func (r *Repo) WaitForIndex() error {
	for deadline := time.Now().Add(indexPatience); ospath.Exists(r.index + ".lock"); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s.lock is held; if no git process is running, delete it", r.index)
		}
	}
	return nil
}

// A Staging adds files to the index. It records their sizes and times too, so that even git's
// plumbing commands see an unchanged file as unchanged.
type Staging struct {
	repo  *Repo
	files []Addition
	// early is a "git update-index" that was started ahead of time, and waits for the paths.
	// It is nil unless all the files can be staged from disk.
	early *child
}

// StartStaging starts git while the caller writes the working files, which saves up to a
// twentieth of a commit's time. The index is unchanged until Finish. The caller must call
// Close.
func (r *Repo) StartStaging(files []Addition) *Staging {
	s := &Staging{repo: r, files: files}
	if len(files) > 0 && !slices.ContainsFunc(files, func(file Addition) bool { return file.Assumed || !r.isOnDisk(file) }) {
		s.early = r.Client().start(Call{takesLock: true}, updateIndexArgs("--add", "-z", "--stdin")...)
	}
	return s
}

// Finish changes the index.
func (s *Staging) Finish() error {
	if s.early != nil {
		var paths []byte
		for _, file := range s.files {
			paths = append(paths, file.Name+"\x00"...)
		}
		_ = s.early.send(paths) // finish returns the same error
		if s.early.finish() == nil {
			return nil
		}
	}
	return s.repo.stage(s.files)
}

// Close ends the git process, which releases the index lock.
func (s *Staging) Close() {
	if s.early != nil {
		_ = s.early.finish()
	}
}

// isOnDisk reports whether the working file has the content and the mode that are to be
// staged.
func (r *Repo) isOnDisk(file Addition) bool {
	info, err := os.Lstat(r.Path(file.Name))
	isExecutable := err == nil && info.Mode()&0o100 != 0
	return file.Working == Identical && isExecutable == (file.mode == filemode.Executable)
}

func (r *Repo) stage(files []Addition) error {
	if len(files) == 0 {
		return nil
	}
	args := []string{"--add"}
	paths := []string{"--"}
	refresh := false
	var assumed []string
	for _, file := range files {
		if file.Assumed {
			assumed = append(assumed, file.Name)
		}
		// Naming the path records its size and time without a look at other files.
		if r.isOnDisk(file) {
			paths = append(paths, file.Name)
		}
		args = append(args, "--cacheinfo", fmt.Sprintf("%o,%s,%s", uint32(file.mode), file.ID, file.Name))
		refresh = refresh || file.Working == Converted
	}
	if refresh {
		args = append(args, "-q", "--unmerged", "--ignore-missing", "--ignore-submodules", "--refresh")
	}
	if err := r.updateIndex(append(args, paths...)); err != nil {
		return err
	}
	if len(assumed) == 0 {
		return nil
	}
	return r.updateIndex(append([]string{"--assume-unchanged", "--"}, assumed...))
}

func updateIndexArgs(args ...string) []string {
	// Without safecrlf, git accepts a file whose line endings a checkout would change.
	return append([]string{"-c", "core.safecrlf=false", "update-index"}, args...)
}

// updateIndex tries again if another git process took the index first.
func (r *Repo) updateIndex(args []string) error {
	for deadline := time.Now().Add(indexPatience); ; {
		_, err := r.Client().Call(Call{takesLock: true}, updateIndexArgs(args...)...)
		failed, ok := errors.AsType[*Error](err)
		// Git has no exit status for a lock that is taken. Its message tells, and with -q it
		// prints none.
		locked := ok && failed.Status == statusFatal && (failed.Stderr == "" || strings.Contains(failed.Stderr, ".lock': File exists"))
		if !locked || time.Now().After(deadline) {
			return err
		}
		if err := r.WaitForIndex(); err != nil {
			return err
		}
	}
}
