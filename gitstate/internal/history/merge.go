package history

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// MergeTables is the three-way merge of tables, for a merge driver. Ours keep
// their numbers. It returns the rows newest first.
func MergeTables(base, ours, theirs []Row) []Row {
	base, ours, theirs = oldestFirst(base), oldestFirst(ours), oldestFirst(theirs)
	// Rows gone from the old end were rotated, and arrive in the archive. Any
	// others were reverted or dropped, and stay.
	kept := newPairing(base, theirs).by(Row.numbered).by(Row.identity).partner
	rotated := base[:max(0, slices.IndexFunc(kept, func(partner int) bool { return partner >= 0 }))]

	highest := 0
	if len(ours) > 0 {
		highest = ours[len(ours)-1].N
	}
	incoming := without(without(theirs, base), without(ours, base))
	return newestFirst(slices.Concat(without(ours, rotated), numberAbove(highest, incoming)))
}

// numberAbove gives rows, which are oldest first, the numbers after highest.
func numberAbove(highest int, rows []Row) []Row {
	for i := range rows {
		highest++
		rows[i].N = highest
	}
	return rows
}

// MergeArchives is the three-way merge of archives. The sections that each
// side has added are appended, and merge gets the rest of the two texts.
func MergeArchives(base, ours, theirs []byte, merge func(ours, theirs []byte) []byte) []byte {
	old, _ := parseArchive(markdown.Parse(base))
	ours, ourRows := cutNewSections(ours, old)
	theirs, theirRows := cutNewSections(theirs, old)
	merged := merge(ours, theirs)

	present, _ := parseArchive(markdown.Parse(merged))
	ourRows = oldestFirst(newPairing(ourRows, present).by(Row.numbered).singles())
	present = append(present, ourRows...)
	theirRows = without(oldestFirst(theirRows), without(present, old))
	highest, taken := 0, map[int]bool{}
	for _, row := range present {
		highest, taken[row.N] = max(highest, row.N), true
	}
	if slices.ContainsFunc(theirRows, func(row Row) bool { return taken[row.N] }) {
		theirRows = numberAbove(highest, theirRows)
	}
	return appendSections(merged, append(ourRows, theirRows...))
}

// cutNewSections takes from the end of an archive the sections that hold only
// a table of rows that are not old.
func cutNewSections(text []byte, old []Row) (rest []byte, added []Row) {
	doc := markdown.Parse(text)
	rows, lines := parseArchive(doc)
	fresh := map[int]Row{}
	for i, partner := range newPairing(rows, old).by(Row.numbered).by(Row.identity).partner {
		if partner < 0 {
			fresh[lines[i]] = rows[i]
		}
	}
	end := len(doc.Lines)
	for _, heading := range slices.Backward(doc.Headings) {
		section, onlyFresh := freshRows(doc, heading.Body, end, fresh)
		if heading.Level != 2 || !onlyFresh {
			break
		}
		added, end = append(added, section...), heading.Line
	}
	for len(added) > 0 && end > 0 && doc.Lines[end-1].Blank() {
		end--
	}
	edit := doc.Edit()
	edit.Replace(end, len(doc.Lines))
	return edit.Bytes(), added
}

func freshRows(doc *markdown.Doc, from, to int, fresh map[int]Row) (rows []Row, onlyThose bool) {
	for i := from; i < to; i++ {
		if row, ok := fresh[i]; ok {
			rows = append(rows, row)
		} else if text := doc.Lines[i].Text; strings.TrimSpace(text) != "" && !IsHeader(text) {
			return nil, false
		}
	}
	return rows, len(rows) > 0
}

// EmptyArchive returns the text of an archive with no rows, which is the
// ancestor of two that were started apart. It has the line ending of like.
func EmptyArchive(like []byte) []byte {
	if first, _, _ := bytes.Cut(like, []byte("\n")); string(bytes.TrimSpace(first)) == archiveTitle {
		return like[:min(len(like), len(first)+1)]
	}
	return nil
}
