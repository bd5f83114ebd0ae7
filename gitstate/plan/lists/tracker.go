package lists

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
)

// A Tracker is a tool whose tasks have a status in place of a box. One of its
// files may hold several lists, and one list may fill a folder.
type Tracker struct {
	// Home shows that it is in use before it has a list, and Start is the command
	// that writes one.
	Home, Start string
	// Files are where it usually keeps its lists, and Watched has patterns for all
	// else that Read may look at.
	Files, Watched plan.Globs
	// Strays are where its files may lie that are read only if they are named.
	Strays plan.Globs
	// Read returns the lists in its usual places, and those that it knows among
	// some named files.
	Read func(root fs.FS, named []plan.File) ([]*Tracked, error)
}

// A Tracked is one version of a Tracker's list. It never changes.
type Tracked struct {
	Name string
	// Path is its file or folder, and Paths are all that it is kept in. Like those
	// of its doubts and boxes, they start at the top of the repository.
	Path  string
	Paths []string
	Boxes *box.List
	// Doubts are all but that of Boxes.Fault.
	Doubts []plan.Doubt
	// InOrder is set if each task needs those before it.
	InOrder bool

	// Done is the status that completes a task.
	Done string
	// Tick returns a copy of one file with that status at some boxes that lie in it.
	Tick func(file []byte, boxes []int) []byte

	// Text, if set, returns all that is written of a box.
	Text func(i int) (string, error)
	// Notes, if set, returns patterns for the file that describes a task, of which the
	// first that matches will do.
	Notes func(id string) plan.Globs
	// PointedAt, if set, names what makes this the tool's current list, or returns "".
	PointedAt func(*plan.Checkout) string
}

// usualTrackerFiles returns patterns for the usual files of all trackers.
func (f *format) usualTrackerFiles() (globs plan.Globs) {
	for _, tracker := range f.trackers {
		globs = append(globs, tracker.Files...)
	}
	return globs
}
