package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// FS returns a tree as a file system that refuses files over limit bytes. Its
// directory entries have a method ContentID, which returns their object's name.
// A symbolic link is listed, but cannot be opened.
func (r *Repo) FS(tree ID, limit int64) fs.FS { return treeFS{r, tree, limit} }

type treeFS struct {
	repo  *Repo
	tree  ID
	limit int64
}

// Open opens a directory or a regular file.
func (t treeFS) Open(name string) (fs.File, error) {
	file, err := t.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (t treeFS) open(name string) (*treeFile, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	entry, err := t.repo.Lookup(t.tree, name)
	if err != nil {
		return nil, err
	}
	if !entry.IsDir() && !entry.IsRegular() {
		return nil, fs.ErrNotExist
	}
	return treeEntry{t, entry}.open()
}

// A treeEntry is the fs.DirEntry of a file in a tree. Making one reads no object.
type treeEntry struct {
	fs    treeFS
	entry Entry
}

func (e treeEntry) Name() string               { return e.entry.Name }
func (e treeEntry) IsDir() bool                { return e.entry.IsDir() }
func (e treeEntry) ContentID() string          { return string(e.entry.ID) }
func (e treeEntry) Info() (fs.FileInfo, error) { return e.open() }

func (e treeEntry) Type() fs.FileMode {
	switch e.entry.mode {
	case filemode.Dir:
		return fs.ModeDir
	case filemode.Symlink:
		return fs.ModeSymlink
	}
	return 0
}

// open reads a file's content, or a directory's entries.
func (e treeEntry) open() (*treeFile, error) {
	file := &treeFile{treeEntry: e}
	if !e.IsDir() {
		data, err := e.fs.repo.Blob(e.entry.ID, e.fs.limit)
		file.content.Reset(data)
		return file, err
	}
	entries, err := e.fs.repo.Entries(e.entry.ID)
	listed := make([]treeEntry, len(entries)) // one allocation serves all entries
	file.unread = make([]fs.DirEntry, 0, len(entries))
	for i, entry := range entries {
		if !entry.IsSubmodule() {
			listed[i] = treeEntry{e.fs, entry}
			file.unread = append(file.unread, &listed[i])
		}
	}
	return file, err
}

// A treeFile is an open file or directory. It is also its own fs.FileInfo.
type treeFile struct {
	treeEntry
	content bytes.Reader
	unread  []fs.DirEntry
}

func (f *treeFile) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.entry.IsDir():
		return nil, errors.New(f.entry.Name + " is not a directory")
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	entries := f.unread[:n]
	f.unread = f.unread[n:]
	return entries, nil
}

func (f *treeFile) Read(p []byte) (int, error) { return f.content.Read(p) }
func (f *treeFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *treeFile) Close() error               { return nil }
func (f *treeFile) Size() int64                { return f.content.Size() }
func (f *treeFile) Mode() fs.FileMode          { return f.Type() | 0o444 }
func (f *treeFile) ModTime() time.Time         { return time.Time{} }
func (f *treeFile) Sys() any                   { return nil }
