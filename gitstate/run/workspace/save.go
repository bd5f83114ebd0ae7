package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// SaveWork saves in dir what the workspace alone holds and git does not ignore, and
// returns short names for it. Commits that safe, a remote or the user's tags lead to
// are not saved.
//
//	files/           changed and untracked files, and repositories inside the workspace
//	staged/          versions that only the index has
//	commits.bundle   branches and stashes, to fetch from; commits.patch has them as text
//	lfs/             LFS files that those may need
//	submodules/PATH/ the same for a submodule
//
// If dir holds something already, a numbered folder in it is used. After an error
// the workspace must not be deleted.
func (w *Workspace) SaveWork(dir string, safe []git.ID) (kept []string, err error) {
	if !w.isOurs() || w.state() == disposable {
		return nil, nil
	}
	k := &keeper{root: dir}
	for n := 2; ospath.Exists(k.root) && !isEmptyFolder(k.root); n++ {
		k.root = filepath.Join(dir, strconv.Itoa(n))
	}
	if w.hasGitDir() {
		err = k.keepClone(w.clone(), "", safe)
	} else {
		err = k.keepEverything(w.Git.Top, "")
	}
	if err == nil && k.mayNeedLFS {
		err = w.eachNewLFSFile(func(file, name string) error { return duplicate(file, filepath.Join(k.root, "lfs", "objects", name)) })
	}
	if err != nil {
		return k.kept, fmt.Errorf("cannot keep the work in %s: %w", w.Git.Top, err)
	}
	return k.kept, nil
}

// A keeper saves the work of one workspace. Its methods take the path of a clone
// in the workspace as prefix, which is "" or ends in a slash.
type keeper struct {
	root       string
	kept       []string
	mayNeedLFS bool
}

// place returns the name under which to save something, and makes the folders above it.
func (k *keeper) place(prefix, name string) (string, error) {
	dir := k.root
	if prefix != "" {
		dir = filepath.Join(dir, "submodules", prefix)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Join(dir, name), os.Chmod(k.root, 0o700)
}

func (k *keeper) keepClone(c clone, prefix string, safe []git.ID) error {
	// Where git can no longer tell what is new, anything may be.
	status, err := c.status()
	if err != nil {
		return errors.Join(ignoreRefusal(err), k.keepEverything(c.Top, prefix))
	}
	if err := k.keepCommits(c, prefix, safe); err != nil {
		return errors.Join(ignoreRefusal(err), k.keepEverything(c.Top, prefix))
	}
	if status.head != "" {
		links, err := linksOf(c.Client, status.head)
		if err != nil {
			return k.keepEverything(c.Top, prefix)
		}
		status.repositories = slices.AppendSeq(status.repositories, maps.Keys(links))
	}
	slices.Sort(status.repositories)
	for _, name := range slices.Compact(status.repositories) {
		if inner, ok := c.inner(name); ok {
			if err := k.keepClone(inner, prefix+name+"/", nil); err != nil {
				return err
			}
		} else if dir := filepath.Join(c.Top, name); ospath.IsDir(dir) && !isEmptyFolder(dir) {
			status.changed = append(status.changed, name) // git does not look into a submodule's empty place
		}
	}
	if err := k.keepFiles(c.Top, prefix, status.changed); err != nil {
		return err
	}
	return k.keepStaged(c, prefix, status.stagedOnly)
}

// A workStatus is what `git status` says of a clone.
type workStatus struct {
	// head is "" on a branch with no commit.
	head git.ID
	// changed has untracked files and repositories too. The index alone has the
	// version of each in stagedOnly. The index has links to the repositories.
	changed, stagedOnly, repositories []string
}

func (c clone) status() (workStatus, error) {
	out, err := c.Run("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return workStatus{}, err
	}
	var s workStatus
	for _, record := range git.Records(out) {
		kind, rest, _ := strings.Cut(record, " ")
		switch kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				s.head = git.ID(id)
			}
		case "?":
			s.changed = append(s.changed, rest)
		case "u": // XY, the kind, four modes, three objects, the path
			s.changed = append(s.changed, strings.SplitN(rest, " ", 10)[9])
		case "1": // XY, the kind, three modes, two objects, the path
			fields := strings.SplitN(rest, " ", 8)
			inIndex, inTree, name := fields[0][0], fields[0][1], fields[7]
			if fields[3] == "160000" && fields[4] == "160000" {
				s.repositories = append(s.repositories, name)
				continue
			}
			if inTree != 'D' && inIndex != 'D' {
				s.changed = append(s.changed, name)
			}
			if inIndex != '.' && inIndex != 'D' && inTree != '.' {
				s.stagedOnly = append(s.stagedOnly, name)
			}
		}
	}
	return s, nil
}

