// Package formats lists the formats of plans that gsd-state reads. Each has a folder below this one.
package formats

import (
	"io/fs"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/gsd"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/markdownlist"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/ralph"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/trackers"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// All returns every plan format. The formats keep what they parse in cache.
func All(cache *plan.Cache) plan.Formats {
	return plan.Formats{gsd.New(cache), allLists(cache)}
}

func allLists(cache *plan.Cache) *lists.Format {
	return lists.New(cache, trackers.All(cache), markdownlist.Kind, ralph.Kind)
}

// PatternsIn returns the patterns to add to the `tasks` setting for the tools, such as Spec Kit, that were set up
// in the subfolder dir.
func PatternsIn(root fs.FS, dir string) (plan.Globs, error) {
	return allLists(nil).PatternsIn(root, dir)
}

// Roadmap is the file of a planning directory that lays out its phases.
const Roadmap = gsd.RoadmapFile

// AlignList writes each task's merged tick or status into all three versions of a file, so that git's line merge
// finds no conflict in them.
func AlignList(name string, base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	return BoxesOf(name).Align(trackers.Align(name, base, ours, theirs))
}

// BoxesOf returns the parser for a file's boxes. It goes by the name alone, since git gives a merge driver no
// other hint.
func BoxesOf(name string) checkbox.Parser {
	if name == Roadmap {
		return gsd.Boxes
	}
	return checkbox.Parse
}
