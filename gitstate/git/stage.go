package git

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// indexPatience is how long to wait for another git process to release the index lock.
const indexPatience = 5 * time.Second

// An Addition is a file to stage. Its blob must be stored before Staging.Finish.
type Addition struct {
	Entry
	// Working says how the file in the working tree compares with the blob.
	Working Likeness
	// Assumed is set if the file is marked assume-unchanged, and must stay so.
	Assumed bool
}

// A Likeness is how a working file compares with a blob.
type Likeness int

// A working file is Different from a blob, Identical to it, or Converted.
const (
	Different Likeness = iota
	Identical
	// Converted means that only line endings may differ, so git may see no change.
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
		s.early = r.Client().start(updateIndexCall, "update-index", "--add", "-z", "--stdin")
	}
	return s
}

// Finish changes the index.
func (s *Staging) Finish() error {
	if s.early != nil {
		for _, file := range s.files {
			_ = s.early.send(file.Name + "\x00") // finish returns the same error
		}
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

// stage adds files to the index by their blobs, whatever the working tree has.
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
		// Given the path too, git records the file's size and time, and looks at no other file.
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

// updateIndexCall is for "git update-index". Without safecrlf, git accepts a file whose line
// endings a checkout would change.
var updateIndexCall = Call{takesLock: true, settings: []string{"core.safecrlf=false"}}

// updateIndex runs "git update-index", and again if another git process may have taken the
// index first. Git has no exit status of its own for that, and the other process may be gone
// before we can look. So any fatal error is retried, which is harmless with this command.
func (r *Repo) updateIndex(args []string) error {
	for try := 1; ; try++ {
		_, err := r.Client().Call(updateIndexCall, append([]string{"update-index"}, args...)...)
		if exitStatus(err) != statusFatal || try == maxLockRaces {
			return err
		}
		time.Sleep(time.Duration(try) * time.Millisecond)
		if err := r.WaitForIndex(); err != nil {
			return err
		}
	}
}
