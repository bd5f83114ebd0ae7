package gitstate

import (
	"path"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/merge"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// Merge is the merge driver for the STATE.md, archive, roadmap or task list at a path.
// Only text that both sides rewrote conflicts.
func Merge(name string, base, ours, theirs []byte, markerSize int) (merged []byte, conflicted bool, err error) {
	byLines := func(base, ours, theirs []byte) []byte {
		var text []byte
		text, conflicted, err = git.MergeText(base, ours, theirs, markerSize)
		return text
	}
	switch {
	case path.Base(name) == history.ArchiveFile:
		merged = history.MergeArchives(base, ours, theirs, byLines)
	case max(len(base), len(ours), len(theirs)) > project.MaxState:
		merged = byLines(base, ours, theirs)
	case path.Base(name) == plan.RoadmapFile:
		base, ours, theirs = plan.AlignTicks(base, ours, theirs)
		if merged = byLines(base, ours, theirs); conflicted {
			merged = byLines(merge.Roadmap(base, ours, theirs))
		}
	case !strings.EqualFold(path.Base(name), statefile.Name) && !statefile.MayHaveRegions(ours) && plan.HasBoxes(ours):
		merged = byLines(plan.AlignMarks(base, ours, theirs))
	default:
		base, ours, theirs = statefile.Align(base, ours, theirs)
		if merged = byLines(base, ours, theirs); conflicted {
			merged = byLines(statefile.AlignProse(base, ours, theirs))
		}
	}
	return merged, conflicted, err
}
