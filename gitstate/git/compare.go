package git

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MergeBase returns the best common ancestor of the first commit and the
// others, or "" if there is none in this clone.
func (r *Repo) MergeBase(commits []ID) ID {
	args := []string{"merge-base"}
	for _, id := range commits {
		args = append(args, string(id))
	}
	out, _ := r.Run(args...)
	return ID(out)
}

// BroughtBy lists the newest commits that a merge adds to its first parent's
// history, oldest first.
func (r *Repo) BroughtBy(merge *Commit, most int) ([]ID, error) {
	if len(merge.Parents) < 2 {
		return nil, nil
	}
	return r.listIDs("rev-list", "--topo-order", "--reverse", "--max-count="+strconv.Itoa(most), string(merge.ID)+"^@", "^"+string(merge.Parents[0]), "--")
}

// MergeText merges two versions of a text by lines, and marks any conflict in the
// merge.conflictStyle of the current directory's repository.
func MergeText(base, ours, theirs []byte, markerSize int) (merged []byte, conflicted bool, err error) {
	switch {
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return ours, false, nil
	case bytes.Equal(base, ours):
		return theirs, false, nil
	}
	merged, err = runOnFiles(map[string][]byte{"base": base, "ours": ours, "theirs": theirs}, func(dir string) *exec.Cmd {
		return exec.Command("git", "merge-file", "--stdout", "--marker-size="+strconv.Itoa(markerSize), "-L", "ours", "-L", "base", "-L", "theirs",
			filepath.Join(dir, "ours"), filepath.Join(dir, "base"), filepath.Join(dir, "theirs"))
	})
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status > 0 && failed.Status < statusFatal {
		return merged, true, nil
	}
	return merged, false, err
}

// Diff returns the unified diff between two versions of the file at path.
func Diff(path string, old, updated []byte) (string, error) {
	out, err := runOnFiles(map[string][]byte{"a/" + path: old, "b/" + path: updated}, func(dir string) *exec.Cmd {
		cmd := exec.Command("git", "diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--", "a/"+path, "b/"+path)
		cmd.Dir = dir
		cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
			return strings.HasPrefix(entry, "GIT_DIR=") || strings.HasPrefix(entry, "GIT_WORK_TREE=")
		})
		return cmd
	})
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status == 1 {
		err = nil
	}
	_, hunks, _ := strings.Cut(string(out), "\n--- ")
	return "--- " + hunks, err
}

// runOnFiles runs a command on a scratch directory that holds these files.
func runOnFiles(files map[string][]byte, command func(dir string) *exec.Cmd) ([]byte, error) {
	dir, err := os.MkdirTemp("", "gsd-state-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
			return nil, err
		}
	}
	return Output(command(dir), nil)
}
