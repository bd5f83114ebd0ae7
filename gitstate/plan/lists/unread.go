package lists

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// notRealWork are patterns for folders, such as examples and archives, whose lists are not real
// work.
var notRealWork = plan.Globs{
	"**/*archive", "**/*archives", "**/archived*", "**/completed", "**/done", "**/*template", "**/*templates", "**/example", "**/examples", "**/sample", "**/samples",
	"**/*fixture*", "**/test", "**/tests", "**/testdata", "**/node_modules", "**/vendor",
}

// strayDoubts returns a doubt for each open list that lies in an unusual place and is not counted. The doubt keeps
// the project from being done, unless the user has chosen the lists with `tasks`.
func (p *project) strayDoubts() (doubts []plan.Doubt) {
	files := slices.DeleteFunc(p.find(p.strays, notRealWork), func(file plan.File) bool { return p.places.live.Match(file.Path) })
	lists, err := p.listsAt(files)
	p.failed(err)
	for _, l := range append(seq.Filter(lists, (*list).isOpen), p.trackedStrays()...) {
		message := "its open boxes are not counted, since no pattern covers it; name your lists with `gsd-state init --tasks`, or move it to a folder named archive"
		if l.tracked != nil {
			message = "its open tasks are not counted, since no pattern covers it; name it with `gsd-state init --tasks " + shell.Word(l.pattern()) + "`"
		}
		doubts = append(doubts, plan.Doubt{Place: plan.Place{Path: l.path()}, HidesWork: len(p.source.Named) == 0, Message: message})
	}
	return doubts
}

// specDoubts returns a doubt for each spec that has no task list yet.
func (p *project) specDoubts() (doubts []plan.Doubt) {
	for _, tool := range p.tools {
		for _, spec := range p.find(tool.below(tool.Specs...), nil) {
			if !slices.ContainsFunc(p.lists, func(l *list) bool { return isWithin(l.file.Path, path.Dir(spec.Path)) }) {
				doubts = append(doubts, plan.Doubt{
					Place: plan.Place{Path: p.source.FromPlanning(spec.Path)}, Message: "it has no " + path.Base(tool.File) + " beside it, so its work is not counted",
				})
			}
		}
	}
	return doubts
}

// commonPlaces are patterns for the usual places of handwritten lists, which belong to no tool.
var commonPlaces = plan.Globs{
	"*todo*.md", "*plan*.md", "*tasks*.md", "roadmap.md", "backlog.md", "docs/*todo*.md", "docs/*plan*.md", "docs/tasks.md", "docs/roadmap.md",
	"docs/plans/*.md", "docs/superpowers/plans/*.md", "plans/*.md", "tasks/*.md", ".claude/plans/*.md", ".ralph/*plan*.md",
}

// Likely suggests patterns for open lists that the settings do not name; see plan.Guesser.
func (f *Format) Likely(source plan.Source) (plan.Likely, error) {
	p, err := f.open(source)
	if err != nil {
		return plan.Likely{}, err
	}
	p.places.named = slices.Concat(commonPlaces, f.strays) // to parse these files as if `tasks` named them
	files, err := p.places.named.Find(source.Root, notRealWork, f.cache)
	if err != nil {
		return plan.Likely{}, err
	}
	lists, err := p.listsAt(files)
	if err != nil {
		return plan.Likely{}, err
	}
	open := append(p.trackedStrays(), seq.Filter(lists, (*list).isOpen)...)
	patterns := seq.Map(open, func(l *list) string { return patternAmong(l, open) })
	foreign, err := existing(source.Root, foreignTools, func(tool string) string { return "." + tool })
	return plan.Likely{Patterns: seq.Distinct(patterns), Foreign: foreign}, err
}

// patternAmong returns the pattern to suggest for a list. The pattern has a wildcard if the list is
// in a folder named plans, or if sibling folders have lists of the same name, so that it covers
// future lists too.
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

// foreignTools are task trackers that gsd-state cannot read. Each keeps its files in a folder such
// as .beads.
var foreignTools = []string{"beads", "beans"}

// dataExtensions are the extensions of data files, which cannot hold a checklist.
var dataExtensions = []string{".jsonl", ".yaml", ".yml", ".toml", ".csv", ".xml", ".db"}

// foreignOwner returns the name of the tool that a file belongs to, if gsd-state cannot read that
// tool's files. Otherwise it returns "".
func foreignOwner(file string) string {
	for _, tool := range foreignTools {
		if strings.Contains("/"+file, "/."+tool+"/") {
			return tool
		}
	}
	if slices.Contains(dataExtensions, strings.ToLower(path.Ext(file))) {
		return "another tool"
	}
	return ""
}

// foreignDoubts returns a doubt for each tool whose files the settings name, and that
// gsd-state cannot read.
func (p *project) foreignDoubts() (doubts []plan.Doubt) {
	isTold := map[string]bool{}
	for _, file := range p.files {
		if owner := foreignOwner(file.Path); owner != "" && !isTold[owner] {
			isTold[owner] = true
			doubts = append(doubts, plan.Doubt{
				Place: plan.Place{Path: p.source.FromPlanning(file.Path)}, HidesWork: true,
				Message: "it is a file of " + owner + ", which gsd-state does not read; leave it as it is, and take it out of `tasks` in .gsd-state.yml",
			})
		}
	}
	return doubts
}
