package workspace

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A submodule is an entry of .gitmodules.
type submodule struct{ name, path string }

func declaredSubmodules(c git.Client) []submodule {
	if !ospath.Exists(filepath.Join(c.Top, ".gitmodules")) {
		return nil
	}
	return readSubmodules(c, "--file=.gitmodules")
}

// readSubmodules reads the .gitmodules that source names, as in "--file=.gitmodules". It drops entries with a name
// or path such as "../x". A file that git cannot read declares nothing.
func readSubmodules(c git.Client, source string) (found []submodule) {
	out, _ := c.Run("config", "-z", source, "--get-regexp", `^submodule\..*\.path$`)
	staysInside := func(name string) bool { return filepath.IsLocal(name) && filepath.Clean(name) != "." }
	for _, entry := range git.Records(out) {
		key, value, _ := strings.Cut(entry, "\n")
		_, name, _ := configEntry{key: key}.parts()
		if staysInside(name) && staysInside(value) {
			found = append(found, submodule{name, path.Clean(value)})
		}
	}
	return found
}

// gitlinks returns the submodules' commits that a commit records, by path.
func gitlinks(c git.Client, id git.ID) (map[string]git.ID, error) {
	return git.Read(c, func(r *git.Repo) (map[string]git.ID, error) {
		commit, err := r.Commit(id)
		if err != nil {
			return nil, err
		}
		files, err := r.Files(commit.Tree)
		links := map[string]git.ID{}
		for _, file := range seq.Filter(files, git.Entry.IsSubmodule) {
			links[file.Name] = file.ID
		}
		return links, err
	})
}

// updateSubmodules checks out the submodules of the commit that c is at. It passes over
// submodules that the user has not initialised, and those in which an agent has worked.
func (c clone) updateSubmodules(commit git.ID) error {
	declared := declaredSubmodules(c.Client)
	if len(declared) == 0 {
		return nil
	}
	links, err := gitlinks(c.Client, commit)
	if err != nil {
		return err
	}
	for _, s := range declared {
		if links[s.path] == "" {
			continue
		}
		if err := c.updateSubmodule(s, links[s.path]); err != nil {
			return fmt.Errorf("cannot check out the submodule %s: %w", s.path, err)
		}
	}
	return nil
}

func (c clone) updateSubmodule(s submodule, commit git.ID) error {
	user, isKnownToUser := c.user.submodules[s.name]
	if inner, ok := c.inner(s.path); ok {
		inner.user = user
		return inner.moveSubmodule(commit)
	}
	top := filepath.Join(c.Top, s.path)
	inner := clone{c.At(top), filepath.Join(c.dir, "modules", s.name), user, c.options}
	switch {
	case !isEmptyFolder(top) || git.RealPath(top) != top: // the path is outside a sparse checkout, or an agent has replaced it
		return nil
	case !isKnownToUser:
		return c.fetchSubmodule(s, commit)
	case user.dir == "" || ospath.Exists(inner.dir): // the user has not initialised the submodule, or an agent has emptied it
		return nil
	}
	if err := writeText(filepath.Join(top, ".git"), "gitdir: "+relativePath(top, inner.dir)+"\n", 0o666); err != nil {
		return err
	}
	return inner.create(Spec{Commit: commit})
}

// fetchSubmodule clones a submodule that was added after the run began. If cloning
// fails, the submodule's folder stays empty, as it would in any other clone.
func (c clone) fetchSubmodule(s submodule, commit git.ID) error {
	_, fetchErr := c.Run("submodule", "--quiet", "update", "--init", "--checkout", "--", ":(literal)"+s.path)
	inner, ok := c.inner(s.path)
	if !ok {
		return nil
	}
	if fetchErr != nil { // git would show all files as deleted in a clone that lacks the commit
		return os.Remove(filepath.Join(inner.Top, ".git"))
	}
	if err := appendText(filepath.Join(inner.dir, "config"), noPush); err != nil {
		return err
	}
	given, _, err := inner.listRefs(tagRefs)
	if err != nil {
		return err
	}
	given["HEAD"] = commit
	if err := inner.addGivenRefs(given); err != nil {
		return err
	}
	return inner.updateSubmodules(commit)
}

// moveSubmodule checks out a commit in a submodule, unless an agent has moved the
// submodule's HEAD or has changed files that are in the way.
func (c clone) moveSubmodule(to git.ID) error {
	head, err := c.Run("rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return nil // an agent has broken the submodule, and the next agent may mend it
	}
	if git.ID(head) != to {
		if git.ID(head) != c.givenRefs()["HEAD"] {
			return nil
		}
		c.fetchIfMissing(to)
		if _, err := c.Run("checkout", "--quiet", "--no-recurse-submodules", "--detach", string(to)); err != nil {
			return ignoreGitFailure(err)
		}
	}
	if err := c.addGivenRefs(refSet{"HEAD": to}); err != nil {
		return err
	}
	return c.updateSubmodules(to)
}

// fetchIfMissing fetches a commit that the user's copy of a submodule lacks. If
// fetching fails, checking out the commit reports the error.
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

// CanFollow reports whether the user has, or can fetch, the submodule commit that an agent's work points to.
// commit is the agent's commit in the outer repository, and link is the id that it records for the submodule at path.
func (w *Workspace) CanFollow(path string, commit, link git.ID) bool {
	// Without an entry in .gitmodules, no clone can tell where a new submodule comes from.
	declared := readSubmodules(w.Git, "--blob="+string(commit)+":.gitmodules")
	if !slices.ContainsFunc(declared, func(s submodule) bool { return s.path == path }) {
		before, _ := gitlinks(w.Git, w.clone().givenRefs()["HEAD"]) // after an error, the submodule counts as new
		if before[path] == "" {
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
