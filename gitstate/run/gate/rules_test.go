package gate

import (
	"strings"
	"testing"
)

func TestRefuse(t *testing.T) {
	done := func(c Completion) Plans { return Plans{Completed: []Completion{c}} }
	for _, c := range []struct {
		name   string
		change Change
		// want is part of the reason, or empty if the change may land.
		want string
	}{
		{"nothing", Change{}, ""},
		{"code", Change{Files: []File{{Path: "main.go"}}}, ""},
		{"another completion", Change{Plans: done(Completion{ID: "b"})}, ""},

		{"a deleted task", Change{Plans: Plans{Removed: []string{"b"}}}, "it removes b"},
		{"its own task deleted", Change{Plans: Plans{Removed: []string{"a"}}}, "it removes a"},
		{"its own task split", Change{Plans: Plans{Removed: []string{"a"}, Replaced: true}}, ""},
		{"a split that takes another along", Change{Plans: Plans{Removed: []string{"a", "b"}, Replaced: true}}, "it removes b from"},
		{"a whole list", Change{Plans: Plans{Removed: strings.Fields("b c d e f g h")}}, "b, c, d, e, f and 2 more"},
		{"a reopened task", Change{Plans: Plans{Reopened: []string{"b"}}}, "it reopens b"},
		{"spoilt plans", Change{Plans: Plans{Unreadable: "TODO.md is not text"}}, "unreadable: TODO.md is not text"},

		{"a person's task", Change{Plans: done(Completion{ID: "b", Person: "it is manual"})}, "needs a person: b (it is manual)"},
		{"a person's task, made an agent's", Change{Plans: Plans{Unmarked: []string{"b"}}}, "it takes b from a person"},
		{"a task outside the scope", Change{Plans: done(Completion{ID: "b", OutOfScope: true})}, "b, outside --only"},

		{"its own failure", Change{GaveUp: "no fixture", Plans: Plans{Removed: []string{"b"}}}, "no fixture"},

		{"the settings", Change{Files: []File{{Path: "s.yml", IsSettings: true}}}, "it changes s.yml"},
		{"new settings", Change{Files: []File{{Path: "s.yml", IsSettings: true, IsNew: true}}}, "it changes s.yml"},
		{"a protected file", Change{Files: []File{{Path: "Makefile", IsProtected: true}}}, "Makefile, which --protect names"},
		{"a new file among protected ones", Change{Files: []File{{Path: "tests/new", IsProtected: true, IsNew: true}}}, ""},
		{"a link that leads nowhere", Change{Files: []File{{Path: "app", IsNew: true, IsDangling: true}}}, "it links app"},
		{"a flag", Change{Flags: []string{"a test is gone"}}, "--strict refuses it: a test is gone"},

		{"two rules", Change{Plans: Plans{Removed: []string{"b"}, Reopened: []string{"c"}}}, "only a person may; it reopens c"},
	} {
		c.change.Step = "a"
		got := ""
		if refusal := Refuse(c.change); refusal != nil {
			got = refusal.Reason
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
