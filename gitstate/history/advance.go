package history

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Commit has all that Advance needs to know of a git commit.
type Commit struct {
	// InFiles is the history as the commit's own STATE.md and archive hold it. A table that is
	// missing or damaged counts as empty.
	InFiles Log
	// Merged are the logs of a merge's other parents, and Base returns the log of the merge base.
	Merged []Log
	Base   func() Log
	// IsLanding is set for the merge by which `gsd-state run` lands work. SUCCESS rows from the
	// merged branch are then ignored, since an agent may have claimed a success that the run
	// refused.
	IsLanding bool
	// Reverts is set for a revert. Rows that a revert takes out of the archive are restored,
	// unlike rows that a person deletes.
	Reverts bool
	// Replayed is set if the commit is a later copy, as a rebase or a cherry-pick makes.
	Replayed bool

	// Time is the author date, and Events are what the commit did.
	Time   time.Time
	Events []Event
	// Replaced are the events of the commit that this one amends.
	Replaced []Event
	// TimesDeclaredBefore counts how often the commits just before this one declare the same
	// event in the same second. It is not called for a replayed commit, which may follow a copy
	// of itself.
	TimesDeclaredBefore func(Event) int
	// HasAuthorDate reports whether a time is the author date of this commit, or of a commit that
	// was rebased along with it.
	HasAuthorDate func(time.Time) bool
	// Boundary is the phase that the commit ends, if any.
	Boundary string
}

// Advance returns the history as of a commit, given the history as of its first parent. As long
// as commits leave STATE.md and the archive alone, the cost of one call does not grow with the
// number of rows.
func (l Log) Advance(c Commit, window Window) Log {
	c.InFiles = c.InFiles.withBacklog()
	if !l.backlog.isUntouchedBy(c) {
		l = l.withBacklog()
	}
	u := newUnion(l, c)
	u.restoreArchived()
	u.addMerged()
	u.dropReplaced()
	u.addEvents()
	return u.log().RotateIfDue(Boundary{c.Boundary, c.Time}, window).setAside(c.InFiles)
}

// A union gathers a commit's rows from its files, its parents and its events.
type union struct {
	Commit
	parent  Log
	archive *Archive
	// withArchive is set if members holds the archive's rows too. Mostly the archive is unchanged
	// and is not read.
	withArchive bool
	members     []member
	// missing are the parent's archived rows that the commit's files lack.
	missing []Row
	// rewinds is set if the commit's table has lost rows, or has rows again that the parent had
	// archived. Either shows that the commit is a revert, whatever its message says.
	rewinds bool
}

// A member is one gathered row, and where the row came from.
type member struct {
	// Row has a number only if the first parent's files gave it one.
	Row
	// ownNumber is the row's number in the commit's own files.
	ownNumber int
	// archived is set if the row is in the archive's text, and position is then its index among
	// the archive's rows.
	archived bool
	position int
	// brought is set if the first parent did not have the row.
	brought bool
}

// newUnion joins the rows in a commit's files with the rows of its first parent.
func newUnion(parent Log, c Commit) *union {
	u := &union{Commit: c, parent: parent, archive: c.InFiles.archive}
	unchanged := parent.archive.source == c.InFiles.archive.source
	if unchanged {
		u.archive = parent.archive
	}
	hasOtherArchive := func(other Log) bool { return !other.archive.isSame(u.archive) }
	u.withArchive = !unchanged || slices.ContainsFunc(c.Merged, hasOtherArchive) || u.archive.mayHold(without(c.InFiles.rows, parent.rows))

	// Each list starts with the archive's rows if those are needed, and then has the table's.
	parentRows, fileRows := parent.rows, c.InFiles.rows
	fileArchived := 0
	if u.withArchive {
		// A row that is in both the archive and the table counts as archived.
		fileArchived = len(u.archive.Rows())
		parentRows = slices.Concat(parent.archive.Rows(), parent.rows)
		fileRows = slices.Concat(u.archive.Rows(), u.unarchived(parentRows))
	}
	pairs := pairSame(parentRows, fileRows).byAmong(Row.keyWithoutTitle, func(i int) bool { return parentRows[i].N == 0 })
	if len(c.Merged) == 0 && c.Replayed && slices.ContainsFunc(pairs.unpaired(), Row.mayBeRedated) {
		// When a rebase squashes commits, their events all get the date of the first. A later
		// commit's files may have the rows of those events with the old dates, so match them
		// without the time. A row with the date of some rebased commit is that commit's own, and
		// is left out.
		for j, row := range fileRows {
			pairs.taken[j] = pairs.taken[j] || c.HasAuthorDate(row.Time)
		}
		pairs.byAmong(Row.keyWithoutTime, func(i int) bool { return parentRows[i].mayBeRedated() })
	}
	u.members = make([]member, len(fileRows), len(fileRows)+len(c.Events))
	for j, row := range fileRows {
		u.members[j] = member{Row: row, ownNumber: row.N, brought: true, archived: j < fileArchived, position: j}
		u.members[j].N = 0
	}
	parentArchived := len(parentRows) - len(parent.rows)
	for i, row := range parentRows {
		switch j := pairs.partner[i]; {
		case j >= 0:
			u.members[j].N, u.members[j].brought = row.N, false
			if j >= fileArchived {
				u.members[j].section = row.section
				u.rewinds = u.rewinds || i < parentArchived
			}
		case i < parentArchived:
			u.missing = append(u.missing, row)
		default:
			u.members = append(u.members, member{Row: row})
			u.rewinds = u.rewinds || row.N > 0
		}
	}
	return u
}

