package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A submodule is an entry of .gitmodules.
type submodule struct{ name, path string }

// declaredSubmodules returns those of a working tree.
func declaredSubmodules(c git.Client) []submodule {
	if !ospath.Exists(filepath.Join(c.Top, ".gitmodules")) {
		return nil
	}
	return readSubmodules(c, "--file", ".gitmodules")
}

// readSubmodules leaves out entries that lead out of the repository. A file that
// git cannot read declares nothing.
func readSubmodules(c git.Client, from ...string) (found []submodule) {
	out, _ := c.Run(slices.Concat([]string{"config", "-z"}, from, []string{"--get-regexp", `^submodule\..*\.path$`})...)
	for _, entry := range git.Records(out) {
		key, value, _ := strings.Cut(entry, "\n")
		_, name, _ := configEntry{key: key}.parts()
		if isBelow(name) && isBelow(value) {
			found = append(found, submodule{name, path.Clean(value)})
		}
	}
	return found
}

func isBelow(name string) bool { return filepath.IsLocal(name) && filepath.Clean(name) != "." }

// linksOf returns the commits of other repositories that a commit records, by path.
func linksOf(c git.Client, commit git.ID) (map[string]git.ID, error) {
	return git.Read(c, func(r *git.Repo) (map[string]git.ID, error) {
		links := map[string]git.ID{}
		var search func(dir string, tree git.ID) error
		search = func(dir string, tree git.ID) error {
			entries, err := r.Entries(tree)
			if err != nil {
				return err
			}
			for _, entry := range entries {
				if entry.IsSubmodule() {
					links[dir+entry.Name] = entry.ID
				}
				if !entry.IsDir() {
					continue
				}
				if err := search(dir+entry.Name+"/", entry.ID); err != nil {
					return err
				}
			}
			return nil
		}
		found, err := r.Commit(commit)
		if err != nil {
			return nil, err
		}
		return links, search("", found.Tree)
	})
}

// updateSubmodules checks out the submodules of the commit that c is at. It leaves
// alone those that the user has not initialised, and those that hold work. l is nil
// inside a submodule that the user does not have.
func (l *lender) updateSubmodules(c clone, commit git.ID) error {
	declared := declaredSubmodules(c.Client)
	if len(declared) == 0 {
		return nil
	}
	links, err := linksOf(c.Client, commit)
	if err != nil {
		return err
	}
	for _, s := range declared {
		link := links[s.path]
		if link == "" {
			continue
		}
		if err := l.updateSubmodule(c, s, link); err != nil {
			return fmt.Errorf("cannot check out the submodule %s: %w", s.path, err)
		}
	}
	return nil
}

func (l *lender) updateSubmodule(c clone, s submodule, link git.ID) error {
	var users *lender
	var known bool
	if l != nil {
		users, known = l.submodules[s.name]
	}
	if inner, ok := c.inner(s.path); ok {
		return users.moveSubmodule(inner, link)
	}
	top := filepath.Join(c.Top, s.path)
	inner := clone{c.At(top), filepath.Join(c.dir, "modules", s.name), c.options}
	switch {
	case !isEmptyFolder(top) || git.RealPath(top) != top: // outside a sparse checkout, or replaced by an agent
		return nil
	case !known:
		return c.fetchSubmodule(s, link)
	case users == nil || ospath.Exists(inner.dir):
		return nil
	}
	if err := writeText(filepath.Join(top, ".git"), "gitdir: "+relativePath(top, inner.dir)+"\n", 0o666); err != nil {
		return err
	}
	return users.lend(inner, Spec{Commit: link})
}

// fetchSubmodule clones one that is new since the run began. If that fails its
// folder stays empty, as it would in any other clone.
func (c clone) fetchSubmodule(s submodule, link git.ID) error {
	_, fetchErr := c.Run("submodule", "--quiet", "update", "--init", "--checkout", "--", ":(literal)"+s.path)
	inner, ok := c.inner(s.path)
	if !ok {
		return nil
	}
	if fetchErr != nil { // a clone without the commit would look like deleted files
		return os.Remove(filepath.Join(inner.Top, ".git"))
	}
	if err := appendText(filepath.Join(inner.dir, "config"), noPush); err != nil {
		return err
	}
	given, _, err := inner.listRefs(tagRefs)
	if err != nil {
		return err
	}
	given["HEAD"] = link
	if err := inner.noteGiven(given); err != nil {
		return err
	}
	return (*lender)(nil).updateSubmodules(inner, link)
}

// moveSubmodule takes c to a commit, unless that would hide or lose work.
func (l *lender) moveSubmodule(c clone, to git.ID) error {
	head, err := c.Run("rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return nil // an agent has broken it, and may mend it
	}
	if git.ID(head) != to {
		if git.ID(head) != c.given()["HEAD"] {
			return nil
		}
		c.fetchIfMissing(to)
		if _, err := c.Run("checkout", "--quiet", "--no-recurse-submodules", "--detach", string(to)); err != nil {
			return ignoreRefusal(err)
		}
	}
	if err := c.noteGiven(refSet{"HEAD": to}); err != nil {
		return err
	}
	return l.updateSubmodules(c, to)
}

// fetchIfMissing gets a commit that the user's copy of a submodule lacks. If it
// cannot, the checkout that follows says so.
func (c clone) fetchIfMissing(commit git.ID) {
	for _, wanted := range [][]string{{"--all"}, {"origin", string(commit)}} {
		if c.has(commit) {
			return
		}
		_, _ = c.Run(append([]string{"fetch", "--quiet", "--no-recurse-submodules"}, wanted...)...)
	}
}

func (c clone) has(object git.ID) bool {
	_, err := c.Run("cat-file", "-e", string(object))
	return err == nil
}

// ignoreRefusal returns nil for a git process that ran and failed.
func ignoreRefusal(err error) error {
	if _, refused := errors.AsType[*git.Error](err); refused {
		return nil
	}
	return err
}

func isEmptyFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// CanFollow reports whether the user has, or can fetch, the commit link that
// commit records for the repository at path.
func (w *Workspace) CanFollow(path string, commit, link git.ID) bool {
	// Without its entry, no clone can tell where a new submodule comes from.
	declared := readSubmodules(w.Git, "--blob", string(commit)+":.gitmodules")
	if !slices.ContainsFunc(declared, func(s submodule) bool { return s.path == path }) {
		given, _ := linksOf(w.Git, w.clone().given()["HEAD"])
		if given[path] == "" {
			return false
		}
	}
	if users, ok := (clone{Client: w.Checkout}).inner(path); ok && users.has(link) {
		return true
	}
	inner, ok := w.clone().inner(path)
	if !ok {
		return false
	}
	unpushed, err := inner.Run("rev-list", "--max-count=1", string(link), "--not", "--remotes")
	if err != nil {
		return false
	}
	return unpushed == ""
}
