package history

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMergeTables(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"both add", "1a", "1a 2b", "1a 2c 3d", "1a 2b 3c 4d"},
		{"both add the same", "1a", "1a 2b", "1a 2c 3b", "1a 2b 3c"},
		{"twins", "1a", "1a 2b", "1a 2b 3b", "1a 2b 3b"},
		{"they rotate", "1a 2b", "1a 2b 3c", "2b 3d", "2b 3c 4d"},
		{"we rotate", "1a 2b", "2b 3c", "1a 2b 3d", "2b 3c 4d"},
		{"they revert", "1a 2b", "1a 2b 3c", "1a", "1a 2b 3c"},
		{"they revert a rotation", "2b 3c", "2b 3c 4d", "1a 2b", "1a 2b 3c 4d"},
		{"they drop the table", "1a 2b", "1a 2b 3c", "", "1a 2b 3c"},
		{"they renumber", "1a 2b", "1a 2b 3c", "1d 2a 3b", "1a 2b 3c 4d"},
		{"no base", "", "1a", "1b", "1a 2b"},
	} {
		if got := textOf(MergeTables(rowsFrom(c.base), rowsFrom(c.ours), rowsFrom(c.theirs))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestMergeTablesProperties(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		base, ours, theirs := drawLog(t, "base").all(), drawLog(t, "ours").all(), drawLog(t, "theirs").all()
		merged := Stored(MergeTables(base, ours, theirs), &Archive{})
		added := slices.Concat(without(ours, base), without(theirs, base))
		if rows := merged.rows; !merged.IsSoundCopyOf(merged) || len(Distinct(rows)) != len(rows) || len(without(Distinct(added), rows)) > 0 {
			t.Fatalf("got %s", textOf(rows))
		}
		if same := MergeTables(base, ours, base); textOf(same) != textOf(ours) {
			t.Fatalf("with no change of theirs it is %s", textOf(same))
		}
	})
}

func conflict(_, _, _ []byte) []byte { return []byte("conflict\n") }

// sections returns an archive with a section for each part between commas.
func sections(text string) []byte {
	archive := []byte(archiveTitle + "\n")
	for part := range strings.SplitSeq(text, ",") {
		rows := rowsFrom(part)
		for i := range rows {
			rows[i].section = overflowHeading + rows[0].Task
		}
		archive = appendSections(archive, rows)
	}
	return archive
}

func TestMergeArchives(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"both rotate", "1a", "1a, 2b 3c", "1a, 2b 3d", "1a 2b 3c 4d"},
		{"both start one", "", "1a 2b", "1a 2c", "1a 2b 3c"},
		{"the same rows", "1a", "1a, 2b", "1a, 2b", "1a 2b"},
		{"free numbers stay", "1a", "1a, 2b", "1a, 2b 5c", "1a 2b 5c"},
		{"they cut", "1a, 2b", "1a, 2b, 3c", "2b", "2b 3c"},
		{"a pick from after a section that we lack", "1a, 2b", "1a, 2d", "1a, 2b, 3c", "1a 2d 3c"},
		{"both renumber", "1a, 2b", "1a, 3b", "1a, 4b, 5c", "1a 3b 5c"},
		{"they renumber onto ours", "1a", "1a, 2b", "2a, 3c", "1a 2b 3c"},
	} {
		base := sections(c.base)
		merged := MergeArchives(base, sections(c.ours), sections(c.theirs), conflict)
		if got := textOf(archiveOf(merged).Rows()); got != c.want || !bytes.HasPrefix(merged, []byte(archiveTitle)) || !bytes.Equal(merged, withoutEmptySections(merged)) {
			t.Errorf("%s: got %q, want %q, in\n%s", c.name, got, c.want, merged)
		}
	}
}

func TestMergeArchivesKeepsProse(t *testing.T) {
	base := sections("1a")
	theirs := append(sections("1a, 2c"), "\nThis was a hard phase.\n"...)
	merged := MergeArchives(base, sections("1a, 2b"), theirs, conflict)
	if rows := archiveOf(merged).Rows(); len(rows) != 3 || !bytes.Contains(merged, []byte("\nThis was a hard phase.\n")) {
		t.Errorf("got\n%s", merged)
	}
}

func TestMergeArchivesLeavesOnlyProseToMerge(t *testing.T) {
	MergeArchives(sections("1a"), append(sections("1a, 2b"), "\nOurs.\n"...), append(sections("1a, 2c"), "\nTheirs.\n"...), func(base, ours, theirs []byte) []byte {
		for _, text := range [][]byte{base, ours, theirs} {
			if got := textOf(archiveOf(text).Rows()); got != "1a 2b 3c" {
				t.Errorf("one version has %s", got)
			}
		}
		return nil
	})
}

// Rotating into any text keeps that text, and merging it with itself is safe.
func FuzzArchive(f *testing.F) {
	f.Add(sections("1a, 2b 3c"))
	f.Add([]byte("\ufeff# Notes\r\n\r\n| 1 | 2026-01-19 14:40:51 | success | x |\r\n```\r\n| a |\r\n```"))
	for _, unclosed := range []string{"```\n", "<!-- note\n", "<pre>\n", "---\n"} {
		f.Add([]byte(unclosed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		before := len(archiveOf(text).Rows())
		if merged := MergeArchives(text, text, text, conflict); !bytes.Equal(merged, text) {
			t.Fatalf("a merge with itself is %q", merged)
		}
		log, _ := Stored(rowsFrom("1z"), archiveOf(text)).Rotate(rowsFrom("1z"), Boundary{"1", epoch})
		rotated := log.ArchiveFor(text)
		if !bytes.HasPrefix(rotated, bytes.TrimSpace(text)) && !bytes.HasPrefix(rotated, text) || len(archiveOf(rotated).Rows()) != before+1 {
			t.Fatalf("got %q", rotated)
		}
	})
}
