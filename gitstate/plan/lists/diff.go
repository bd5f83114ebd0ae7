package lists

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A listPair is a list before (was) and after (is) a change. was is nil for a new list, and is for a deleted one.
type listPair struct{ was, is *list }

// A diff gathers what one commit did to its lists.
type diff struct {
	plan.Diff
	// moved are the lists in which the commit made progress, the likeliest to be continued first.
	moved []*list
	// ticked are the lists in which a task was completed. grown are the other lists that are new, or have more
	// open boxes or more ticked steps than before.
	ticked, grown []*list
	// adopted are the lists that were repaired, or that arrived as the project began to use gsd-state. Their ticks
	// are earlier work, not this commit's.
	adopted []*list
}

// Diff finds what a commit did to the tasks, reading only the lists that changed. Archived lists are read too,
// since the commit that ticks a list's last box often archives the list.
func (f *Format) Diff(c plan.Versions) (plan.Diff, error) {
	d, err := f.diff(c)
	return d.Diff, err
}

func (f *Format) diff(c plan.Versions) (d diff, failure error) {
	// Collect the errors of lazy reads, to return them. c is a copy, so the caller's Failed is unaffected.
	c.Before.Failed = func(err error) { failure = errors.Join(failure, err) }
	c.After.Failed = c.Before.Failed
	changes, err := f.changes(c)
	if err != nil {
		return diff{}, err
	}
	d.Renumbered = map[plan.ID]plan.ID{}
	for _, change := range pairRenamed(changes) {
		// If a commit repairs a file that could not be read, the ticks in the file are not that commit's
		// work.
		isMended := change.was != nil && change.was.Doubt.Unread && change.is != nil
		isAdopted := change.was == nil && c.Adopting
		if !isMended && !isAdopted {
			d.add(change)
		} else if !change.is.isArchived() {
			d.Added = append(d.Added, change.is.phase().All()...)
			d.grown = append(d.grown, change.is)
			d.adopted = append(d.adopted, change.is)
		}
	}
	d.dropMoved()
	d.rank()
	return d, failure
}

// changes returns the lists that differ between two versions, in their files or in the ticks that trailers give
// them.
func (f *Format) changes(c plan.Versions) ([]listPair, error) {
	before, err := f.open(c.Before)
	if err != nil {
		return nil, err
	}
	after, err := f.open(c.After)
	if err != nil {
		return nil, err
	}
	before.places.named = after.places.named // so that both versions of a file get the same parser
	files, err := after.places.all().Diff(c.Before.Root, c.After.Root)
	if err != nil {
		return nil, err
	}
	isChanged := map[string]bool{}
	for _, pair := range files {
		isChanged[pair.Path()] = true
	}
	if !maps.Equal(c.Before.Ticks, c.After.Ticks) {
		for _, file := range after.files {
			if !isChanged[file.Path] {
				files = append(files, plan.FilePair{Was: file, Is: file})
			}
		}
	}
	changes := trackedChanges(before, after)
	for _, pair := range files {
		file := pair.Path()
		if isOwnFile(file) || foreignOwner(file) != "" || before.isTrackerFile(file) || after.isTrackerFile(file) {
			continue
		}
		was, wasErr := before.listAt(pair.Was)
		is, isErr := after.listAt(pair.Is)
		if err := errors.Join(wasErr, isErr); err != nil {
			return nil, err
		}
		if isChanged[file] || len(was.unwritten)+len(is.unwritten) > 0 {
			changes = append(changes, listPair{was, is})
		}
	}
	return changes, nil
}

