package lists

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// archiveFolders may stand beside the lists: openspec/changes/archive/*/tasks.md.
var archiveFolders = []string{"archive", "archive[ds]", "[._]archive*", "completed", "done"}

// places say where a repository keeps its lists.
type places struct {
	live, archive plan.Globs
	// certain are those of live that match nothing but lists.
	certain plan.Globs
	// named are those of live and archive that come from the settings.
	named plan.Globs
	// archiveDirs hold nothing that is live.
	archiveDirs plan.Globs
	// toolsBelow were set up in a subfolder whose lists the settings name.
	toolsBelow []*Tool
}

func (f *format) usualPlaces(named plan.Globs) places {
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

func (f *format) placesOf(source plan.Source) (places, error) {
	p := f.usualPlaces(source.Named)
	for _, tool := range f.toolsBelow(source.Named) {
		hasHome, err := exists(source.Root, tool.Home)
		if err != nil {
			return places{}, err
		}
		if hasHome {
			p.toolsBelow = append(p.toolsBelow, tool)
		}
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

// findLive returns the files of the lists that count.
func (p places) findLive(root fs.FS, cache *plan.Cache) ([]plan.File, error) {
	files, err := p.live.Find(root, p.archiveDirs, cache)
	return slices.DeleteFunc(files, func(file plan.File) bool { return isOwnFile(file.Path) || p.isArchived(file.Path) }), err
}

func (p places) isArchived(file string) bool {
	// Most paths have no such word, and there may be a thousand.
	lower := strings.ToLower(file)
	return (strings.Contains(lower, "archive") || strings.Contains(lower, "completed/") || strings.Contains(lower, "done/")) && p.archive.Match(file)
}

// isOwnFile keeps a pattern such as **/*.md off the files that we write.
func isOwnFile(file string) bool {
	return path.Base(file) == "STATE.md" || path.Base(file) == "iteration-history.md"
}
