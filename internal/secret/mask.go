package secret

import (
	"regexp"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// hidden is what Mask writes in place of a secret.
const hidden = "***"

// ellipsis ends a text that was cut short, perhaps within a secret.
const ellipsis = "…"

// quotedOrWord matches a value on a command line: a quoted string or one word. The closing quote may be missing,
// if the line was cut short.
const quotedOrWord = `(\\?"[^"\n]*"|'[^'\n]*'|["']?[^=\s"'&;|,)\x60][^\s"'&;|,)\x60]*)`

// These patterns find secrets by the text around them. In each, the last group is the secret.
// If there are two groups, the first is the name that the secret is assigned to.
var (
	urlPassword = lazyregexp.New(`://[^\s/:@]*:([^\s/]+)@`)
	urlToken    = lazyregexp.New(`https?://([\w-]{20,})(?::[^\s/]*)?@`)
	userFlag    = lazyregexp.New(`\bcurl\b[^|;\n]* (?:-u|--user)[ =]["']?[^\s:]*:([^\s"']+)`)
	header      = lazyregexp.New(`(?i)authorization["']?[:=] *["']?(?:bearer|basic|token) +([^\s"']+)`)
	// knownToken matches a token by its well-known prefix, such as GitHub's ghp_.
	knownToken = lazyregexp.New(`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_(?:live|test)_|npm_|AIza|eyJ)[\w.-]{19,}\w)`)
	assignment = lazyregexp.New(`([\w.-]+)=` + quotedOrWord)
	flag       = lazyregexp.New(`(?:^|\s)(--[\w-]+) +` + quotedOrWord)
	field      = lazyregexp.New(`([\w.-]+)["']?(?:: *| += +)` + quotedOrWord)
)

// Mask replaces secrets in a text with "***": the values in s, passwords in URLs, and values assigned to names
// such as API_TOKEN. If possible, call it before shortening a text.
func (s *Secrets) Mask(text string) string {
	for {
		masked := maskByForm(strings.ToValidUTF8(s.maskValues(text), "\uFFFD"))
		if masked == text {
			return text
		}
		text = masked
	}
}

// maskValues hides the secret values in s, and also the first part of one where "…" cut the text short.
func (s *Secrets) maskValues(text string) string {
	if s == nil {
		return text
	}
	for _, value := range s.private {
		text = strings.ReplaceAll(text, value, hidden)
	}
	if !strings.Contains(text, ellipsis) {
		return text
	}
	for _, value := range s.private {
		if !strings.Contains(text, value[:shortestMasked]) {
			continue
		}
		for n := min(len(value), len(text)); n >= shortestMasked; n-- {
			text = strings.ReplaceAll(text, value[:n]+ellipsis, hidden+ellipsis)
		}
	}
	return text
}

// maskByForm hides what looks like a secret by its context, as in "API_TOKEN=…" or a URL.
func maskByForm(text string) string {
	text = hide(text, urlPassword(), func(_, value string) bool { return !reference().MatchString(value) })
	text = hide(text, userFlag(), func(_, value string) bool { return !isOrdinary(value) })
	text = hide(text, header(), func(_, value string) bool { return !isOrdinary(value) && !isWord(value) })
	text = hide(text, urlToken(), func(_, value string) bool { return looksRandom(value) })
	text = hide(text, knownToken(), func(_, value string) bool { return looksRandom(value) })
	text = hide(text, assignment(), func(name, value string) bool { return isSecret(name, value) && !isOrdinary(value) })
	// The next two patterns also match prose, as in "add a --token flag" and "auth: fix the login", so they skip
	// values that are plain words.
	text = hide(text, flag(), func(name, value string) bool { return isSecret(name, value) && !isOrdinary(value) && !isWord(value) })
	return hide(text, field(), func(name, value string) bool {
		return isSecret(name, value) && !isOrdinary(value) && looksRandom(value)
	})
}

func isWord(value string) bool {
	return plainWords().MatchString(strings.TrimRight(value, ":!?"))
}

// hide masks each value that a pattern finds, if private returns true for its name and value.
func hide(text string, pattern *regexp.Regexp, private func(name, value string) bool) string {
	var out strings.Builder
	for {
		match := pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return out.String() + text
		}
		start, end := match[len(match)-2], match[len(match)-1]
		value := strings.Trim(text[start:end], `\"'`)
		if value != "" && private(text[match[2]:match[3]], value) {
			out.WriteString(text[:start] + strings.Replace(text[start:end], value, hidden, 1))
		} else {
			end = max(start, 1) // search again inside the value, as in --env=TOKEN=abc
			out.WriteString(text[:end])
		}
		text = text[end:]
	}
}
