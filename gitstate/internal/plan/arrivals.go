package plan

import (
	"io/fs"
	"path"
)

func (*gsd) compare(before, after *Tree, adopting bool) (Change, error) {
	a := arrivals{before: before.source.Planning, after: after.source.Planning}
	change := comparePlans(before, after, func(p Plan) bool { return !adopting && a.isNew(p) })
	return change, a.err
}

// arrivals tells the summaries that a commit wrote from those that it moved.
type arrivals struct {
	before, after fs.FS
	fresh         map[string]bool // by path
	err           error
}

func (a *arrivals) isNew(p Plan) bool {
	if a.fresh == nil {
		a.fresh = map[string]bool{}
		a.findFreshSummaries()
	}
	return a.fresh[p.SummaryPath()]
}

// A summary is a SUMMARY file that only one of two trees has.
type summary struct{ path, name, content string }

func (a *arrivals) findFreshSummaries() {
	gone := a.only(a.before, a.after, ".", true)
	added := a.only(a.after, a.before, ".", true)
	for _, s := range unmoved(added, gone) {
		a.fresh[s.path] = true
	}
}

// unmoved pairs each added summary with a removed one, the surest likeness
// first, and returns those that are left.
func unmoved(added, gone []summary) []summary {
	for _, likeness := range []func(summary) string{
		func(s summary) string { return s.name + s.content },
		func(s summary) string { return s.content },
		func(s summary) string { return s.name },
	} {
		added, gone = unpaired(added, gone, likeness), unpaired(gone, added, likeness)
	}
	return added
}

// unpaired returns those of some that none of others is like, one to one.
func unpaired(some, others []summary, likeness func(summary) string) []summary {
	spare := map[string]int{}
	for _, s := range others {
		spare[likeness(s)]++
	}
	var left []summary
	for _, s := range some {
		if key := likeness(s); key != "" && spare[key] > 0 {
			spare[key]--
		} else {
			left = append(left, s)
		}
	}
	return left
}

// only lists the summaries below dir that one has and other lacks.
func (a *arrivals) only(one, other fs.FS, dir string, otherHasDir bool) []summary {
	theirs := map[string]fs.DirEntry{}
	if otherHasDir {
		for _, entry := range a.list(other, dir) {
			theirs[entry.Name()] = entry
		}
	}
	var found []summary
	for _, entry := range a.list(one, dir) {
		name, twin := path.Join(dir, entry.Name()), theirs[entry.Name()]
		if twin != nil && contentID(entry) != "" && contentID(entry) == contentID(twin) {
			continue
		}
		if k, _ := classify(entry.Name()); entry.IsDir() {
			found = append(found, a.only(one, other, name, twin != nil && twin.IsDir())...)
		} else if k == summaryFile && twin == nil {
			found = append(found, summary{name, entry.Name(), contentID(entry)})
		}
	}
	return found
}

func (a *arrivals) list(fsys fs.FS, dir string) []fs.DirEntry {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		a.err = err
	}
	return entries
}
