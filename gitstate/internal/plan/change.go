package plan

import (
	"io/fs"
	"path"
	"slices"
)

// A Change is what a commit did to a project's plans.
type Change struct {
	Completed []Plan
	// Finished is the highest phase that the commit finished.
	Finished Number
	// Anchor is the highest phase in which it completed a plan, else the first
	// finished phase that it reopened.
	Anchor Number
}

// Compare finds the change from one tree to the next. If adopting, plans that
// arrive already complete are the past, and not this commit's work.
func Compare(before, after *Tree, adopting bool) (Change, error) {
	var change Change
	var reopened Number
	arrivals := arrivals{before: before, after: after}
	for _, n := range after.numbers() {
		was, is := before.Phase(n), after.Phase(n)
		if slices.EqualFunc(was.Plans, is.Plans, func(a, b Plan) bool { return a.key() == b.key() && a.Complete == b.Complete }) {
			continue
		}
		complete := make(map[planKey]bool, len(was.Plans))
		for _, p := range was.Plans {
			complete[p.key()] = p.Complete
		}
		for _, p := range is.Plans {
			wasComplete, known := complete[p.key()]
			if !p.Complete || wasComplete || !known && (adopting || !arrivals.isNew(p)) {
				continue
			}
			change.Completed, change.Anchor = append(change.Completed, p), n
		}
		if change.Anchor == n && is.Finished() {
			change.Finished = n
		}
		if reopened == "" && was.Finished() && !is.Finished() && len(is.Plans) > 0 {
			reopened = n
		}
	}
	if change.Anchor == "" {
		change.Anchor = reopened
	}
	return change, arrivals.err
}

// A planKey tells apart plans that share an id.
type planKey struct {
	dir, file string
	id        ID
}

func (p Plan) key() planKey {
	if p.File == "" {
		return planKey{id: p.ID}
	}
	return planKey{dir: p.Dir, file: p.File}
}

// arrivals judges plans that arrive already complete: they may be new work, or
// old work that was moved, renamed or taken out of the archive.
type arrivals struct {
	before, after *Tree
	fresh         map[string]bool // summaries by path, or ticked lines by title
	err           error
}

func (a *arrivals) isNew(p Plan) bool {
	if a.fresh == nil {
		a.fresh = map[string]bool{}
		if a.after.Checklist {
			a.findFreshLines()
		} else {
			a.findFreshSummaries()
		}
	}
	if a.after.Checklist {
		return a.fresh[p.Title]
	}
	return a.fresh[p.Dir+"/"+p.summary]
}

func (a *arrivals) findFreshLines() {
	if !a.before.Checklist || a.before.Roadmap == "" {
		return
	}
	for _, line := range a.after.roadmap.lines {
		a.fresh[line.title] = true
	}
	for _, title := range a.before.roadmap.titles {
		delete(a.fresh, title)
	}
}

// A summary is a SUMMARY file that only one of two trees has.
type summary struct{ path, name, content string }

func (a *arrivals) findFreshSummaries() {
	gone := a.only(a.before.fsys, a.after.fsys, ".", true)
	added := a.only(a.after.fsys, a.before.fsys, ".", true)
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
