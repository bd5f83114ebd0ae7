package box

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Parser reads the boxes of a text, as textfile.Decode gives it.
type Parser func(text []byte) *List

// File reads the boxes of a file. One that is not text has none.
func (parse Parser) File(content []byte) *List {
	text, _ := textfile.Decode(content)
	return parse(text)
}

// OpenIn returns where some boxes of a list are in another copy of it, if they
// are there and not ticked.
func (l *List) OpenIn(copied *List, boxes []int) (open []int) {
	wanted := make([]bool, len(l.Boxes))
	for _, j := range boxes {
		wanted[j] = true
	}
	for i, j := range Match(l, copied) {
		if j != None && wanted[j] && !copied.IsDone(i) {
			open = append(open, i)
		}
	}
	return open
}

// Tick returns the Markdown file that the list was read from, with some boxes ticked.
func (l *List) Tick(file []byte, boxes []int) []byte { return l.write(file, l.WithTicks(boxes).marks) }

func (l *List) write(file, marks []byte) []byte {
	changes := map[int]func(string) string{}
	for i, mark := range marks {
		if mark != l.marks[i] {
			changes[l.Boxes[i].Line] = func(line string) string { return WithMark(line, mark) }
		}
	}
	return ChangeLines(file, changes)
}

// WithMark returns the line of a box with another mark.
func WithMark(line string, mark byte) string {
	before, after, _ := strings.Cut(line, "[")
	_, after, _ = strings.Cut(after, "]")
	return before + "[" + string(mark) + "]" + after
}

// ChangeLines changes some lines of a file, by number from 0, and no other byte.
// A file that could not be saved as it was stays as it is.
func ChangeLines(file []byte, changes map[int]func(line string) string) []byte {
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

// Align prepares three versions of a Markdown list for a merge by lines. All get
// the marks that the merge should have, so that neighbouring ticks, or a tick and
// a new wording, do not conflict.
func (parse Parser) Align(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	was, mine, other := parse.File(base), parse.File(ours), parse.File(theirs)
	inOurs, inTheirs := later(Match(was, mine), was), later(Match(was, other), was)
	baseMarks := slices.Clone(was.marks)
	ourMarks := slices.Clone(mine.marks)
	theirMarks := slices.Clone(other.marks)
	for j, old := range was.marks {
		o, t := inOurs[j], inTheirs[j]
		if o == None || t == None {
			continue // a box that a side has deleted is for git to judge
		}
		merged := mine.marks[o]
		if merged == old || other.marks[t] != old && !IsTick(merged) {
			merged = other.marks[t]
		}
		baseMarks[j], ourMarks[o], theirMarks[t] = merged, merged, merged
	}
	return was.write(base, baseMarks), mine.write(ours, ourMarks), other.write(theirs, theirMarks)
}

// later turns a Match around: it has the index in the later version for each
// box of the earlier.
func later(earlier []int, was *List) []int {
	indexes := nones(len(was.Boxes))
	for i, j := range earlier {
		if j != None {
			indexes[j] = i
		}
	}
	return indexes
}
