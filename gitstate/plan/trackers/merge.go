package trackers

import (
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// Align prepares three versions of a tracker's file for a merge by lines. All get
// the statuses that the merge should have, so that those of neighbouring tasks do
// not conflict. Where both sides changed one, "done" wins over work that is under way.
// The versions of any other file stay as they are.
func Align(name string, base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	for _, o := range []*oneFile{bmad, taskmaster} {
		if !o.isNamed(name) {
			continue
		}
		was := o.version(name, base)
		mine := o.version(name, ours)
		other := o.version(name, theirs)
		for list, s := range was.sheets {
			inOurs, inTheirs := mine.namesakes(list, s), other.namesakes(list, s)
			for j := range s.tasks {
				old, our, their := s.tasks[j], inOurs[j], inTheirs[j]
				if status, ok := mergedStatus(old, our, their, s.Done); ok {
					was.set(old, status)
					mine.set(our, status)
					other.set(their, status)
				}
			}
		}
		return withStatuses(base, was.statuses), withStatuses(ours, mine.statuses), withStatuses(theirs, other.statuses)
	}
	return base, ours, theirs
}

// mergedStatus returns the status that a task should have after a merge. It returns none,
// and git decides, if a side deleted the task or the two statuses cannot be reconciled.
func mergedStatus(old, ours, theirs *task, doneStatus string) (status string, ok bool) {
	var winner *task
	switch {
	case ours == nil || theirs == nil:
		return "", false
	case theirs.status == old.status, ours.status == theirs.status:
		winner = ours
	case ours.status == old.status:
		winner = theirs
	case ours.status == doneStatus && theirs.state == ready:
		winner = ours
	case theirs.status == doneStatus && ours.state == ready:
		winner = theirs
	default:
		return "", false
	}
	return winner.status, plainWord().MatchString(winner.status)
}

// plainWord matches a status that can be written as it is, in YAML and in JSON.
var plainWord = lazyregexp.New(`^[A-Za-z][\w-]*$`)

// A version is one side of a merge, and the statuses that it is to get.
type version struct {
	sheets   map[string]*sheet
	statuses map[span]string
}

func (o *oneFile) version(name string, content []byte) version {
	v := version{map[string]*sheet{}, map[span]string{}}
	sheets, _ := o.sheets(name, content) // one that cannot be read has none, so nothing is aligned
	for _, s := range sheets {
		v.sheets[s.Name] = s
	}
	return v
}

// namesakes returns this version's tasks by their index in an earlier version of a list.
func (v version) namesakes(list string, earlier *sheet) map[int]*task {
	tasks := map[int]*task{}
	s := v.sheets[list]
	if s == nil {
		return tasks
	}
	for i, j := range box.Match(earlier.Boxes, s.Boxes) {
		if j != box.None {
			tasks[j] = s.tasks[i]
		}
	}
	return tasks
}

func (v version) set(t *task, status string) {
	if t.status != status {
		v.statuses[t.value] = status
	}
}
