package history

import (
	"slices"
)

// A backlog holds rows that belong in the archive and that no file has yet. Such rows pile up
// while commits are made without hooks. Advance need not look at them until a commit changes the
// files, so they are kept in a linked list that the logs of all those commits share, which keeps
// catching up on thousands of commits fast. The nil backlog is empty.
type backlog struct {
	// rows came after the rows of the link earlier, and are oldest first.
	rows    []Row
	earlier *backlog
	// depth counts the links up to this one, and latest is the latest Unix time of their rows.
	depth  int
	latest int64
	// files is the history in the committed files, which have not changed since the backlog
	// began.
	files Log
}

// setAside moves to the backlog the unnumbered rows that are due for the archive. A row stays if
// the table in the commit's files has a row with the same time, since Advance may have to match
// the two.
func (l Log) setAside(files Log) Log {
	waits := func(row Row) bool {
		return row.N == 0 && row.section != "" &&
			!slices.ContainsFunc(files.rows, func(stored Row) bool { return stored.Time.Equal(row.Time) })
	}
	if !slices.ContainsFunc(l.rows, waits) {
		return l
	}
	link := &backlog{earlier: l.backlog, depth: l.backlog.links() + 1, files: files}
	if l.backlog != nil {
		link.latest = l.backlog.latest
	}
	next := Log{archive: l.archive, backlog: link}
	for _, row := range l.rows {
		if waits(row) {
			link.rows = append(link.rows, row)
			link.latest = max(link.latest, row.Time.Unix())
		} else {
			next.rows = append(next.rows, row)
		}
	}
	return next
}

// withBacklog returns the log with the rows of its backlog put back among the other rows.
func (l Log) withBacklog() Log {
	if l.backlog == nil {
		return l
	}
	rows := slices.Concat(l.backlog.since(nil), l.rows)
	slices.SortStableFunc(rows, byNumberOrTime)
	return Log{rows: rows, archive: l.archive}
}

// isUntouchedBy reports whether a commit leaves the table and the archive as they were, so that
// Advance can ignore the backlog.
func (b *backlog) isUntouchedBy(c Commit) bool {
	return b != nil && b.files.archive.source == c.InFiles.archive.source &&
		slices.EqualFunc(b.files.rows, c.InFiles.rows, func(a, b Row) bool { return a.keyWithNumber() == b.keyWithNumber() })
}

func (b *backlog) links() int {
	if b == nil {
		return 0
	}
	return b.depth
}

// sharedWith returns the links that the backlogs of two branches have in common, from before the
// branches forked.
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

// since returns the rows that were added after the link earlier, oldest first.
func (b *backlog) since(earlier *backlog) []Row {
	var links [][]Row
	for ; b != earlier; b = b.earlier {
		links = append(links, b.rows)
	}
	slices.Reverse(links)
	return slices.Concat(links...)
}

// count returns how many of the backlog's rows are the same as row.
func (b *backlog) count(row Row) (n int) {
	for ; b != nil && b.latest >= row.Time.Unix(); b = b.earlier {
		n += countSame(b.rows, row)
	}
	return n
}
