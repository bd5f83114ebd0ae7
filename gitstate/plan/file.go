package plan

import (
	"errors"
	"io/fs"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A File is a file or a directory that has been listed, and not read. The zero
// File is one that is not there.
type File struct {
	Path string
	// ID names its content, if its file system does so, as a git tree does.
	ID string
	// Link is set for what is neither a regular file nor a directory.
	Link bool
}

// FileAt describes a directory's entry, which may be nil.
func FileAt(path string, entry fs.DirEntry) File {
	if entry == nil {
		return File{}
	}
	f := File{Path: path, Link: !entry.Type().IsRegular() && !entry.IsDir()}
	if named, ok := entry.(interface{ ContentID() string }); ok {
		f.ID = named.ContentID()
	}
	return f
}

// Key returns the Cache key for a value that is computed from the file; made names the
// kind of value. It returns "" for a symbolic link, whose object id could also be a
// regular file's.
func (f File) Key(made string) string {
	if f.ID == "" || f.Link {
		return ""
	}
	return f.ID + made
}

// An unreadable is a fault of a file itself, which makes a doubt. Any other
// error is a fault of the disk or the repository, and must not be remembered.
type unreadable string

func (u unreadable) Error() string { return string(u) }

const (
	errTooLarge   unreadable = "it is too large; move old text to another file"
	errNotRegular unreadable = "it is not a regular file; put the file itself there"
)

// Read returns the file's content, or else why the file itself cannot be read.
// An error is a fault of the disk or the repository.
func (f File) Read(fsys fs.FS) (content []byte, fault string, err error) {
	content, err = f.read(fsys)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = errTooLarge
	}
	if cause, ok := errors.AsType[unreadable](err); ok {
		return nil, string(cause), nil
	}
	return content, "", err
}

func (f File) read(fsys fs.FS) ([]byte, error) {
	if f.ID != "" && f.Link {
		return nil, errNotRegular
	}
	// A git tree bounds its reads by itself.
	if f.ID == "" {
		info, err := fs.Stat(fsys, f.Path)
		switch {
		case err != nil && !f.Link:
			return nil, err
		case err != nil || !info.Mode().IsRegular():
			return nil, errNotRegular
		case info.Size() > textfile.MaxSize:
			return nil, errTooLarge
		}
	}
	return fs.ReadFile(fsys, f.Path)
}

// UnreadDoubt is the doubt about a file that cannot be read.
func UnreadDoubt(path, why string) Doubt {
	return Doubt{Place: Place{Path: path}, Message: "the file cannot be read: " + why, Unread: true}
}
