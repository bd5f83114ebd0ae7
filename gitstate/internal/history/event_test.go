package history

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
)

func twoPlans(tb testing.TB) *plan.Tree {
	tb.Helper()
	tree, err := plan.Load(fstest.MapFS{
		"ROADMAP.md":                  {Data: []byte("### Phase 2: API\n\n- [ ] 02-01: Schema\n- [ ] 02-02: Routes\n")},
		"phases/02-api/02-01-PLAN.md": {},
		"phases/02-api/02-02-PLAN.md": {},
	}, plan.NewCache(nil))
	if err != nil {
		tb.Fatal(err)
	}
	return tree
}

func TestEvents(t *testing.T) {
	tree := twoPlans(t)
	for _, c := range []struct {
		name, message string
		completed     int
		want          string
	}{
		{"nothing", "feat(02-01): work\n", 0, ""},
		{"completions", "docs: done\n", 2, "SUCCESS 02-01: Schema; SUCCESS 02-02: Routes"},
		{"the trailer's task", "work\n\nGSD-Outcome: FAILURE\nGSD-Task: 2-1\n", 0, "FAILURE 02-01: Schema"},
		{"its text", "work\n\nGSD-Outcome: FAILURE\nGSD-Task: 02-01: times out: twice\n", 0, "FAILURE 02-01: times out: twice"},
		{"any id", "work\n\nGSD-Outcome: RETRY\nGSD-Task: JIRA-7\n", 0, "RETRY JIRA-7"},
		{"the subject's scope", "feat(02-02)!: work\n\nGSD-Outcome: RETRY\n", 0, "RETRY 02-02: Routes"},
		{"a scope that is no plan", "fix(ci): pin go\n\nGSD-Outcome: RETRY\n", 0, "RETRY ci: pin go"},
		{"the subject", "Try again (twice): slowly\n\nGSD-Outcome: RETRY\n", 0, "RETRY Try again (twice): slowly"},
		{"any case, any paragraph, CRLF", "work\r\n\r\ngsd-outcome:skipped\r\n\r\nprose\r\n\r\nGSD-TASK : x\r\n", 0, "SKIPPED x"},
		{"the last counts", "work\n\nGSD-Outcome: RETRY\nGSD-Outcome: ABORTED\n", 0, "ABORTED work"},
		{"indented by a squash", "Squashed\n\n    GSD-Outcome: FAILURE\n", 0, ""},
		{"in the subject", "GSD-Outcome: FAILURE\n", 0, ""},
		{"an unknown outcome", "work\n\nGSD-Outcome: DONE\n", 1, "SUCCESS 02-01: Schema"},
		{"a success of the plan completed", "work\n\nGSD-Outcome: SUCCESS\nGSD-Task: 2-1\n", 1, "SUCCESS 02-01: Schema"},
		{"and its text", "work\n\nGSD-Outcome: SUCCESS\nGSD-Task: 2-1: at last\n", 1, "SUCCESS 02-01: at last"},
		{"a failure beside a completion", "work\n\nGSD-Outcome: FAILURE\nGSD-Task: 02-02\n", 1, "SUCCESS 02-01: Schema; FAILURE 02-02: Routes"},
	} {
		var got []string
		for _, event := range Events(epoch, tree.Plans()[:c.completed], ParseTrailers(c.message), tree) {
			got = append(got, fmt.Sprint(event.Outcome, " ", event.Task))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOtherTrailers(t *testing.T) {
	got := ParseTrailers("work\n\nGSD-Phase-Complete: 2.1\nGSD-Workstream: api\nGSD-Outcome: done\n")
	if got.Boundary != "2.1" || got.Workstream != "api" || got.Outcome != "" || got.Invalid == nil {
		t.Errorf("got %+v", got)
	}
}

// The quick test never misses a trailer, and no value can leave its line.
func FuzzTrailers(f *testing.F) {
	f.Add("feat(02-01): work\n\nGSD-Outcome: FAILURE\nGSD-Task: 02-01: why\nGSD-Phase-Complete: 2\n")
	f.Add("(\x1b): \n\ngsd-outcome : retry\r\nGSD-Task: : \n")
	f.Add("work\n\nG\u017fD-Outcome: retry\n")
	tree := twoPlans(f)
	f.Fuzz(func(t *testing.T, message string) {
		trailers := ParseTrailers(message)
		if !HasTrailers(message) && trailers != (Trailers{subject: trailers.subject}) {
			t.Fatalf("the quick test misses %+v", trailers)
		}
		id, text := trailers.Task()
		if id == "" || strings.ContainsFunc(id+text+trailers.Boundary+trailers.Workstream, unicode.IsControl) {
			t.Fatalf("got %+v", trailers)
		}
		if events := Events(epoch, nil, trailers, tree); len(events) != min(1, len(trailers.Outcome)) {
			t.Fatalf("got the events %v", events)
		}
	})
}
