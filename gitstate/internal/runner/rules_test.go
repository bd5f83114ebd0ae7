package runner

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

func TestJudge(t *testing.T) {
	timedOut := errors.New("timed out")
	gaveUp := Row{Outcome: history.Failure, Why: "no fixture"}
	for _, c := range []struct {
		name  string
		facts facts
		// want is the outcome, the row, and which of the verdict's flags are set.
		want, reason string
	}{
		{"complete", facts{complete: true, plan: true, committed: true}, "success", ""},
		{"complete, then a hang or a limit", facts{complete: true, plan: true, cut: timedOut, limit: "429"}, "success", ""},
		{"a phase is planned", facts{complete: true}, "success SUCCESS", ""},
		{"a phase is planned, and recorded", facts{complete: true, own: Row{Outcome: history.Success}}, "success", ""},
		{"a check fails", facts{complete: true, objection: &objection{reason: "red"}}, "failure FAILURE undo rejected", "red"},
		{"the check of another plan fails", facts{progressed: true, objection: &objection{reason: "red"}}, "failure FAILURE undo rejected", "red"},
		{"a check is stopped", facts{complete: true, objection: &objection{kind: unchecked}}, "aborted ABORTED undo", ""},
		{"the merge is blocked", facts{complete: true, objection: &objection{kind: blocked, reason: "edits"}}, "progress person", "not merged"},
		{"progress", facts{committed: true, progressed: true, own: gaveUp}, "progress", ""},
		{"progress, then a limit", facts{committed: true, progressed: true, limit: "429"}, "progress", ""},
		{"progress, then a hang", facts{committed: true, progressed: true, cut: timedOut}, "progress", "timed out"},
		{"a limit", facts{limit: "429"}, "wait", "429"},
		{"a limit, then a hang", facts{limit: "429", cut: timedOut}, "wait", "429"},
		{"a limit after a commit of the state", facts{limit: "429", committed: true}, "failure FAILURE", "neither"},
		{"a hang", facts{cut: timedOut}, "aborted ABORTED", "timed out"},
		{"a reason, then a hang", facts{committed: true, own: gaveUp, cut: timedOut}, "aborted ABORTED", "timed out"},
		{"a reason", facts{committed: true, own: gaveUp}, "failure FAILURE recorded", "no fixture"},
		{"a reason, then a kill", facts{committed: true, own: gaveUp, cut: errKilled}, "failure FAILURE recorded", "no fixture"},
		{"a kill", facts{cut: errKilled}, "aborted ABORTED", "killed"},
		{"a recorded success", facts{committed: true, own: Row{Outcome: history.Success}}, "failure FAILURE", ""},
		{"an empty summary", facts{committed: true, person: "empty"}, "failure FAILURE person", "empty"},
		{"words alone", facts{status: "exit status 0"}, "failure FAILURE", "exit status 0"},
	} {
		v := judge(c.facts)
		got := strings.Fields(string(v.Outcome) + " " + string(v.Row.Outcome))
		for i, set := range []bool{v.Recorded, v.Undo, v.Rejected, v.Person != ""} {
			if set {
				got = append(got, []string{"recorded", "undo", "rejected", "person"}[i])
			}
		}
		if strings.Join(got, " ") != c.want || !strings.Contains(v.Reason, c.reason) {
			t.Errorf("%s: got %v for %q, want %s for %q", c.name, got, v.Reason, c.want, c.reason)
		}
	}
}

func TestBounds(t *testing.T) {
	bounds := Bounds{MaxFailures: 3, MaxAttempts: 5, Pause: 30 * time.Second}
	kinds := map[rune]runlog.Kind{'f': runlog.Failure, 'a': runlog.Aborted, 'p': runlog.Progress, 'w': runlog.Wait, 's': runlog.Success}
	for _, c := range []struct {
		outcomes string
		pause    time.Duration
		parked   bool
	}{
		{"p", 0, false},
		{"fa", 30 * time.Second, false},
		{"faf", 0, true},
		{"fwfwf", 0, true},
		{"ffpf", 30 * time.Second, false},
		{"ppppp", 0, true},
		{"sssss", 0, true},
		{"www", 2 * time.Minute, false},
		{"wwwpw", 30 * time.Second, false},
		{strings.Repeat("w", 100), MaxPause, false},
	} {
		var count tally
		for _, outcome := range c.outcomes {
			count = count.after(kinds[outcome])
		}
		if pause, parked := bounds.pause(count), bounds.parks(count); pause != c.pause || (parked != "") != c.parked {
			t.Errorf("after %s: a pause of %s, parked for %q", c.outcomes, pause, parked)
		}
	}
}

