package lists

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

type format struct {
	cache    *plan.Cache
	kinds    []*Kind
	tools    []*Tool
	trackers []*Tracker

	// recent are the last few lists that were parsed, since a command mostly asks
	// about one, in a commit and in its parent.
	recent []parsed
	// oldest remembers which of some namesakes git has had longest.
	oldest map[string]string
}

// New returns the Format that reads lists of some kinds, and those of some trackers.
func New(cache *plan.Cache, trackers []*Tracker, kinds ...*Kind) plan.Format {
	f := newFormat(cache, kinds)
	f.trackers = trackers
	for _, tracker := range trackers {
		start := func(fs.FS) (Commands, error) { return Commands{Write: tracker.Start}, nil }
		f.tools = append(f.tools, &Tool{Home: tracker.Home, Commands: start})
	}
	return f
}

func newFormat(cache *plan.Cache, kinds []*Kind) *format {
	f := &format{cache: cache, kinds: kinds, oldest: map[string]string{}}
	for _, kind := range kinds {
		f.tools = append(f.tools, kind.Tools...)
	}
	return f
}

func (f *format) kindOf(file string) *Kind {
	i := slices.IndexFunc(f.kinds, func(k *Kind) bool { return strings.EqualFold(path.Ext(file), k.Extension) })
	return f.kinds[max(i, 0)]
}

// toolOf returns the tool whose list is at a path, and the path below its
// folder. For another list the tool is nil.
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

// toolInUse returns the first tool that has its home in the repository, or nil.
func (p *project) toolInUse(root fs.FS) (*Tool, error) {
	for _, tool := range p.tools {
		found, err := exists(root, tool.Home)
		if err != nil {
			return nil, err
		}
		if found {
			return tool, nil
		}
	}
	return nil, nil
}

func exists(root fs.FS, name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	return plan.Globs{plan.Literally(name), plan.Literally(name) + "/**"}.Exist(root)
}

func (f *format) Fit(source plan.Source) (fit plan.Fit, sign string, err error) {
	switch {
	case source.Root == nil || source.Secondary:
		return plan.NoSign, "", nil
	case len(source.Named) > 0:
		return plan.ByName, "", nil
	}
	signs := append(f.usualPlaces(nil).all(), f.usualTrackerFiles()...)
	for _, tool := range f.tools {
		if tool.Home != "" {
			signs = append(signs, tool.Home, tool.Home+"/**")
		}
	}
	err = signs.Diff(nil, source.Root, func(_, file plan.File) error {
		fit, sign = plan.Found, source.FromPlanning(file.Path)
		return fs.SkipAll
	})
	return fit, sign, err
}

func (f *format) Watched(named plan.Globs) plan.Globs {
	watched := f.usualPlaces(named).all()
	for _, kind := range f.kinds {
		watched = append(watched, kind.Strays...)
	}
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
		if tool.Home != "" {
			watched = append(watched, tool.Home, tool.Home+"/**")
		}
	}
	return watched
}

// A project is one version of a repository's lists. It is the Rules of its Tree.
type project struct {
	*format
	source plan.Source
	places places
	// tools are the format's, and those of the places.
	tools []*Tool
	// files are those that may be live lists, and namesakes has their paths by plain
	// name, in lower case.
	files     []plan.File
	namesakes map[string][]string
	// tracked are the lists of trackers, also the empty ones.
	tracked []*list
	// ticks are the ids of source.Ticks, by list.
	ticks map[plan.Number][]string

	// lists are in the order of their names, as the phases are. Diff needs none.
	lists []*list
	// putAway are the archived lists in which a SUCCESS trailer names a box that is still
	// open.
	putAway []*list
	// resolved and commands remember what has been searched for.
	resolved map[string][]plan.Plan
	commands map[*Tool]Commands
	// lastDated and lastAdded find the newest plans of headings, once.
	lastDated func() string
	lastAdded func() []string
}

func (f *format) open(source plan.Source) (p *project, err error) {
	p = &project{format: f, source: source, ticks: map[plan.Number][]string{}, resolved: map[string][]plan.Plan{}, commands: map[*Tool]Commands{}}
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
	p.findNamesakes()
	return p, p.settleTracked()
}

func (f *format) Read(source plan.Source) (*plan.Tree, error) {
	p, err := f.open(source)
	if err != nil {
		return nil, err
	}
	for _, file := range p.files {
		if foreignOwner(file.Path) != "" {
			continue
		}
		l, err := p.listAt(file)
		if err != nil {
			return nil, err
		}
		if l.Boxes > 0 || p.places.certain.Match(file.Path) && !l.isDesign() {
			p.lists = append(p.lists, l)
		}
	}
	for _, l := range p.tracked {
		if l.Boxes > 0 || l.Fault != "" {
			p.lists = append(p.lists, l)
		}
	}
	slices.SortStableFunc(p.lists, func(a, b *list) int { return a.name.Compare(b.name) })
	t := &plan.Tree{
		Rules: p, Format: f, Source: source, Nouns: plan.Nouns{Plan: "task", Phase: "list"}, Boxes: true,
		Lists: slices.Concat(p.places.live, f.usualTrackerFiles(), p.trackerFiles()), Archive: p.places.archive, Unwritten: map[plan.ID]bool{},
	}
	for _, l := range p.lists {
		t.Phases = append(t.Phases, l.phase())
	}
	if p.putAway, err = p.readPutAway(); err != nil {
		return nil, err
	}
	for _, l := range slices.Concat(p.lists, p.putAway) {
		for _, i := range l.unwritten {
			t.Unwritten[l.idOf(l.boxes(), i)] = true
		}
	}
	return t, nil
}

// failed reports an error, if there is one, to the source. It is for reads after Read has
// returned.
func (p *project) failed(err error) {
	if err != nil {
		p.source.Failed(err)
	}
}
