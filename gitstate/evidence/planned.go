package evidence

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// Planned is what a PLAN file says that it will change.
type Planned struct {
	// Files is the plan's "files_modified", without files that only track progress, such as plans and STATE.md.
	Files []string
	// NoWork is set if the plan is not meant to change code: it lists only plans and state, or
	// it lists no file and has "autonomous: false".
	NoWork bool
}

// ReadPlanned reads a PLAN file, in which paths are relative to dir. A missing file gives the zero Planned.
func ReadPlanned(tree fs.FS, file, dir string, isState func(path string) bool) (Planned, error) {
	content, err := readFile(tree, file)
	if err != nil {
		return Planned{}, err
	}
	front := markdown.ParseFrontmatter([]byte(content))
	var files []string
	for _, file := range front.List("files_modified") {
		files = append(files, path.Join(dir, file))
	}
	if len(files) == 0 {
		return Planned{NoWork: strings.EqualFold(front.Value("autonomous"), "false")}, nil
	}
	files = slices.DeleteFunc(files, isState)
	return Planned{Files: files, NoWork: len(files) == 0}, nil
}
