package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// Planned is what a PLAN file says that it will change.
type Planned struct {
	// Files is the plan's "files_modified", without plans and state.
	Files []string
	// NoWork is set if the plan is not meant to change code: it lists only plans and state, or
	// it lists no file and has "autonomous: false".
	NoWork bool
}

// ReadPlanned reads a PLAN file, whose paths start at dir.
func ReadPlanned(content []byte, dir string, isState func(path string) bool) Planned {
	front := markdown.ParseFrontmatter(textfile.UTF8(content))
	var files []string
	for _, file := range front.List("files_modified") {
		files = append(files, path.Join(dir, file))
	}
	if len(files) == 0 {
		return Planned{NoWork: strings.EqualFold(front.Value("autonomous"), "false")}
	}
	files = slices.DeleteFunc(files, isState)
	return Planned{Files: files, NoWork: len(files) == 0}
}
