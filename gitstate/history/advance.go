package history

import (
	"slices"
	"sync"
	"time"
)

// A Commit has all that Advance needs to know of a git commit.
type Commit struct {
	// Own is what its files hold. A table that is missing or damaged is empty.
	Own Log
	// Merged are the logs of its other parents, and Base returns what they
	// had in common with the first.
	Merged []Log
	Base   func() Log
	// Lands is set for the merge by which a run lands work. SUCCESS rows from the merged
	// branch are then ignored, since an attempt may have claimed a success that the run
	// refused.
	Lands bool
	// Reverts is set for a revert. Rows that it takes out of the archive are restored,
	// unlike those that a person deletes.
	Reverts bool
	// Replayed is set if it was made again after Time, as by a rebase.
	Replayed bool

	Time   time.Time
	Events []Event
	// Replaced are the events of the commit that it amends.
	Replaced []Event
	// Twins counts how often the commits just before it declare the same event. It is not
	// asked of a rebased or picked commit, which may follow a copy of itself.
	Twins func(Event) int
	// Authored reports whether it, or a commit replayed with it, has that date.
	Authored func(time.Time) bool
	// Boundary is the phase that it ends, if any.
	Boundary string
}

// Advance returns the history as of a commit, given that of its first parent.
// While commits leave the files alone, its cost does not grow with the history.
func (l Log) Advance(c Commit, window Window) Log {
	c.Own = c.Own.whole()
	if !l.backlog.outlasts(c) {
		l = l.whole()
	}
	u := newUnion(l, c)
	u.restore()
	u.bringMerged()
	u.retract()
	u.record()
	return u.log().RotateIfDue(Boundary{c.Boundary, c.Time}, window).setAside(c.Own)
}

// A union gathers the rows of a commit from all their sources.
type union struct {
	Commit
	parent  Log
	archive *Archive
	// withArchive is set if members holds the archive's rows too.
	withArchive bool
	members     []member
	// missing are the parent's archived rows that the commit's files lack.
	missing []Row
	// rewinds is set if the commit's table has lost rows, or has archived rows again. That
	// shows a revert, whatever the message says.
	rewinds bool
}

type member struct {
	// Row has a number only if the first parent's files gave it one.
	Row
	// ownNumber is its number in the commit's own files.
	ownNumber int
	// archived is set if it is in the archive's text, at the index position.
	archived bool
	position int
	// brought is set if the first parent did not have it.
	brought bool
	dropped bool
}

// newUnion joins the commit's own rows with its first parent's.
func newUnion(parent Log, c Commit) *union {
	u := &union{Commit: c, parent: parent, archive: c.Own.archive}
	unchanged := parent.archive.source == c.Own.archive.source
	if unchanged {
		u.archive = parent.archive
	}
	hasOtherArchive := func(other Log) bool { return !other.archive.isSame(u.archive) }
	u.withArchive = !unchanged || slices.ContainsFunc(c.Merged, hasOtherArchive) || u.archive.mayHold(without(c.Own.rows, parent.rows))

	known, own := parent.rows, c.Own.rows
	inArchive := 0
	if u.withArchive {
		// The archive wins over a table that still has its rows.
		inArchive = len(u.archive.Rows())
		known = slices.Concat(parent.archive.Rows(), parent.rows)
		own = slices.Concat(u.archive.Rows(), u.unarchived(known))
	}
	pairs := newPairing(known, own).by(Row.numbered).by(Row.identity).byAmong(Row.attempt, func(i int) bool { return known[i].N == 0 })
	if len(c.Merged) == 0 && c.Replayed && slices.ContainsFunc(pairs.singles(), Row.mayBeRedated) {
		// When a rebase squashes commits, their events get the date of the first. A later
		// commit's files may have their rows with the old dates, so match by wording.
		pairs.reserving(func(row Row) bool { return c.Authored(row.Time) }).
			byAmong(Row.wording, func(i int) bool { return known[i].mayBeRedated() })
	}
	u.members = make([]member, len(own), len(own)+len(c.Events))
	for j, row := range own {
		u.members[j] = member{Row: row, ownNumber: row.N, brought: true, archived: j < inArchive, position: j}
		u.members[j].N = 0
	}
	archived := len(known) - len(parent.rows)
	for i, row := range known {
		switch j := pairs.partner[i]; {
		case j >= 0:
			u.members[j].N, u.members[j].brought = row.N, false
			if j >= inArchive {
				u.members[j].section = row.section
				u.rewinds = u.rewinds || i < archived
			}
		case i < archived:
			u.missing = append(u.missing, row)
		default:
			u.members = append(u.members, member{Row: row})
			u.rewinds = u.rewinds || row.N > 0
		}
	}
	return u
}

