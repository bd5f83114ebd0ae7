package history

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

// A Log is the whole history as of one commit. It may be ahead of what that
// commit's files hold: then some rows have no number yet, and some are bound
// for the archive. A Log is never changed in place.
type Log struct {
	// rows are those outside the archive's text and the backlog, oldest first.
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
func (l Log) all() []Row { return slices.Concat(l.archive.Rows(), l.whole().rows) }

// settled returns the log with a number for every row.
func (l Log) settled() Log {
	l = l.whole()
	if first := slices.IndexFunc(l.rows, func(row Row) bool { return row.N == 0 }); first >= 0 {
		n, _ := l.archive.Reach()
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

func (l Log) split() (table, bound []Row) {
	for _, row := range l.rows {
		if row.section == "" {
			table = append(table, row)
		} else {
			bound = append(bound, row)
		}
	}
	return table, bound
}

// Table returns the rows that belong in STATE.md, newest first.
func (l Log) Table() []Row {
	table, _ := l.settled().split()
	return newestFirst(table)
}

// All returns the rows of table and archive, newest first.
func (l Log) All() []Row { return newestFirst(l.settled().all()) }

// LooksFolded reports whether a stored log has no number twice, and no row in
// both files. One that git has put together from two commits may have either.
func (l Log) LooksFolded() bool {
	return l.hasUniqueNumbers() && (!l.archive.mayHold(l.rows) || len(without(l.rows, l.archive.Rows())) == len(l.rows))
}

func (l Log) hasUniqueNumbers() bool {
	rows := slices.Clone(l.rows)
	if highest, _ := l.archive.Reach(); len(rows) > 0 && rows[0].N <= highest {
		rows = oldestFirst(l.all())
	}
	return len(slices.CompactFunc(rows, func(a, b Row) bool { return a.N == b.N })) == len(rows)
}

// IsSoundCopyOf reports whether a log from a commit's files has exactly the rows of the
// log derived for that commit, and no number twice.
func (l Log) IsSoundCopyOf(advanced Log) bool {
	if advanced.backlog != nil {
		return false // it has rows that its files lack
	}
	rows, others := l.rows, advanced.rows
	if advanced.archive.original != nil {
		rows, others = l.all(), advanced.all()
	}
	return len(rows) == len(others) && len(without(rows, others)) == 0 && l.hasUniqueNumbers()
}

// Since returns the rows that an earlier log's table lacks, newest first. It
// leaves out those in the archive's text.
func (l Log) Since(earlier Log) []Row {
	return newestFirst(without(l.settled().rows, earlier.whole().rows))
}

// Beyond returns the rows of table and archive that an earlier log lacks, oldest first. It
// ignores their numbers.
func (l Log) Beyond(earlier Log) []Row { return oldestFirst(without(l.settled().all(), earlier.all())) }

// TableFor returns the table for a staged or working copy of STATE.md. Rows that someone
// added to that copy are kept, unless the log has since gained a row with the same outcome
// and task.
func (l Log) TableFor(copied, committed []Row) []Row {
	l = l.settled()
	extra := without(without(oldestFirst(copied), committed), l.rows)
	if len(extra) == 0 {
		return l.Table()
	}
	gained := without(without(l.rows, committed), copied)
	l.rows = slices.Clone(l.rows)
	for _, row := range newPairing(without(extra, l.archive.Rows()), gained).by(Row.result).singles() {
		row.N = 0
		l.rows = append(l.rows, row)
	}
	return l.Table()
}

// ChangesArchive reports whether the stored archive is out of date.
func (l Log) ChangesArchive() bool {
	return l.archive.original != nil || l.backlog != nil || slices.ContainsFunc(l.rows, func(row Row) bool { return row.section != "" })
}

// ArchiveFor brings a copy of the archive up to date. One that someone has
// edited since it was stored only gains the rows that it lacks.
func (l Log) ArchiveFor(copied []byte) []byte {
	_, bound := l.settled().split()
	if bytes.Equal(copied, cmp.Or(l.archive.original, l.archive).text()) {
		return appendSections(l.archive.text(), bound)
	}
	return appendSections(copied, without(bound, archiveOf(copied).Rows()))
}

// A Window says how many rows stay in the table at a boundary, and past how
// many it rotates without one.
type Window struct{ Keep, Cap int }

// A Boundary is the end of a phase. The zero Boundary is none.
type Boundary struct {
	Phase string
	Time  time.Time
}

// Surplus returns the rows of the table beyond the newest keep.
func (l Log) Surplus(keep int) []Row {
	table, _ := l.split()
	return table[:max(0, len(table)-keep)]
}

// RotateIfDue rotates at the end of a phase, or else past the cap.
func (l Log) RotateIfDue(at Boundary, window Window) Log {
	if at.Phase != "" || len(l.Surplus(window.Cap)) > 0 {
		l, _ = l.Rotate(l.Surplus(window.Keep), at)
	}
	return l
}

// Rotate moves those of the rows that are in the table to the archive, and
// reports whether there were any.
func (l Log) Rotate(rows []Row, at Boundary) (Log, bool) {
	section := overflowHeading + Stamp(at.Time)
	if at.Phase != "" {
		section = "Phase " + markdown.Escape(at.Phase) + boundaryHeading + Stamp(at.Time)
	}
	inTable := func(i int) bool { return l.rows[i].section == "" }
	moved := false
	pairs := newPairing(l.rows, rows).byAmong(Row.numbered, inTable).byAmong(Row.identity, inTable)
	l.rows = slices.Clone(l.rows)
	for i, partner := range pairs.partner {
		if partner >= 0 {
			l.rows[i].section, moved = section, true
		}
	}
	return l, moved
}

// Retract takes out the table's rows for the events of an amended commit,
// but for those that the new commit has too.
func (l Log) Retract(old, kept []Event) Log {
	l = l.whole()
	l.rows = without(l.rows, without(rowsOf(old), rowsOf(kept)))
	return l
}

// Until returns the log without the table's rows after a time.
func (l Log) Until(at time.Time) Log {
	l = l.whole()
	l.rows = slices.DeleteFunc(slices.Clone(l.rows), func(row Row) bool { return row.Time.After(at) })
	return l
}
