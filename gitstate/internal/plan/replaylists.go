package plan

import (
	"cmp"
	"maps"
	"slices"
)

// A ListsReplay is a Replay for task lists. Its paths are from the top of the
// repository.
type ListsReplay struct {
	read   func(id string) ([]byte, error)
	format *taskLists
	// open counts the open boxes of the lists that count.
	open     int
	archived map[string]Archived
}

// Archived is a list that has left the total.
type Archived struct {
	Name        Number
	Done, Total int
}

// Replay starts to follow a tree's lists from an empty repository. It returns
// nil if the tree has another Format.
func (t *Tree) Replay(read func(id string) ([]byte, error)) *ListsReplay {
	format, ok := t.format.(*taskLists)
	if !ok {
		return nil
	}
	return &ListsReplay{read: read, format: format, archived: map[string]Archived{}}
}

// Apply takes the next commit's changes.
func (r *ListsReplay) Apply(files []FileChange) (step Step, err error) {
	boxes := map[*list][]box{}
	version := func(file, id string, sign int) *list {
		if id == "" {
			return nil
		}
		content, readErr := r.read(id)
		if whyUnreadable(readErr) == "" {
			err = cmp.Or(err, readErr)
		}
		l, archived := r.format.listAt(file, nil)
		boxes[l] = parseList(content).boxes
		switch done, total := countBoxes(boxes[l]); {
		case !archived:
			r.open += sign * (total - done)
		case sign > 0:
			r.archived[file] = Archived{l.name, done, total}
		default:
			delete(r.archived, file)
		}
		return l
	}
	var changes []listChange
	all := r.format.places.All()
	for _, file := range files {
		if file.Old != file.New && all.Match(file.Path) && !isOwnFile(file.Path) {
			changes = append(changes, listChange{version(file.Path, file.Old, -1), version(file.Path, file.New, +1)})
		}
	}
	d := boxDiff{withWritten: true}
	d.addAll(changes, func(l *list) []box { return boxes[l] })
	step = d.finish()
	step.Open, step.Checklist = r.open, true
	return step, err
}

// Archived returns the lists that are in an archive by now.
func (r *ListsReplay) Archived() (archived []Archived) {
	for _, file := range slices.Sorted(maps.Keys(r.archived)) {
		archived = append(archived, r.archived[file])
	}
	return archived
}
