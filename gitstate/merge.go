package gitstate

import (
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// Merge is the merge driver for the STATE.md, archive or roadmap at a path.
// Rows are joined, owned text never conflicts, and prose is merged as git would.
func Merge(name string, base, ours, theirs []byte, markerSize int) (merged []byte, conflicted bool, err error) {
	if path.Base(name) != history.ArchiveFile {
		align := statefile.Align
		if path.Base(name) == plan.RoadmapFile {
			align = plan.AlignTicks
		}
		if max(len(base), len(ours), len(theirs)) <= project.MaxState {
			base, ours, theirs = align(base, ours, theirs)
		}
		return git.MergeText(base, ours, theirs, markerSize)
	}
	merged = history.MergeArchives(base, ours, theirs, func(base, ours, theirs []byte) []byte {
		var text []byte
		text, conflicted, err = git.MergeText(base, ours, theirs, markerSize)
		return text
	})
	return merged, conflicted, err
}
