package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

const (
	absentMode  = "000000"
	gitlinkMode = "160000"
)

// A File is one version of a path. The zero File is none.
type File struct {
	Mode string
	ID   git.ID
}

func fileOf(mode, id string) File {
	if mode == absentMode {
		return File{}
	}
	return File{mode, git.ID(id)}
}

// IsLink reports whether it stands for a commit of another repository.
func (f File) IsLink() bool { return f.Mode == gitlinkMode }

func (f File) isRegular() bool { return strings.HasPrefix(f.Mode, "100") }

// A Change is a path that differs between two trees.
type Change struct {
	Path     string
	Old, New File
}

// Paths returns those of some changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

func byPath(changes []Change) map[string]Change {
	found := make(map[string]Change, len(changes))
	for _, c := range changes {
		found[c.Path] = c
	}
	return found
}

// Diff lists the changes from one commit or tree to another.
func (t Tree) Diff(from, to git.ID) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := t.git("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to))
	var changes []Change
	for pair := range slices.Chunk(records(out), 2) {
		if words := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(words) == 5 {
			changes = append(changes, Change{pair[1], fileOf(words[0], words[2]), fileOf(words[1], words[3])})
		}
	}
	return changes, err
}

// withScratchIndex gives work the environment for an index of its own.
func (t Tree) withScratchIndex(work func(file string, env []string) error) error {
	scratch, err := os.MkdirTemp("", "gsd-state-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	file := filepath.Join(scratch, "index")
	return work(file, []string{"GIT_INDEX_FILE=" + file})
}

// buildTree returns the tree that "git update-index" makes of a commit's.
func (t Tree) buildTree(base git.ID, input string, options ...string) (git.ID, error) {
	if input == "" {
		return base, nil
	}
	var tree string
	err := t.withScratchIndex(func(_ string, env []string) error {
		_, err := t.run(call{env: env}, "read-tree", string(base))
		if err == nil {
			_, err = t.run(call{env: env, input: input}, append([]string{"update-index", "-z"}, options...)...)
		}
		if err == nil {
			tree, err = t.run(call{env: env}, "write-tree")
		}
		return err
	})
	return git.ID(tree), err
}

// Apply returns a commit's tree with the new files of some changes. With no
// changes, the commit stands for its tree.
func (t Tree) Apply(base git.ID, changes []Change) (git.ID, error) {
	var input strings.Builder
	for _, c := range changes {
		if c.New == (File{}) {
			fmt.Fprintf(&input, "0 %s\t%s\x00", base, c.Path) // any id will do
		} else {
			fmt.Fprintf(&input, "%s %s\t%s\x00", c.New.Mode, c.New.ID, c.Path)
		}
	}
	return t.buildTree(base, input.String(), "--index-info")
}

// Replay returns changes to one tree as changes to another, without the paths
// in which they conflict.
func (t Tree) Replay(changes []Change, from, onto git.ID) (replayed []Change, conflicts []string, err error) {
	if len(changes) == 0 {
		return nil, nil, nil
	}
	moved, err := t.Diff(from, onto)
	if err != nil {
		return nil, nil, err
	}
	theirs := byPath(moved)
	for _, c := range changes {
		other, overlaps := theirs[c.Path]
		if !overlaps {
			replayed = append(replayed, c)
			continue
		}
		merged, ok, err := t.mergeFile(c.Old, c.New, other.New)
		switch {
		case err != nil:
			return nil, nil, err
		case !ok:
			conflicts = append(conflicts, c.Path)
		case merged != other.New:
			replayed = append(replayed, Change{c.Path, other.New, merged})
		}
	}
	return replayed, conflicts, nil
}

func (t Tree) mergeFile(base, ours, theirs File) (merged File, ok bool, err error) {
	if ours == theirs || !base.isRegular() || !ours.isRegular() || !theirs.isRegular() {
		return ours, ours == theirs, nil
	}
	id, err := read(t, func(repo *git.Repo) (git.ID, error) {
		var texts [3][]byte
		for i, file := range []File{base, ours, theirs} {
			if texts[i], err = repo.Blob(file.ID, textfile.MaxSize); err != nil {
				return "", err
			}
		}
		text, conflicted, err := git.MergeText(texts[0], texts[1], texts[2], markerSize)
		if conflicted || err != nil {
			return "", err
		}
		draft := repo.Draft()
		id := draft.Blob(text)
		return id, draft.Store()
	})
	if _, notText := errors.AsType[*git.Error](err); notText || errors.Is(err, git.ErrTooLarge) {
		return File{}, false, nil
	}
	return File{ours.Mode, id}, id != "", err
}

// Lacking returns the paths of those changes that a commit or a tree has not
// taken in: it lacks a line that they add. Others may have been added since.
func (t Tree) Lacking(changes []Change, from, in git.ID) (paths []string, err error) {
	if len(changes) == 0 {
		return nil, nil
	}
	moved, err := t.Diff(from, in)
	if err != nil {
		return nil, err
	}
	now := byPath(moved)
	for _, c := range changes {
		if c.New != (File{}) && c.New != now[c.Path].New && !t.hasAddedLines(c, now[c.Path].New) {
			paths = append(paths, c.Path)
		}
	}
	return paths, nil
}

// hasAddedLines is false if a version cannot be read.
func (t Tree) hasAddedLines(c Change, later File) bool {
	has, err := read(t, func(repo *git.Repo) (bool, error) {
		old, oldErr := linesOf(repo, c.Old)
		changed, changedErr := linesOf(repo, c.New)
		kept, keptErr := linesOf(repo, later)
		for line := range changed {
			if !old[line] && !kept[line] {
				return false, nil
			}
		}
		return later.isRegular(), errors.Join(oldErr, changedErr, keptErr)
	})
	return has && err == nil
}

func linesOf(repo *git.Repo, file File) (map[string]bool, error) {
	lines := map[string]bool{}
	if file == (File{}) {
		return lines, nil
	}
	content, err := repo.Blob(file.ID, textfile.MaxSize)
	for line := range strings.Lines(string(content)) {
		lines[strings.TrimRight(line, "\r\n")] = true
	}
	return lines, err
}

// markerSize is git's usual length of a conflict marker.
const markerSize = 7

// Content returns a commit's copy of a file, or nil if it has none.
func (t Tree) Content(commit git.ID, path string) ([]byte, error) {
	return read(t, func(repo *git.Repo) ([]byte, error) {
		c, err := repo.Commit(commit)
		if err != nil {
			return nil, err
		}
		entry, err := repo.Lookup(c.Tree, path)
		if err != nil {
			return nil, err
		}
		return contentOf(repo, entry)
	})
}

func contentOf(repo *git.Repo, entry git.Entry) ([]byte, error) {
	if !entry.IsRegular() {
		return nil, nil
	}
	content, err := repo.Blob(entry.ID, textfile.MaxSize)
	return append([]byte{}, content...), err
}

// IsWithin reports whether a path is one of some places, or lies below one.
func IsWithin(path string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		rest, below := strings.CutPrefix(path, place)
		return below && (rest == "" || rest[0] == '/')
	})
}
