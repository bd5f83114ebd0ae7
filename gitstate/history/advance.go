package history

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Commit is what Log.Advance needs to know of a git commit to work out which rows the commit adds.
type Commit struct {
	// InFiles is the history as the commit's own STATE.md and archive hold it. A table that is
	// missing or damaged counts as empty.
	InFiles Log
	// Merged has the history rows as of each of a merge's other parents. Base returns the rows as of the merge
	// base.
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

	// Time is the author date. Events are the plans that the commit completed and the outcomes in its trailers.
	Time   time.Time
	Events []Event
	// Replaced are the events of the commit that this one amends.
	Replaced []Event
	// TimesDeclaredBefore counts how often the commits just before this one state an event's outcome and task in
	// the same second, to tell a quick repeat from a duplicate. It is not called for a rebased commit, which may
	// follow a copy of itself.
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

// A union collects the rows of the history as of one commit. They come from the commit's files, from its parents,
// and from what the commit itself did.
type union struct {
	Commit
	parent  Log
	archive *Archive
	// withArchive is set if the collected rows include the archive's. Most commits leave the archive unchanged,
	// and it is then not read.
	withArchive bool
	members     []member
	// missing are the parent's archived rows that the commit's files lack.
	missing []Row
	// rewinds is set if the commit's table has lost rows, or has rows again that the parent had
	// archived. Either shows that the commit is a revert, whatever its message says.
	rewinds bool
}

// A member is a row that has been collected for a commit's history, and where the row came from.
type member struct {
	// Row's number is 0 unless the first parent's STATE.md or archive had numbered the row.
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

// newUnion starts to collect a commit's rows: those in its STATE.md and archive, and those of its first parent.
func newUnion(parent Log, c Commit) *union {
	u := &union{Commit: c, parent: parent, archive: c.InFiles.archive}
	unchanged := parent.archive.source == c.InFiles.archive.source
	if unchanged {
		u.archive = parent.archive
	}
	hasOtherArchive := func(other Log) bool { return !other.archive.isSame(u.archive) }
	u.withArchive = !unchanged || slices.ContainsFunc(c.Merged, hasOtherArchive) || u.archive.mayHold(without(c.InFiles.rows, parent.rows))

	// Match the parent's rows against the rows in the commit's STATE.md, and in the archives if those are needed.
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
		// A rebase that squashes commits gives all their rows the first commit's date, while a later commit's
		// files may still show the old dates. So match such rows by outcome and task alone. But do not match a row
		// in the files that has the date of a rebased commit, since it is that commit's own row.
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

// unarchived returns the rows of the commit's table that are not in the commit's archive too. Two attempts in one
// second can give rows that differ only in number. So a row that looks like an archived one is kept if the first
// parent has more such rows than the archive does.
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

// broughtRows returns the rows collected so far that the first parent did not have.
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

// dropReplaced handles an amend: it drops the rows that the old commit gave and the new commit does not give.
func (u *union) dropReplaced() {
	for _, stale := range without(rowsOf(u.Replaced), rowsOf(u.Events)) {
		if i := slices.IndexFunc(u.members, func(m member) bool { return m.brought && m.Same(stale) }); i >= 0 {
			u.members = slices.Delete(u.members, i, i+1)
		}
	}
}

// addEvents adds a row for each plan that the commit completed and each outcome in its trailers, unless the row
// exists already.
func (u *union) addEvents() {
	brought := u.broughtRows()
	isEarlier := func(i int) bool { return u.Events[i].Earlier }
	// The commit's files or a merged branch may have an event's row already. Look for it among the rows that the
	// first parent lacks, trying the strictest comparison first.
	pairs := newPairing(rowsOf(u.Events), brought).
		by(Row.key).
		byAmong(Row.keyWithoutTitle, isEarlier).
		byAmong(Row.keyWithoutTime, func(i int) bool { return u.Events[i].Squashed && !isEarlier(i) }).
		by(Row.keyWithoutTitle).
		byAmong(Row.keyWithoutTimeOrTitle, func(i int) bool { return !isEarlier(i) }).
		byAmong(Row.keyWithoutTask, func(i int) bool { return u.Events[i].unnamed })
	tally := tallyBoxes(brought)
	for i, event := range u.Events {
		// A squash's message may list both a commit and its cherry-pick, which share one row. So a squashed commit
		// gets no new row if a row has its outcome and task, even a row already matched to another commit.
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

// mayHaveGiven reports whether row may record e, an outcome from a squashed commit. Times are compared only for a
// GSD-Attempt trailer, since a squash's message may lose all other times.
func (e Event) mayHaveGiven(row Row) bool {
	return row.keyWithoutTime() == e.keyWithoutTime() && (!e.Earlier || row.Time.Equal(e.Time))
}

// isRepeat reports whether an event needs a new row although the history has identical rows already (existing
// counts them). It does if the event really happened twice in one second: earlier commits' trailers account for
// all those rows, or the plan was reopened by a failure and completed anew.
func (u *union) isRepeat(event Event, existing int) bool {
	if event.Declared {
		return !event.Squashed && existing <= u.TimesDeclaredBefore(event)
	}
	return len(u.Merged) == 0 && len(Failures(newestFirst(u.parent.rows), event.TaskID())) > 0
}

// count returns how many of the log's rows are the same as row.
func (l Log) count(row Row) int {
	return countSame(l.rows, row) + l.backlog.count(row) + l.archive.count(row)
}

// log sorts the collected rows, and returns them as the commit's history.
func (u *union) log() Log {
	u.keepOwnNumbers()
	slices.SortStableFunc(u.members, func(a, b member) int { return byNumberOrTime(a.Row, b.Row) })
	// Leave new rows unnumbered, since a later commit's files may have numbered them already. But if a new row is
	// in the archive's text, it needs a number, and then all rows are numbered now.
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
