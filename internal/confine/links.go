package confine

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// maxLinks is the most links that are followed for one name, as on Linux.
const maxLinks = 40

// A linkWalk follows the symbolic links in one name, and counts them to notice a loop.
type linkWalk struct {
	tree  Tree
	links int
}

// resolve follows every symbolic link in name, starting from dir, whose own path must have no links.
func (w *linkWalk) resolve(dir, name string) (_ string, err error) {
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

// follow returns where a symbolic link leads, and any other path as it is.
func (w *linkWalk) follow(link string) (string, error) {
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

// check refuses a pointer that git tracks and whose target is outside the working tree or in a git directory. A
// pointer is a symbolic link or a file that holds a path; kind says which, for the message.
func (t Tree) check(pointer, kind, target string) error {
	top := t.enclosing(pointer)
	if top == "" {
		return nil
	}
	where := top.whereOutside(target)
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
		ErrRefused, name, kind, where, target, followLinks, elsewhere)
}

// enclosing returns the nearest working tree around a file, which may be a submodule's, or "".
// The tree t counts even if it has no .git, as when GIT_DIR is set.
func (t Tree) enclosing(file string) Tree {
	for dir := filepath.Dir(file); dir != file; file, dir = dir, filepath.Dir(dir) {
		if Tree(dir) == t || ospath.Exists(filepath.Join(dir, ".git")) {
			return Tree(dir)
		}
	}
	return ""
}

// whereOutside returns "outside the working tree" or "inside a git directory" for such a path, and "" for any
// other. The path must have no links in it.
func (t Tree) whereOutside(file string) string {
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
