package lists

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// takesTicks reports whether the ticks for a list's name belong in this file. They may
// belong in an archived file, since the last task of a ralphex plan archives it.
func (p *project) takesTicks(file string) bool {
	if !p.places.isArchived(file) {
		return true
	}
	name := p.plainName(file)
	only, found := p.onlyArchived(name)
	return found && only.Path == file
}

// onlyArchived returns the archived list of a name that no other list has.
func (p *project) onlyArchived(name string) (plan.File, bool) {
	if len(p.namesakes[strings.ToLower(name)]) > 0 {
		return plan.File{}, false
	}
	files, err := p.places.archive.Find(p.source.Root, nil, p.cache)
	p.failed(err)
	files = slices.DeleteFunc(files, func(file plan.File) bool { return p.plainName(file.Path) != name || p.isTrackerFile(file.Path) })
	if len(files) != 1 {
		return plan.File{}, false
	}
	return files[0], true
}

// readPutAway returns the archived lists that have ticks to be written.
func (p *project) readPutAway() (lists []*list, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.ticks)) {
		file, found := p.onlyArchived(string(name))
		if !found {
			continue
		}
		l, err := p.listAt(file)
		if err != nil {
			return nil, err
		}
		lists = append(lists, l)
	}
	return lists, nil
}
