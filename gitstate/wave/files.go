package wave

import (
	"io/fs"
	"os"
	"path"
	"strings"
)

// maxEntries limits how many files of a session directory are looked at, since it may be a
// whole project.
const maxEntries = 50_000

// A file is the name, size and modification time of a file in the session directory.
type file struct {
	name           string
	size, modified int64
}

// files lists the session's files, but for hidden ones and wave files.
func (s *Session) files() (files []file) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		if entries > maxEntries {
			return fs.SkipAll
		}
		base := path.Base(name)
		skipped := name != "." && (base[0] == '.' || base == "node_modules" || strings.HasPrefix(base, FileName))
		switch {
		case err != nil: // what cannot be read is left out
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil {
				files = append(files, file{name, info.Size(), info.ModTime().UnixNano()})
			}
		}
		return nil
	})
	return files
}

// writtenSince returns the names of the files that are new or changed.
func (s *Session) writtenSince(before []file) (names []string) {
	unchanged := make(map[file]bool, len(before))
	for _, f := range before {
		unchanged[f] = true
	}
	for _, f := range s.files() {
		if !unchanged[f] {
			names = append(names, f.name)
		}
	}
	return names
}
