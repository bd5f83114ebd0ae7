package gate

import (
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
)

func TestMessage(t *testing.T) {
	const own = "GSD-Landed: a\nGSD-Commits: 1\n"
	for _, c := range []struct{ name, message, want string }{
		{"a subject", "Add it\n", "Add it\n\n" + own},
		{"a subject like a trailer", "fix: it", "fix: it\n\n" + own},
		{"a body", "Add it\n\nNote: this is\nprose.\n\n", "Add it\n\nNote: this is\nprose.\n\n" + own},
		{"trailers", "Add it\n\nSigned-off-by: A\n  and B\n", "Add it\n\nSigned-off-by: A\n  and B\n" + own},
		{"the agent's own evidence", "Add it\n\ngsd-checked: make test\nGSD-Task: a\n\nGSD-Cost= 0\n", "Add it\n\nGSD-Task: a\n" + own},
		{"nothing but that", "Add it\n\nGSD-Checked: make test\n", "Add it\n\n" + own},
	} {
		if got := Message(c.message, history.Landing{Step: "a", Commits: 1}.Trailers()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCheckLater(t *testing.T) {
	for message, want := range map[string]string{
		"Test it\n\nGSD-Check-Later: red until T2\n":                 "red until T2",
		"Test it\r\n\r\ngsd-check-later:  red \r\n\r\nMore text\r\n": "red",
		"Test it\n\nGSD-Check-Later:\n":                              "",
		"GSD-Check-Later: is a trailer\n":                            "",
		"Describe it\n\nWrite GSD-Check-Later: and why.\n":           "",
	} {
		if got := CheckLater(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
