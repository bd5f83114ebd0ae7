package history

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// The tests write a history as "1a 2b / 3c 4d": rows, oldest first, of the
// archive and then of the table. A letter names a task and gives its time, and
// "a'" is the same task a day later.

var (
	epoch = time.Date(2026, 1, 19, 14, 0, 0, 0, time.UTC)
	small = Window{Keep: 2, Cap: 4}
	wide  = Window{Keep: 15, Cap: 50}
)

func rowsFrom(text string) []Row {
	var rows []Row
	for word := range strings.FieldsSeq(text) {
		name := strings.TrimLeft(word, "0123456789")
		at := epoch.Add(time.Duration(name[0]-'a')*time.Minute).AddDate(0, 0, strings.Count(name, "'"))
		row := NewRow(at, Failure, name[:1])
		row.N, _ = strconv.Atoi(strings.TrimSuffix(word, name))
		rows = append(rows, row)
	}
	return rows
}

func textOf(rows []Row) string {
	var words []string
	for _, row := range oldestFirst(rows) {
		words = append(words, fmt.Sprint(row.N, row.Task, strings.Repeat("'", row.Time.Day()-epoch.Day())))
	}
	return strings.Join(words, " ")
}

func archiveText(rows []Row) []byte {
	for i := range rows {
		rows[i].section = overflowHeading + "earlier"
	}
	return appendSections(nil, rows)
}

func storedArchive(text []byte) *Archive {
	return NewArchive(string(text), func() []byte { return text }, nil)
}

func logFrom(text string) Log {
	archived, table, found := strings.Cut(text, "/")
	if !found {
		archived, table = "", text
	}
	return Stored(rowsFrom(table), storedArchive(archiveText(rowsFrom(archived))))
}

// written returns a log as it is read back from the files.
func written(l Log) Log {
	stored := l.archive
	if stored.original != nil {
		stored = stored.original
	}
	return Stored(l.Table(), storedArchive(l.ArchiveFor(stored.text())))
}

func describe(l Log) string {
	l = written(l)
	return strings.TrimPrefix(strings.TrimSpace(textOf(l.archive.Rows())+" / "+textOf(l.rows)), "/ ")
}

func declared(text string) []Event {
	var events []Event
	for _, row := range rowsFrom(text) {
		events = append(events, Event{Row: row, Declared: true})
	}
	return events
}
