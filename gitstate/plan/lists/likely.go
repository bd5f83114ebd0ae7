package lists

import (
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// commonPlaces are where people keep lists that no tool looks after.
var commonPlaces = plan.Globs{
	"*todo*.md", "*plan*.md", "*tasks*.md", "roadmap.md", "backlog.md", "docs/*todo*.md", "docs/*plan*.md", "docs/tasks.md", "docs/roadmap.md",
	"docs/plans/*.md", "docs/superpowers/plans/*.md", "plans/*.md", "tasks/*.md", ".claude/plans/*.md", ".ralph/*plan*.md",
}

// Likely suggests patterns for open lists that the settings do not name; see plan.Guesser.
func (f *format) Likely(source plan.Source) (likely plan.Likely, err error) {
	p, err := f.open(source)
	if err != nil {
		return plan.Likely{}, err
	}
	open, err := p.likelyLists()
	if err != nil {
		return plan.Likely{}, err
	}
	for _, l := range open {
		if pattern := patternAmong(l, open); !slices.Contains(likely.Patterns, pattern) {
			likely.Patterns = append(likely.Patterns, pattern)
		}
	}
	likely.Foreign, err = foreignInUse(source.Root)
	return likely, err
}

// likelyLists returns the open lists that lie in places where none is looked for.
func (p *project) likelyLists() ([]*list, error) {
	globs := slices.Clone(commonPlaces)
	for _, kind := range p.kinds {
		globs = append(globs, kind.Strays...)
	}
	p.places.named = globs // they are read as they would be then
	files, err := globs.Find(p.source.Root, noWork, p.cache)
	if err != nil {
		return nil, err
	}
	open := p.trackedStrays()
	for _, file := range files {
		l, err := p.listAt(file)
		if err != nil {
			return nil, err
		}
		if l.isOpen() {
			open = append(open, l)
		}
	}
	return open, nil
}

// patternAmong returns a pattern to suggest for a list. It has a wildcard if the list is
// in a plans folder, or in one of several similar folders, so that it covers future lists
// too.
func patternAmong(l *list, others []*list) string {
	dir, name := path.Dir(l.file.Path), path.Base(l.file.Path)
	isCousin := func(other *list) bool {
		return other != l && path.Base(other.file.Path) == name && path.Dir(path.Dir(other.file.Path)) == path.Dir(dir)
	}
	switch {
	case l.tracked != nil:
		return l.pattern()
	case path.Base(dir) == "plans":
		return plan.Literally(dir) + "/*.md"
	case path.Dir(dir) != "." && slices.ContainsFunc(others, isCousin):
		return plan.Literally(path.Dir(dir)) + "/*/" + plan.Literally(name)
	}
	return l.pattern()
}
