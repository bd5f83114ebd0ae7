package lists

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Format is the plan.Format of task lists and trackers.
type Format struct {
	cache    *plan.Cache
	kinds    []*Kind
	tools    []*Tool
	trackers []*Tracker
	// usualTrackerFiles are patterns for where trackers keep their lists. strays are patterns for unusual places
	// of other lists, which get a doubt and are not counted.
	usualTrackerFiles, strays plan.Globs

	// recent caches the last few lists that were parsed. A command mostly needs just one list, in a commit and in
	// its parent.
	recent []parsed
	// oldest caches, for a set of files, which of them was added to git first.
	oldest map[string]string
}

// New returns a Format that reads the given trackers, and task lists in the given syntaxes.
func New(cache *plan.Cache, trackers []*Tracker, kinds ...*Kind) *Format {
	f := &Format{cache: cache, kinds: kinds, trackers: trackers, oldest: map[string]string{}}
	for _, kind := range kinds {
		f.tools = append(f.tools, kind.Tools...)
		f.strays = append(f.strays, kind.Strays...)
	}
	for _, tracker := range trackers {
		start := func(fs.FS) (Commands, error) { return Commands{Write: tracker.Start}, nil }
		f.tools = append(f.tools, &Tool{Home: tracker.Home, Commands: start})
		f.usualTrackerFiles = append(f.usualTrackerFiles, tracker.Files...)
	}
	return f
}

func (f *Format) kindOf(file string) *Kind {
	i := slices.IndexFunc(f.kinds, func(k *Kind) bool { return strings.EqualFold(path.Ext(file), k.Extension) })
	return f.kinds[max(i, 0)]
}

// Fit reports whether the project uses task lists: the settings name some, or there is a list or a tool's own
// folder.
func (f *Format) Fit(source plan.Source) (fit plan.Fit, sign string, err error) {
	switch {
	case source.Root == nil || source.Secondary:
		return plan.NoSign, "", nil
	case len(source.Named) > 0:
		return plan.ByName, "", nil
	}
	evidence := append(f.usualPlaces(nil).all(), f.usualTrackerFiles...)
	for _, tool := range f.tools {
		evidence = append(evidence, fileOrFolder(tool.Home)...)
	}
	file, err := evidence.First(source.Root)
	if err != nil {
		return plan.NoSign, "", err
	}
	if file.Path == "" {
		return plan.NoSign, "", nil
	}
	return plan.Found, source.FromPlanning(file.Path), nil
}

// Watched returns patterns for the lists, and for the tools' own files; see plan.Format.
func (f *Format) Watched(named plan.Globs) plan.Globs {
	watched := append(f.usualPlaces(named).all(), f.strays...)
	for _, tracker := range f.trackers {
		watched = slices.Concat(watched, tracker.Files, tracker.Watched, tracker.Strays)
	}
	for _, tool := range slices.Concat(f.tools, f.toolsBelow(named)) {
		watched = slices.Concat(watched, tool.below(tool.Specs...), tool.Reads)
		for _, note := range tool.Notes {
			watched = append(watched, tool.below("**/"+note)...)
			for _, list := range tool.Lists {
				watched = append(watched, path.Join(path.Dir(list), note))
			}
		}
		watched = append(watched, fileOrFolder(tool.Home)...)
	}
	return watched
}

// A project is one version of a repository's lists. It implements plan.Rules.
type project struct {
	*Format
	source plan.Source
	places places
	// tools are the known tools, such as Spec Kit, with an extra entry for each subfolder in which a tool was set
	// up.
	tools []*Tool
	// files are the files that may be lists, without the archived. namesakes groups their paths by list name, in
	// lower case, to find clashes.
	files     []plan.File
	namesakes map[string][]string
	// tracked are the trackers' lists, including those with no task.
	tracked []*list
	// ticks has, by list name, the ids of the boxes that SUCCESS trailers have named.
	ticks map[plan.Number][]string

	// lists are the lists that count as phases, sorted by name. Only Read sets them.
	lists []*list
	// archivedTicked are the archived lists in which a SUCCESS trailer names a box that is still
	// open.
	archivedTicked []*list
	// resolved caches the boxes that each task id may mean, and commands each tool's commands.
	resolved map[string][]plan.Plan
	commands map[*Tool]Commands
	// lastDated and lastAdded give the newest plan file, by the date in its name and by git. Each searches only
	// once.
	lastDated func() string
	lastAdded func() []string
}

