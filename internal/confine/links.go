package confine

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// maxLinks is the most links that are followed for one name, as on Linux.
const maxLinks = 40

// A walk follows the links of one name.
type walk struct {
	tree  Tree
	links int
}

// resolve returns where a name leads from a directory that has no links in it.
func (w *walk) resolve(dir, name string) (_ string, err error) {
	if volume := filepath.VolumeName(name); volume != "" || name != "" && os.IsPathSeparator(name[0]) {
		name = name[len(volume):]
		if volume == "" {
			volume = filepath.VolumeName(dir)
		}
		dir = volume + string(filepath.Separator)
	}
	for _, part := range split(name) {
		if dir, err = w.follow(filepath.Join(dir, part)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// follow returns where a link leads, and any other path as it is.
func (w *walk) follow(link string) (string, error) {
	target, err := os.Readlink(link)
	if err != nil {
		return link, nil
	}
	w.links++
	if w.links > maxLinks {
		return "", fmt.Errorf("%w: %q is in a loop of symbolic links; remove it", ErrRefused, link)
	}
	end, err := w.resolve(filepath.Dir(link), target)
	if err != nil {
		return "", err
	}
	return end, w.tree.check(link, "symbolic link to a place", end)
}

// check refuses a tracked file that points out of the working tree that holds it.
func (t Tree) check(pointer, kind, end string) error {
	top := t.holder(pointer)
	if top == "" {
		return nil
	}
	where := top.fault(end)
	if where == "" {
		return nil
	}
	name, _ := filepath.Rel(string(top), pointer)
	name = filepath.ToSlash(name)
	trusted, err := top.trusts(name)
	if err != nil {
		return err
	}
	if trusted {
		return nil
	}
	elsewhere := ""
	if t != "" && top != t {
		elsewhere = fmt.Sprintf(" in %q", top)
	}
	return fmt.Errorf("%w: %q is a tracked %s %s, %q; if you trust this repository, run `git config %s true`%s",
		ErrRefused, name, kind, where, end, followLinks, elsewhere)
}

// holder returns the nearest working tree around a file, which may be a submodule's, or "".
// The tree t counts even if it has no .git, as when GIT_DIR is set.
func (t Tree) holder(file string) Tree {
	for dir := filepath.Dir(file); dir != file; file, dir = dir, filepath.Dir(dir) {
		if Tree(dir) == t || ospath.Exists(filepath.Join(dir, ".git")) {
			return Tree(dir)
		}
	}
	return ""
}

// fault says why a path with no links in it is not part of the tree, if it is not.
func (t Tree) fault(file string) string {
	name, inside := ospath.Below(string(t), file)
	if !inside {
		return "outside the working tree"
	}
	for ; name != "."; name = filepath.Dir(name) {
		if isGitName(filepath.Base(name)) || isGitDir(filepath.Join(string(t), name)) {
			return "inside a git directory"
		}
	}
	return ""
}
