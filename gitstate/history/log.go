package history

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

// A Log is all history rows as of one commit. It may be ahead of that commit's STATE.md and archive: then some
// rows have no number yet, and some have yet to move to the archive. A Log is never changed in place.
type Log struct {
	// rows are the table's rows and the rows that have yet to move to the archive, oldest first, except those set
	// aside in backlog.
	rows    []Row
	archive *Archive
	backlog *backlog
}

// Stored returns the history that a table and an archive hold.
func Stored(table []Row, archive *Archive) Log {
	return Log{rows: oldestFirst(table), archive: archive}
}

// all returns the archive's rows in the order of its text, and then the others, oldest
// first.
func (l Log) all() []Row { return slices.Concat(l.archive.Rows(), l.withBacklog().rows) }

// withNumbers returns the log with a number for every row.
func (l Log) withNumbers() Log {
	l = l.withBacklog()
	if first := slices.IndexFunc(l.rows, func(row Row) bool { return row.N == 0 }); first >= 0 {
		n := l.archive.Reach().Highest
		l.rows = slices.Clone(l.rows)
		for i, row := range l.rows {
			n = max(n, row.N)
			if i >= first {
				n++
				l.rows[i].N = n
			}
		}
	}
	return l
}

// tableAndDue divides the rows into those that stay in the table, and those that are due to move
// to the archive.
func (l Log) tableAndDue() (table, due []Row) {
	for _, row := range l.rows {
		if row.section == "" {
			table = append(table, row)
		} else {
			due = append(due, row)
		}
	}
	return table, due
}

// Table returns the rows that belong in STATE.md, newest first.
func (l Log) Table() []Row {
	table, _ := l.withNumbers().tableAndDue()
	return newestFirst(table)
}

// All returns the rows of table and archive, newest first.
func (l Log) All() []Row { return newestFirst(l.withNumbers().all()) }

// LooksFolded reports whether a table and an archive look as gsd-state writes them: no number is used twice, and
// no row is in both. Files that git has merged by lines may fail this.
func (l Log) LooksFolded() bool {
	return l.hasUniqueNumbers() && (!l.archive.mayHold(l.rows) || len(without(l.rows, l.archive.Rows())) == len(l.rows))
}

func (l Log) hasUniqueNumbers() bool {
	rows := slices.Clone(l.rows)
	if len(rows) > 0 && rows[0].N <= l.archive.Reach().Highest {
		rows = oldestFirst(l.all())
	}
	return len(slices.CompactFunc(rows, func(a, b Row) bool { return a.N == b.N })) == len(rows)
}

// IsSoundCopyOf reports whether the rows that a commit's files hold (l) are exactly the rows worked out from git's
// history (derived), with no row number used twice.
func (l Log) IsSoundCopyOf(derived Log) bool {
	if derived.backlog != nil {
		return false // some derived rows are in no file yet
	}
	rows, others := l.rows, derived.rows
	if derived.archive.original != nil {
		rows, others = l.all(), derived.all()
	}
	return len(rows) == len(others) && len(without(rows, others)) == 0 && l.hasUniqueNumbers()
}

// HasNewRows reports whether the log has a row that an earlier log lacks. It does not read
// the archive's text.
func (l Log) HasNewRows(earlier Log) bool {
	return len(without(l.withBacklog().rows, earlier.withBacklog().rows)) > 0
}

// Beyond returns the rows of the table and the archive that an earlier log lacks, oldest first.
// Two rows that differ only in their numbers count as the same.
func (l Log) Beyond(earlier Log) []Row {
	return oldestFirst(without(l.withNumbers().all(), earlier.all()))
}

// TableFor returns the rows to write to a staged or working STATE.md. inCopy is that file's table now, and
// inCommit the commit's. A row that someone added to the file is kept, unless l has since gained a row with the
// same outcome and task.
func (l Log) TableFor(inCopy, inCommit []Row) []Row {
	l = l.withNumbers()
	extra := without(without(oldestFirst(inCopy), inCommit), l.rows)
	if len(extra) == 0 {
		return l.Table()
	}
	gained := without(without(l.rows, inCommit), inCopy)
	l.rows = slices.Clone(l.rows)
	for _, row := range newPairing(without(extra, l.archive.Rows()), gained).by(Row.keyWithoutTimeOrTitle).unpaired() {
		row.N = 0
		l.rows = append(l.rows, row)
	}
	return l.Table()
}

// ChangesArchive reports whether the archive file must be rewritten, to add, remove or renumber rows.
func (l Log) ChangesArchive() bool {
	return l.archive.original != nil || l.backlog != nil || slices.ContainsFunc(l.rows, func(row Row) bool { return row.section != "" })
}

// ArchiveFor returns the up-to-date text for a committed, staged or working archive, given its current text. If
// someone has edited that text, rows are only added, and none is renumbered or removed.
func (l Log) ArchiveFor(current []byte) []byte {
	_, due := l.withNumbers().tableAndDue()
	if bytes.Equal(current, cmp.Or(l.archive.original, l.archive).text()) {
		return appendSections(l.archive.text(), due)
	}
	return appendSections(current, without(due, archiveOf(current).Rows()))
}

// A Window says when old rows move from the table to the archive. At the end of a phase, or once
// the table has more than Cap rows, all but the newest Keep rows move.
type Window struct{ Keep, Cap int }

// A Boundary is the end of a phase. The zero Boundary is none.
type Boundary struct {
	Phase string
	Time  time.Time
}

// Surplus returns the table's older rows, oldest first: with keep = 5, all but the newest five.
func (l Log) Surplus(keep int) []Row {
	table, _ := l.tableAndDue()
	return table[:max(0, len(table)-keep)]
}

// RotateIfDue moves old rows to the archive if a phase ends, or if the table has more than window.Cap rows.
func (l Log) RotateIfDue(at Boundary, window Window) Log {
	if at.Phase != "" || len(l.Surplus(window.Cap)) > 0 {
		l, _ = l.Rotate(l.Surplus(window.Keep), at)
	}
	return l
}

// Rotate moves rows from the table to the archive, under a heading with at's phase and time. It skips a row that
// is not in the table, and reports whether any row moved.
func (l Log) Rotate(rows []Row, at Boundary) (Log, bool) {
	section := overflowHeading + Stamp(at.Time)
	if at.Phase != "" {
		section = "Phase " + markdown.Escape(at.Phase) + boundaryHeading + Stamp(at.Time)
	}
	inTable := func(i int) bool { return l.rows[i].section == "" }
	moved := false
	pairs := newPairing(l.rows, rows).byAmong(Row.keyWithNumber, inTable).byAmong(Row.key, inTable)
	l.rows = slices.Clone(l.rows)
	for i, partner := range pairs.partner {
		if partner >= 0 {
			l.rows[i].section, moved = section, true
		}
	}
	return l, moved
}

// Retract handles an amend: it removes the rows that the replaced commit gave (old), except those that the new
// commit gives too (kept).
func (l Log) Retract(old, kept []Event) Log {
	l = l.withBacklog()
	l.rows = without(l.rows, without(rowsOf(old), rowsOf(kept)))
	return l
}

// Until returns the log without the table's rows that are later than a time.
func (l Log) Until(at time.Time) Log {
	l = l.withBacklog()
	l.rows = slices.DeleteFunc(slices.Clone(l.rows), func(row Row) bool { return row.Time.After(at) })
	return l
}
