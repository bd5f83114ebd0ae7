package agent

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestCausesOfATypedProgram(t *testing.T) {
	for cause, lines := range map[Cause][]string{
		Limit: {
			// Claude Code
			"You've hit your session limit · resets 5:10pm (Europe/Paris)",
			"You’ve hit your limit · resets 2am",
			"Claude AI usage limit reached|1766502000",
			"API Error: Request rejected (429) · this may be a temporary capacity issue.",
			"API Error: Server is temporarily limiting requests (not your usage limit)",
			`{"type":"error","error":{"type":"rate_limit_error"}}`,
			// Codex
			"\x1b[31mERROR:\x1b[0m You've hit your usage limit. Try again later.",
			"exceeded retry limit, last status: 429 Too Many Requests",
			// Gemini CLI
			"[API Error: You have exhausted your daily quota on this model.]",
			"RetryableQuotaError: RATE_LIMIT_EXCEEDED",
			// Others
			"Error: rate limit exceeded",
			"rate limited, try again in a minute",
		},
		Outage: {
			"API Error: 502 Bad Gateway", "API Error: Repeated 529 Overloaded errors", `{"type":"overloaded_error"}`, "API Error: Connection error.",
			"ERROR: Selected model is at capacity.", "Error: connect ECONNREFUSED 127.0.0.1:443", "[API Error: exception TypeError: fetch failed]",
			"ERROR: stream disconnected before completion: error sending request", "The model is overloaded. Please try again later.",
		},
		Account: {
			"Invalid API key · Fix external API key", "Not logged in · Please run /login", "Credit balance is too low",
			"ERROR: Quota exceeded. Check your plan and billing details.", "429 RESOURCE_EXHAUSTED: Your prepayment credits are depleted.",
			"ERROR: unexpected status 401 Unauthorized", "API key not valid. Please pass a valid API key.", "OAuth token has expired.",
			"ERROR: Missing environment variable: `OPENAI_API_KEY`.",
		},
		Permission: {
			"\x1b[31mGemini CLI is not running in a trusted directory.\x1b[0m", "fatal: Unable to create '/p/.git/index.lock': Read-only file system",
		},
		"": {
			"I could not build the rate limiter.", "Next I will add a rate limit to the API", "ok: 429 tests passed", "reached the recursion limit",
			"Added rate-limited endpoints", "FAIL: want 401, got 500", "Prompt is too long", "panic: no model named best", "the operator is overloadable",
			"FAILED test_login: Invalid API key", "Error: expected status 200, got status 500",
		},
	} {
		for _, line := range lines {
			output := "working\r\n" + line + "\n" + strings.Repeat("    at main (cli.js:1:2)\n", 10) + "  status: 1\n}\n"
			report, _ := read(t, "typed", output, true)
			if report.Trouble.Cause != cause || report.LastWords != shortLine(line) || !report.Trouble.Reset.IsZero() {
				t.Errorf("%q: want %q, got %+v", line, cause, report)
			}
			if report, _ := read(t, "typed", output, false); report.Trouble.Cause != "" {
				t.Errorf("%q counts though the program did not fail", line)
			}
			if report, _ := read(t, "typed", line+strings.Repeat("\nmore work", closingLines), true); report.Trouble.Cause != "" {
				t.Errorf("%q counts though the program went on", line)
			}
		}
	}
}

func TestWaitOn(t *testing.T) {
	own := regexp.MustCompile("come back")
	for _, c := range []struct {
		output string
		failed bool
		want   Cause
	}{
		{"come back later" + strings.Repeat("\nmore", 20), false, Limit},
		{"usage limit reached", true, ""},
		{"Invalid API key", true, Account},
		{"Last time: come back later", true, ""},
	} {
		r := Read(named(t, "typed"), Job{Prompt: "Do it.\nLast time: come back later\n"}, new(strings.Builder))
		_, _ = r.Write([]byte(c.output))
		if got := r.Report(c.failed, own).Trouble.Cause; got != c.want {
			t.Errorf("%q: want %q, got %q", c.output, c.want, got)
		}
	}
}

func TestResets(t *testing.T) {
	now := time.Date(2026, 12, 30, 13, 25, 20, 0, time.FixedZone("", 3600))
	for words, want := range map[string]string{
		"or try again at 2:15 PM.":                   "2026-12-30 14:15:00",
		"or try again at 1:25 PM.":                   "2026-12-30 13:25:00",
		"try again at Jan 2nd, 2027 12:05 AM.":       "2027-01-02 00:05:00",
		"resets 3am":                                 "2026-12-31 03:00:00",
		"resets 1:25pm (UTC)":                        "2026-12-30 14:25:00",
		"resets Dec 31, 9pm (Nowhere/Known)":         "2026-12-31 21:00:00",
		"Please retry in 12.5s.":                     "2026-12-30 13:25:32",
		"Your quota will reset after 2h3m4s.":        "2026-12-30 15:28:24",
		"try again in 1 day 2 hours 5 minutes.":      "2026-12-31 15:30:20",
		"try again in 900ms":                         "2026-12-30 13:25:20",
		"Please try again later, or at 99 PM":        "",
		"You have exhausted your daily quota.":       "",
		"resets Foo 12, 3pm and try again at 13 PM.": "",
	} {
		got := ""
		if reset := resetIn(words, now); !reset.IsZero() {
			got = reset.In(now.Location()).Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%q: want %q, got %q", words, want, got)
		}
	}
}
