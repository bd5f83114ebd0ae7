package checkbox

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Parser finds the boxes in a file's text, which textfile.Decode has already decoded.
type Parser func(text []byte) *List

// File decodes a file and reads its boxes. A file that is not text has no boxes.
func (parse Parser) File(content []byte) *List {
	text, _ := textfile.Decode(content)
	return parse(text)
}

// OpenIn looks up some of l's boxes in another copy of the list, such as the working tree's. It returns the
// indexes, in that copy, of the boxes that are not ticked there.
func (l *List) OpenIn(copied *List, boxes []int) (open []int) {
	later := Match(l, copied)
	for _, j := range boxes {
		if i := later[j]; i != None && !copied.IsDone(i) {
			open = append(open, i)
		}
	}
	slices.Sort(open)
	return slices.Compact(open)
}

// Tick returns file, the Markdown that l was parsed from, with the boxes at these indexes ticked.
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

// WithMark replaces the character between a line's first brackets: "- [ ] A" and 'x' give "- [x] A".
func WithMark(line string, mark byte) string {
	before, after, _ := strings.Cut(line, "[")
	_, after, _ = strings.Cut(after, "]")
	return before + "[" + string(mark) + "]" + after
}

// ChangeLines edits some lines of a file, and keeps every other byte. changes maps a line's number, counted from
// 0, to the function that rewrites the line.
func ChangeLines(file []byte, changes map[int]func(line string) string) []byte {
	if len(changes) == 0 {
		return file
	}
	return plan.Rewrite(file, func(text []byte) []byte {
		lines := strings.Split(string(text), "\n")
		for i, change := range changes {
			lines[i] = change(lines[i])
		}
		return []byte(strings.Join(lines, "\n"))
	})
}

// Align prepares three versions of a Markdown list for git's line merge. It decides whether each box ends up
// ticked, and writes that into all three. So ticks on neighbouring lines, or a tick and a rewording, do not
// conflict.
func (parse Parser) Align(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	was, mine, other := parse.File(base), parse.File(ours), parse.File(theirs)
	inOurs, inTheirs := Match(was, mine), Match(was, other)
	baseMarks := slices.Clone(was.marks)
	ourMarks := slices.Clone(mine.marks)
	theirMarks := slices.Clone(other.marks)
	for j, old := range was.marks {
		o, t := inOurs[j], inTheirs[j]
		if o == None || t == None {
			continue // one side deleted the box, so leave the line to git's merge
		}
		merged := mine.marks[o]
		if merged == old || other.marks[t] != old && !IsTick(merged) {
			merged = other.marks[t]
		}
		baseMarks[j], ourMarks[o], theirMarks[t] = merged, merged, merged
	}
	return was.write(base, baseMarks), mine.write(ours, ourMarks), other.write(theirs, theirMarks)
}
