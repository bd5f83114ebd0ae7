package git

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// indexPatience is how long another git process may keep the index to itself.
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
	for deadline := time.Now().Add(indexPatience); exists(r.index + ".lock"); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s.lock is held; if no git process is running, delete it", r.index)
		}
	}
	return nil
}

// Stage puts files in the index, such that a clean one shows as clean even to
// git's plumbing.
func (r *Repo) Stage(files []Addition) error {
	if len(files) == 0 {
		return nil
	}
	args, refresh, paths := []string{"--add"}, false, []string{"--"}
	var assumed []string
	for _, file := range files {
		if file.Assumed {
			assumed = append(assumed, file.Name)
		}
		// Naming the path records its size and time without a look at other files.
		if info, err := os.Lstat(r.Path(file.Name)); err == nil && file.Working == Identical && (info.Mode()&0o100 != 0) == (file.mode == filemode.Executable) {
			paths = append(paths, file.Name)
		}
		args = append(args, "--cacheinfo", fmt.Sprintf("%o,%s,%s", uint32(file.mode), file.ID, file.Name))
		refresh = refresh || file.Working == Converted
	}
	if refresh {
		args = append(args, "-q", "--unmerged", "--ignore-missing", "--ignore-submodules", "--refresh")
	}
	if err := r.updateIndex(append(args, paths...)); err != nil || len(assumed) == 0 {
		return err
	}
	return r.updateIndex(append([]string{"--assume-unchanged", "--"}, assumed...))
}

// updateIndex tries again if another git process took the index first.
func (r *Repo) updateIndex(args []string) error {
	for deadline := time.Now().Add(indexPatience); ; {
		// The working file keeps its line endings, whatever a checkout would give it.
		cmd := r.Command(append([]string{"-c", "core.safecrlf=false", "update-index"}, args...)...)
		detached(cmd)
		_, err := Output(cmd, nil)
		failed, ok := errors.AsType[*Error](err)
		// With -q, git says nothing of a lock that it could not take.
		locked := ok && failed.Status == 128 && (failed.Stderr == "" || strings.Contains(failed.Stderr, ".lock': File exists"))
		if !locked || time.Now().After(deadline) {
			return err
		}
		if err := r.WaitForIndex(); err != nil {
			return err
		}
	}
}
