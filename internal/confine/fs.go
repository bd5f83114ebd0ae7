package confine

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// FS returns a directory of the working tree as a file system. It opens only directories and regular files, and
// fs.ReadFile refuses more than textfile.MaxSize bytes. If dir itself is not allowed, every call fails.
func (t Tree) FS(dir string) fs.FS {
	top, err := t.Path(dir)
	return dirFS{t, top, err}
}

type dirFS struct {
	tree    Tree
	top     string
	refusal error
}

// find returns the path of a directory or a regular file. It refuses anything else, since
// opening a named pipe would block.
func (d dirFS) find(name string) (string, fs.FileInfo, error) {
	if d.refusal != nil {
		return "", nil, d.refusal
	}
	file, err := d.tree.descend(d.top, name)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(file)
	if err != nil {
		return "", nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", nil, fmt.Errorf("%s is not a regular file; move it out of the way", textfile.Visible(file))
	}
	return file, info, nil
}

func (d dirFS) Open(name string) (fs.File, error) {
	file, _, err := d.find(name)
	if err != nil {
		return nil, err
	}
	return os.Open(file)
}

func (d dirFS) Stat(name string) (fs.FileInfo, error) {
	_, info, err := d.find(name)
	return info, err
}

func (d dirFS) ReadFile(name string) ([]byte, error) {
	file, _, err := d.find(name)
	if err != nil {
		return nil, err
	}
	return lockedfile.Read(file, textfile.MaxSize)
}
