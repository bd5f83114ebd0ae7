package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A status is how the index and the files differ from HEAD.
type status struct {
	// dirty are the files that may differ, and untracked those of them that git
	// does not know.
	dirty, untracked []string
	staged           []Change
	unmerged         bool
	// repositories are the submodules that differ, and the untracked repositories.
	repositories []string
	ignored      []string
}

func (s status) isClean() bool { return len(s.dirty)+len(s.repositories) == 0 }

// status names every option, since an agent may have changed the configuration.
func (t Tree) status(options ...string) (s status, err error) {
	out, err := t.git(append([]string{
		"--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none",
	}, options...)...)
	for _, record := range records(out) {
		kind, rest, _ := strings.Cut(record, " ")
		name, isDir := strings.CutSuffix(rest, "/")
		switch {
		case kind == "!":
			s.ignored = append(s.ignored, name)
		case kind == "?" && isDir: // git looks into all others
			s.repositories = append(s.repositories, name)
		case kind == "?":
			s.dirty, s.untracked = append(s.dirty, name), append(s.untracked, name)
		case kind == "u":
			s.dirty, s.unmerged = append(s.dirty, strings.SplitN(rest, " ", 10)[9]), true
		case kind == "1":
			s.addChanged(strings.SplitN(rest, " ", 8))
		}
	}
	return s, err
}

// addChanged reads "XY SUB MODE-HEAD MODE-INDEX MODE-FILE ID-HEAD ID-INDEX PATH".
func (s *status) addChanged(words []string) {
	c := Change{words[7], fileOf(words[2], words[5]), fileOf(words[3], words[6])}
	if c.Old != c.New {
		s.staged = append(s.staged, c)
	}
	if strings.HasPrefix(words[1], "S") {
		s.repositories = append(s.repositories, c.Path)
	} else {
		s.dirty = append(s.dirty, c.Path)
	}
}

// capture stores the working copies of some paths. It returns a commit's tree
// with those in it, and how that differs.
func (t Tree) capture(base git.ID, paths []string) (tree git.ID, changes []Change, err error) {
	var gone, present strings.Builder
	for _, path := range paths {
		if info, err := os.Lstat(t.path(path)); err == nil && !info.IsDir() && !t.isBeyondLink(path) {
			present.WriteString(path + "\x00")
		} else {
			gone.WriteString(path + "\x00")
		}
	}
	if tree, err = t.buildTree(base, gone.String(), "--force-remove", "--stdin"); err != nil {
		return "", nil, err
	}
	if tree, err = t.buildTree(tree, present.String(), "--add", "--remove", "--replace", "--stdin"); err != nil {
		return "", nil, err
	}
	changes, err = t.Diff(base, tree)
	return tree, changes, err
}

// isBeyondLink reports whether a symbolic link has taken the place of a path's directory.
func (t Tree) isBeyondLink(path string) bool {
	dir := filepath.Dir(t.path(path))
	return git.RealPath(dir) != dir
}

func (t Tree) path(name string) string { return filepath.Join(t.Top, filepath.FromSlash(name)) }

func (t Tree) has(name string) bool {
	_, err := os.Lstat(t.path(name))
	return err == nil
}
