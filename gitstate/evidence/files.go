package evidence

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// readFile returns a file's text, or "" if the file is missing or too large to have been written by hand.
func readFile(tree fs.FS, file string) (string, error) {
	if !fs.ValidPath(file) {
		return "", nil
	}
	info, err := fs.Stat(tree, file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrTooLarge) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return "", nil
	}
	content, err := fs.ReadFile(tree, file)
	return plainText(content), err
}

// plainText returns a file's text as UTF-8 with LF line endings.
func plainText(content []byte) string {
	return strings.ReplaceAll(string(textfile.UTF8(content)), "\r\n", "\n")
}

// glob returns the files that a pattern such as checks/*.sh names. A name with no * is returned
// whether or not the file exists.
func glob(tree fs.FS, pattern string) []string {
	if !strings.Contains(pattern, "*") || !fs.ValidPath(pattern) {
		return []string{pattern}
	}
	files, _ := fs.Glob(tree, pattern) // a malformed pattern names nothing
	return files
}

// foldersUpFrom returns a folder and all the folders above it, up to ".".
func foldersUpFrom(dir string) []string {
	dirs := []string{path.Clean(dir)}
	for dir = dirs[0]; dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}

// matchesAny reports whether name matches any of the space-separated glob patterns.
func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, name); matched { // our own patterns are well formed
			return true
		}
	}
	return false
}

func isBelow(file, dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

// isInFolder reports whether the name of any folder above a file matches one of the space-separated patterns.
func isInFolder(folders, file string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(file)), "/"), func(folder string) bool { return matchesAny(folders, folder) })
}

// appendNew appends the items that a list does not have yet.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// nonBlankLines returns the lines that are not blank, without trailing white space.
func nonBlankLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// hasName reports whether the last one or two elements of a file's path match one of the space-separated patterns.
func hasName(patterns, file string) bool {
	dir, name := path.Split(file)
	return matchesAny(patterns, name) || matchesAny(patterns, path.Base(dir)+"/"+name)
}
