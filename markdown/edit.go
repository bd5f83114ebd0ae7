package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// An Edit collects changes to a Doc. Line numbers always refer to the Doc as
// it was parsed, and the changed ranges must not overlap.
type Edit struct {
	doc     *Doc
	changes []change
}

type change struct {
	from, to int
	lines    []string
}

// Edit starts an edit of d.
func (d *Doc) Edit() *Edit { return &Edit{doc: d} }

// Replace replaces the document's lines in the range [from, to).
func (e *Edit) Replace(from, to int, lines ...string) {
	if !slices.Equal(e.doc.Text(from, to), lines) {
		e.changes = append(e.changes, change{from, to, lines})
	}
}

// Insert puts lines before the line at, after any inserted there earlier.
func (e *Edit) Insert(at int, lines ...string) { e.Replace(at, at, lines...) }

// Changed reports whether the edit changes anything.
func (e *Edit) Changed() bool { return len(e.changes) > 0 }

// Bytes returns the edited document. New lines take the document's line
// ending, and a document without a final one still has none.
func (e *Edit) Bytes() []byte {
	d := e.doc
	slices.SortStableFunc(e.changes, func(a, b change) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	unterminated := len(d.Lines) > 0 && !isTerminated(d.src, d.eol)

	out := make([]byte, 0, len(d.src)+1024)
	copied, ending := 0, ""
	for _, c := range e.changes {
		out = append(out, d.src[copied:max(copied, d.offset(c.from))]...)
		if unterminated && c.from == len(d.Lines) && copied < len(d.src) {
			out = append(out, d.eol...)
		}
		ending = d.eol
		if c.to == c.from+1 {
			ending = cmp.Or(d.ending(c.from), d.eol)
		}
		for _, line := range c.lines {
			out = append(append(out, line...), ending...)
		}
		copied = max(copied, d.offset(c.to))
	}
	if unterminated && copied == len(d.src) {
		return bytes.TrimSuffix(out, []byte(ending))
	}
	return append(out, d.src[copied:]...)
}

// ending returns a line's own line ending, or "" for a last line that has none.
func (d *Doc) ending(line int) string {
	ending := d.src[d.offset(line)+len(d.Lines[line].Text) : d.offset(line+1)]
	if !isTerminated(ending, d.eol) {
		return ""
	}
	return ending
}

// Append returns a document with lines added at its end, without parsing it.
func Append(src []byte, lines ...string) []byte {
	eol := lineEnding(src[max(0, len(src)-4096):])
	added := strings.Join(lines, eol) + eol
	if len(src) > 0 && !isTerminated(src, eol) {
		added = eol + added
	}
	return slices.Concat(src, []byte(added))
}
