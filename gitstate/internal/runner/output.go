package runner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/markdown"
)

// limitWords knows what Claude Code, Codex and Gemini CLI print at a limit. It
// wants more than "rate limit", which may be what the agent was to build.
var limitWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(hit|reached|exceeded|exhausted) your [\w -]{0,30}(limit|quota|capacity|spend cap)`,
		`(hit|reached|exceeded) (a |the )?(rate|usage)[ -]limit\b`,
		`(rate|usage|session|hour|daily|weekly)[ _-]?limit[ _:]*(is |was |has been )?(reached|exceeded|hit\b)`,
		`(error:|being|been|are|was|were) rate[ -]limited|^\W*rate[ -]limited`,
		`quota (exceeded|exhausted)|limits? will reset`,
		`too many requests|temporarily limiting requests|model is at capacity`,
		`API Error: (Repeated |Request rejected \()?(429|529)`,
		`rate_limit_error|overloaded_error|RESOURCE_EXHAUSTED|(Terminal|Retryable)QuotaError`,
	}, "|"))
})

var terminalCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`) })

const (
	maxLine    = 240
	shownLines = 30
)

// plainLines returns the lines of some output that are not blank, without colours.
func plainLines(output string) []string {
	lines := strings.FieldsFunc(terminalCodes().ReplaceAllString(output, ""), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// findLimit returns the last line of the output that names a limit, or "". An
// agent may repeat its prompt, whose lines do not count.
func findLimit(output, prompt string, words *regexp.Regexp) string {
	if words == nil {
		words = limitWords()
	}
	prompted := plainLines(prompt)
	for _, line := range slices.Backward(plainLines(output)) {
		if words.MatchString(line) && !slices.Contains(prompted, line) {
			return markdown.Shorten(markdown.OneLine(line), maxLine)
		}
	}
	return ""
}

// lastLines returns the end of some output, as plain text of a bounded size.
func lastLines(output string) string {
	lines := plainLines(output)
	lines = lines[max(len(lines)-shownLines, 0):]
	for i, line := range lines {
		lines[i] = markdown.Shorten(markdown.OneLine(line), maxLine)
	}
	return strings.Join(lines, "\n")
}
