package tasks

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A spelling is how a tool's commands start where it has installed a certain file.
type spelling struct{ file, prefix string }

// spellings are the likeliest first.
type spellings []spelling

func (all spellings) files() (globs plan.Globs) {
	for _, s := range all {
		globs = append(globs, s.file)
	}
	return globs
}

// prefixIn returns "" for a repository that has none of the files.
func (all spellings) prefixIn(root fs.FS) (prefix string, err error) {
	best := len(all)
	err = all.files().Diff(nil, root, func(_, file plan.File) error {
		for i, s := range all[:best] {
			if (plan.Globs{s.file}).Match(file.Path) {
				best, prefix = i, s.prefix
				break
			}
		}
		return nil
	})
	return prefix, err
}

func commands(prefix, write, work, archive string) lists.Commands {
	return lists.Commands{Write: prefix + write, Work: prefix + work, Archive: strings.TrimSuffix(prefix+archive, prefix)}
}

// readJSON decodes a file of a tool's. It reports whether the file is there, and
// whether it could be understood.
func readJSON[T any](root fs.FS, name string) (value T, found, valid bool, err error) {
	content, err := fs.ReadFile(root, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value, false, false, nil
	case errors.Is(err, textfile.ErrTooLarge):
		return value, true, false, nil
	}
	valid = json.Unmarshal(textfile.UTF8(content), &value) == nil
	return value, true, valid, err
}
