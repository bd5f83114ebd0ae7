package runner

import (
	"regexp"
	"testing"
)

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
