package lists

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// archiveFolders are the names of the folders that hold archived lists, as in
// openspec/changes/archive/*/tasks.md.
var archiveFolders = []string{"archive", "archive[ds]", "[._]archive*", "completed", "done"}

// places has the patterns that find a repository's lists: live for the lists that count, and archive for the
// archived.
type places struct {
	live, archive plan.Globs
	// certain are the patterns whose every match should be a list, so that a match with no box gets a doubt.
	certain plan.Globs
	// named are the patterns of the `tasks` setting, and the patterns for their archives.
	named plan.Globs
	// archiveDirs match the folders that a search for live lists can skip.
	archiveDirs plan.Globs
	// toolsBelow are the tools that were set up in a subfolder whose lists the settings name.
	toolsBelow []*Tool
}

// usualPlaces returns the patterns for lists that follow from the `tasks` setting and the tools' defaults. It
// reads no file.
func (f *Format) usualPlaces(named plan.Globs) places {
	var p places
	p.add(named)
	p.named = p.all()
	for _, tool := range f.tools {
		p.add(tool.globs())
		p.archive = append(p.archive, tool.Archive...)
	}
	for _, tool := range f.toolsBelow(named) {
		p.archive = append(p.archive, tool.Archive...)
	}
	p.certain = slices.Clone(p.live)
	return p
}

func (f *Format) placesOf(source plan.Source) (p places, err error) {
	p = f.usualPlaces(source.Named)
	if p.toolsBelow, err = inUse(source.Root, f.toolsBelow(source.Named)); err != nil {
		return places{}, err
	}
	for _, tool := range f.tools {
		if tool.MoreFiles == nil {
			continue
		}
		files, err := tool.MoreFiles(source.Root)
		if err != nil {
			return places{}, err
		}
		p.add(tool.below(files...))
	}
	return p, nil
}

// add adds patterns for lists, and derives patterns for their archives by putting an archive folder before the
// first wildcard: docs/plans/*.md gives docs/plans/done/*.md.
func (p *places) add(globs plan.Globs) {
	p.live = append(p.live, globs...)
	for _, glob := range globs {
		wild := strings.IndexAny(glob, "*?[")
		if wild < 0 {
			continue
		}
		at := strings.LastIndex(glob[:wild], "/") + 1
		for _, folder := range archiveFolders {
			p.archive = append(p.archive, glob[:at]+folder+"/"+glob[at:])
			p.archiveDirs = append(p.archiveDirs, glob[:at]+folder+"/*")
		}
	}
}

func (p places) all() plan.Globs { return slices.Concat(p.live, p.archive) }

// findLive returns the files of the lists that are not archived.
func (p places) findLive(root fs.FS, cache *plan.Cache) ([]plan.File, error) {
	files, err := p.live.Find(root, p.archiveDirs, cache)
	return slices.DeleteFunc(files, func(file plan.File) bool { return isOwnFile(file.Path) || p.isArchived(file.Path) }), err
}

func (p places) isArchived(file string) bool {
	// Look for an archive folder's name first, since matching a thousand paths against the patterns is slow.
	lower := strings.ToLower(file)
	return (strings.Contains(lower, "archive") || strings.Contains(lower, "completed/") || strings.Contains(lower, "done/")) && p.archive.Match(file)
}

// isOwnFile reports whether gsd-state writes the file, so that a pattern such as **/*.md does not
// make a list of it.
func isOwnFile(file string) bool {
	return path.Base(file) == "STATE.md" || path.Base(file) == "iteration-history.md"
}

// isNamedOnly reports whether a file is a list only because the settings name it, and belongs to no
// Tool.
func (p *project) isNamedOnly(file string) bool {
	if !p.places.named.Match(file) {
		return false
	}
	tool, _ := p.toolOf(file)
	return tool == nil
}

