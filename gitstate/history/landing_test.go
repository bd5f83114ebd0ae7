package history

import (
	"slices"
	"strings"
	"testing"
)

func TestLandingTrailers(t *testing.T) {
	landing := Landing{
		Step: "TODO/fix (it)", Carried: []string{"T1"}, Commits: 3, Checks: []string{"make test", "a\nb"}, Dir: "api", Agent: "claude",
		Flaky: true, PutBack: slices.Repeat([]string{"a_test.go"}, 13), CostUSD: new(0.1 + 0.2),
	}
	var lines strings.Builder
	for _, trailer := range landing.Trailers() {
		lines.WriteString(trailer.Name + ": " + trailer.Value + "\n")
	}
	trailers := lines.String()
	if got, ok := ParseLanding("Work\n\n" + strings.ReplaceAll(trailers, ": ", "= ")); !ok || len(got.Checks) != 2 {
		t.Errorf("got %+v with another separator", got)
	}
	got, ok := ParseLanding("Work\n\nGSD-Landed: x\nGSD-Commits: 9\nGSD-Checked: the agent's own\n" + trailers)
	if !ok || got.Step != landing.Step || got.Commits != 3 || got.Dir != "api" || got.Agent != "claude" || *got.CostUSD != 0.3 ||
		!got.Flaky || len(got.PutBack) != 11 || got.PutBack[10] != "and 3 more" ||
		!slices.Equal(got.Checks, []string{"make test", "a; b"}) || !slices.Equal(got.Carried, landing.Carried) {
		t.Errorf("got %+v from %q", got, trailers)
	}
	for _, message := range []string{
		"Work\n\nGSD-Checked: make test\n",
		"Work\n\nGSD-Landed: yes\nGSD-Checked: make test\n",
		"Squashed commit of the following:\n\n    Work\n\n    " + strings.ReplaceAll(trailers, "\n", "\n    "),
		"Night's work (#12)\n\n* Work\n\n" + trailers,
		"Night's work\n\n* Work\n\n" + trailers + "\n* Earlier work\n",
		"* Work\n\n" + trailers,
	} {
		if got, ok := ParseLanding(message); ok {
			t.Errorf("got %+v from %q", got, message)
		}
	}
}
