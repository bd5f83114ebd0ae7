package history

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/gsd"
)

func twoPlans(tb testing.TB) *plan.Tree {
	tb.Helper()
	tree, err := gsd.New(&plan.Cache{}).Read(plan.Source{Planning: fstest.MapFS{
		"ROADMAP.md":                  {Data: []byte("### Phase 2: API\n\n- [ ] 02-01: Schema\n- [ ] 02-02: Routes\n")},
		"phases/02-api/02-01-PLAN.md": {},
		"phases/02-api/02-02-PLAN.md": {},
	}})
	if err != nil {
		tb.Fatal(err)
	}
	return tree
}

const gitSquash = `Squashed commit of the following:

commit 2222222222222222222222222222222222222222
Author: T <t@example.com>
Date:   Mon Jan 5 11:00:00 2026 +0100

    feat(02-01): again

    GSD-Outcome: SUCCESS

commit 1111111111111111111111111111111111111111
Author: T <t@example.com>
Date:   Mon Jan 5 10:00:00 2026 +0100

    work

    GSD-Outcome: FAILURE
    GSD-Task: 02-01: times
     out

GSD-Outcome: SKIPPED
`

const twoBullets = "* feat(2-1): a\n\nGSD-Outcome: RETRY\n\n* feat(2-2): b\n\nGSD-Outcome: FAILURE\n"

func TestSquashedEventsKeepTheirDates(t *testing.T) {
	var got []string
	for _, event := range Events(epoch, nil, ParseTrailers(gitSquash), twoPlans(t)) {
		got = append(got, event.Time.Format("2 15h"))
	}
	if got := strings.Join(got, ", "); got != "5 09h, 5 10h, 19 14h" {
		t.Errorf("got %s", got)
	}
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
		{"an indented example", "docs: explain\n\n    GSD-Outcome: FAILURE\n", 0, ""},
		{"an amend's outcome", "work\n\nGSD-Outcome: RETRY\nGSD-Task: 2-1\nGSD-Outcome: ABORTED\n", 0, "ABORTED 02-01: Schema"},
		{"a lone task after", "work\n\nGSD-Outcome: FAILURE\nGSD-Task: 2-1\nGSD-Task: 2-2\n", 0, "FAILURE 02-01: Schema"},
		{"a lone task before", "work\n\nGSD-Task: 2-2\n\nGSD-Outcome: FAILURE\nGSD-Task: 2-1\n", 0, "FAILURE 02-01: Schema"},
		{"two tasks", "work\n\nGSD-Task: a\nGSD-Outcome: SUCCESS\nGSD-Task: b\nGSD-Outcome: RETRY\n", 0, "SUCCESS a; RETRY b"},
		{"a continued trailer", "work\n\nGSD-Task: a: times\r\n  out\nGSD-Outcome: RETRY\n", 0, "RETRY a: times out"},
		{"a list is no squash", "feat(2-1): work\n\n* one\n\n* two\n\nGSD-Outcome: RETRY\n", 0, "RETRY 02-01: Schema"},
		{"squashed by a rebase", "feat(2-1): a\n\nGSD-Outcome: FAILURE\n\nfeat(2-2): b\n\nGSD-Task: 2-2\n", 0, "FAILURE 02-01: Schema"},
		{"in its order", "feat(2-1): a\n\nGSD-Outcome: FAILURE\n\nfeat(2-1): b\n\nGSD-Outcome: RETRY\n", 0, "FAILURE 02-01: Schema; RETRY 02-01: Schema"},
		{"by a forge", "API (#7)\n\n* try\n\nGSD-Outcome: FAILURE\n\n* feat(2-2): b\n\nGSD-Outcome: SUCCESS\n", 0, "FAILURE try; SUCCESS 02-02: Routes"},
		{"before it completes", "API\n\n* fix(2-1): a\n\n  GSD-Outcome: FAILURE\n\n* docs: done\n", 1, "FAILURE 02-01: Schema; SUCCESS 02-01: Schema"},
		{"by Gitea, beside a tracker", "API (!7)\n\n" + twoBullets + "\nReviewed-on: https://example.com/a/b/pulls/7\n", 0, "RETRY 02-01: Schema; FAILURE 02-02: Routes"},
		{"by GitLab", "API (!7)\n\n" + twoBullets, 0, "FAILURE 02-02: Routes; RETRY 02-01: Schema"},
		{"with a bare title", "API\n" + twoBullets, 0, "FAILURE 02-02: Routes; RETRY 02-01: Schema"},
		{"with no title", twoBullets, 0, "FAILURE 02-02: Routes; RETRY 02-01: Schema"},
		{"with an issue in its title", "API (#3)\n\n" + twoBullets + "\nSee merge request a/b!7\n", 0, "FAILURE 02-02: Routes; RETRY 02-01: Schema"},
		{"whose first commit alone has an outcome", "API\n\n* feat(2-2): b\n\n* try\n\nGSD-Outcome: SUCCESS\n", 0, "SUCCESS try"},
		{"of one commit", "* feat(2-1): a\n\nGSD-Outcome: RETRY\n", 0, "RETRY 02-01: Schema"},
		{"of its own squash", "* " + twoBullets, 0, "FAILURE 02-02: Routes; RETRY 02-01: Schema"},
		{
			"of a rebase's squash", "* c\n\nGSD-Outcome: SKIPPED\n\n* a\n\nGSD-Outcome: RETRY\n\nfix(2-1): b\n\nGSD-Outcome: FAILURE\n", 0,
			"RETRY a; FAILURE 02-01: Schema; SKIPPED c",
		},
		{"another separator", "work\n\nGSD-Outcome= FAILURE\nGSD-Task# 02-01: a=b\n", 0, "FAILURE 02-01: a=b"},
		{"a sentence", "work\n\nGSD-Outcome, a trailer: FAILURE\n", 0, ""},
		{"by git", gitSquash, 1, "FAILURE 02-01: times out; SUCCESS 02-01: Schema; SKIPPED Squashed commit of the following:"},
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
	if len(got) != 1 || got.Boundary() != "2.1" || got[0].Workstream != "api" || got[0].Outcome != "" || got[0].Invalid == nil {
		t.Errorf("got %+v", got)
	}
}

// The quick test never misses a trailer, and no value can leave its line.
func FuzzTrailers(f *testing.F) {
	f.Add("feat(02-01): work\n\nGSD-Outcome: FAILURE\nGSD-Task: 02-01: why\nGSD-Phase-Complete: 2\n")
	f.Add("(\x1b): \n\ngsd-outcome : retry\r\nGSD-Task: : \n")
	f.Add("work\n\nG\u017fD-Outcome: retry\n")
	f.Add(gitSquash)
	tree := twoPlans(f)
	f.Fuzz(func(t *testing.T, message string) {
		outcomes := 0
		for _, m := range partsOf(message) {
			for _, d := range m.declarations() {
				id, text := d.Task()
				if !HasTrailers(message) || id == "" || strings.ContainsFunc(id+text+d.Boundary+d.Workstream, unicode.IsControl) {
					t.Fatalf("got %+v", d)
				}
				outcomes += min(1, len(d.Outcome))
			}
		}
		if events := Events(epoch, nil, ParseTrailers(message), tree); len(events) != outcomes {
			t.Fatalf("got the events %v", events)
		}
	})
}
