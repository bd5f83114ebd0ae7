package history

import (
	"slices"
	"strings"
)

// MergeTables is the three-way merge of history tables, for the merge driver. The rows of our
// side keep their numbers. It returns the rows newest first.
func MergeTables(base, ours, theirs []Row) []Row {
	base, ours, theirs = oldestFirst(base), oldestFirst(ours), oldestFirst(theirs)
	// If their side lacks the merge base's oldest rows, it has archived them, so they leave the merged table. Any
	// other row that their side lacks was reverted or dropped there, and is kept.
	kept := pairSame(base, theirs).partner
	rotated := base[:max(0, slices.IndexFunc(kept, func(partner int) bool { return partner >= 0 }))]

	highest := 0
	if len(ours) > 0 {
		highest = ours[len(ours)-1].N
	}
	incoming := without(without(theirs, base), without(ours, base))
	// If their side adds rows numbered below all of ours and the merge base's, a revert has brought those rows
	// back from the archive, and they keep their numbers.
	restored := 0
	for restored < len(incoming) && len(base) > 0 && len(ours) > 0 && incoming[restored].N < min(base[0].N, ours[0].N) {
		restored++
	}
	return newestFirst(slices.Concat(incoming[:restored], without(ours, rotated), numberAbove(highest, incoming[restored:])))
}

// numberAbove gives rows, which are oldest first, the numbers after highest.
func numberAbove(highest int, rows []Row) []Row {
	for i := range rows {
		highest++
		rows[i].N = highest
	}
	return rows
}

// MergeArchives is the three-way merge of archives. The rows of our side keep their numbers. If both sides changed
// the prose around the rows too, it puts the merged rows into all three versions, and calls merge to merge the
// prose.
func MergeArchives(base, ours, theirs []byte, merge func(base, ours, theirs []byte) []byte) []byte {
	old, our, their := archiveOf(base), archiveOf(ours), archiveOf(theirs)
	rows := without(our.Rows(), without(old.Rows(), their.Rows()))
	incoming := oldestFirst(without(without(their.Rows(), old.Rows()), without(our.Rows(), old.Rows())))
	highest, taken := 0, map[int]bool{}
	for _, row := range rows {
		highest, taken[row.N] = max(highest, row.N), true
	}
	if slices.ContainsFunc(incoming, func(row Row) bool { return taken[row.N] }) {
		incoming = numberAbove(highest, incoming)
	}
	rows = append(rows, incoming...)

	switch prose := old.prose(); {
	case slices.Equal(prose, their.prose()):
		return our.withRows(rows)
	case slices.Equal(prose, our.prose()):
		return their.withRows(rows)
	}
	return merge(old.withRows(rows), our.withRows(rows), their.withRows(rows))
}

// withRows returns the archive's text, edited to have exactly these rows.
func (a *Archive) withRows(rows []Row) []byte {
	pairs := pairSame(rows, a.Rows())
	numbers := make([]int, len(a.Rows()))
	for i, j := range pairs.partner {
		if j >= 0 {
			numbers[j] = rows[i].N
		}
	}
	return appendSections(a.renumbered(numbers).text(), pairs.unpaired())
}

// prose returns the archive's lines that gsd-state did not write.
func (a *Archive) prose() (lines []string) {
	a.Rows() // fills a.lines
	number := 0
	for line := range strings.Lines(string(a.text())) {
		_, isRow := slices.BinarySearch(a.lines, number)
		line = strings.TrimSpace(line)
		if !isRow && !isScaffolding(line) && line != archiveTitle {
			lines = append(lines, line)
		}
		number++
	}
	return lines
}
