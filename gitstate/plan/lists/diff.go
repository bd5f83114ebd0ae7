package lists

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
)

// A listPair is a list before and after a change. Was is nil for a new list, and is for a
// removed one.
type listPair struct{ was, is *list }

// A diff gathers what one commit did to its lists.
type diff struct {
	plan.Diff
	// moved are the lists of Moved.
	moved []*list
	// ticked are the lists with a completion, and grown those with more open
	// boxes or more ticked steps.
	ticked, grown []*list
	// adopted are the lists that were added with their earlier ticks, which are no work of
	// this commit.
	adopted []*list
}

// Diff reads only the lists that differ. It looks into the archive too, since the
// commit that ticks a list's last box often archives it.
func (f *format) Diff(c plan.Versions) (plan.Diff, error) {
	d, err := f.diff(c)
	return d.Diff, err
}

func (f *format) diff(c plan.Versions) (d diff, failure error) {
	// Nothing is read from these sources after the diff, so their failures become its
	// error.
	c.Before.Failed = func(err error) { failure = errors.Join(failure, err) }
	c.After.Failed = c.Before.Failed
	changes, err := f.changes(c)
	if err != nil {
		return diff{}, err
	}
	d.Renumbered = map[plan.ID]plan.ID{}
	for _, change := range pairRenamed(changes) {
		// The ticks in a file that could not be read before are not the work of the commit
		// that repairs it.
		isMended := change.was != nil && change.was.Fault != "" && change.is != nil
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

// changes returns the lists whose files differ, or whose unwritten ticks do.
func (f *format) changes(c plan.Versions) (changes []listPair, err error) {
	before, beforeErr := f.open(c.Before)
	after, afterErr := f.open(c.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	before.places.named = after.places.named // both versions of a file are read one way
	changes = trackedChanges(before, after)
	seen := map[string]bool{}
	note := func(was, is plan.File) error {
		if file := max(was.Path, is.Path); before.isTrackerFile(file) || after.isTrackerFile(file) || foreignOwner(file) != "" {
			return nil
		}
		var pair listPair
		var wasErr, isErr error
		if was.Path != "" {
			pair.was, wasErr = before.listAt(was)
		}
		if is.Path != "" {
			pair.is, isErr = after.listAt(is)
		}
		if file := max(was.Path, is.Path); !isOwnFile(file) {
			changes = append(changes, pair)
			seen[file] = true
		}
		return errors.Join(wasErr, isErr)
	}
	if err := after.places.all().Diff(c.Before.Root, c.After.Root, note); err != nil {
		return nil, err
	}
	if maps.Equal(c.Before.Ticks, c.After.Ticks) {
		return changes, nil
	}
	for _, file := range after.files {
		if seen[file.Path] || before.isTrackerFile(file.Path) || foreignOwner(file.Path) != "" {
			continue
		}
		if err := note(file, file); err != nil {
			return nil, err
		}
		if last := changes[len(changes)-1]; len(last.was.unwritten)+len(last.is.unwritten) == 0 {
			changes = changes[:len(changes)-1]
		}
	}
	return changes, nil
}

func (l *list) isArchived() bool {
	return l != nil && l.tracked == nil && l.project.places.isArchived(l.file.Path)
}

// pairRenamed pairs a removed list with an added one that has its name or most of its
// titles. It also splits the pair of a file that now holds a different list.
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
	homes := homesOf(gone...)
	for i, c := range paired {
		if c.was == nil && len(gone) > 0 {
			home := homeOfMost(c.is.boxes(), homes)
			take(&paired[i], func(l *list) bool { return l == home })
		}
	}
	for _, l := range gone {
		paired = append(paired, listPair{was: l})
	}
	return paired
}

// homesOf returns, for each title of a box in some lists, the list that has it.
func homesOf(lists ...*list) map[string]*list {
	homes := map[string]*list{}
	for _, l := range lists {
		for _, b := range l.boxes().Boxes {
			homes[b.Title] = l
		}
	}
	return homes
}

// homeOfMost returns the list that has the titles of at least half of some boxes, or nil.
func homeOfMost(boxes *box.List, homes map[string]*list) *list {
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

// isRefilled reports whether a file holds another list than it did: most of its
// titles are new, and the old list was over or had another name.
func (c listPair) isRefilled() bool {
	if !c.is.kind.Refilled || c.was.Boxes == 0 {
		return false
	}
	if c.was.name != c.is.name {
		return c.hasOtherTasks()
	}
	titles := homesOf(c.was)
	isKept := func(b box.Box) bool { return titles[b.Title] != nil }
	return c.is.isOpen() && (!c.was.isOpen() || c.was.Boxes > 1) && !slices.ContainsFunc(c.is.boxes().Boxes, isKept)
}

// add compares two versions of a list.
func (d *diff) add(c listPair) {
	was, is := c.was.boxes(), c.is.boxes()
	boxes := box.Compare(was, is)
	hold := sync.OnceValue(c.hold)
	for k, p := range c.is.plans(is, boxes.Completed...) {
		if j := boxes.Earlier[boxes.Completed[k]]; j != box.None {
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

func (d *diff) addRenumbered(c listPair, was, is *box.List, boxes box.Diff) {
	for i, j := range boxes.Earlier {
		if j == box.None {
			continue
		}
		if other, taken := is.Index(was.Boxes[j].ID); taken && other != i {
			d.Renumbered[c.is.idOf(is, other)] = c.is.idOf(is, i)
		}
	}
}

// hold returns why the list was not for an agent before the change. The old version
// counts, so that an agent cannot lift the hold itself.
func (c listPair) hold() string {
	l := cmp.Or(c.was, c.is)
	tool, _ := l.project.toolOf(l.file.Path)
	return l.hold(tool)
}

// addCounted adds what starts or stops counting. The open boxes of an archived
// list do not count.
func (d *diff) addCounted(c listPair, was, is *box.List, boxes box.Diff) {
	switch {
	case c.was.isArchived() && c.is != nil && !c.is.isArchived():
		boxes.Added = append(boxes.Added, openOf(is, boxes.Added)...)
		boxes.Removed = nil
		boxes.Reopened = nil
	case c.was.isArchived():
		boxes.Added = slices.DeleteFunc(boxes.Added, is.IsOpen)
		boxes.Removed = nil
		boxes.Reopened = nil
	case c.is.isArchived():
		boxes.Added = slices.DeleteFunc(boxes.Added, is.IsOpen)
		for _, i := range openOf(is, nil) {
			if j := boxes.Earlier[i]; j != box.None && was.IsOpen(j) {
				boxes.Removed = append(boxes.Removed, j)
			}
		}
	}
	d.Added = append(d.Added, c.is.plans(is, boxes.Added...)...)
	d.Reopened = append(d.Reopened, c.was.plans(was, boxes.Reopened...)...)
	d.Removed = append(d.Removed, c.was.plans(was, boxes.Removed...)...)
}

// openOf returns the open boxes of a list, but for some sorted ones.
func openOf(boxes *box.List, except []int) (open []int) {
	for i := range boxes.Boxes {
		if _, excepted := slices.BinarySearch(except, i); boxes.IsOpen(i) && !excepted {
			open = append(open, i)
		}
	}
	return open
}

// dropMoved leaves out the boxes that only moved from one list to another.
func (d *diff) dropMoved() {
	type state struct {
		title string
		done  bool
	}
	left := map[state]int{}
	for _, p := range d.Removed {
		left[state{p.Title, p.Complete}]++
	}
	taken, arrived := map[state]int{}, map[plan.ID]bool{}
	d.Added = slices.DeleteFunc(d.Added, func(p plan.Plan) bool {
		s := state{p.Title, p.Complete}
		if taken[s] == left[s] {
			return false
		}
		taken[s], arrived[p.ID] = taken[s]+1, true
		return true
	})
	d.Removed = slices.DeleteFunc(d.Removed, func(p plan.Plan) bool {
		s := state{p.Title, p.Complete}
		taken[s]--
		return taken[s] >= 0
	})
	d.Completed = slices.DeleteFunc(d.Completed, func(p plan.Plan) bool { return arrived[p.ID] })
	completed := map[plan.Number]bool{}
	for _, p := range d.Completed {
		completed[p.ID.Phase] = true
	}
	d.ticked = slices.DeleteFunc(d.ticked, func(l *list) bool { return !completed[l.name] })
}

// rank orders the lists that moved: the open ones that were ticked, then those
// that grew, begun ones first, and last those that were finished.
func (d *diff) rank() {
	isOver := func(l *list) bool { return !l.isOpen() || l.isArchived() }
	d.grown = slices.DeleteFunc(d.grown, isOver)
	slices.SortStableFunc(d.grown, func(a, b *list) int { return min(b.Done, 1) - min(a.Done, 1) })
	d.moved = slices.Concat(d.ticked, d.grown)
	slices.SortStableFunc(d.moved, func(a, b *list) int { return falseFirst(isOver(a)) - falseFirst(isOver(b)) })
	for _, l := range d.moved {
		d.Moved = append(d.Moved, l.name)
		if isOver(l) {
			d.Finished = l.name
		}
	}
}

// falseFirst is a key to sort by.
func falseFirst(b bool) int {
	if b {
		return 1
	}
	return 0
}
