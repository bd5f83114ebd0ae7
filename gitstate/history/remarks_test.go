package history

import (
	"reflect"
	"strings"
	"testing"
)

func TestRemarksIn(t *testing.T) {
	long := strings.Repeat("days are the unit, ", 12) + "GSD-Note: not hours"
	for name, c := range map[string]struct {
		messages []string
		want     Remarks
	}{
		"none":                 {[]string{"GSD-Note: a subject\n\nGSD-Note:\n"}, Remarks{}},
		"the last reason wins": {[]string{"A\n\nGSD-Tests-Changed: a\nGSD-No-Change: n\n", "B\n\ngsd-tests-changed: b\nGSD-No-Change:\n"}, Remarks{TestsChanged: "b", NoChange: "n"}},
		"notes are distinct":   {[]string{"A\r\n\r\nGSD-Note: a\r\n\r\nProse.\r\n\r\nGSD-NOTE: b\r\n", "B\n\nGSD-Note: a\n"}, Remarks{Notes: []string{"a", "b"}}},
		"folded":               {[]string{Message{Subject: "A", Trailers: []Trailer{{NoteTrailer, long}}}.String()}, Remarks{Notes: []string{long}}},
		"an example":           {[]string{"A\n\nWrite:\n\n    GSD-Note: TEXT\n"}, Remarks{}},
		"a forge's squash":     {[]string{"Night (#3)\n\n* A\n\nGSD-No-Change: a\nGSD-Note: one\n two\n\n* B\n\nGSD-No-Change: b\n"}, Remarks{NoChange: "b", Notes: []string{"one two"}}},
		"git's squash": {
			[]string{"Squashed commit of the following:\n\ncommit 2222222\n\n    B\n\n    GSD-No-Change: b\n\ncommit 1111111\n\n    A\n\n    GSD-No-Change: a\n    GSD-Note: one\n     two\n"},
			Remarks{NoChange: "b", Notes: []string{"one two"}},
		},
	} {
		if got := RemarksIn(c.messages...); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestRemarksOfASquashGoToTheirTasks(t *testing.T) {
	const squash = "Night (#3)\n\n* Begin\n\nGSD-Note: a\n\n* A\n\nGSD-Tests-Changed: why\nGSD-Landed: T1\n\n* B\n\nGSD-Note: b\nGSD-Task: T2\n"
	for task, want := range map[string]Remarks{
		"T1": {TestsChanged: "why", Notes: []string{"a"}},
		"T2": {Notes: []string{"b"}},
		"T3": {TestsChanged: "why", Notes: []string{"a", "b"}},
	} {
		if got := RemarksOn(func(id string) bool { return id == task }, squash); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", task, got, want)
		}
	}
}
