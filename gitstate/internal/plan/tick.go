package plan

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Tick returns a roadmap in which the boxes of these plans are ticked.
func Tick(content []byte, ids map[ID]bool) []byte {
	return parseRoadmap(content).withBoxes(content, func(p planLine) bool { return p.ticked || ids[p.id] })
}

// AlignTicks prepares three versions of a roadmap for a merge by lines. All get
// the boxes that the merge should have, so that neighbouring ticks do not conflict.
func AlignTicks(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	versions := [3]*roadmap{parseRoadmap(base), parseRoadmap(ours), parseRoadmap(theirs)}
	var ticked [3]map[ID]bool
	for i, version := range versions {
		ticked[i] = make(map[ID]bool, len(version.lines))
		for _, p := range version.lines {
			ticked[i][p.id] = p.ticked
		}
	}
	merged := func(p planLine) bool {
		was, inBase := ticked[0][p.id]
		mine, inOurs := ticked[1][p.id]
		other, inTheirs := ticked[2][p.id]
		// A line that a side has added or deleted is for git to judge.
		if !inBase || !inOurs || !inTheirs {
			return p.ticked
		}
		if mine == was {
			return other
		}
		return mine
	}
	return versions[0].withBoxes(base, merged), versions[1].withBoxes(ours, merged), versions[2].withBoxes(theirs, merged)
}

// withBoxes returns the roadmap's content with the boxes ticked or cleared.
func (r *roadmap) withBoxes(content []byte, ticked func(planLine) bool) []byte {
	changes := map[int]func(string) string{}
	for _, p := range r.lines {
		if want := ticked(p); want != p.ticked {
			changes[p.line] = func(line string) string { return withBox(line, want) }
		}
	}
	return changeLines(content, changes)
}

func withBox(line string, ticked bool) string {
	if ticked {
		return withMark(line, 'x')
	}
	return withMark(line, ' ')
}

func withMark(line string, mark byte) string {
	before, after, _ := strings.Cut(line, "[")
	_, after, _ = strings.Cut(after, "]")
	return before + "[" + string(mark) + "]" + after
}

// changeLines changes some lines of a file, by number from 0, and no other byte.
// A file that could not be saved as it was stays as it is.
func changeLines(file []byte, changes map[int]func(line string) string) []byte {
	if len(changes) == 0 {
		return file
	}
	changed, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) {
		lines := strings.Split(string(text), "\n")
		for i, change := range changes {
			lines[i] = change(lines[i])
		}
		return []byte(strings.Join(lines, "\n")), nil
	})
	if err != nil {
		return file
	}
	return changed
}
