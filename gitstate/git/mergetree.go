package git

import (
	"strings"
)

// A ConflictError names the paths in which two changes do not merge.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string { return "conflict in " + strings.Join(e.Paths, ", ") }

// MergeTree returns the tree that merges two commits. It needs no working tree,
// so a kill leaves no merge half done.
func (c Client) MergeTree(ours, theirs ID) (ID, error) {
	out, err := c.Run("merge-tree", "--write-tree", "--allow-unrelated-histories", "-z", "--name-only", "--no-messages", string(ours), string(theirs))
	// It prints the tree, and then the paths that conflict.
	records := Records(out)
	if saidNo(err) && len(records) > 0 {
		return "", &ConflictError{records[1:]}
	}
	if err != nil {
		return "", err
	}
	return ID(records[0]), nil
}
