package plan

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
)

// compare reads only the lists that differ. It looks into the archive too, since
// the commit that ticks a list's last box often archives it.
func (f *taskLists) compare(before, after *Tree, adopting bool) (Change, error) {
	earlier, wasLists := before.format.(*taskLists)
	if !wasLists {
		earlier = &taskLists{places: f.places, root: before.source.Root, up: f.up, cache: f.cache}
	}
	changes, err := f.changes(earlier, before, after)
	if err != nil {
		return Change{}, err
	}
	var change Change
	for _, c := range changes {
		if c.is != nil && c.is.isOpen() {
			change.Touched = append(change.Touched, c.is.name)
		}
	}
	var d boxDiff
	if adopting {
		d.addAll(slices.DeleteFunc(slices.Clone(changes), func(c listChange) bool { return c.was == nil }), boxesOf)
	} else {
		d.addAll(changes, boxesOf)
	}
	change.Completed = d.finish().Completed
	var worked, touched []*list
	for i, p := range change.Completed {
		if i > 0 && p.ID.Phase == change.Completed[i-1].ID.Phase {
			continue
		}
		if phase := after.phases[p.ID.Phase]; phase != nil && phase.list.isOpen() {
			worked = append(worked, phase.list)
		} else {
			change.Finished = p.ID.Phase
		}
	}
	for _, n := range change.Touched {
		touched = append(touched, after.phases[n].list)
	}
	if len(worked) > 0 {
		change.Anchor = worked[0].name
	} else if len(touched) > 0 {
		change.Anchor = likeliest(touched).name
	}
	return change, cmp.Or(f.err, earlier.err)
}

func boxesOf(l *list) []box { return l.text().boxes }

// changes returns the lists whose files differ, or that have marks of their own.
func (f *taskLists) changes(earlier *taskLists, before, after *Tree) (changes []listChange, err error) {
	olds, news := listsByFile(before), listsByFile(after)
	seen := map[string]bool{}
	versionOf := func(owner *taskLists, known map[string]*list, file string, entry fs.DirEntry) *list {
		if entry == nil || known[file] != nil {
			return known[file]
		}
		l, _ := owner.listAt(file, entry)
		return l
	}
	if earlier != f {
		err = f.places.All().diff(earlier.root, f.root, func(file string, was, is fs.DirEntry) {
			if seen[file] = true; !isOwnFile(file) {
				changes = append(changes, listChange{versionOf(earlier, olds, file, was), versionOf(f, news, file, is)})
			}
		})
	}
	for _, n := range after.numbers() {
		is := after.phases[n].list
		if was := olds[is.file]; !seen[is.file] && was != nil && !maps.Equal(was.marks, is.marks) {
			changes = append(changes, listChange{was, is})
		}
	}
	return changes, err
}

func listsByFile(t *Tree) map[string]*list {
	lists := make(map[string]*list, len(t.phases))
	for _, phase := range t.phases {
		if phase.list != nil {
			lists[phase.list.file] = phase.list
		}
	}
	return lists
}