func (k *keeper) keepFiles(top, prefix string, names []string) error {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		to, err := k.place(prefix, "files")
		if err != nil {
			return err
		}
		if err := keepPath(filepath.Join(top, name), filepath.Join(to, name)); err != nil {
			return err
		}
		k.kept = append(k.kept, prefix+name)
	}
	return nil
}

// keepPath copies a file or a folder. git knows a repository only with its empty folders.
func keepPath(from, to string) error {
	if ospath.IsDir(filepath.Join(from, ".git", "refs")) {
		if err := os.MkdirAll(filepath.Join(to, ".git", "refs"), 0o777); err != nil {
			return err
		}
	}
	return eachFile(from, func(name string, _ fs.DirEntry) error {
		if ospath.Exists(filepath.Join(to, name)) { // git has named a folder, and files in it too
			return nil
		}
		return duplicate(filepath.Join(from, name), filepath.Join(to, name))
	})
}

func (k *keeper) keepStaged(c clone, prefix string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	to, err := k.place(prefix, "staged")
	if err != nil {
		return err
	}
	if _, err := c.feed(strings.Join(names, "\x00"), "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(to)+"/"); err != nil {
		return err
	}
	for _, name := range names {
		k.kept = append(k.kept, prefix+name+" (staged)")
	}
	return nil
}

// stashRefs is where each stash gets a ref, since a bundle holds nothing else.
const stashRefs = "refs/gsd-state/stash/"

func (k *keeper) keepCommits(c clone, prefix string, safe []git.ID) error {
	if err := c.nameStashes(); err != nil {
		return err
	}
	given := c.given()
	if prefix == "" {
		// The commit that it started from may be earlier work, which only safe can vouch for.
		start := given["HEAD"]
		maps.DeleteFunc(given, func(name string, id git.ID) bool { return id == start && !strings.HasPrefix(name, tagRefs) })
	}
	var lines strings.Builder
	for _, id := range slices.AppendSeq(slices.Clone(safe), maps.Values(given)) {
		lines.WriteString("^" + string(id) + "\n")
	}
	known := lines.String()
	own := []string{"--ignore-missing", "--exclude=refs/stash", "--exclude=refs/notes/*", "--all", "--stdin", "--not", "--remotes"}
	out, err := c.feed(known, append([]string{"rev-list"}, own...)...)
	if err != nil {
		return err
	}
	if out == "" {
		return nil
	}
	bundle, err := k.place(prefix, "commits.bundle")
	if err != nil {
		return err
	}
	if _, err := c.feed(known, append([]string{"bundle", "create", "--quiet", bundle}, own...)...); err != nil {
		return err
	}
	// A bundle is of no use once the commits that it builds on have been pruned.
	patches := "--output=" + filepath.Join(filepath.Dir(bundle), "commits.patch")
	if _, err := c.feed(out, "log", "--no-walk=unsorted", "--stdin", "--reverse", "--format=email", "--root", "--binary", "--diff-merges=first-parent",
		"--no-textconv", "--no-ext-diff", "--no-color", "--no-show-signature", "--src-prefix=a/", "--dst-prefix=b/", patches); err != nil {
		return err
	}
	heads, err := c.Run("bundle", "list-heads", bundle)
	if err != nil {
		return err
	}
	k.mayNeedLFS = true
	for _, name := range describeHeads(heads) {
		if prefix != "" {
			name += " in " + prefix
		}
		k.kept = append(k.kept, name)
	}
	return nil
}

func (c clone) nameStashes() error {
	if !ospath.Exists(filepath.Join(c.dir, "logs", "refs", "stash")) && !ospath.Exists(filepath.Join(c.dir, "reftable")) {
		return nil
	}
	out, err := c.Run("stash", "list", "--format=%H")
	if err != nil {
		return err
	}
	var commands strings.Builder
	for n, id := range strings.Fields(out) {
		fmt.Fprintf(&commands, "update %s%d %s\n", stashRefs, n, id)
	}
	_, err = c.feed(commands.String(), "update-ref", "--stdin")
	return err
}

// describeHeads names the refs of a bundle for a report. HEAD comes last in git's
// list, and is named only if no other ref has its commit.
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

// keepEverything saves all but what a package manager can bring back.
func (k *keeper) keepEverything(top, prefix string) error {
	found := false
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if path != top && isReplaceable(path) {
				return fs.SkipDir
			}
			return nil
		}
		to, err := k.place(prefix, "files")
		if err != nil {
			return err
		}
		found = true
		return duplicate(path, filepath.Join(to, relativePath(top, path)))
	})
	if found {
		k.kept = append(k.kept, strings.TrimSpace(prefix+" all files, since git cannot read the repository"))
	}
	return err
}

func isReplaceable(dir string) bool {
	if slices.Contains([]string{"node_modules", "__pycache__"}, filepath.Base(dir)) {
		return true
	}
	return ospath.Exists(filepath.Join(dir, "pyvenv.cfg")) || ospath.Exists(filepath.Join(dir, "CACHEDIR.TAG"))
}
