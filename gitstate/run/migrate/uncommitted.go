package migrate

import (
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// keepUncommitted saves a working tree's uncommitted changes on branches, before the caller checks out the tree
// "wanted". It skips the paths that the function stays selects. It returns a git tree of the working files as they
// are now, and a Call that makes git use a temporary index with that tree.
func (m migration) keepUncommitted(r repo, head, wanted string, stays func(path string) bool) (string, git.Call, error) {
	files, index, err := r.snapshot(head, wanted, stays)
	if err != nil {
		return "", index, err
	}
	changes, err := r.diff(git.Call{}, "diff-tree", head, files)
	if err != nil {
		return "", index, err
	}
	unwanted, err := r.diff(git.Call{}, "diff-tree", wanted, files)
	if err != nil {
		return "", index, err
	}
	var public, private []change
	for _, c := range changes {
		switch path := string(c.Path); {
		case stays(path) || slices.Contains(m.Before.Edited, c):
		case !m.isEdited(path):
			public = append(public, c)
		case c.New.Mode != "" && hasPath(unwanted, path):
			private = append(private, c)
		}
	}
	// If each changed file already matches the tree to be checked out, a killed checkout wrote them, not the agent.
	if !slices.ContainsFunc(public, func(c change) bool { return hasPath(unwanted, string(c.Path)) }) {
		public = nil
	}
	staged, err := m.onlyStaged(r, head, files)
	if err != nil {
		return "", index, err
	}
	for _, kind := range []struct {
		stem, what string
		changes    []change
	}{
		{m.Branches + "uncommitted", "what the attempt left uncommitted", public},
		{privatePrefix(m.Branches) + "uncommitted", "the attempt's changes to files that you had not committed", private},
		{privatePrefix(m.Branches) + "staged", "what was staged and then changed", staged},
	} {
		if len(kind.changes) == 0 {
			continue
		}
		tree, err := r.treeWith(head, kind.changes)
		if err != nil {
			return "", index, err
		}
		if err := m.keepTree(kind.stem, tree, head, kind.what); err != nil {
			return "", index, err
		}
	}
	return files, index, nil
}

// snapshot stores the working files as a tree. An ignored file is stored only if the wanted
// tree has the same path, since git would overwrite such a file without a warning.
func (r repo) snapshot(head, wanted string, stays func(path string) bool) (string, git.Call, error) {
	file, index, err := r.newIndex()
	if err != nil {
		return "", index, err
	}
	// The real index is the starting point, so that files outside a sparse checkout do not look deleted.
	if _, err := r.Run("read-tree", "--reset", "--index-output="+file, head); err != nil {
		return "", index, err
	}
	if _, err := r.Call(index, "add", "--update"); err != nil {
		return "", index, err
	}
	untracked, err := r.Call(index, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", index, err
	}
	coming, err := r.Run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", head, wanted)
	if err != nil {
		return "", index, err
	}
	var input strings.Builder
	for _, path := range git.Records(untracked + coming) {
		// Skip directories: git lists one here only if it is a nested repository.
		if info, err := os.Lstat(r.path(path)); err == nil && !info.IsDir() && !stays(path) {
			input.WriteString(path + "\x00")
		}
	}
	if _, err := r.Call(git.Call{Env: index.Env, Stdin: strings.NewReader(input.String())}, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return "", index, err
	}
	tree, err := r.Call(index, "write-tree")
	return tree, index, err
}

// onlyStaged returns the staged versions that are not in HEAD, the working files or the user's saved edits.
func (m migration) onlyStaged(r repo, head, files string) ([]change, error) {
	staged, err := r.diff(git.Call{}, "diff-index", "--cached", head)
	if err != nil {
		return nil, err
	}
	changedSince, err := r.diff(git.Call{}, "diff-index", "--cached", files)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(staged, func(c change) bool {
		isUsers := slices.Contains(m.Before.Staged, c) || slices.Contains(m.Before.Edited, c) || m.isUnsaved(string(c.Path))
		return isUsers || c.New.Mode == "" || !slices.Contains(changedSince, c)
	}), nil
}