// open finds the files of a project's lists. Only the trackers' lists are parsed yet.
func (f *Format) open(source plan.Source) (p *project, err error) {
	p = &project{
		Format: f, source: source, namesakes: map[string][]string{}, ticks: map[plan.Number][]string{},
		resolved: map[string][]plan.Plan{}, commands: map[*Tool]Commands{},
	}
	p.lastDated = sync.OnceValue(p.findLastDated)
	p.lastAdded = sync.OnceValue(p.findLastAdded)
	for id := range source.Ticks {
		p.ticks[id.Phase] = append(p.ticks[id.Phase], id.Short())
	}
	if p.places, err = f.placesOf(source); err != nil {
		return nil, err
	}
	p.tools = slices.Concat(f.tools, p.places.toolsBelow)
	if p.files, err = p.places.findLive(source.Root, f.cache); err != nil {
		return nil, err
	}
	if p.tracked, err = p.readTrackers(p.files); err != nil {
		return nil, err
	}
	p.files = slices.DeleteFunc(p.files, func(file plan.File) bool { return p.isTrackerFile(file.Path) })
	for _, file := range p.files {
		name := strings.ToLower(p.plainName(file.Path))
		p.namesakes[name] = append(p.namesakes[name], file.Path)
	}
	// If a tracker's list shares its name with another list, prefix the name with the path of the tracker's file.
	taken := map[string]bool{}
	for _, l := range p.tracked {
		name := strings.ToLower(string(l.name))
		if taken[name] || len(p.namesakes[name]) > 0 {
			l.name = plan.Number(asWord(l.file.Path)) + "/" + l.name
		}
		taken[name] = true
		l.takeTicks(l.tracked.Boxes)
	}
	return p, nil
}

// Read returns a phase for each list that is not archived; see plan.Format.
func (f *Format) Read(source plan.Source) (*plan.Tree, error) {
	p, err := f.open(source)
	if err != nil {
		return nil, err
	}
	lists, err := p.listsAt(seq.Filter(p.files, func(file plan.File) bool { return foreignOwner(file.Path) == "" }))
	if err != nil {
		return nil, err
	}
	p.lists = seq.Filter(append(lists, p.tracked...), (*list).isPhase)
	slices.SortStableFunc(p.lists, func(a, b *list) int { return a.name.Compare(b.name) })
	if p.archivedTicked, err = p.readArchivedTicked(); err != nil {
		return nil, err
	}
	t := &plan.Tree{
		Rules: p, Format: f, Source: source, Phases: seq.Map(p.lists, (*list).phase), Nouns: plan.Nouns{Plan: "task", Phase: "list"}, Boxes: true,
		Lists: slices.Concat(p.places.live, f.usualTrackerFiles, p.trackerFiles()), Archive: p.places.archive, Unwritten: map[plan.ID]bool{},
	}
	for _, l := range slices.Concat(p.lists, p.archivedTicked) {
		for _, i := range l.unwritten {
			t.Unwritten[l.idOf(l.boxes(), i)] = true
		}
	}
	return t, nil
}

// find returns the files that match globs, outside the folders that match skip. An error goes to Source.Failed.
func (p *project) find(globs, skip plan.Globs) []plan.File {
	files, err := globs.Find(p.source.Root, skip, p.cache)
	p.failed(err)
	return files
}

// failed passes a non-nil error to Source.Failed, for methods that read lazily and cannot return an error.
func (p *project) failed(err error) {
	if err != nil {
		p.source.Failed(err)
	}
}
