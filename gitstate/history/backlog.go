package history

import (
	"slices"
	"time"
)

// A backlog holds rows that belong in the archive and that no file has yet. They pile up
// while commits are made without hooks. Advance need not look at them until a commit
// changes the files, so they are kept in a linked list that the logs of all those commits
// share. The nil backlog is empty.
type backlog struct {
	// rows came after those of earlier, and are oldest first.
	rows    []Row
	earlier *backlog
	// depth counts the links, and latest is the latest time in any of them.
	depth  int
	latest time.Time
	// files is the history in the committed files, which has not changed since the backlog
	// began.
	files Log
}

// setAside moves to the backlog the unnumbered rows that are due for the archive, unless
// the commit's files may have them.
func (l Log) setAside(files Log) Log {
	waits := func(row Row) bool {
		return row.N == 0 && row.section != "" &&
			!slices.ContainsFunc(files.rows, func(stored Row) bool { return stored.Time.Equal(row.Time) })
	}
	if !slices.ContainsFunc(l.rows, waits) {
		return l
	}
	next := Log{archive: l.archive, backlog: &backlog{earlier: l.backlog, depth: l.backlog.links() + 1, files: files}}
	if l.backlog != nil {
		next.backlog.latest = l.backlog.latest
	}
	for _, row := range l.rows {
		if waits(row) {
			next.backlog.add(row)
		} else {
			next.rows = append(next.rows, row)
		}
	}
	return next
}

func (b *backlog) add(row Row) {
	b.rows = append(b.rows, row)
	if row.Time.After(b.latest) {
		b.latest = row.Time
	}
}

// whole returns the log with its backlog back among its rows.
func (l Log) whole() Log {
	if l.backlog == nil {
		return l
	}
	rows := slices.Concat(l.backlog.since(nil), l.rows)
	slices.SortStableFunc(rows, byNumberOrTime)
	return Log{rows: rows, archive: l.archive}
}

// outlasts reports whether a commit leaves the table and the archive as they were, so that
// Advance can ignore the backlog.
func (b *backlog) outlasts(c Commit) bool {
	return b != nil && b.files.archive.source == c.Own.archive.source &&
		slices.EqualFunc(b.files.rows, c.Own.rows, func(a, b Row) bool { return a.numbered() == b.numbered() })
}

func (b *backlog) links() int {
	if b == nil {
		return 0
	}
	return b.depth
}

// sharedWith returns what two backlogs have in common from before a fork.
func (b *backlog) sharedWith(other *backlog) *backlog {
	for b != other {
		if b.links() > other.links() {
			b = b.earlier
		} else {
			other = other.earlier
		}
	}
	return b
}

// since returns the rows that were added to an earlier backlog, oldest first.
func (b *backlog) since(earlier *backlog) []Row {
	var links [][]Row
	for ; b != earlier; b = b.earlier {
		links = append(links, b.rows)
	}
	slices.Reverse(links)
	return slices.Concat(links...)
}

// count returns how many of its rows are the same as row.
func (b *backlog) count(row Row) (n int) {
	for ; b != nil && !b.latest.Before(row.Time); b = b.earlier {
		n += countSame(b.rows, row)
	}
	return n
}
