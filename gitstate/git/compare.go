package git

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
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
	out, _ := r.run(args...)
	return ID(out)
}

// CommitsBetween lists the commits that tip has and base lacks, oldest first.
func (r *Repo) CommitsBetween(base, tip ID) ([]ID, error) {
	return r.listIDs("rev-list", "--reverse", string(tip), "^"+string(base), "--")
}

// BroughtBy lists the newest commits that a merge adds to its first parent's
// history, oldest first.
func (r *Repo) BroughtBy(merge *Commit, most int) ([]ID, error) {
	if len(merge.Parents) < 2 {
		return nil, nil
	}
	return r.listIDs("rev-list", "--topo-order", "--reverse", "--max-count="+strconv.Itoa(most), string(merge.ID)+"^@", "^"+string(merge.Parents[0]), "--")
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
	// The exit status is the number of conflicts.
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status > 0 && failed.Status < statusFatal {
		return merged, true, nil
	}
	return merged, false, err
}

// Diff returns the unified diff between two versions of the file at path.
func Diff(path string, old, updated []byte) (string, error) {
	dir, err := scratchDir(map[string][]byte{"a/" + path: old, "b/" + path: updated})
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var out strings.Builder
	_, err = Client{Top: dir}.Call(Call{Unset: []string{"GIT_DIR", "GIT_WORK_TREE"}, Stdout: &out},
		"diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--", "a/"+path, "b/"+path)
	if err != nil && !saidNo(err) {
		return "", err
	}
	_, hunks, _ := strings.Cut(out.String(), "\n--- ")
	return "--- " + hunks, nil
}

// scratchDir makes a temporary directory with these files, which the caller must remove.
func scratchDir(files map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp("", "gsd-state-")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			err = os.WriteFile(path, content, 0o600)
		}
		if err != nil {
			_ = os.RemoveAll(dir)
			return "", err
		}
	}
	return dir, nil
}
