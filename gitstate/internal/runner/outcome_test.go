package runner

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
)

func TestJudge(t *testing.T) {
	timedOut, limited := Exit{Cut: "timed out"}, Exit{Limit: "429"}
	gaveUp := Row{Outcome: history.Retry, Why: "no fixture"}
	asked := []Row{{Outcome: history.Skipped}}
	objects := func(kind objectionKind) *objection { return &objection{kind: kind, reason: "why not"} }
	for _, c := range []struct {
		name  string
		facts facts
		// want is the outcome, the rows, and whether it needs a person.
		want, reason string
	}{
		{"complete", facts{worked: true, complete: true, landed: true}, "success", ""},
		{"complete, then a hang", facts{worked: true, complete: true, landed: true, Exit: timedOut}, "success", ""},
		{"complete, then a limit", facts{worked: true, complete: true, landed: true, Exit: limited}, "success", ""},
		{"more than it was asked for", facts{worked: true, complete: true, landed: true, also: []string{"b", "c"}}, "success", "it also completed b, c"},
		{"a broken rule", facts{worked: true, complete: true, objection: objects(refused)}, "failure FAILURE", "why not"},
		{"a failed check", facts{worked: true, complete: true, objection: objects(checkFailed)}, "failure FAILURE", "why not"},
		{"a failed check of unfinished work", facts{worked: true, progressed: true, objection: objects(checkFailed)}, "failure FAILURE", "why not"},
		{"a check is stopped", facts{worked: true, complete: true, objection: objects(unchecked)}, "aborted ABORTED", "why not"},
		{"tests first", facts{worked: true, complete: true, objection: objects(deferred)}, "carried", "why not"},
		{"the user's edits are in the way", facts{complete: true, objection: objects(blocked)}, "progress person", "not merged"},
		{"its own failure", facts{worked: true, own: gaveUp, objection: objects(givenUp)}, "failure RETRY", "why not"},
		{"progress", facts{worked: true, progressed: true}, "progress", ""},
		{"progress, then a limit", facts{worked: true, progressed: true, Exit: limited}, "progress", ""},
		{"progress, then a hang", facts{worked: true, progressed: true, Exit: timedOut}, "progress", "timed out"},
		{"a limit", facts{Exit: limited}, "wait", "429"},
		{"a limit, then a hang", facts{Exit: Exit{Limit: "429", Cut: "timed out"}}, "wait", "429"},
		{"a limit after a commit of the state", facts{worked: true, Exit: limited}, "failure FAILURE", "neither"},
		{"a hang", facts{Exit: timedOut}, "aborted ABORTED", "timed out"},
		{"a question", facts{worked: true, question: "CSV?", notes: asked, Exit: timedOut}, "asked SKIPPED person", "CSV?"},
		{"a question about another step", facts{worked: true, notes: asked}, "failure SKIPPED FAILURE", "neither"},
		{"such a question lands with the work", facts{worked: true, complete: true, landed: true, notes: asked}, "success", ""},
		{"a recorded success", facts{worked: true, own: Row{Outcome: history.Success}}, "failure FAILURE", ""},
		{"an empty summary", facts{worked: true, person: "empty"}, "failure FAILURE person", "empty"},
		{"an empty summary in refused work", facts{worked: true, person: "empty", objection: objects(refused)}, "failure FAILURE", "why not"},
		{"words alone", facts{Exit: Exit{Status: "exit status 0"}}, "failure FAILURE", "exit status 0"},
	} {
		v := judge(c.facts)
		got := []string{string(v.Outcome)}
		for _, row := range v.Rows {
			got = append(got, string(row.Outcome))
		}
		if v.Person != "" {
			got = append(got, "person")
		}
		if strings.Join(got, " ") != c.want || !strings.Contains(v.Reason, c.reason) {
			t.Errorf("%s: got %v for %q, want %s for %q", c.name, got, v.Reason, c.want, c.reason)
		}
	}
}