func TestFindLimit(t *testing.T) {
	for _, line := range []string{
		// Claude Code
		"You've hit your session limit · resets 5:10pm (Europe/Paris)",
		"You’ve hit your limit · resets 2am",
		"Claude AI usage limit reached|1766502000",
		"API Error: Request rejected (429) · this may be a temporary capacity issue.",
		"API Error: Server is temporarily limiting requests (not your usage limit)",
		"API Error: Repeated 529 Overloaded errors",
		`{"type":"error","error":{"type":"rate_limit_error"}}`,
		// Codex
		"\x1b[31mERROR:\x1b[0m You've hit your usage limit. Try again later.",
		"exceeded retry limit, last status: 429 Too Many Requests",
		"Selected model is at capacity. Please try a different model.",
		"Quota exceeded. Check your plan and billing details.",
		// Gemini CLI
		"[API Error: You have exhausted your daily quota on this model.]",
		"RetryableQuotaError: RATE_LIMIT_EXCEEDED",
		// Others
		"Error: rate limit exceeded",
		"rate limited, try again in a minute",
	} {
		if findLimit("working\r\n"+line+"\n  at main (cli.js:1)\n", "", nil) == "" {
			t.Errorf("no limit in %q", line)
		}
		if findLimit(line, "Next:\n"+line+"\n", nil) != "" {
			t.Errorf("the prompt's own %q is a limit", line)
		}
	}
	for _, line := range []string{
		"I could not build the rate limiter.", "Next I will add a rate limit to the API", "ok: 429 tests passed",
		"reached the recursion limit", "Not logged in · Please run /login", "Added rate-limited endpoints",
	} {
		if found := findLimit(line, "", nil); found != "" {
			t.Errorf("%q is a limit", found)
		}
	}
	if own := regexp.MustCompile("come back"); findLimit("come back later", "", own) == "" || findLimit("usage limit reached", "", own) != "" {
		t.Error("--wait-on does not replace the usual wording")
	}
}

func TestAutomatedCommands(t *testing.T) {
	plan := "Each task has an `<automated>` check.\r\n" +
		"<verify><automated>go vet &amp;&amp; go test</automated></verify>\r\n" +
		"<AUTOMATED timeout=\"5\">\r\n  cd web\r\n  npm test\r\n</AUTOMATED>\r\n" +
		"<automated>MISSING — Wave 0 must create it</automated><automated> </automated></automated>\n" +
		"<automated>`make a`</automated><automated>```sh\nmake b\n```</automated><automated><![CDATA[echo '&amp;']]></automated>" +
		"<automated>test `id -u` = `echo 0`</automated><automated>never closed"
	want := []string{"go vet && go test", "cd web\n  npm test", "make a", "make b", "echo '&amp;'", "test `id -u` = `echo 0`"}
	if got := automatedCommands(plan); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClearBoxes(t *testing.T) {
	for _, c := range []struct{ name, old, want string }{
		{"in place", "- [x] same\n- [x] same\n", "- [x] same\n- [ ] same\n"},
		{"again", "- [x] same\n- [ ] same\n", "- [x] same\n- [ ] same\n"},
		{"moved", "new\n\n- [x] same", "new\n\n- [ ] same"},
		{"gone", "a\n- [x] other\n", "a\n- [x] other\n"},
		{"as Windows saves it", "\ufeffa\r\n- [X] same\r\n", "\ufeffa\r\n- [ ] same\r\n"},
	} {
		if got := string(clearBoxes([]byte(c.old), map[int]string{2: "- [x] same"})); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSlugsDiffer(t *testing.T) {
	seen, fit := map[string]bool{}, regexp.MustCompile(`^[\w-]{1,64}$`)
	for _, id := range []string{"02-01", "a/T1", "a_T1", "a.T1", "../x.lock", "日本", "中国", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		name := slug(id)
		if seen[name] || !fit.MatchString(name) {
			t.Errorf("%q became %q", id, name)
		}
		seen[name] = true
	}
}
