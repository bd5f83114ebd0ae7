package lists

import (
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// noWork are patterns for folders, such as examples and archives, whose lists are not real
// work.
var noWork = plan.Globs{
	"**/*archive", "**/*archives", "**/archived*", "**/completed", "**/done", "**/*template", "**/*templates", "**/example", "**/examples", "**/sample", "**/samples",
	"**/*fixture*", "**/test", "**/tests", "**/testdata", "**/node_modules", "**/vendor",
}

// strays returns a doubt for each open list that no pattern covers. If the settings name
// lists, the user has chosen, and such a doubt does not keep the project from being done.
func (p *project) strays() (doubts []plan.Doubt) {
	var globs plan.Globs
	for _, kind := range p.kinds {
		globs = append(globs, kind.Strays...)
	}
	files, err := globs.Find(p.source.Root, noWork, p.cache)
	p.failed(err)
	for _, file := range files {
		if p.places.live.Match(file.Path) || p.isTrackerFile(file.Path) {
			continue
		}
		l, err := p.listAt(file)
		if err != nil {
			p.failed(err)
		} else if l.isOpen() {
			doubts = append(doubts, plan.Doubt{
				Place: plan.Place{Path: l.path()}, HidesWork: len(p.source.Named) == 0,
				Message: "its open boxes are not counted, since no pattern covers it; name your lists with `gsd-state init --tasks`, or move it to a folder named archive",
			})
		}
	}
	for _, l := range p.trackedStrays() {
		doubts = append(doubts, plan.Doubt{
			Place: plan.Place{Path: l.path()}, HidesWork: len(p.source.Named) == 0,
			Message: "its open tasks are not counted, since no pattern covers it; name it with `gsd-state init --tasks " + shell.Word(l.pattern()) + "`",
		})
	}
	return doubts
}

// specsWithoutList finds the work that is described, and has no tasks yet.
func (p *project) specsWithoutList() (doubts []plan.Doubt) {
	for _, tool := range p.tools {
		specs, err := tool.below(tool.Specs...).Find(p.source.Root, nil, p.cache)
		p.failed(err)
		for _, spec := range specs {
			if !slices.ContainsFunc(p.lists, func(l *list) bool { return isWithin(l.file.Path, path.Dir(spec.Path)) }) {
				doubts = append(doubts, plan.Doubt{
					Place: plan.Place{Path: p.source.FromPlanning(spec.Path)}, Message: "it has no " + path.Base(tool.File) + " beside it, so its work is not counted",
				})
			}
		}
	}
	return doubts
}