// existing returns the items whose file or folder is in the repository.
func existing[T any](root fs.FS, items []T, pathOf func(T) string) (found []T, err error) {
	for _, item := range items {
		exists, err := fileOrFolder(pathOf(item)).Exist(root)
		if err != nil {
			return nil, err
		}
		if exists {
			found = append(found, item)
		}
	}
	return found, nil
}

// fileOrFolder returns patterns that match the path itself and every file below it, or nil for "".
func fileOrFolder(name string) plan.Globs {
	if name == "" {
		return nil
	}
	return plan.Globs{plan.Literally(name), plan.Literally(name) + "/**"}
}

// inUse returns the tools whose own file or folder, such as .specify, is in the repository.
func inUse(root fs.FS, tools []*Tool) ([]*Tool, error) {
	return existing(root, tools, func(t *Tool) string { return t.Home })
}

// toolOf returns the tool that keeps the list at a path, or nil. It also returns the path below the
// tool's folder: 001-auth/tasks.md for specs/001-auth/tasks.md.
func (p *project) toolOf(file string) (*Tool, string) {
	for _, tool := range slices.Concat(p.places.toolsBelow, p.kindOf(file).Tools) {
		for _, folder := range tool.Folders {
			if len(file) > len(folder) && strings.EqualFold(file[:len(folder)+1], folder+"/") && strings.Contains(file[len(folder)+1:], "/") {
				return tool, file[len(folder)+1:]
			}
		}
		if tool.Lists.Match(file) {
			return tool, ""
		}
	}
	return nil, ""
}

func (p *project) hasArchive() bool {
	found, err := p.places.archive.Exist(p.source.Root)
	p.failed(err)
	return found
}

// PatternsIn returns the patterns to add to the settings for the tools and trackers that were set
// up in a folder below the top of the repository.
func (f *Format) PatternsIn(root fs.FS, dir string) (named plan.Globs, err error) {
	tools := seq.Map(f.tools, func(t *Tool) *Tool { return t.in(dir) })
	used, err := inUse(root, tools)
	if err != nil {
		return nil, err
	}
	var likely plan.Globs
	for _, tool := range tools {
		globs := tool.globs()
		if len(globs) > 0 && slices.Contains(used, tool) {
			named = append(named, globs[0]) // the tool may have no list yet
		}
		likely = append(likely, globs...)
	}
	for _, glob := range append(likely, below(plan.Literally(dir), f.usualTrackerFiles)...) {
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

func below(dir string, names []string) []string {
	return seq.Map(names, func(name string) string { return dir + "/" + name })
}

// toolsBelow returns a tool for each subfolder that a pattern in the settings points into:
// "web/specs/*/**/tasks.md" gives Spec Kit in web.
func (f *Format) toolsBelow(named plan.Globs) (tools []*Tool) {
	for _, tool := range f.tools {
		var dirs []string
		for _, pattern := range named {
			for _, glob := range tool.globs() {
				dir, found := strings.CutSuffix(pattern, "/"+glob)
				// Skip a dir that is the tool's own folder: .specify/specs/… does not mean a second Spec Kit
				// project in .specify.
				if found && tool.Home != "" && path.Base(dir) != tool.Home && !strings.ContainsAny(dir, `*?[\`) && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
					tools = append(tools, tool.in(dir))
				}
			}
		}
	}
	return tools
}

// in returns a copy of the tool that is set up in a subfolder.
func (t *Tool) in(dir string) *Tool {
	moved, pattern := *t, plan.Literally(dir)
	moved.Dir, moved.MoreFiles = dir, nil
	moved.Folders = below(pattern, t.Folders)
	moved.Lists = below(pattern, t.Lists)
	moved.Archive = below(pattern, t.Archive)
	moved.Reads = below(pattern, t.Reads)
	if t.Home != "" {
		moved.Home = dir + "/" + t.Home
	}
	return &moved
}

// files returns the files of the folder in which the tool was set up.
func (t *Tool) files(root fs.FS) fs.FS {
	files, err := fs.Sub(root, t.Dir)
	if err != nil {
		return root // Dir is "", so the tool is at the top
	}
	return files
}
