package agent

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A Cause is a reason why an agent cannot work that has nothing to do with the task.
type Cause string

// A run waits for a rate Limit or an Outage to pass. Waiting does not mend the other causes.
const (
	Limit      Cause = "limit"
	Outage     Cause = "outage"
	Account    Cause = "account"
	Permission Cause = "permission"
	// Budget means that the program has spent Job.BudgetUSD.
	Budget Cause = "budget"
)

// Trouble is why a program could not work. An empty Cause means that there was no trouble.
type Trouble struct {
	Cause Cause `json:",omitempty"`
	// Words are the program's own error message, and Remedy says what the user can do.
	Words, Remedy string `json:",omitempty"`
	// Reset is when a rate limit ends, if the program has said so.
	Reset time.Time `json:",omitzero"`
	// UnlessCommitted is set for trouble that is to be ignored if the agent has managed to commit.
	UnlessCommitted bool `json:",omitempty"`
}

type wording struct {
	cause Cause
	words *regexp.Regexp
}

// wordings match the errors of the known programs and of the models' servers. The first match
// decides, because an account without credit often comes with the HTTP status of a limit. A bare
// "rate limit" or "401" is no match, since the agent's task may be to build just that.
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

// causeOf classifies an error by its message, or else by its HTTP status. The status is 0 if there is none.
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

var (
	// waitWords finds "retry in 12.5s", "reset after 2h3m" and "try again in 2 days 3 hours".
	waitWords = lazyregexp.New(`(?i)(?:retry|try again|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[ ,]*)+)`)
	waitPart  = lazyregexp.New(`(?i)([\d.]+) ?(ms|[dhms])`)
	// timeWords finds "resets 3pm (UTC)" and "try again at Dec 27th, 2026 1:25 PM".
	timeWords = lazyregexp.New(`(?i)(?:try again|resets?) (?:at |on )?(?:([a-z]{3} \d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?(\d\d?)(:\d\d)? ?([ap]m)(?: \((\S+)\))?`)
)

// resetIn returns the time at which a limit ends according to an error message, or zero.
func resetIn(words string, now time.Time) time.Time {
	if wait := waitWords().FindStringSubmatch(words); wait != nil {
		units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
		for _, part := range waitPart().FindAllStringSubmatch(wait[1], -1) {
			count, _ := strconv.ParseFloat(part[1], 64)
			now = now.Add(time.Duration(count * float64(units[strings.ToLower(part[2])])))
		}
		return now
	}
	named := timeWords().FindStringSubmatch(words)
	if named == nil {
		return time.Time{}
	}
	day, hour, minute, half := named[1], named[2], max(named[3], ":00"), strings.ToUpper(named[4])
	if zone, err := time.LoadLocation(named[5]); err == nil && named[5] != "" {
		now = now.In(zone)
	}
	years, days := 1, 0
	if day == "" {
		day, years, days = now.Format("Jan 2"), 0, 1
	}
	reset, err := time.ParseInLocation("2006 Jan 2 3:04PM", now.Format("2006 ")+day+" "+hour+minute+half, now.Location())
	switch {
	case err != nil:
		return time.Time{}
	case reset.Before(now.Add(-time.Hour)):
		// A time over an hour ago is meant for the next day or year: "resets 3pm", read at 6pm, is tomorrow. Read
		// at 3:20pm, it is today's time rounded down.
		return reset.AddDate(years, 0, days)
	}
	return reset
}
