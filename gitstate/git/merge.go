package git

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A ConflictError names the paths in which two changes do not merge.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "conflict in " + strings.Join(e.Paths, ", ") }

// MergeTree merges two commits and returns the resulting tree. It touches no working tree, so being killed cannot
// leave a half-done merge.
func (c Client) MergeTree(ours, theirs ID) (ID, error) {
	out, err := c.Run("merge-tree", "--write-tree", "--allow-unrelated-histories", "-z", "--name-only", "--no-messages", string(ours), string(theirs))
	// Git prints the merged tree's ID, and then the paths that conflict.
	records := Records(out)
	if exitStatus(err) == 1 && len(records) > 0 {
		return "", &ConflictError{records[1:]}
	}
	if err != nil {
		return "", err
	}
	return ID(records[0]), nil
}

// MergeText merges two versions of a text line by line. Conflicts are marked in the
// merge.conflictStyle of the repository that holds the current directory.
func MergeText(base, ours, theirs []byte, markerSize int) (merged []byte, conflicted bool, err error) {
	switch {
	case bytes.Equal(base, theirs), bytes.Equal(ours, theirs):
		return ours, false, nil
	case bytes.Equal(base, ours):
		return theirs, false, nil
	}
	dir, err := scratchDir(map[string][]byte{"base": base, "ours": ours, "theirs": theirs})
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var out bytes.Buffer
	_, err = Client{}.Call(Call{Stdout: &out}, "merge-file", "--stdout", "--marker-size="+strconv.Itoa(markerSize),
		"-L", "ours", "-L", "base", "-L", "theirs", filepath.Join(dir, "ours"), filepath.Join(dir, "base"), filepath.Join(dir, "theirs"))
	merged = out.Bytes()
	// "git merge-file" exits with the number of conflicts.
	if status := exitStatus(err); status > 0 && status < statusFatal {
		return merged, true, nil
	}
	return merged, false, err
}

// scratchDir makes a temporary directory with these files, which the caller must remove.
func scratchDir(files map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp("", "gsd-state-")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // if this fails, so does the write
		if err := os.WriteFile(path, content, 0o600); err != nil {
			_ = os.RemoveAll(dir)
			return "", err
		}
	}
	return dir, nil
}
