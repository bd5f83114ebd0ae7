package gsd

import (
	"bytes"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// facts is what gsd-state needs of the content of a PLAN, SUMMARY, VERIFICATION or UAT file. The
// cache keeps it.
type facts struct {
	Status string
	// Line is the number of the line with the status, or with a summary's "Self-Check: FAILED".
	Line int
	// Unreadable says why the file cannot be read at all.
	Unreadable string
	// Invalid says why the frontmatter is not YAML, and InvalidLine where.
	Invalid     string
	InvalidLine int

	// These are read from a PLAN file.
	Wave                    int
	DependsOn               []string
	Objective               string
	NeedsPerson, ClosesGaps bool

	// Stopped says why a SUMMARY file does not complete its plan.
	Stopped string

	// Repeated is set for a VERIFICATION or UAT file that calls itself a re-verification. PlanIDs are then the
	// plans that its text mentions.
	Repeated bool
	PlanIDs  []string
}

func unreadableFacts(why string) facts {
	return facts{Unreadable: why, Stopped: "its summary cannot be read", Wave: 1}
}

func readFacts(fsys fs.FS, file plan.File, k kind) (facts, error) {
	content, fault, err := file.Text(fsys)
	if err != nil {
		return facts{}, err
	}
	if fault != "" {
		return unreadableFacts(fault), nil
	}
	front := markdown.ParseFrontmatter(content)
	f := facts{Status: firstWord(front.Value("status"))}
	if f.Status != "" {
		f.Line = lineOf(content, statusLine().FindIndex(content))
	}
	if front.Invalid != "" && (k == planFile || k == summaryFile) {
		f.Invalid, f.InvalidLine = markdown.OneLine(front.Invalid), front.InvalidLine+1
	}
	switch k {
	case planFile:
		f.readPlan(front, content)
	case summaryFile:
		f.readSummary(content)
	default:
		f.Status = verdictWords(front.Value("status"))
		f.readVerdict(content)
	}
	return f, nil
}

func isBlank(content []byte) bool { return len(bytes.TrimSpace(content)) == 0 }

// lineOf returns the line, from 1, on which a match starts, or 0 for no match.
func lineOf(content []byte, match []int) int {
	if match == nil {
		return 0
	}
	return 1 + bytes.Count(content[:match[0]], []byte("\n"))
}

func (f *facts) readPlan(front markdown.Frontmatter, content []byte) {
	f.Wave, f.Objective = 1, objective(content)
	if wave, err := strconv.Atoi(firstWord(front.Value("wave"))); err == nil {
		f.Wave = wave
	}
	for _, dependency := range front.List("depends_on") {
		if dependency = markdown.OneLine(dependency); dependency != "" {
			f.DependsOn = append(f.DependsOn, dependency)
		}
	}
	f.NeedsPerson = firstWord(front.Value("autonomous")) == "false"
	f.ClosesGaps = firstWord(front.Value("gap_closure")) == "true"
}

var (
	statusLine      = lazyregexp.New(`(?im)^[*#> -]*(?:(?:overall|final|phase|verification) )?(?:status|verdict)[*\pZ]*:[^\pL\n]*(\w.*)`)
	failedSelfCheck = lazyregexp.New(`(?i)^[#*\-\pZ]*self-check[^\pL\n]*failed`)
	reverification  = lazyregexp.New(`(?im)^ +previous_status:|^re_verification: *true|^\W*re-verification\W*yes`)
	openIssues      = lazyregexp.New(`(?m)^issues: *[1-9]`)
	planMention     = lazyregexp.New(`\b\d+[A-Z]?(?:\.\d+)*(?:-\d\d)+\b`)
)

func (f *facts) readSummary(content []byte) {
	switch {
	case isBlank(content):
		f.Stopped = "its summary is empty"
	case hasPrefix(f.Status, "blocked", "failed", "halted", "partial", "paused", "checkpoint", "pending", "awaiting", "incomplete", "not_", "in_progress", "aborted"):
		f.Stopped = "its summary has the status " + f.Status
	case bytes.Contains(bytes.ToLower(content), []byte("self-check")):
		for i, line := range markdown.ProseLines(content) {
			if failedSelfCheck().MatchString(line) {
				f.Stopped, f.Line = "its summary says Self-Check: FAILED", i+1
				return
			}
		}
	}
}

func (f *facts) readVerdict(content []byte) {
	if isBlank(content) {
		f.Status = "empty"
	}
	if f.Status == "" {
		f.readStatusLines(content)
	}
	// GSD calls a user acceptance test (UAT) complete once each test has a result, even if some have failed.
	if f.Status == "complete" && openIssues().Match(content) {
		f.Status = withIssues
	}
	f.Repeated = reverification().Match(content)
	if !f.Repeated {
		return
	}
	for _, mention := range planMention().FindAll(content, -1) {
		f.PlanIDs = append(f.PlanIDs, plan.TaskKey(string(mention)))
	}
	slices.Sort(f.PlanIDs)
	f.PlanIDs = slices.Compact(f.PlanIDs)
}

// readStatusLines takes the status from the first "Status:" line in the text. If that says passed, a later line
// that reports gaps or asks for a person overrides it, since the first may be about a single item.
func (f *facts) readStatusLines(content []byte) {
	for _, match := range statusLine().FindAllSubmatchIndex(content, -1) {
		status := verdictWords(string(content[match[2]:match[3]]))
		if f.Status == "" || isPassing(f.Status) && (findsGaps(status) || status == "human_needed") {
			f.Status, f.Line = status, lineOf(content, match)
		}
	}
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

var (
	leadingWords = lazyregexp.New(`^[^\pL]*(\pL+(?:[ _-]\pL+){0,4})(.*)`)
	// reservation matches text after "passed" that makes it doubtful: a remark such as "but 2 gaps remain", or a
	// template left unedited, as in "passed | gaps_found".
	reservation = lazyregexp.New(`(?i)^\s*(?:\?|[|/,]\s*(?:gaps|fail|human|not))|\b(?:but|except)\b|\b[1-9]\d* (?:gaps?|fail\w*)\W*(?:$|remain|left|open|found)`)
)

// verdictWords reduces a status to one word: "PASSED (5/5)" gives passed, and "passed with gaps" gives
// passed_with_gaps. A doubtful pass, such as "passed, but 2 gaps remain", is returned whole so that it does not
// count.
func verdictWords(text string) string {
	match := leadingWords().FindStringSubmatch(text)
	status := strings.NewReplacer(" ", "_", "-", "_").Replace(markdown.Shorten(plan.FirstGroup(match), plan.MaxTitle))
	if isPassing(status) && reservation().MatchString(match[2]) {
		return markdown.Shorten(markdown.OneLine(strings.ToLower(text)), plan.MaxTitle)
	}
	return status
}

func firstWord(text string) string {
	const longest = 40
	text = strings.ToLower(strings.TrimSpace(text))
	end := len(text) - len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz0123456789_"))
	return text[:min(end, longest)]
}

// objective returns the first sentence of a plan's <objective>.
func objective(content []byte) string {
	_, text, ok := bytes.Cut(content, []byte("<objective>"))
	if !ok {
		_, text, _ = bytes.Cut(content, []byte("<OBJECTIVE>"))
	}
	text = bytes.TrimLeft(text, " \t\r\n#")
	paragraph := strings.ReplaceAll(string(text[:min(len(text), 10*plan.MaxTitle)]), "\r\n", "\n")
	for _, end := range []string{"</objective>", "</OBJECTIVE>", "\n\n", "\nPurpose:", ". ", ".\n"} {
		paragraph, _, _ = strings.Cut(paragraph, end)
	}
	return plan.TidyTitle(strings.TrimSuffix(strings.TrimSpace(paragraph), "."))
}
