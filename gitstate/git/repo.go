// Package git reads a repository, and is the only package that starts the git program. Hooks
// run inside every commit, and starting git takes a large share of a commit's time. So
// objects, refs and the index are read in this process when their format is known, and through
// git otherwise. Git writes the index and the refs; only loose objects are written here.
package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// An ID is an object's name in hexadecimal. The empty ID names nothing.
type ID string

// Short returns the first 7 digits of the ID, for messages.
func (id ID) Short() string { return string(id[:min(7, len(id))]) }

// idOrNone converts a hash to an ID. The all-zero hash, git's "no object", becomes "".
func idOrNone(hash string) ID {
	if strings.Trim(hash, "0") == "" {
		return ""
	}
	return ID(hash)
}

// A Repo is one working tree of a repository. It is not safe for concurrent use.
type Repo struct {
	// Top is the top of the working tree, Dir its git directory, and CommonDir
	// the git directory that all worktrees of the clone share. All are absolute.
	Top, Dir, CommonDir string
	// Prefix is the directory given to Open, relative to Top and with slashes, or "." for Top itself.
	Prefix string

	env      []string // added to the environment of every git process
	index    string   // the path of the index file
	hashSize int
	merging  bool // a merge is under way, though MERGE_HEAD is not written yet
	// refsInFiles is set if refs are plain files in the git directory. Refs that are stored
	// any other way, as in a reftable, are read by running git.
	refsInFiles bool

	objects     objectStore
	commits     map[ID]*Commit
	trees       map[ID][]Entry
	treeEntries int
	shallow     map[ID]bool
	local       localConfig // .git/config
	config      func() map[string][]string
	listed      []Ref // a cache of all refs, or nil; unused if refs are plain files
	usersClone  *Repo
}

// Close ends the processes and closes the files that reading has opened.
func (r *Repo) Close() {
	r.objects.close()
	if r.usersClone != nil {
		r.usersClone.Close()
	}
}

// ObjectFormat returns the repository's hash algorithm: sha1 or sha256.
func (r *Repo) ObjectFormat() string {
	if r.hashSize == sha256.Size {
		return "sha256"
	}
	return "sha1"
}

// Path turns a slash-separated path in the working tree into an absolute file name.
func (r *Repo) Path(path string) string { return filepath.Join(r.Top, filepath.FromSlash(path)) }

// IsLinked reports whether this is a linked worktree, not the main one.
func (r *Repo) IsLinked() bool { return r.Dir != r.CommonDir }

func (r *Repo) isID(text string) bool {
	return len(text) == 2*r.hashSize && strings.Trim(text, "0123456789abcdef") == ""
}

// maxSmallFile is the size limit for files in .git that are read whole. The largest is .git/shallow, with 41 bytes
// for each commit that it lists.
const maxSmallFile = 16 << 20

// readLine returns a small file's trimmed text, or "" if it cannot be read. Like git it trims only ASCII white
// space, since a branch's name may end in a Unicode space.
func readLine(path string) string {
	text, _ := lockedfile.Read(path, maxSmallFile)
	return strings.Trim(string(text), " \t\r\n")
}

// openRegular opens a file for reading. It refuses a pipe or a device, where reading might
// never end.
func openRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; check the repository with `git fsck`", path)
	}
	return os.Open(path)
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// RealPath makes a path absolute, and resolves the symbolic links in as much
// of it as exists.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(RealPath(dir), filepath.Base(path))
	}
	return path
}
