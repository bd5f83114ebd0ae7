package markdown

import "strings"

// The formatter prettier changes nothing between these two comments.
const (
	IgnoreStart = "<!-- prettier-ignore-start -->"
	IgnoreEnd   = "<!-- prettier-ignore-end -->"
)

// IsIgnoreComment reports whether a line is IgnoreStart or IgnoreEnd.
func IsIgnoreComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == IgnoreStart || line == IgnoreEnd
}

// Ignored returns the document with prettier-ignore comments around a region, so that the formatter leaves it
// alone. It adds only the missing comments. They cannot nest, so if one is inside the region, the lines above and
// below it each get a pair.
func (d *Doc) Ignored(region Region) []byte {
	edit := d.Edit()
	from, started := 0, false
	for to := 0; from <= region.End; to++ {
		atEnd := to == len(d.Lines)
		if !atEnd && (d.Lines[to].Literal || !IsIgnoreComment(d.Lines[to].Text)) {
			continue
		}
		// The lines [from, to) have no prettier-ignore comment. Those in the region need a start comment above
		// them and an end comment below, unless the neighbouring comments already are of those kinds.
		ends := !atEnd && strings.Contains(d.Lines[to].Text, IgnoreEnd)
		first, last := d.trimToProse(max(from, region.Start), min(to-1, region.End))
		if first <= last && !started {
			edit.Insert(first, append(d.gapBeside(first-1), IgnoreStart)...)
		}
		if first <= last && !ends {
			edit.Insert(last+1, append(d.gapBeside(last), IgnoreEnd)...)
			edit.Insert(last+1, d.gapBeside(last+1)...)
		}
		from, started = to+1, !ends
	}
	return edit.Bytes()
}

// trimToProse narrows a range of lines until it neither starts nor ends with a blank line or
// with code, since no comment can go in code.
func (d *Doc) trimToProse(first, last int) (int, int) {
	for first <= last && (d.Lines[first].Blank() || d.Lines[first].Literal) {
		first++
	}
	for first <= last && (d.Lines[last].Blank() || d.Lines[last].Literal) {
		last--
	}
	return first, last
}

// gapBeside returns the blank line that prettier wants between a line and a comment next to it,
// or nil if prettier wants none.
func (d *Doc) gapBeside(line int) []string {
	if line < 0 || line >= len(d.Lines) || d.Lines[line].Blank() || strings.HasPrefix(d.Lines[line].Text, "<!--") {
		return nil
	}
	return []string{""}
}
