package history

import (
	"slices"
)

// A backlog holds rows that belong in the archive but are in no file yet. They pile up while commits are made
// without hooks, and do not matter until a commit changes the table or the archive. So they are set aside in a
// linked list that all those commits share, which keeps a walk over thousands of commits fast. The nil backlog is
// empty.
type backlog struct {
	// rows are the rows in this node of the linked list, oldest first. The nodes before it have the older rows.
	rows    []Row
	earlier *backlog
	// depth is the length of the linked list up to this node, and latest is the latest Unix time of its rows.
	depth  int
	latest int64
	// files is the committed table and archive, which have not changed since the first row was set aside.
	files Log
}

// setAside moves the unnumbered rows that are due for the archive to l.backlog, where later commits need not look
// at them. files is the history as committed. A row stays if the committed table has one with the same time, since
// the two may be the same row.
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

// withBacklog returns the log with the rows that were set aside for the archive put back among the others.
func (l Log) withBacklog() Log {
	if l.backlog == nil {
		return l
	}
	rows := slices.Concat(l.backlog.since(nil), l.rows)
	slices.SortStableFunc(rows, byNumberOrTime)
	return Log{rows: rows, archive: l.archive}
}

// isUntouchedBy reports whether a commit leaves the table and the archive as they were when b's rows were set
// aside. Those rows can then stay aside.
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

// sharedWith returns the newest node that two branches' linked lists share, which is from before the branches
// forked.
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

// since returns the rows in the nodes after earlier, up to b, oldest first. With nil it returns all rows.
func (b *backlog) since(earlier *backlog) []Row {
	var links [][]Row
	for ; b != earlier; b = b.earlier {
		links = append(links, b.rows)
	}
	slices.Reverse(links)
	return slices.Concat(links...)
}

// count returns how many of the rows set aside have row's time, outcome and task.
func (b *backlog) count(row Row) (n int) {
	for ; b != nil && b.latest >= row.Time.Unix(); b = b.earlier {
		n += countSame(b.rows, row)
	}
	return n
}
