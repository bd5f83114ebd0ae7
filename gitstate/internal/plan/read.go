package plan

import (
	"errors"
	"io/fs"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An unreadable is a fault of a file itself, which makes a doubt. Any other
// error is a fault of the disk or the repository, and must not be remembered.
type unreadable string

func (u unreadable) Error() string { return string(u) }

const (
	errTooLarge   unreadable = "it is too large; move old text to another file"
	errNotRegular unreadable = "it is not a regular file; put the file itself there"
)

// whyUnreadable returns the cause of an error that is the file's fault, or "".
func whyUnreadable(err error) string {
	var cause unreadable
	switch {
	case errors.As(err, &cause):
		return string(cause)
	case errors.Is(err, textfile.ErrTooLarge):
		return string(errTooLarge)
	}
	return ""
}

// readEntry reads the file that a directory listed, if it is safe to read.
func readEntry(fsys fs.FS, name string, entry fs.DirEntry) ([]byte, error) {
	if isLinkInGit(entry) {
		return nil, errNotRegular
	}
	// A git tree bounds its reads by itself.
	if contentID(entry) == "" {
		info, err := fs.Stat(fsys, name)
		switch {
		case err != nil && entry.Type().IsRegular():
			return nil, err
		case err != nil || !info.Mode().IsRegular():
			return nil, errNotRegular
		case info.Size() > textfile.MaxSize:
			return nil, errTooLarge
		}
	}
	return fs.ReadFile(fsys, name)
}

// isLinkInGit reports whether a git tree's entry is no regular file. The cache,
// which knows only content, must not be asked about it.
func isLinkInGit(entry fs.DirEntry) bool { return contentID(entry) != "" && !entry.Type().IsRegular() }

func unreadDoubt(path, why string) Doubt {
	return Doubt{Place: Place{Path: path}, Message: "the file cannot be read: " + why, Unread: true}
}
