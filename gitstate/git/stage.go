package git

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// indexLockTimeout is how long to wait for another git process to release the index lock.
const indexLockTimeout = 5 * time.Second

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

// These say whether a file in the working tree has the same content as the blob to be staged.
const (
	Different Likeness = iota
	Identical
	// Converted means that the file and the blob differ at most in line endings, which git may convert away.
	Converted
)

// WaitForIndex waits until no git process is changing the index.
func (r *Repo) WaitForIndex() error {
	for deadline := time.Now().Add(indexLockTimeout); ospath.Exists(r.index + ".lock"); time.Sleep(5 * time.Millisecond) {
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
	// early is a "git update-index" that was started ahead of time, and waits for paths on its input. It is nil
	// unless every working file is exactly what is to be staged.
	early *child
}

// StartStaging starts "git update-index" early, so that its start-up overlaps with writing the working files. That
// saves up to 5% of a commit's time. The index is unchanged until Finish. The caller must call Close.
func (r *Repo) StartStaging(files []Addition) *Staging {
	s := &Staging{repo: r, files: files}
	if len(files) > 0 && !slices.ContainsFunc(files, func(file Addition) bool { return file.Assumed || !r.isOnDisk(file) }) {
		s.early = r.Client().start(updateIndexCall, "update-index", "--add", "-z", "--stdin")
	}
	return s
}

// Finish writes the files' entries to the index.
func (s *Staging) Finish() error {
	if s.early != nil {
		for _, file := range s.files {
			_ = s.early.send(file.Name + "\x00") // s.early.finish reports the same error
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
		// --cacheinfo stages the blob without the file's size and time. Also passing the path makes git record
		// them, without the scan of all files that --refresh does.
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

// updateIndexCall holds the options for "git update-index". It turns off core.safecrlf, which would reject a file
// whose line endings a checkout would change.
var updateIndexCall = Call{takesLock: true, settings: []string{"core.safecrlf=false"}}

// updateIndex runs "git update-index", and retries in case another git process held index.lock. Git has no exit
// status for a busy lock, so every fatal error is retried, which is harmless. A busy lock fails at once, so tries
// that take a second in all have another cause, such as a slow clean filter, and end the retrying.
func (r *Repo) updateIndex(args []string) error {
	var spent time.Duration
	for try := 1; ; try++ {
		started := time.Now()
		_, err := r.Client().Call(updateIndexCall, append([]string{"update-index"}, args...)...)
		spent += time.Since(started)
		if exitStatus(err) != statusFatal || try == maxLockRaces || spent > time.Second {
			return err
		}
		time.Sleep(time.Duration(try) * time.Millisecond)
		if err := r.WaitForIndex(); err != nil {
			return err
		}
	}
}
