package agent

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// A Cause is trouble that is not the task's.
type Cause string

// A run waits out the first two, and ends at the others.
const (
	Limit      Cause = "limit"
	Outage     Cause = "outage"
	Account    Cause = "account"
	Permission Cause = "permission"
	// Budget is for a program that has spent the Job's.
	Budget Cause = "budget"
)

// Trouble is why a program could not work. Without a Cause there is none.
type Trouble struct {
	Cause Cause `json:",omitempty"`
	// Words are the program's own, and Remedy says what the user can do.
	Words, Remedy string `json:",omitempty"`
	// Reset is when a limit ends, if the program named that.
	Reset time.Time `json:",omitzero"`
	// UnlessCommitted is set for trouble that a commit shows to have been none.
	UnlessCommitted bool `json:",omitempty"`
}

type wording struct {
	cause Cause
	words *regexp.Regexp
}

// wordings are those of the known programs and their makers' servers. The first
// that fits decides: an empty account often comes with the status of a limit.
// They want more than "rate limit" or "401", which may be what the agent was to build.
var wordings = sync.OnceValue(func() []wording {
	either := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
	}
	const status = `(error|status|status code|HTTP):? \(?`
	return []wording{
		{Account, either(
			`(invalid|incorrect|missing|no) (x-)?api[ _-]?key|api[ _-]?key (is |was )?(not valid|not set|invalid|missing|expired)`,
			`not logged in|please run /login|(log|sign) in again|failed to authenticate|authentication_(error|failed)|invalid auth method|set an auth method`,
			`(oauth|access|refresh) token (has |was |is )?(expired|(been )?revoked|could not be refreshed)|(organization|account) has been (disabled|deactivated|suspended)`,
			`missing environment variable: \W?\w*(key|token)|must specify the \w*API_KEY|`+status+`40[12]\b`,
			`credit balance is too low|credits are depleted|out of credits|insufficient[ _](quota|credits?|balance|funds)|billing_error`,
			`quota exceeded\. check your plan|exceeded your current quota.*openai\.com|with your ChatGPT plan, upgrade`,
		)},
		{Permission, either(
			`not (running in|inside) a trusted directory`,
			`\.git\b.*: (read-only file system|operation not permitted)`,
		)},
		{Limit, either(
			`(hit|reached|exceeded|exhausted) your [\w' -]{0,30}(limit|quota|capacity|spend cap)`,
			`(hit|reached|exceed(ed)?) (a |the |your \S+ )?(rate|usage)[ -]limit\b`,
			`(rate|usage|session|hour|daily|weekly)[ _-]?limit[ _:]*(is |was |has been )?(reached|exceeded|hit\b)`,
			`(error:|being|been|are|was|were) rate[ -]limited|^\W*rate[ -]limited`,
			`quota (exceeded|exhausted)|limits? will reset|out of extra usage|too many requests|temporarily limiting requests`,
			status+`429\b|Request rejected \(429|rate_limit_error|RESOURCE_EXHAUSTED|resource has been exhausted|(Terminal|Retryable)QuotaError`,
		)},
		{Outage, either(
			status+`(Repeated )?5\d\d\b|bad gateway|service (is )?(currently |temporarily )?unavailable|gateway time-?out|internal server error|an internal error has occurred`,
			`overloaded_error|(is|are|currently|error:) overloaded|^\W*overloaded\W*$|(model is at|policy-restricted) capacity|experiencing high demand`,
			`\bE(CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI_AGAIN|NETUNREACH|HOSTUNREACH)\b|fetch failed|error sending request|stream disconnected`,
			`connection (error|failed|dropped|refused|reset)|(cannot|unable to) connect to|request timed out|waiting for network|network is unreachable|could not resolve host`,
		)},
	}
})

// causeOf knows an error by its words, or else by its HTTP status, if it has one.
func causeOf(words string, status int) Cause {
	for _, w := range wordings() {
		if w.words.MatchString(words) {
			return w.cause
		}
	}
	switch {
	case status == 401, status == 402, status == 403:
		return Account
	case status == 429:
		return Limit
	case status == 408, status >= 500:
		return Outage
	}
	return ""
}
