package gate

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
)

// met is the exit of an agent that has met some trouble.
func met(cause agent.Cause) agent.Exit {
	return agent.Exit{Report: agent.Report{Trouble: agent.Trouble{Cause: cause, Words: "429"}}}
}

func TestDecide(t *testing.T) {
	timedOut, limited := agent.Exit{Cut: "timed out"}, met(agent.Limit)
	awaited, denied, stuck := met(agent.Limit), met(agent.Permission), met(agent.Outage)
	awaited.Trouble.UnlessCommitted, denied.Trouble.UnlessCommitted, stuck.Cut = true, true, "timed out"
	gaveUp := history.Attempt{Outcome: history.Retry, Why: "no fixture"}
	asked := []history.Note{{Kind: history.Question}}
	refusal := func(kind RefusalKind) *Refusal { return &Refusal{Kind: kind, Reason: "why not"} }
	for _, c := range []struct {
		name  string
		facts Facts
		// want is the outcome, the rows, and whether it needs a person.
		want, reason string
	}{
		{"complete", Facts{Committed: true, Complete: true, Landed: true}, "success", ""},
		{"complete, then a hang", Facts{Committed: true, Complete: true, Landed: true, Exit: timedOut}, "success", ""},
		{"complete, then a limit", Facts{Committed: true, Complete: true, Landed: true, Exit: limited}, "success", ""},
		{"more than it was asked for", Facts{Committed: true, Complete: true, Landed: true, Also: []string{"b", "c"}}, "success", "it also completed b, c"},
		{"a broken rule", Facts{Committed: true, Complete: true, Refusal: refusal(BrokenRule)}, "failure FAILURE", "why not"},
		{"a failed check", Facts{Committed: true, Complete: true, Refusal: refusal(CheckFailed)}, "failure FAILURE", "why not"},
		{"a failed check of unfinished work", Facts{Committed: true, Progressed: true, Refusal: refusal(CheckFailed)}, "failure FAILURE", "why not"},
		{"a check is stopped", Facts{Committed: true, Complete: true, Refusal: refusal(Interrupted)}, "aborted", "why not"},
		{"tests first", Facts{Committed: true, Complete: true, Refusal: refusal(CheckLater)}, "carried", "why not"},
		{"the user's edits are in the way", Facts{Complete: true, Refusal: refusal(Blocked)}, "progress person", "waits for you"},
		{"its own failure", Facts{Committed: true, OwnFailure: gaveUp, Refusal: refusal(GaveUp)}, "failure RETRY", "why not"},
		{"progress", Facts{Committed: true, Progressed: true}, "progress", ""},
		{"progress, then a limit", Facts{Committed: true, Progressed: true, Exit: limited}, "wait", "new commits"},
		{"progress, then the words of --wait-on", Facts{Committed: true, Progressed: true, Exit: awaited}, "progress", ""},
		{"progress, then no credit", Facts{Committed: true, Progressed: true, Exit: met(agent.Account)}, "halted", "429"},
		{"a limit before the checks were mended", Facts{Committed: true, Complete: true, Refusal: refusal(CheckFailed), Exit: limited}, "wait", "429"},
		{"a denial", Facts{Exit: denied}, "halted", "429"},
		{"progress past a denial", Facts{Committed: true, Progressed: true, Exit: denied}, "progress", ""},
		{"a denial, then a hang", Facts{Exit: agent.Exit{Cut: "timed out", Report: denied.Report}}, "aborted ABORTED", "timed out"},
		{"its own failure, then a limit", Facts{Committed: true, OwnFailure: gaveUp, Refusal: refusal(GaveUp), Exit: limited}, "failure RETRY", "why not"},
		{"last words", Facts{Exit: agent.Exit{Report: agent.Report{LastWords: "No schema."}}}, "failure FAILURE", "it said: No schema."},
		{"progress, then a hang", Facts{Committed: true, Progressed: true, Exit: timedOut}, "progress", "timed out"},
		{"a limit", Facts{Exit: limited}, "wait", "429"},
		{"an outage, then a hang", Facts{Exit: stuck}, "wait", "429"},
		{"a limit after a commit of the state", Facts{Committed: true, Exit: limited}, "wait", "429"},
		{"a hang", Facts{Exit: timedOut}, "aborted ABORTED", "timed out"},
		{"a question", Facts{Committed: true, Question: "CSV?", Notes: asked, Exit: timedOut}, "asked SKIPPED person", "CSV?"},
		{"a question about another step", Facts{Committed: true, Notes: asked}, "failure SKIPPED FAILURE", "neither"},
		{"such a question outlives the landing", Facts{Committed: true, Complete: true, Landed: true, Notes: asked}, "success SKIPPED", ""},
		{"a recorded success", Facts{Committed: true}, "failure FAILURE", ""},
		{"an empty summary", Facts{Committed: true, Person: "empty"}, "failure FAILURE person", "empty"},
		{"an empty summary in refused work", Facts{Committed: true, Person: "empty", Refusal: refusal(BrokenRule)}, "failure FAILURE", "why not"},
		{"words alone", Facts{Exit: agent.Exit{Status: "exit status 0"}}, "failure FAILURE", "exit status 0"},
	} {
		v := Decide(c.facts)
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
