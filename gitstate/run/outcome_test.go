package run

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
)

// met is the exit of an agent that has met some trouble.
func met(cause agent.Cause) Exit {
	return Exit{Report: agent.Report{Trouble: agent.Trouble{Cause: cause, Words: "429"}}}
}

func TestJudge(t *testing.T) {
	timedOut, limited := Exit{Cut: "timed out"}, met(agent.Limit)
	awaited, denied, stuck := met(agent.Limit), met(agent.Permission), met(agent.Outage)
	awaited.Trouble.UnlessCommitted, denied.Trouble.UnlessCommitted, stuck.Cut = true, true, "timed out"
	gaveUp := history.Attempt{Outcome: history.Retry, Why: "no fixture"}
	asked := []history.Note{{Kind: history.Question}}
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
		{"a check is stopped", facts{worked: true, complete: true, objection: objects(unchecked)}, "aborted", "why not"},
		{"tests first", facts{worked: true, complete: true, objection: objects(deferred)}, "carried", "why not"},
		{"the user's edits are in the way", facts{complete: true, objection: objects(blocked)}, "progress person", "waits for you"},
		{"its own failure", facts{worked: true, own: gaveUp, objection: objects(givenUp)}, "failure RETRY", "why not"},
		{"progress", facts{worked: true, progressed: true}, "progress", ""},
		{"progress, then a limit", facts{worked: true, progressed: true, Exit: limited}, "wait", "new commits"},
		{"progress, then the words of --wait-on", facts{worked: true, progressed: true, Exit: awaited}, "progress", ""},
		{"progress, then no credit", facts{worked: true, progressed: true, Exit: met(agent.Account)}, "halted", "429"},
		{"a limit before the checks were mended", facts{worked: true, complete: true, objection: objects(checkFailed), Exit: limited}, "wait", "429"},
		{"a denial", facts{Exit: denied}, "halted", "429"},
		{"progress past a denial", facts{worked: true, progressed: true, Exit: denied}, "progress", ""},
		{"a denial, then a hang", facts{Exit: Exit{Cut: "timed out", Report: denied.Report}}, "aborted ABORTED", "timed out"},
		{"its own failure, then a limit", facts{worked: true, own: gaveUp, objection: objects(givenUp), Exit: limited}, "failure RETRY", "why not"},
		{"last words", facts{Exit: Exit{Report: agent.Report{LastWords: "No schema."}}}, "failure FAILURE", "it said: No schema."},
		{"progress, then a hang", facts{worked: true, progressed: true, Exit: timedOut}, "progress", "timed out"},
		{"a limit", facts{Exit: limited}, "wait", "429"},
		{"an outage, then a hang", facts{Exit: stuck}, "wait", "429"},
		{"a limit after a commit of the state", facts{worked: true, Exit: limited}, "wait", "429"},
		{"a hang", facts{Exit: timedOut}, "aborted ABORTED", "timed out"},
		{"a question", facts{worked: true, question: "CSV?", notes: asked, Exit: timedOut}, "asked SKIPPED person", "CSV?"},
		{"a question about another step", facts{worked: true, notes: asked}, "failure SKIPPED FAILURE", "neither"},
		{"such a question outlives the landing", facts{worked: true, complete: true, landed: true, notes: asked}, "success SKIPPED", ""},
		{"a recorded success", facts{worked: true}, "failure FAILURE", ""},
		{"an empty summary", facts{worked: true, person: "empty"}, "failure FAILURE person", "empty"},
		{"an empty summary in refused work", facts{worked: true, person: "empty", objection: objects(refused)}, "failure FAILURE", "why not"},
		{"words alone", facts{Exit: Exit{Status: "exit status 0"}}, "failure FAILURE", "exit status 0"},
	} {
		v := judge(c.facts)
		got := []string{string(v.Outcome)}
		for range v.Notes {
			got = append(got, string(history.Skipped))
		}
		if v.Row.Outcome != "" {
			got = append(got, string(v.Row.Outcome))
		}
		if v.Person != "" {
			got = append(got, "person")
		}
		if strings.Join(got, " ") != c.want || !strings.Contains(v.Reason, c.reason) {
			t.Errorf("%s: got %v for %q, want %s for %q", c.name, got, v.Reason, c.want, c.reason)
		}
	}
}
