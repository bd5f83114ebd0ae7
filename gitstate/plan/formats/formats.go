// Package formats lists the ways to keep plans that gsd-state reads.
package formats

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/gsd"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/gitstate/plan/stories"
	"github.com/gsd-state/gsd-state/gitstate/plan/tasks"
	"github.com/gsd-state/gsd-state/gitstate/plan/trackers"
)

// All returns the formats, which remember what they read in a cache.
func All(cache *plan.Cache) plan.Formats {
	return plan.Formats{gsd.New(cache), lists.New(cache, trackers.All(cache), tasks.Kind, stories.Kind)}
}

// PatternsIn is lists.PatternsIn for all the tools.
func PatternsIn(root fs.FS, dir string) (plan.Globs, error) {
	return lists.PatternsIn(root, dir, trackers.All(nil), tasks.Kind, stories.Kind)
}

// Roadmap is the file of a planning directory that lays out its phases.
const Roadmap = gsd.RoadmapFile

// AlignList prepares three versions of a task list of some name for a merge by lines.
func AlignList(name string, base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	return BoxesOf(name).Align(trackers.Align(name, base, ours, theirs))
}

// BoxesOf returns what finds the boxes in a file of some name. A merge has only
// the file, and no project to ask.
func BoxesOf(name string) box.Parser {
	if name == Roadmap {
		return gsd.Boxes
	}
	return box.Parse
}
