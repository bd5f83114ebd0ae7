// Package ospath answers small questions about paths on this machine.
package ospath

import (
	"os"
	"path/filepath"
)

// Exists reports whether anything can be seen at a path, a dangling link too.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether a path is a directory, and not a link to one.
func IsDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// IsLink reports whether a path is a symbolic link.
func IsLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Below returns a path relative to dir, with slashes, and reports whether it is inside dir.
func Below(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
