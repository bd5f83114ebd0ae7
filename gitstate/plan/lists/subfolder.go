package lists

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// PatternsIn returns the patterns to name in the settings for the tools and
// trackers that were set up in a folder below the top of the repository.
func PatternsIn(root fs.FS, dir string, trackers []*Tracker, kinds ...*Kind) (named plan.Globs, err error) {
	var likely plan.Globs
	for _, tool := range newFormat(nil, kinds).tools {
		tool = tool.in(dir)
		hasHome, err := exists(root, tool.Home)
		if err != nil {
			return nil, err
		}
		if hasHome {
			named = append(named, tool.globs()[0]) // it may have no list yet
		}
		likely = append(likely, tool.globs()...)
	}
	for _, tracker := range trackers {
		likely = append(likely, below(plan.Literally(dir), tracker.Files)...)
	}
	for _, glob := range likely {
		found, err := plan.Globs{glob}.Exist(root)
		if err != nil {
			return nil, err
		}
		if found && !slices.Contains(named, glob) {
			named = append(named, glob)
		}
	}
	return named, nil
}

func below(dir string, names []string) (joined []string) {
	for _, name := range names {
		joined = append(joined, dir+"/"+name)
	}
	return joined
}

// toolsBelow returns the tools as they are in the folders that PatternsIn has named.
func (f *format) toolsBelow(named plan.Globs) (tools []*Tool) {
	for _, tool := range f.tools {
		var dirs []string
		for _, pattern := range named {
			for _, glob := range tool.globs() {
				dir, found := strings.CutSuffix(pattern, "/"+glob)
				// ".specify/specs" is no "specs" of a folder named .specify.
				if found && tool.Home != "" && path.Base(dir) != tool.Home && !strings.ContainsAny(dir, `*?[\`) && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
					tools = append(tools, tool.in(dir))
				}
			}
		}
	}
	return tools
}

// in returns the tool as it is when set up in a folder.
func (t *Tool) in(dir string) *Tool {
	moved, pattern := *t, plan.Literally(dir)
	moved.Dir, moved.Folders, moved.MoreFiles = dir, below(pattern, t.Folders), nil
	moved.Lists = below(pattern, t.Lists)
	moved.Archive = below(pattern, t.Archive)
	moved.Reads = below(pattern, t.Reads)
	if t.Home != "" {
		moved.Home = dir + "/" + t.Home
	}
	if t.Commands != nil {
		moved.Commands = func(root fs.FS) (Commands, error) {
			files, err := fs.Sub(root, dir)
			if err != nil {
				return Commands{}, err
			}
			return t.Commands(files)
		}
	}
	if t.Pointer != nil {
		moved.Pointer = func(checkout *plan.Checkout, dirs []string) (pointed, by string) {
			inside := *checkout
			inside.Files, _ = fs.Sub(checkout.Files, dir) // dir comes from a valid path
			inside.Top = filepath.Join(checkout.Top, dir)
			for i := range dirs {
				dirs[i] = strings.TrimPrefix(dirs[i], dir+"/")
			}
			if pointed, by = t.Pointer(&inside, dirs); pointed == "" {
				return "", ""
			}
			return path.Join(dir, pointed), by
		}
	}
	return &moved
}
