package statefile

import (
	"bytes"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// hasIgnoreComments reports whether the file has a prettier-ignore-start comment.
func (f *File) hasIgnoreComments() bool { return bytes.Contains(f.src, []byte(markdown.IgnoreStart)) }

// withIgnoreComments returns the file with one pair of prettier-ignore comments around Current Position and the
// NEXT and HISTORY markers. Prettier would otherwise join the fields into one line, shrink the progress bar and
// add backslashes to rows.
func (f *File) withIgnoreComments() []byte {
	ours := markdown.Region{Start: len(f.doc.Lines), End: -1}
	position := markdown.Region{Start: f.position.Line, End: f.position.End - 1}
	for _, part := range []markdown.Region{position, f.next, f.history} {
		if part.End > part.Start {
			ours = markdown.Region{Start: min(ours.Start, part.Start), End: max(ours.End, part.End)}
		}
	}
	return f.doc.Ignored(ours)
}

var joinedFields = lazyregexp.New(`^((?:Phase|List): [^|]+?) ((?:Plan|Task): [^|]+?) (Status: [^|]+?) (Last activity: .+)$`)

// unjoined returns the file with a line for each field, if a formatter that wraps
// prose has run them together.
func (f *File) unjoined() *File {
	if f.fields[planField].found && f.fields[statusField].found && f.fields[activityField].found {
		return f
	}
	from := f.position.Body
	for from < f.position.End {
		to := from
		for to < f.position.End && isProse(f.doc.Lines[to]) {
			to++
		}
		paragraph := strings.Join(f.doc.Text(from, to), " ")
		match := joinedFields().FindStringSubmatch(paragraph)
		// Split a paragraph only if its labels are just Phase, Plan, Status and Last activity. A fifth label would
		// be a person's own field, and must not become part of Last activity.
		if match != nil && strings.Count(paragraph, ": ") == len(match[1:]) {
			edit := f.doc.Edit()
			edit.Replace(from, to, match[1:]...)
			return Parse(edit.Bytes())
		}
		from = to + 1
	}
	return f
}

func isProse(line markdown.Line) bool {
	return !line.Blank() && !line.Literal && !strings.ContainsAny(line.Text[:1], "<#")
}
