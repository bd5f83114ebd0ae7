package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// SaveWork copies into dir whatever exists only in the workspace and is not ignored, and
// returns short names for what it saved. It leaves out the commits that can be reached
// from the safe commits, from a remote or from the user's tags.
//
//	files/           changed and untracked files, and repositories inside the workspace
//	staged/          versions that only the index has
//	commits.bundle   branches and stashes, to fetch from; commits.patch has them as text
//	lfs/             LFS files that those commits may need
//	submodules/PATH/ the same for a submodule
//
// If dir holds something already, a numbered folder in dir is used. After an error
// the workspace must not be deleted.
func (w *Workspace) SaveWork(dir string, safe []git.ID) (saved []string, err error) {
	if !w.isOurs() || w.isDisposable() {
		return nil, nil
	}
	s := &saver{top: w.Git.Top, root: dir}
	for n := 2; ospath.Exists(s.root) && !isEmptyFolder(s.root); n++ {
		s.root = filepath.Join(dir, strconv.Itoa(n))
	}
	if w.hasGitDir() {
		err = s.saveClone(w.clone(), safe)
	} else {
		err = s.saveEverything(w.clone())
	}
	if err != nil {
		return s.saved, fmt.Errorf("cannot keep the work in %s: %w", w.Git.Top, err)
	}
	return s.saved, nil
}

// A saver holds the state of one call of SaveWork.
type saver struct {
	// top is the workspace's folder, and root the folder that its files and commits are saved to.
	top, root string
	saved     []string
}

// prefix returns "" for the workspace itself, and a path such as "lib/" for a submodule.
func (s *saver) prefix(c clone) string {
	return strings.TrimPrefix(relativePath(s.top, c.Top)+"/", "./")
}

// makeFolder makes the folder, readable only by the user, that the work in c is saved to.
func (s *saver) makeFolder(c clone) (string, error) {
	dir := s.root
	if s.prefix(c) != "" {
		dir = filepath.Join(dir, "submodules", s.prefix(c))
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return dir, os.Chmod(s.root, 0o700)
}

func (s *saver) saveClone(c clone, safe []git.ID) error {
	// If git fails on this repository, it cannot tell which files are new, so all of them are saved.
	work, err := c.readUncommitted()
	if err != nil {
		return errors.Join(ignoreGitFailure(err), s.saveEverything(c))
	}
	if err := s.saveCommits(c, safe); err != nil {
		return errors.Join(ignoreGitFailure(err), s.saveEverything(c))
	}
	if work.head != "" {
		links, err := gitlinks(c.Client, work.head)
		if err != nil {
			return s.saveEverything(c)
		}
		work.submodules = slices.AppendSeq(work.submodules, maps.Keys(links))
	}
	slices.Sort(work.submodules)
	for _, name := range slices.Compact(work.submodules) {
		if inner, ok := c.inner(name); ok {
			inner.user = c.user.submoduleAt(name)
			if err := s.saveClone(inner, nil); err != nil {
				return err
			}
		} else if dir := filepath.Join(c.Top, name); ospath.IsDir(dir) && !isEmptyFolder(dir) {
			work.files = append(work.files, name) // git lists no files in the folder of an uninitialised submodule
		}
	}
	return s.saveUncommitted(c, work)
}

// uncommittedWork is what "git status" says of a clone.
type uncommittedWork struct {
	// head is "" on a branch with no commit.
	head git.ID
	// files are the changed and untracked files, and the untracked repositories.
	files []string
	// stagedOnly are the files whose staged version differs both from HEAD and from the working file.
	stagedOnly []string
	// submodules are those that are at another commit than HEAD records.
	submodules []string
}

func (c clone) readUncommitted() (work uncommittedWork, err error) {
	out, err := c.Run("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return work, err
	}
	for _, record := range git.Records(out) {
		kind, rest, _ := strings.Cut(record, " ")
		switch kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				work.head = git.ID(id)
			}
		case "?":
			work.files = append(work.files, rest)
		case "u": // a conflict, whose path follows the XY status, submodule state, four modes and three ids
			work.files = append(work.files, strings.SplitN(rest, " ", 10)[9])
		case "1": // a change, whose path follows the XY status, submodule state, three modes and two ids
			fields := strings.SplitN(rest, " ", 8)
			inIndex, inTree, name := fields[0][0], fields[0][1], fields[7]
			if fields[3] == "160000" && fields[4] == "160000" {
				work.submodules = append(work.submodules, name)
				continue
			}
			if inTree != 'D' && inIndex != 'D' {
				work.files = append(work.files, name)
			}
			if inIndex != '.' && inIndex != 'D' && inTree != '.' {
				work.stagedOnly = append(work.stagedOnly, name)
			}
		}
	}
	return work, nil
}

