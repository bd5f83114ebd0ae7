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

// All returns the formats, which remember what they read in a cache.
func All(cache *plan.Cache) plan.Formats {
	return plan.Formats{gsd.New(cache), allLists(cache)}
}

func allLists(cache *plan.Cache) *lists.Format {
	return lists.New(cache, trackers.All(cache), markdownlist.Kind, ralph.Kind)
}

// PatternsIn returns the patterns to add to the settings for the tools that were set up in a
// subfolder of the repository.
func PatternsIn(root fs.FS, dir string) (plan.Globs, error) {
	return allLists(nil).PatternsIn(root, dir)
}

// Roadmap is the file of a planning directory that lays out its phases.
const Roadmap = gsd.RoadmapFile

// AlignList prepares three versions of a task list or a tracker's file for git's merge by lines.
func AlignList(name string, base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	return BoxesOf(name).Align(trackers.Align(name, base, ours, theirs))
}

// BoxesOf chooses the parser for a file by the file's name alone, since that is all that git tells
// a merge driver.
func BoxesOf(name string) checkbox.Parser {
	if name == Roadmap {
		return gsd.Boxes
	}
	return checkbox.Parse
}
