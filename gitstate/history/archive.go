package history

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// ArchiveFile is the archive's name in a planning directory.
	ArchiveFile  = "iteration-history.md"
	archiveTitle = "# Iteration History"

	overflowHeading = "Overflow - "
	boundaryHeading = " Boundary - "
)

// An Archive is the text of iteration-history.md, the file that old rows move to. The file can be
// large and most commits have no use for it, so it is read only when needed.
type Archive struct {
	// source is an id for the file's content, such as its blob hash. An edited copy keeps the id of its original.
	source string
	read   func() []byte
	memo   Memo
	// original is the archive as it was read, if this Archive is a copy with rows renumbered or removed.
	original *Archive

	parsed bool
	rows   []Row
	// lines[i] is the line of the text that holds rows[i].
	lines []int
	// counts says how often the archive has each row. It is filled on first use.
	counts map[rowKey]int
	// reach caches the highest row number and the latest time. It is nil until first needed.
	reach *Reach
}

// A Reach is the highest number and the latest Unix time of an archive's rows. A row with a
// higher number and a later time is not in the archive.
type Reach struct {
	Highest int
	Latest  int64
}

// A Memo caches an archive's highest row number and latest time under a key. It calls measure only for a new key.
type Memo func(key string, measure func() Reach) Reach

// NewArchive returns an archive whose text is read on first use. Archives with the same id must have the same
// text. memo may be nil; otherwise id is its cache key, and must be a git object's hash. The zero Archive stands
// for a file that does not exist.
func NewArchive(id string, read func() []byte, memo Memo) *Archive {
	return &Archive{source: id, read: sync.OnceValue(read), memo: memo}
}

func archiveOf(text []byte) *Archive {
	return &Archive{read: func() []byte { return text }}
}

func (a *Archive) text() []byte {
	if a.read == nil {
		return nil
	}
	return a.read()
}

// Rows returns the archive's rows in the order of its text.
func (a *Archive) Rows() []Row {
	if !a.parsed {
		a.parsed = true
		a.rows, a.lines = parseArchive(markdown.Parse(a.text()))
	}
	return a.rows
}

// parseArchive returns an archive's rows and their line numbers. It skips all other text, which
// people may have added.
func parseArchive(doc *markdown.Doc) (rows []Row, lines []int) {
	headings, section := doc.Headings, ""
	for i, line := range doc.Lines {
		if len(headings) > 0 && headings[0].Line == i {
			section, headings = headings[0].Text, headings[1:]
		}
		if line.Literal || !strings.Contains(line.Text, "|") {
			continue
		}
		if row, err := ParseRow(line.Text); err == nil {
			row.section = cmp.Or(section, "Archive")
			rows = append(rows, row)
			lines = append(lines, i)
		}
	}
	return rows, lines
}

// Reach returns the highest number and the latest time of the archive's rows. It reads the text only if they are
// not cached.
func (a *Archive) Reach() Reach {
	if a.reach == nil && a.memo != nil {
		a.reach = new(a.memo(a.source+"-reach", a.measure))
	} else if a.reach == nil {
		a.reach = new(a.measure())
	}
	return *a.reach
}

func (a *Archive) measure() (reach Reach) {
	for _, row := range a.Rows() {
		reach = Reach{max(reach.Highest, row.N), max(reach.Latest, row.Time.Unix())}
	}
	return reach
}

// isSame reports whether two archives are known to be alike without reading them.
func (a *Archive) isSame(other *Archive) bool {
	return a == other || a.source == other.source && a.original == nil && other.original == nil
}

// count returns how many of the archive's rows are the same as row.
func (a *Archive) count(row Row) int {
	if !a.mayHold([]Row{row}) {
		return 0
	}
	if a.counts == nil {
		a.counts = countAlike(a.Rows())
	}
	return a.counts[row.key()]
}

// mayHold reports whether the archive may have one of these rows or their numbers. It looks only at the archive's
// highest number and latest time, which are usually cached.
func (a *Archive) mayHold(rows []Row) bool {
	return slices.ContainsFunc(rows, func(row Row) bool {
		reach := a.Reach()
		return row.N > 0 && row.N <= reach.Highest || row.Time.Unix() <= reach.Latest
	})
}

// renumbered returns a copy of the archive in which row i has the number numbers[i]. A row whose
// new number is 0 is taken out.
func (a *Archive) renumbered(numbers []int) *Archive {
	if slices.EqualFunc(a.Rows(), numbers, func(row Row, n int) bool { return row.N == n }) {
		return a
	}
	edit := markdown.Parse(a.text()).Edit()
	for i, row := range a.rows {
		switch line := a.lines[i]; numbers[i] {
		case row.N:
		case 0:
			edit.Replace(line, line+1)
		default:
			row.N = numbers[i]
			edit.Replace(line, line+1, row.String())
		}
	}
	text := edit.Bytes()
	if slices.Contains(numbers, 0) {
		text = withoutEmptySections(text)
	}
	edited := archiveOf(text)
	edited.source, edited.original = a.source, cmp.Or(a.original, a)
	return edited
}

// withoutEmptySections takes out each "Boundary" or "Overflow" section that has no rows left.
func withoutEmptySections(text []byte) []byte {
	doc := markdown.Parse(text)
	edit := doc.Edit()
	for _, heading := range doc.Headings {
		from, to := heading.Line, heading.End
		if slices.ContainsFunc(doc.Text(from, to), func(line string) bool { return !isScaffolding(line) }) {
			continue
		}
		for from > 0 && doc.Lines[from-1].Blank() {
			from--
		}
		for doc.Lines[to-1].Blank() {
			to--
		}
		edit.Replace(from, to)
	}
	return edit.Bytes()
}

// isScaffolding reports whether a line is one that gsd-state writes around the archive's rows,
// such as a section's heading or a table's header.
func isScaffolding(line string) bool {
	heading, isHeading := strings.CutPrefix(line, "## ")
	isOurs := strings.HasPrefix(heading, overflowHeading) || strings.HasPrefix(heading, "Phase ") && strings.Contains(heading, boundaryHeading)
	return isHeading && isOurs || strings.TrimSpace(line) == "" || IsHeader(line) || markdown.IsIgnoreComment(line)
}

// appendSections returns an archive's text with rows added at the end, each under the heading in
// its section field. The rows must be oldest first.
func appendSections(text []byte, rows []Row) []byte {
	if len(rows) == 0 {
		return text
	}
	var lines []string
	if len(bytes.TrimSpace(text)) == 0 {
		lines = append(lines, archiveTitle)
	}
	for len(rows) > 0 {
		end := slices.IndexFunc(rows, func(row Row) bool { return row.section != rows[0].section })
		if end < 0 {
			end = len(rows)
		}
		lines = append(lines, "", "## "+rows[0].section, "", markdown.IgnoreStart)
		lines = append(lines, Table(newestFirst(rows[:end]))...)
		lines = append(lines, "", markdown.IgnoreEnd)
		rows = rows[end:]
	}
	return markdown.Append(text, lines...)
}