// unarchived returns the commit's table without the rows that the commit's archive has too. Two
// attempts in one second can give rows that differ only in their numbers. So a row that is like
// an archived one stays if the first parent has more such rows than the archive does.
func (u *union) unarchived(parentRows []Row) []Row {
	table := newPairing(u.InFiles.rows, u.archive.Rows()).by(Row.keyWithNumber).unpaired()
	notArchived := without(parentRows, u.archive.Rows())
	accounted := pairSame(table, notArchived)
	archived := countAlike(u.archive.Rows())
	var rows []Row
	for i, row := range table {
		if accounted.partner[i] >= 0 || archived[row.key()] == 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// broughtRows returns the gathered rows that the first parent did not have.
func (u *union) broughtRows() (rows []Row) {
	for _, m := range u.members {
		if m.brought {
			rows = append(rows, m.Row)
		}
	}
	return rows
}

// restoreArchived brings back archived rows that a merge or a revert took away. Rows that a
// person deleted stay deleted.
func (u *union) restoreArchived() {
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

// addMerged adds the rows that a merge's other parents have gained since the merge base.
func (u *union) addMerged() {
	for _, other := range u.Merged {
		shared := u.parent.backlog.sharedWith(other.backlog)
		present := seq.Map(u.members, func(m member) Row { return m.Row })
		present = append(present, u.parent.backlog.since(shared)...)
		rows := slices.Concat(other.backlog.since(shared), other.rows)
		if u.withArchive {
			rows = slices.Concat(other.archive.Rows(), rows)
		}
		lacking := newPairing(rows, present).by(Row.key).byAmong(Row.keyWithoutTitle, func(i int) bool { return rows[i].N == 0 }).unpaired()
		if slices.ContainsFunc(lacking, func(row Row) bool { return row.N > 0 }) {
			// A row that the merge base has too was deleted on our side, and stays deleted.
			gained := without(rows, u.Base().all())
			lacking = without(lacking, without(lacking, gained))
		}
		for _, row := range lacking {
			if u.IsLanding && row.Outcome == Success {
				continue
			}
			row.N = 0
			u.members = append(u.members, member{Row: row, brought: true})
		}
	}
}

// dropReplaced drops the rows for an amended commit's events, unless the new commit has the same
// events.
func (u *union) dropReplaced() {
	for _, stale := range without(rowsOf(u.Replaced), rowsOf(u.Events)) {
		if i := slices.IndexFunc(u.members, func(m member) bool { return m.brought && m.Same(stale) }); i >= 0 {
			u.members = slices.Delete(u.members, i, i+1)
		}
	}
}

// addEvents adds a row for each of the commit's events that has no row yet.
func (u *union) addEvents() {
	brought := u.broughtRows()
	isEarlier := func(i int) bool { return u.Events[i].Earlier }
	// Look for each event's row among the rows that the commit brings, from the closest match to
	// the loosest.
	pairs := newPairing(rowsOf(u.Events), brought).
		by(Row.key).
		byAmong(Row.keyWithoutTitle, isEarlier).
		byAmong(Row.keyWithoutTime, func(i int) bool { return u.Events[i].Squashed && !isEarlier(i) }).
		by(Row.keyWithoutTitle).
		byAmong(Row.keyWithoutTimeOrTitle, func(i int) bool { return !isEarlier(i) }).
		byAmong(Row.keyWithoutTask, func(i int) bool { return u.Events[i].unnamed })
	tally := tallyBoxes(brought)
	for i, event := range u.Events {
		// A squash's message may list both a commit and its cherry-pick. So a squashed event gets
		// no row if the files have one like it, even one that is paired with another event.
		isNew := pairs.partner[i] < 0 && (!event.Squashed || !slices.ContainsFunc(brought, event.mayHaveGiven))
		if event.boxes != nil {
			event, isNew = tally.withoutRecorded(event)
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

// mayHaveGiven reports whether a row may be the record of a squashed commit's event. The times
// may differ, since a squash's message keeps a time only in a GSD-Attempt trailer.
func (e Event) mayHaveGiven(row Row) bool {
	return row.keyWithoutTime() == e.keyWithoutTime() && (!e.Earlier || row.Time.Equal(e.Time))
}

// isRepeat reports whether an event that has identical rows already has really happened again
// within the same second: a commit declared it once more, or its plan was taken back and
// completed anew. Rows is how many identical rows there are.
func (u *union) isRepeat(event Event, rows int) bool {
	if event.Declared {
		return !event.Squashed && rows <= u.TimesDeclaredBefore(event)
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
	// New rows get no number yet, since a later commit's files may turn out to have given them
	// one. But a row in the archive's text needs a number, and then all rows get theirs now.
	numberNow := slices.ContainsFunc(u.members, func(m member) bool { return m.N == 0 && m.archived })
	next := Log{archive: u.archive, backlog: u.parent.backlog}
	var numbers []int
	if u.withArchive {
		numbers = make([]int, len(u.archive.Rows()))
	}
	next.rows = make([]Row, 0, max(0, len(u.members)-len(numbers)))
	highest := 0
	for _, m := range u.members {
		if m.N == 0 && numberNow {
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

// keepOwnNumbers lets new rows keep the numbers that they have in the commit's own files, if none
// of those numbers is taken.
func (u *union) keepOwnNumbers() {
	taken := make(map[int]bool, len(u.members))
	var unnumbered []*member
	for i, m := range u.members {
		taken[m.N] = true
		if m.N == 0 && m.ownNumber > 0 {
			unnumbered = append(unnumbered, &u.members[i])
		}
	}
	highest := 0
	if len(unnumbered) > 0 && !u.withArchive {
		highest = u.archive.Reach().Highest
	}
	for _, m := range unnumbered {
		if taken[m.ownNumber] || m.ownNumber <= highest {
			return
		}
		taken[m.ownNumber] = true
	}
	for _, m := range unnumbered {
		m.N = m.ownNumber
	}
}
