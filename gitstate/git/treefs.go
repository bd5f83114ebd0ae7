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

func (t treeFS) Open(name string) (fs.File, error) {
	entry, err := t.repo.Lookup(t.tree, name)
	file := &treeFile{fs: t, entry: entry}
	switch {
	case !fs.ValidPath(name):
		err = fs.ErrInvalid
	case err != nil:
	case entry.IsDir():
		err = file.list()
	case !entry.IsRegular():
		err = fs.ErrNotExist
	default:
		var data []byte
		data, err = t.repo.Blob(entry.ID, t.limit)
		file.content.Reset(data)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

// A treeFile is an open file or directory. It is also its own fs.FileInfo.
type treeFile struct {
	fs      treeFS
	entry   Entry
	content bytes.Reader
	unread  []fs.DirEntry
}

func (f *treeFile) list() error {
	entries, err := f.fs.repo.Entries(f.entry.ID)
	listed := make([]treeEntry, len(entries))
	f.unread = make([]fs.DirEntry, 0, len(entries))
	for i, entry := range entries {
		if entry.mode != filemode.Submodule {
			listed[i] = treeEntry{f.fs, entry}
			f.unread = append(f.unread, &listed[i])
		}
	}
	return err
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
func (f *treeFile) Name() string               { return f.entry.Name }
func (f *treeFile) Size() int64                { return f.content.Size() }
func (f *treeFile) Mode() fs.FileMode          { return treeEntry{entry: f.entry}.Type() | 0o444 }
func (f *treeFile) ModTime() time.Time         { return time.Time{} }
func (f *treeFile) IsDir() bool                { return f.entry.IsDir() }
func (f *treeFile) Sys() any                   { return nil }

// A treeEntry names a file without reading it.
type treeEntry struct {
	fs    treeFS
	entry Entry
}

func (e treeEntry) Name() string      { return e.entry.Name }
func (e treeEntry) IsDir() bool       { return e.entry.IsDir() }
func (e treeEntry) ContentID() string { return string(e.entry.ID) }

func (e treeEntry) Type() fs.FileMode {
	switch e.entry.mode {
	case filemode.Dir:
		return fs.ModeDir
	case filemode.Symlink:
		return fs.ModeSymlink
	}
	return 0
}

func (e treeEntry) Info() (fs.FileInfo, error) {
	file := &treeFile{fs: e.fs, entry: e.entry}
	if e.IsDir() {
		return file, nil
	}
	data, err := e.fs.repo.Blob(e.entry.ID, e.fs.limit)
	file.content.Reset(data)
	return file, err
}
