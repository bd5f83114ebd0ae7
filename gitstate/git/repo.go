// Package git reads a repository, and is the only package that starts the git program. Hooks
// run inside every commit, and starting git takes a large share of a commit's time. So
// objects, refs and the index are read in this process when their format is known, and through
// git otherwise. Git writes the index and the refs; only loose objects are written here.
package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// ErrNoRepository is wrapped by the error of Open outside a working tree.
var ErrNoRepository = errors.New("not in a git working tree")

// An ID is an object's name in hexadecimal. The empty ID names nothing.
type ID string

// Short returns the ID as it is shown to people.
func (id ID) Short() string { return string(id[:min(7, len(id))]) }

// A Repo is one working tree of a repository. It is not safe for concurrent use.
type Repo struct {
	// Top is the top of the working tree, Dir its git directory, and CommonDir
	// the git directory that all worktrees of the clone share. All are absolute.
	Top, Dir, CommonDir string
	// Prefix is the directory that was opened, relative to Top with slashes,
	// and "." at the top.
	Prefix string

	env      []string // added to that of every git process
	index    string
	hashSize int
	merging  bool
	// refsInFiles is set if refs are plain files in the git directory. Refs that are stored
	// any other way, as in a reftable, are read by running git.
	refsInFiles bool

	objects     objectStore
	commits     map[ID]*Commit
	trees       map[ID][]Entry
	treeEntries int
	shallow     map[ID]bool
	local       localConfig
	config      func() map[string][]string
	listed      []Ref // all refs, if git has listed them
	usersClone  *Repo
}

// Open finds the working tree that holds dir, as git would.
func Open(dir string) (*Repo, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	start, err = filepath.EvalSymlinks(start)
	if err != nil {
		return nil, err
	}
	r := &Repo{commits: map[ID]*Commit{}, trees: map[ID][]Entry{}}
	if !r.discover(start) || !r.readFormat() {
		if err := r.ask(start); err != nil {
			return nil, err
		}
	}
	r.Prefix = "."
	if prefix, ok := ospath.Below(r.Top, start); ok {
		r.Prefix = prefix
	}
	// Git is started at the top of the working tree, so relative paths in these variables are
	// replaced by absolute ones.
	if os.Getenv("GIT_DIR") != "" || os.Getenv("GIT_WORK_TREE") != "" {
		r.env = append(r.env, "GIT_DIR="+r.Dir, "GIT_WORK_TREE="+r.Top)
	}
	r.index = filepath.Join(r.Dir, "index")
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		r.index = absolute(r.Top, index)
	}
	return r, nil
}

// Close ends the processes and closes the files that reading has opened.
func (r *Repo) Close() {
	r.objects.close()
	if r.usersClone != nil {
		r.usersClone.Close()
	}
}

// ObjectFormat returns the name of the repository's hash: sha1 or sha256.
func (r *Repo) ObjectFormat() string {
	if r.hashSize == sha256.Size {
		return "sha256"
	}
	return "sha1"
}

// Path returns the file name of a slash-separated path in the working tree.
func (r *Repo) Path(path string) string { return filepath.Join(r.Top, filepath.FromSlash(path)) }

// IsLinked reports whether this is a linked worktree, not the main one.
func (r *Repo) IsLinked() bool { return r.Dir != r.CommonDir }

// discover finds the working tree and the git directory without starting git. It returns false
// for an unusual setup, which git must then be asked about.
func (r *Repo) discover(start string) bool {
	for _, name := range []string{"GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES"} {
		if os.Getenv(name) != "" {
			return false
		}
	}
	if dir := os.Getenv("GIT_DIR"); dir != "" {
		r.Top, r.Dir = start, followLink(absolute(start, dir))
	} else {
		for r.Top = start; !ospath.Exists(filepath.Join(r.Top, ".git")); r.Top = filepath.Dir(r.Top) {
			if r.Top == filepath.Dir(r.Top) || ospath.Exists(filepath.Join(r.Top, "HEAD")) {
				return false
			}
		}
		r.Dir = followLink(filepath.Join(r.Top, ".git"))
	}
	r.setDir(r.Dir)
	return ospath.Exists(filepath.Join(r.Dir, "HEAD"))
}

func (r *Repo) setDir(dir string) {
	r.Dir, r.CommonDir = dir, dir
	if common := readLine(filepath.Join(dir, "commondir")); common != "" {
		r.CommonDir = absolute(dir, common)
	}
}

// readFormat reads the hash and the ref storage from the repository's config file. It returns
// false if the file is hard to parse, or moves the working tree.
func (r *Repo) readFormat() bool {
	r.local = localConfig(readLine(filepath.Join(r.CommonDir, "config")))
	format, formatSure := r.local.get("extensions.objectFormat")
	tree, treeSure := r.local.get("core.worktree")
	bare, bareSure := r.local.get("core.bare")
	if !formatSure || !treeSure || !bareSure {
		return false
	}
	r.setFormat(format)
	return r.IsLinked() || bare != "true" && (tree == "" || absolute(r.Dir, tree) == r.Top)
}

// ask has git find the repository.
func (r *Repo) ask(start string) error {
	notFound := func(cause string) error {
		return fmt.Errorf("%s is %w%s; change to your project, or run `git init` here", start, ErrNoRepository, cause)
	}
	r.Top = start
	out, err := r.run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
	if failed, ok := errors.AsType[*Error](err); ok {
		// Git's message is passed on, unless it only repeats ours.
		if strings.Contains(failed.Stderr, "not a git repository") {
			return notFound("")
		}
		return notFound(" (" + failed.Stderr + ")")
	}
	if err != nil {
		return err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return notFound("")
	}
	r.Top, r.Dir, r.CommonDir = filepath.Clean(lines[0]), filepath.Clean(lines[1]), filepath.Clean(lines[2])
	r.local = localConfig(readLine(filepath.Join(r.CommonDir, "config")))
	r.setFormat(lines[3])
	return nil
}

func (r *Repo) setFormat(objectFormat string) {
	r.hashSize = sha1.Size
	if strings.EqualFold(objectFormat, "sha256") {
		r.hashSize = sha256.Size
	}
	storage := r.localValue("extensions.refStorage")
	r.refsInFiles = (storage == "" || storage == "files") && os.Getenv("GIT_REFERENCE_BACKEND") == ""
}

func (r *Repo) isID(text string) bool {
	return len(text) == 2*r.hashSize && strings.Trim(text, "0123456789abcdef") == ""
}

// followLink returns the directory that a .git file points to.
func followLink(path string) string {
	if target, ok := strings.CutPrefix(readLine(path), "gitdir: "); ok {
		path = absolute(filepath.Dir(path), target)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
