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

// Below returns the way from dir to a path, with slashes, if that stays in dir.
func Below(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
