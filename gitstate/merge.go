package gitstate

import (
	"bytes"
	"path"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/gitstate/statefile/merge"
)

// Merge is the git merge driver for STATE.md, the history's archive, a roadmap or a task list; name is the file's
// path. It merges people's text as git would, and resolves git's conflicts unless both sides rewrote or moved the
// same text.
func Merge(name string, base, ours, theirs []byte, markerSize int) (merged []byte, conflicted bool, err error) {
	files := versions{base, ours, theirs, markerSize}
	switch name = path.Base(name); {
	case name == history.ArchiveFile:
		merged = history.MergeArchives(base, ours, theirs, func(base, ours, theirs []byte) []byte {
			var text []byte
			text, conflicted, err = git.MergeText(base, ours, theirs, markerSize)
			return text
		})
		return merged, conflicted, err
	case max(len(base), len(ours), len(theirs)) > project.MaxState:
		return files.merge()
	case name == formats.Roadmap:
		return files.merge(formats.BoxesOf(name).Align, merge.Roadmap)
	case !strings.EqualFold(name, statefile.Name) && !statefile.MayHaveRegions(ours):
		return files.merge(func(base, ours, theirs []byte) (_, _, _ []byte) { return formats.AlignList(name, base, ours, theirs) })
	}
	// A merge by lines would give wrong counts and row numbers, so the lines that
	// gsd-state writes are made equal in all three versions first.
	merged, conflicted, err = files.aligned(statefile.Align).merge(statefile.AlignProse)
	if err != nil {
		return nil, false, err
	}
	if !conflicted {
		return merged, false, nil
	}
	plain, stillConflicted, err := files.merge()
	if err != nil {
		return nil, false, err
	}
	if stillConflicted {
		return merged, true, nil
	}
	return plain, false, nil
}

// An aligner prevents some conflicts, by making the same change in all three versions, such as
// ticking a box that one side has ticked.
type aligner func(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte)

// versions are the three versions of a file that a merge starts from.
type versions struct {
	base, ours, theirs []byte
	markerSize         int
}

func (v versions) aligned(align aligner) versions {
	v.base, v.ours, v.theirs = align(v.base, v.ours, v.theirs)
	return v
}

// merge has git merge the three versions by lines. While there is a conflict, it edits the versions with the next
// of aligners and merges again. It keeps the conflict if the retry would duplicate a line.
func (v versions) merge(aligners ...aligner) (merged []byte, conflicted bool, err error) {
	merged, conflicted, err = git.MergeText(v.base, v.ours, v.theirs, v.markerSize)
	if err != nil {
		return nil, false, err
	}
	aligned := v
	for _, align := range aligners {
		if !conflicted {
			break
		}
		aligned = aligned.aligned(align)
		text, stillConflicted, err := aligned.merge()
		if err != nil {
			return nil, false, err
		}
		if merge.Doubles(v.base, v.ours, v.theirs, withoutConflicts(text, v.markerSize)) {
			break
		}
		merged, conflicted = text, stillConflicted
	}
	return merged, conflicted, err
}

// withoutConflicts returns the lines of a merge that are outside conflict markers.
func withoutConflicts(text []byte, markerSize int) (settled []byte) {
	opens := strings.Repeat("<", markerSize) + " "
	closes := strings.Repeat(">", markerSize) + " "
	inConflict := false
	for line := range bytes.Lines(text) {
		switch {
		case bytes.HasPrefix(line, []byte(opens)):
			inConflict = true
		case bytes.HasPrefix(line, []byte(closes)):
			inConflict = false
		case !inConflict:
			settled = append(settled, line...)
		}
	}
	return settled
}
