package markdownlist

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// spellings map a file that a tool installs for some agent to the prefix of the tool's commands there, such as
// "/speckit.". The first entry whose file exists is used.
type spellings []struct{ file, prefix string }

func (all spellings) files() (globs plan.Globs) {
	for _, s := range all {
		globs = append(globs, s.file)
	}
	return globs
}

// prefixIn returns the command prefix of the first entry whose file is in the repository, or "".
func (all spellings) prefixIn(root fs.FS) (prefix string, err error) {
	files, err := all.files().Find(root, nil, nil)
	for _, s := range all {
		if slices.ContainsFunc(files, func(file plan.File) bool { return plan.Globs{s.file}.Match(file.Path) }) {
			return s.prefix, err
		}
	}
	return "", err
}

func commands(prefix, write, work, archive string) lists.Commands {
	return lists.Commands{Write: prefix + write, Work: prefix + work, Archive: strings.TrimSuffix(prefix+archive, prefix)}
}
