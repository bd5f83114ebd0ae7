package statefile

import (
	"strings"
	"testing"
)

const withNotes = `---
status: planning
last_updated: "2026-01-01T00:00:00.000Z"
---

**Current focus:** Start

## Current Position

Phase: 1
Status: Ready

## Decisions

- Next step: decide

## Session Continuity

Last session: 2026-01-01
Stopped at: Start
Resume file: None
`

func TestAlignNotes(t *testing.T) {
	// Each side is pairs of old and new text.
	early := []string{"2026-01-01\n", "2026-01-02 09:00\n", "at: Start", "at: Early"}
	late := []string{"2026-01-01\n", "2026-01-02T10:00:00.123Z\n", "at: Start", "at: Late,\n  and more"}
	paused := append([]string{"None", "here.md", "Ready", "Paused", "planning\n", "paused\npaused_at: task 2\n"}, early...)
	for _, c := range []struct {
		name               string
		ours, theirs, want []string
	}{
		{"ours is later", late, early, late},
		{"theirs is later", early, late, late},
		{"a tie", []string{"at: Start", "at: Ours"}, []string{"at: Start", "at: Theirs"}, []string{"at: Start", "at: Ours"}},
		{"the notes of one session go together", paused, late, late},
		{"a note apart from a session", []string{":** Start", ":** API"}, late, append([]string{":** Start", ":** API"}, late...)},
		{"the position is no note", append([]string{"Phase: 1", "Phase: 2"}, early...), late, append([]string{"Phase: 1", "Phase: 2"}, late...)},
		{
			"the frontmatter's time counts", append([]string{"01T00", "03T00"}, early...), late,
			append([]string{"01T00", "03T00"}, early...),
		},
	} {
		with := func(pairs []string) string { return strings.NewReplacer(pairs...).Replace(withNotes) }
		for i, got := range align(withNotes, with(c.ours), with(c.theirs)) {
			if got != with(c.want) {
				t.Errorf("%s: version %d is\n%s\nwant\n%s", c.name, i, got, with(c.want))
			}
		}
	}
}

func TestAlignLeavesOtherFieldsToTheMerge(t *testing.T) {
	for name, change := range map[string][3]string{
		"outside the session": {"decide", "ours", "theirs"},
		"a log of sessions":   {"None", "a\nResume file: b", "c"},
	} {
		versions := [3]string{withNotes, strings.Replace(withNotes, change[0], change[1], 1), strings.Replace(withNotes, change[0], change[2], 1)}
		if got := align(versions[0], versions[1], versions[2]); got != versions {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