// unarchived returns the commit's table without the rows that its archive has too. Two
// attempts can give rows that differ only in their numbers. Such a row stays if the first
// parent has more like it than the archive does. Any other copy of an archived row is
// dropped.
func (u *union) unarchived(known []Row) []Row {
	table := newPairing(u.Own.rows, u.archive.Rows()).by(Row.numbered).singles()
	notArchived := without(known, u.archive.Rows())
	accounted := newPairing(table, notArchived).by(Row.numbered).by(Row.identity)
	archived := countAlike(u.archive.Rows())
	var rows []Row
	for i, row := range table {
		if accounted.partner[i] >= 0 || archived[row.identity()] == 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func (u *union) rows(wanted func(member) bool) (rows []Row, index []int) {
	for i, m := range u.members {
		if !m.dropped && wanted(m) {
			rows = append(rows, m.Row)
			index = append(index, i)
		}
	}
	return rows, index
}

func anyMember(member) bool { return true }

func isBrought(m member) bool { return m.brought }

// restore brings back archived rows that a merge or a revert took away. Rows that a person
// deleted stay deleted.
func (u *union) restore() {
	switch {
	case len(u.missing) == 0:
		return
	case len(u.Merged) > 0:
		u.missing = without(u.missing, u.Base().archive.Rows())
	case !u.Reverts && !u.rewinds:
		return
	}
	for _, row := range u.missing {
		u.members = append(u.members, member{Row: row})
	}
}

// bringMerged adds what the other parents gained since the merge base.
func (u *union) bringMerged() {
	for _, other := range u.Merged {
		shared := u.parent.backlog.sharedWith(other.backlog)
		present, _ := u.rows(anyMember)
		present = append(present, u.parent.backlog.since(shared)...)
		rows := slices.Concat(other.backlog.since(shared), other.rows)
		if u.withArchive {
			rows = slices.Concat(other.archive.Rows(), rows)
		}
		lacking := newPairing(rows, present).by(Row.identity).byAmong(Row.attempt, func(i int) bool { return rows[i].N == 0 }).singles()
		if slices.ContainsFunc(lacking, func(row Row) bool { return row.N > 0 }) {
			gained := without(rows, u.Base().all())
			lacking = without(lacking, without(lacking, gained))
		}
		for _, row := range lacking {
			if u.Lands && row.Outcome == Success {
				continue
			}
			row.N = 0
			u.members = append(u.members, member{Row: row, brought: true})
		}
	}
}

// retract drops the rows of an amended commit that no longer apply.
func (u *union) retract() {
	brought, index := u.rows(isBrought)
	stale := without(rowsOf(u.Replaced), rowsOf(u.Events))
	for _, j := range newPairing(stale, brought).by(Row.identity).partner {
		if j >= 0 {
			u.members[index[j]].dropped = true
		}
	}
}

// record adds a row for each event that has none.
func (u *union) record() {
	brought, _ := u.rows(isBrought)
	isEarlier := func(i int) bool { return u.Events[i].Earlier }
	// Find each event's row among those that the commit's files bring, from the closest match to the loosest.
	pairs := newPairing(rowsOf(u.Events), brought).
		by(Row.identity).
		byAmong(Row.attempt, isEarlier).
		byAmong(Row.wording, func(i int) bool { return u.Events[i].Squashed && !isEarlier(i) }).
		by(Row.attempt).
		byAmong(Row.result, func(i int) bool { return !isEarlier(i) }).
		byAmong(Row.moment, func(i int) bool { return u.Events[i].unnamed })
	tally := sync.OnceValue(func() boxTally { return tallyBoxes(brought) })
	for i, event := range u.Events {
		// A squash's message may list both a commit and its cherry-pick, so it adds no row
		// that its files have once already.
		isNew := pairs.partner[i] < 0 && (!event.Squashed || !slices.ContainsFunc(brought, event.mayHaveGiven))
		if event.boxes != nil {
			event, isNew = tally().untold(event)
		}
		if !isNew {
			continue
		}
		if count := u.parent.count(event.Row); count == 0 || !u.Replayed && u.isRepeat(event, count) {
			event.replayed = u.Replayed && !event.Earlier
			u.members = append(u.members, member{Row: event.Row})
		}
	}
}

// mayHaveGiven reports whether a row may be that of a squashed event. The times may
// differ, since a squash keeps only those of GSD-Attempt trailers.
func (e Event) mayHaveGiven(row Row) bool {
	return row.wording() == e.wording() && (!e.Earlier || row.Time.Equal(e.Time))
}

// isRepeat reports whether an event happened again within the second of its
// rows: it was declared once more, or its plan was taken back and completed anew.
func (u *union) isRepeat(event Event, rows int) bool {
	if event.Declared {
		return !event.Squashed && rows <= u.Twins(event)
	}
	return len(u.Merged) == 0 && len(Failures(newestFirst(u.parent.rows), event.TaskID())) > 0
}

// count returns how many of the log's rows are the same as row.
func (l Log) count(row Row) int {
	return countSame(l.rows, row) + l.backlog.count(row) + l.archive.count(row)
}

// log returns the gathered rows as a Log.
func (u *union) log() Log {
	u.keepOwnNumbers()
	slices.SortStableFunc(u.members, func(a, b member) int { return byNumberOrTime(a.Row, b.Row) })
	// New rows get no number yet, since a later commit's files may have given them one.
	// But if a row in the archive's text lacks a number, all get theirs now.
	urgent := slices.ContainsFunc(u.members, func(m member) bool { return m.N == 0 && m.archived && !m.dropped })
	next := Log{archive: u.archive, backlog: u.parent.backlog}
	var numbers []int
	if u.withArchive {
		numbers = make([]int, len(u.archive.Rows()))
	}
	next.rows = make([]Row, 0, len(u.members)-len(numbers))
	highest := 0
	for _, m := range u.members {
		if m.dropped {
			continue
		}
		if m.N == 0 && urgent {
			m.N = highest + 1
		}
		highest = max(highest, m.N)
		if m.archived {
			numbers[m.position] = m.N
		} else {
			next.rows = append(next.rows, m.Row)
		}
	}
	if u.withArchive {
		next.archive = u.archive.renumbered(numbers)
	}
	return next
}

// keepOwnNumbers lets new rows keep the numbers that the commit's own files give
// them, if none of those is taken.
func (u *union) keepOwnNumbers() {
	taken := make(map[int]bool, len(u.members))
	for _, m := range u.members {
		taken[m.N] = true
	}
	_, index := u.rows(func(m member) bool { return m.N == 0 && m.ownNumber > 0 })
	if len(index) == 0 {
		return
	}
	highest := 0
	if !u.withArchive {
		highest, _ = u.archive.Reach()
	}
	for _, i := range index {
		n := u.members[i].ownNumber
		if taken[n] || n <= highest {
			return
		}
		taken[n] = true
	}
	for _, i := range index {
		u.members[i].N = u.members[i].ownNumber
	}
}
