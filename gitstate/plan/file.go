package plan

import (
	"errors"
	"io/fs"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A File is a file or a directory that has been listed but not read. The zero File stands for a
// missing one.
type File struct {
	Path string
	// ID is the git object id of the content. It is "" for a file on disk.
	ID string
	// Link is set for a symbolic link, or anything else that is neither a regular file nor a directory.
	Link bool
}

// FileAt returns the File for a directory's entry, or the zero File if the entry is nil.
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

// Key returns the Cache key for something computed from the file: its object id plus made, a label for that
// computation. It returns "" (do not cache) for a file on disk, and for a symbolic link, whose object id could
// also be a regular file's.
func (f File) Key(made string) string {
	if f.ID == "" || f.Link {
		return ""
	}
	return f.ID + made
}

var errNotRegular = errors.New("it is not a regular file; put the file itself there")

// Read returns the file's content. For a link or a file that is too large, fault is a message for the user. err is
// a failure of the disk or the repository, and must not be cached.
func (f File) Read(fsys fs.FS) (content []byte, fault string, err error) {
	err = f.check(fsys)
	if err == nil {
		content, err = fs.ReadFile(fsys, f.Path)
	}
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, "it is too large; move old text to another file", nil
	case errors.Is(err, errNotRegular):
		return nil, err.Error(), nil
	}
	return content, "", err
}

// check returns an error unless the file is regular and of a size that can be read. A link is
// followed on disk, and never in a git tree.
func (f File) check(fsys fs.FS) error {
	if f.ID != "" {
		if f.Link {
			return errNotRegular
		}
		return nil // reading from a git tree checks the size itself
	}
	info, err := fs.Stat(fsys, f.Path)
	if err != nil {
		if f.Link {
			return errNotRegular
		}
		return err
	}
	switch {
	case !info.Mode().IsRegular():
		return errNotRegular
	case info.Size() > textfile.MaxSize:
		return textfile.ErrTooLarge
	}
	return nil
}

// Text reads the file and decodes it with textfile.Decode. fault tells the user if the file is too large, is a
// link or is not text.
func (f File) Text(fsys fs.FS) (text []byte, fault string, err error) {
	content, fault, err := f.Read(fsys)
	if err != nil {
		return nil, "", err
	}
	text, err = textfile.Decode(content)
	if err != nil {
		return nil, err.Error(), nil
	}
	return text, fault, nil
}

// Rewrite changes a file's text, and keeps its encoding and line ends. A file that cannot be saved
// in its own encoding again is returned unchanged.
func Rewrite(file []byte, edit func(text []byte) []byte) []byte {
	changed, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) { return edit(text), nil })
	if err != nil {
		return file
	}
	return changed
}

// UnreadDoubt is the doubt about a file that cannot be read.
func UnreadDoubt(path, why string) Doubt {
	return Doubt{Place: Place{Path: path}, Message: "the file cannot be read: " + why, Unread: true}
}