// pairRenamed detects renames: it pairs a deleted list with a new list that has the same name or most of the same
// titles. A file overwritten with a different list counts as a deletion and an addition.
func pairRenamed(changes []listPair) (paired []listPair) {
	var gone []*list
	for _, c := range changes {
		switch {
		case c.is == nil:
			gone = append(gone, c.was)
		case c.was != nil && c.isRefilled():
			paired = append(paired, listPair{was: c.was}, listPair{is: c.is})
		default:
			paired = append(paired, c)
		}
	}
	take := func(c *listPair, isSame func(*list) bool) {
		if i := slices.IndexFunc(gone, isSame); i >= 0 {
			c.was = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
	}
	for i, c := range paired {
		if c.was == nil {
			take(&paired[i], func(l *list) bool { return l.name == c.is.name })
		}
	}
	homes := listsByTitle(gone...)
	for i, c := range paired {
		if c.was == nil && len(gone) > 0 {
			home := listWithMost(c.is.boxes(), homes)
			take(&paired[i], func(l *list) bool { return l == home })
		}
	}
	for _, l := range gone {
		paired = append(paired, listPair{was: l})
	}
	return paired
}

// listsByTitle maps the title of each box in some lists to the list that has the box.
func listsByTitle(lists ...*list) map[string]*list {
	homes := map[string]*list{}
	for _, l := range lists {
		for _, b := range l.boxes().Boxes {
			homes[b.Title] = l
		}
	}
	return homes
}

// listWithMost returns the list in which at least half of these boxes' titles occur, or nil. homes maps each title
// to its list.
func listWithMost(boxes *checkbox.List, homes map[string]*list) *list {
	votes := map[*list]int{}
	for _, b := range boxes.Boxes {
		home := homes[b.Title]
		votes[home]++
		if home != nil && 2*votes[home] >= len(boxes.Boxes) {
			return home
		}
	}
	return nil
}

// isRefilled reports whether a file was overwritten with a different list, as the tool Ralph does with prd.json.
// Either the list's name and most titles are new, or all titles are.
func (c listPair) isRefilled() bool {
	if !c.is.kind.Refilled || c.was.Boxes == 0 {
		return false
	}
	if c.was.name != c.is.name {
		return c.hasOtherTasks()
	}
	titles := listsByTitle(c.was)
	isKept := func(b checkbox.Box) bool { return titles[b.Title] != nil }
	return c.is.isOpen() && (!c.was.isOpen() || c.was.Boxes > 1) && !slices.ContainsFunc(c.is.boxes().Boxes, isKept)
}

// add records in d what changed between two versions of one list.
func (d *diff) add(c listPair) {
	was, is := c.was.boxes(), c.is.boxes()
	boxes := checkbox.Compare(was, is)
	// A tool may keep agents from a list, as for a missing approval. Ask the list's old version, so that an agent
	// cannot approve the list and tick a box in one commit.
	hold := sync.OnceValue(cmp.Or(c.was, c.is).hold)
	for k, p := range c.is.plans(is, boxes.Completed...) {
		if j := boxes.Earlier[boxes.Completed[k]]; j != checkbox.None {
			p.Was, p.Person = c.was.idOf(was, j), cmp.Or(was.Boxes[j].Person, p.Person)
		}
		p.Person = cmp.Or(p.Person, hold())
		d.Completed = append(d.Completed, p)
	}
	d.addCounted(c, was, is, boxes)
	if was.Layout != is.Layout {
		d.addRenumbered(c, was, is, boxes)
	}
	if len(boxes.Completed) > 0 {
		d.ticked = append(d.ticked, c.is)
	} else if c.is != nil && (c.was == nil || c.is.Total-c.is.Done > c.was.Total-c.was.Done || c.is.TickedSteps > c.was.TickedSteps) {
		d.grown = append(d.grown, c.is)
	}
}

func (d *diff) addRenumbered(c listPair, was, is *checkbox.List, boxes checkbox.Diff) {
	for i, j := range boxes.Earlier {
		if j == checkbox.None {
			continue
		}
		if other, taken := is.Index(was.Boxes[j].ID); taken && other != i {
			d.Renumbered[c.is.idOf(is, other)] = c.is.idOf(is, i)
		}
	}
}

// addCounted records the boxes that were added, reopened or removed. An archived list's open boxes do not count,
// so archiving a list removes them and restoring it adds them.
func (d *diff) addCounted(c listPair, was, is *checkbox.List, boxes checkbox.Diff) {
	if c.was.isArchived() {
		boxes.Removed, boxes.Reopened = nil, nil
	}
	switch {
	case c.was.isArchived() && !c.is.isArchived():
		boxes.Added = seq.Distinct(append(boxes.Added, is.Where(is.IsOpen)...))
	case c.is.isArchived():
		boxes.Added = slices.DeleteFunc(boxes.Added, is.IsOpen)
		for i, j := range boxes.Earlier {
			if !c.was.isArchived() && j != checkbox.None && is.IsOpen(i) && was.IsOpen(j) {
				boxes.Removed = append(boxes.Removed, j)
			}
		}
	}
	d.Added = append(d.Added, c.is.plans(is, boxes.Added...)...)
	d.Reopened = append(d.Reopened, c.was.plans(was, boxes.Reopened...)...)
	d.Removed = append(d.Removed, c.was.plans(was, boxes.Removed...)...)
}

// dropMoved removes from the diff the boxes that were only cut from one list and pasted into another.
func (d *diff) dropMoved() {
	key := func(p plan.Plan) string { return strconv.FormatBool(p.Complete) + p.Title }
	added := plan.Subtract(d.Added, d.Removed, key)
	arrived := map[plan.ID]bool{}
	for _, p := range plan.Subtract(d.Added, added, plan.Plan.Task) {
		arrived[p.ID] = true
	}
	d.Added, d.Removed = added, plan.Subtract(d.Removed, d.Added, key)
	d.Completed = slices.DeleteFunc(d.Completed, func(p plan.Plan) bool { return arrived[p.ID] })
	completed := map[plan.Number]bool{}
	for _, p := range d.Completed {
		completed[p.ID.Phase] = true
	}
	d.ticked = seq.Filter(d.ticked, func(l *list) bool { return completed[l.name] })
}

// rank fills d.Moved with the lists that made progress, the likeliest to be continued first: open lists with a new
// tick, then lists that grew (partly done before untouched), then finished lists. It also sets d.Finished.
func (d *diff) rank() {
	d.grown = slices.DeleteFunc(d.grown, (*list).isOver)
	moveToEnd(d.grown, func(l *list) bool { return l.Done == 0 })
	d.moved = slices.Concat(d.ticked, d.grown)
	moveToEnd(d.moved, (*list).isOver)
	for _, l := range d.moved {
		d.Moved = append(d.Moved, l.name)
		if l.isOver() {
			d.Finished = l.name
		}
	}
}

// moveToEnd puts some of the lists behind the others, and otherwise keeps their order.
func moveToEnd(lists []*list, isLast func(*list) bool) {
	last := seq.Filter(lists, isLast)
	first := slices.DeleteFunc(lists, isLast)
	copy(lists[len(first):], last)
}