func (s *saver) saveUncommitted(c clone, work uncommittedWork) error {
	if len(work.files)+len(work.stagedOnly) == 0 {
		return nil
	}
	dir, err := s.makeFolder(c)
	if err != nil {
		return err
	}
	for _, name := range outermost(work.files) {
		if err := copyAll(filepath.Join(c.Top, name), filepath.Join(dir, "files", name), nil); err != nil {
			return err
		}
		s.saved = append(s.saved, s.prefix(c)+name)
	}
	for _, name := range work.stagedOnly {
		s.saved = append(s.saved, s.prefix(c)+name+" (staged)")
	}
	_, err = c.pipe(strings.Join(work.stagedOnly, "\x00"), "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(dir)+"/staged/")
	return err
}

func (s *saver) saveCommits(c clone, safe []git.ID) error {
	if err := c.giveStashesRefs(); err != nil {
		return err
	}
	given := c.givenRefs()
	if s.prefix(c) == "" {
		// Save the commit that the workspace started at too, unless the caller has named it as safe: it may be an
		// earlier attempt's unlanded work.
		start := given["HEAD"]
		maps.DeleteFunc(given, func(name string, id git.ID) bool { return id == start && !strings.HasPrefix(name, tagRefs) })
	}
	var excluded strings.Builder
	for _, id := range slices.AppendSeq(slices.Clone(safe), maps.Values(given)) {
		excluded.WriteString("^" + string(id) + "\n")
	}
	revisions := []string{"--ignore-missing", "--exclude=refs/stash", "--exclude=refs/notes/*", "--all", "--stdin", "--not", "--remotes"}
	commits, err := c.pipe(excluded.String(), append([]string{"rev-list"}, revisions...)...)
	if err != nil {
		return err
	}
	if commits == "" {
		return nil
	}
	dir, err := s.makeFolder(c)
	if err != nil {
		return err
	}
	bundle := filepath.Join(dir, "commits.bundle")
	if _, err := c.pipe(excluded.String(), append([]string{"bundle", "create", "--quiet", bundle}, revisions...)...); err != nil {
		return err
	}
	// Also save the commits as patches: the bundle is useless once git prunes the commits that it builds on.
	if _, err := c.pipe(commits, "log", "--no-walk=unsorted", "--stdin", "--reverse", "--format=email", "--root", "--binary", "--diff-merges=first-parent",
		"--no-textconv", "--no-ext-diff", "--no-color", "--no-show-signature", "--src-prefix=a/", "--dst-prefix=b/", "--output="+filepath.Join(dir, "commits.patch")); err != nil {
		return err
	}
	heads, err := c.Run("bundle", "list-heads", bundle)
	if err != nil {
		return err
	}
	for _, name := range describeHeads(heads) {
		if s.prefix(c) != "" {
			name += " in " + s.prefix(c)
		}
		s.saved = append(s.saved, name)
	}
	return c.copyNewLFSFiles(func(from, name string) error { return copyFile(from, filepath.Join(dir, "lfs", "objects", name)) })
}

const stashRefs = "refs/gsd-state/stash/"

// giveStashesRefs makes a ref below stashRefs for each stash, since a bundle holds only what refs name.
func (c clone) giveStashesRefs() error {
	if !ospath.Exists(filepath.Join(c.dir, "logs", "refs", "stash")) && !ospath.Exists(filepath.Join(c.dir, "reftable")) {
		return nil
	}
	out, err := c.Run("stash", "list", "--format=%H")
	if err != nil {
		return err
	}
	var commands []string
	for n, id := range strings.Fields(out) {
		commands = append(commands, fmt.Sprintf("update %s%d %s", stashRefs, n, id))
	}
	return c.updateRefs(commands)
}

// describeHeads turns the output of "git bundle list-heads" into names such as "branch side".
// HEAD comes last in that output, and is named only if no other ref has its commit.
func describeHeads(list string) (names []string) {
	seen := map[string]bool{}
	for line := range strings.SplitSeq(list, "\n") {
		id, ref, _ := strings.Cut(line, " ")
		if branch, ok := strings.CutPrefix(ref, branchRefs); ok {
			names = append(names, "branch "+branch)
		} else if n, ok := strings.CutPrefix(ref, stashRefs); ok {
			names = append(names, "stash@{"+n+"}")
		} else if !seen[id] {
			names = append(names, "commit "+git.ID(id).Short())
		}
		seen[id] = true
	}
	return names
}

// saveEverything saves all files of a clone, except for installed packages and caches.
func (s *saver) saveEverything(c clone) error {
	if isEmptyFolder(c.Top) {
		return nil
	}
	dir, err := s.makeFolder(c)
	if err != nil {
		return err
	}
	s.saved = append(s.saved, strings.TrimSpace(s.prefix(c)+" all files, since git cannot read the repository"))
	return copyAll(c.Top, filepath.Join(dir, "files"), func(dir string) bool {
		name := filepath.Base(dir)
		return name == "node_modules" || name == "__pycache__" || isVenv(dir) || isTaggedCache(dir)
	})
}
