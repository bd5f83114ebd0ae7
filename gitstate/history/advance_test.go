package history

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestAdvance(t *testing.T) {
	for _, c := range []struct {
		name, parent, own string
		// held are the events of a commit before, which was not folded.
		held, events, replaced string
		other, base            string
		reverts, replayed      bool
		twins                  int
		boundary, want         string
	}{
		{name: "an event", parent: "1a", own: "1a", events: "b", want: "1a 2b"},
		{name: "after the archive's numbers", parent: "7a /", own: "7a /", events: "b", want: "7a / 8b"},
		{name: "a row that is there", parent: "1a", own: "1a 2b", events: "b", want: "1a 2b"},
		{name: "a dropped table", parent: "1a / 2b", own: "1a /", events: "c", want: "1a / 2b 3c"},
		{name: "numbers are the parent's", parent: "1a 2b", own: "1b 2a", want: "1a 2b"},
		{name: "incoming numbers stay if free", parent: "1a", own: "1a 5b", want: "1a 5b"},
		{name: "a squash brings its event's row", parent: "1a", own: "1a 2b", events: "b'", want: "1a 2b"},
		{name: "one to one", parent: "1a", own: "1a 2b", events: "b b'", want: "1a 2b 3b'"},
		{name: "a task fails again", parent: "1a", own: "1a", events: "a'", want: "1a 2a'"},
		{name: "a pick of what is known", parent: "1a 2b", own: "1a 2b", events: "a", want: "1a 2b"},
		{name: "a pick of what is archived", parent: "1a / 2b", own: "1a / 2b 3a", events: "a", want: "1a / 2b"},
		{name: "twins", parent: "1a", own: "1a", events: "a", twins: 1, want: "1a 2a"},
		{name: "a copy on top of its original", parent: "1a", own: "1a", events: "a", twins: 1, replayed: true, want: "1a"},
		{name: "twins apart", parent: "1a / 2a", own: "1a / 2a 3b", want: "1a / 2a 3b"},
		{name: "an amend", parent: "1a", own: "1a 2b", events: "c", replaced: "b", want: "1a 2c"},
		{name: "an amend of a rotated row", parent: "1a", own: "1a 2b /", replaced: "b", want: "1a /"},
		{name: "an amend spares the parent's", parent: "1a", own: "1a", replaced: "a", want: "1a"},
		{name: "an archive cut by hand", parent: "1a 2b / 3c", own: "2b / 3c", want: "2b / 3c"},
		{name: "an archive cut by a revert", parent: "1a 2b / 3c", own: "1a / 3c", reverts: true, want: "1a 2b / 3c"},
		{name: "or by one with another message", parent: "1a 2b / 3c", own: "1a", want: "1a 2b / 3c"},
		{name: "a catch-up", parent: "1a", held: "b", own: "1a", events: "c", want: "1a 2b 3c"},
		{name: "late numbers", parent: "1a", held: "b", own: "1a 2c", events: "c", want: "1a 2c 3b"},
		{name: "a squashed event's row comes later", parent: "1a", held: "b'", replayed: true, own: "1a 2b", want: "1a 2b"},
		{name: "but not for a plain commit's", parent: "1a", held: "b'", own: "1a 2b", want: "1a 2b 3b'"},
		{name: "nor if it is another's", parent: "1a", held: "b", replayed: true, own: "1a 2b'", events: "b'", want: "1a 2b' 3b"},
		{name: "a merge", base: "1a", parent: "1a 2b", other: "1a 2c", own: "1a 2b", want: "1a 2b 3c"},
		{name: "both have a row", base: "1a", parent: "1a 2b", other: "1a 2c 3b", own: "1a 2b 3c", want: "1a 2b 3c"},
		{name: "their rotation", base: "1a", parent: "1a 2b", other: "1a 2c / 3d", own: "1a 2c / 2b 3d", want: "1a 3c / 2b 4d"},
		{name: "our cut", base: "1a 2b /", parent: "2b /", other: "1a 2b / 3c", own: "2b / 3c", want: "2b / 3c"},
		{name: "their cut", base: "1a 2b /", parent: "1a 2b / 3c", other: "2b /", own: "2b / 3c", want: "2b / 3c"},
		{name: "a merge that takes their files", base: "1a", parent: "1a 2b / 3c", other: "1a 2d", own: "1a 2d", want: "1a 2b / 3c 4d"},
		{name: "a boundary", parent: "1a 2b", own: "1a 2b", events: "c", boundary: "1", want: "1a / 2b 3c"},
		{name: "at the cap", parent: "1a 2b 3c", own: "1a 2b 3c", events: "d", want: "1a 2b 3c 4d"},
		{name: "past it", parent: "1a 2b 3c 4d", own: "1a 2b 3c 4d", events: "e", want: "1a 2b 3c / 4d 5e"},
	} {
		t.Run(c.name, func(t *testing.T) {
			parent := logFrom(c.parent)
			parent = parent.Advance(Commit{InFiles: parent, Events: declared(c.held), Replayed: c.replayed}, small)
			commit := Commit{
				InFiles: logFrom(c.own), Events: declared(c.events), Replaced: declared(c.replaced), Reverts: c.reverts, Replayed: c.replayed, Boundary: c.boundary,
				Base: func() Log { return logFrom(c.base) }, TimesDeclaredBefore: func(Event) int { return c.twins },
			}
			commit.HasAuthorDate = func(at time.Time) bool { return len(commit.Events) > 0 && commit.Events[0].Time.Equal(at) }
			if c.other != "" {
				commit.Merged = []Log{logFrom(c.other)}
			}
			if got := describe(parent.Advance(commit, small)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func numberedRows(count int) []Row {
	rows := make([]Row, count)
	for i := range rows {
		rows[i] = NewRow(epoch.Add(time.Duration(i)*time.Second), Success, fmt.Sprint("task ", i+1))
		rows[i].N = i + 1
	}
	return rows
}

func TestRotation(t *testing.T) {
	for _, c := range []struct {
		rows, stay        int
		boundary, heading string
	}{
		{14, 14, "2", ""},
		{15, 15, "2", ""},
		{16, 15, "2", "## Phase 2 Boundary - 2026-01-19 14:00:00 UTC\n"},
		{50, 50, "", ""},
		{51, 15, "", "## Overflow - 2026-01-19 14:00:00 UTC\n"},
	} {
		log := Stored(numberedRows(c.rows), &Archive{})
		log = written(log.Advance(Commit{InFiles: log, Time: epoch, Boundary: c.boundary}, wide))
		table, archive := log.Table(), string(log.archive.text())
		if len(table) != c.stay || table[0].N != c.rows || len(log.All()) != c.rows || !strings.Contains(archive, c.heading) || c.heading == "" && archive != "" {
			t.Errorf("of %d rows %d stay, and the archive is %q", c.rows, len(table), archive)
		}
	}
}

func TestUnchangedArchiveIsNotRead(t *testing.T) {
	memo := func(string, func() Reach) Reach { return Reach{1000, epoch.Unix() - 1} }
	archive := NewArchive("id", func() []byte { t.Error("the archive was read"); return nil }, memo)
	parent := Stored(rowsFrom("1001a"), archive)
	log := parent.Advance(Commit{InFiles: parent, Events: declared("b")}, wide)
	if got := textOf(log.Table()); got != "1001a 1002b" || log.ChangesArchive() || !parent.LooksFolded() || !parent.IsSoundCopyOf(parent) {
		t.Errorf("got %q", got)
	}
}

func TestIsSoundCopyOf(t *testing.T) {
	parent := logFrom("1a / 2b")
	for own, want := range map[string]bool{"1a / 2b 3c": true, "2a / 1b": true, "1a / 3c": false, "1a / 1b": false, "1a / 2b 3a": false} {
		if got := logFrom(own).IsSoundCopyOf(parent.Advance(Commit{InFiles: logFrom(own)}, wide)); got != want {
			t.Errorf("%s: got %v", own, got)
		}
	}
}

func TestTableFor(t *testing.T) {
	for _, c := range []struct{ name, copied, want string }{
		{"the same as committed", "1a", "1a 2b"},
		{"a row by hand", "1a 2c", "1a 2b 3c"},
		{"one that anticipates ours", "1a 2b'", "1a 2b"},
		{"a row deleted", "", "1a 2b"},
	} {
		if got := textOf(logFrom("1a 2b").TableFor(rowsFrom(c.copied), rowsFrom("1a"))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// drawLog draws some of ten rows, in any order and either file.
func drawLog(t *rapid.T, label string) Log {
	names := rapid.SliceOfDistinct(rapid.IntRange(0, 9), rapid.ID).Draw(t, label)
	archived, text := rapid.IntRange(0, len(names)).Draw(t, label+" archived"), ""
	for i, name := range names {
		if text += fmt.Sprintf(" %d%c", i+1, 'a'+name); i+1 == archived {
			text += " /"
		}
	}
	return logFrom(text)
}

// Whatever git makes of the files, the result has each row once, under its
// parent's number, and advancing again changes nothing.
func TestAdvanceProperties(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		parent, own := drawLog(t, "parent"), drawLog(t, "own")
		commit := Commit{
			InFiles: Stored(drawLog(t, "own table").rows, own.archive), Reverts: true, Time: epoch,
			Events:   declared(rapid.SampledFrom([]string{"", "a", "z", "b z"}).Draw(t, "events")),
			Boundary: rapid.SampledFrom([]string{"", "1"}).Draw(t, "boundary"),
			Base:     func() Log { return logFrom("") }, TimesDeclaredBefore: func(Event) int { return 0 },
		}
		sources := append(append(parent.all(), commit.InFiles.all()...), rowsOf(commit.Events)...)
		if rapid.Bool().Draw(t, "merges") {
			commit.Merged = []Log{drawLog(t, "other")}
			sources = append(sources, commit.Merged[0].all()...)
		}
		once := written(parent.Advance(commit, small))
		if all := once.all(); len(all) != len(Distinct(sources)) || len(without(Distinct(sources), all)) > 0 {
			t.Fatalf("rows are lost or doubled in %s", describe(once))
		}
		if !once.IsSoundCopyOf(once) || len(newPairing(parent.all(), once.all()).by(Row.keyWithNumber).unpaired()) > 0 || len(once.rows) > small.Cap {
			t.Fatalf("numbers are repeated or changed, or the table is too long, in %s", describe(once))
		}
		commit.InFiles = once
		if twice := parent.Advance(commit, small); twice.ChangesArchive() || describe(twice) != describe(once) {
			t.Fatalf("%s became %s", describe(once), describe(twice))
		}
	})
}
