package trackers

import (
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// Align prepares three versions of a tracker's file for git's merge by lines. It gives each task
// its merged status in all three, so that statuses on neighbouring lines do not conflict. If both
// sides changed a status, "done" wins over work that is under way. Other files are returned
// unchanged.
func Align(name string, base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	for _, o := range []*oneFile{bmad, taskmaster} {
		if !o.isNamed(name) {
			continue
		}
		was, mine, other := o.version(name, base), o.version(name, ours), o.version(name, theirs)
		for list, old := range was.sheets {
			our, their := mine.sheets[list], other.sheets[list]
			if our == nil || their == nil {
				continue
			}
			inOurs, inTheirs := checkbox.Match(old.Boxes, our.Boxes), checkbox.Match(old.Boxes, their.Boxes)
			for j, oldTask := range old.tasks {
				if inOurs[j] == checkbox.None || inTheirs[j] == checkbox.None {
					continue // one side deleted the task, so leave it to git's merge
				}
				ourTask, theirTask := our.tasks[inOurs[j]], their.tasks[inTheirs[j]]
				if status := mergedStatus(oldTask, ourTask, theirTask, old.Done); plainWord().MatchString(status) {
					was.set(oldTask, status)
					mine.set(ourTask, status)
					other.set(theirTask, status)
				}
			}
		}
		return withStatuses(base, was.statuses), withStatuses(ours, mine.statuses), withStatuses(theirs, other.statuses)
	}
	return base, ours, theirs
}

// mergedStatus returns the status that a task should have after a merge. It returns "" if the two
// sides disagree, so that git shows a conflict.
func mergedStatus(old, ours, theirs *task, doneStatus string) string {
	switch {
	case theirs.status == old.status, ours.status == theirs.status:
		return ours.status
	case ours.status == old.status:
		return theirs.status
	case ours.status == doneStatus && theirs.state == ready, theirs.status == doneStatus && ours.state == ready:
		return doneStatus
	}
	return ""
}

// plainWord matches a status that can be written as it is, in YAML and in JSON.
var plainWord = lazyregexp.New(`^[A-Za-z][\w-]*$`)

// A version is one side of a merge: its lists by name, and the statuses that are to be written into
// it.
type version struct {
	sheets   map[string]*sheet
	statuses map[span]string
}

func (o *oneFile) version(name string, content []byte) version {
	v := version{map[string]*sheet{}, map[span]string{}}
	sheets, _ := o.sheets(name, content) // an unreadable version has no lists, so it is merged as it is
	for _, s := range sheets {
		v.sheets[s.Name] = s
	}
	return v
}

func (v version) set(t *task, status string) {
	if t.status != status {
		v.statuses[t.value] = status
	}
}
