package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const branchPrefix = "refs/heads/"

// Head returns the commit that is checked out now, or "" before the first.
func (r *Repo) Head() (ID, error) {
	if !r.refsInFiles {
		return r.askForRefs()
	}
	if id, _, sure := r.readHead(); sure {
		return id, nil
	}
	id, err := r.run("rev-parse", "--quiet", "--verify", "HEAD")
	return ID(id), unlessAbsent(err)
}

// Branch returns the name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	_, ref, sure := r.readHead()
	if !sure {
		ref, _ = r.run("symbolic-ref", "--quiet", "HEAD")
	}
	if branch, ok := strings.CutPrefix(ref, branchPrefix); ok {
		return branch
	}
	return ""
}

// readHead reads HEAD from the ref files. If HEAD is anything but a commit or a plain branch,
// sure is false and the caller must ask git.
func (r *Repo) readHead() (id ID, ref string, sure bool) {
	value, sure := readRefFile(filepath.Join(r.Dir, "HEAD"))
	if !sure || !r.refsInFiles {
		return "", "", false
	}
	if !strings.HasPrefix(value, "ref: "+branchPrefix) {
		return ID(value), "", r.isID(value)
	}
	ref = strings.TrimPrefix(value, "ref: ")
	value, sure = readRefFile(filepath.Join(r.CommonDir, filepath.FromSlash(ref)))
	if !sure || value != "" {
		return ID(value), ref, r.isID(value)
	}
	err := r.eachPackedRef(ref, func(packed Ref) {
		if packed.Name == ref {
			id = packed.ID
		}
	})
	return id, ref, err == nil
}

// readRefFile returns a ref file's text, or "" if there is no such file. For a symbolic link,
// which core.preferSymlinkRefs creates, sure is false.
func readRefFile(path string) (value string, sure bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	if !info.Mode().IsRegular() {
		return "", false
	}
	value = readLine(path)
	return value, value != ""
}

// unlessAbsent returns nil if git failed only because it found no such ref.
func unlessAbsent(err error) error {
	if saidNo(err) {
		return nil
	}
	return err
}
