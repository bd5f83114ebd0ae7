package gsd

import (
	"bytes"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// These separate the facts about files in the Cache. No fact holds a control character.
const (
	fileSeparator  = "\x1e"
	fieldSeparator = "\x1f"
	itemSeparator  = "\x1d"
)

// facts is all that we need of the content of a plan, a summary or a verdict.
type facts struct {
	status string
	// line is where the status stands, or what stopped the plan.
	line int
	// invalid says where and why the frontmatter is not YAML, and unreadable why
	// the file could not be read at all.
	invalid, unreadable string

	// Of a plan:
	wave                    int
	dependsOn               []string
	objective               string
	needsPerson, closesGaps bool

	// Of a summary, why it does not complete its plan:
	stopped string

	// Of a verdict, whether it follows an earlier one, and then the plans it names:
	repeated bool
	names    []string
}

// encodedFacts returns the facts of a file, which it reads unless they are cached.
func encodedFacts(fsys fs.FS, file plan.File, k kind, cache *plan.Cache) (string, error) {
	return cache.Memo(file.Key(string(k[:1])), func() (string, error) {
		content, fault, err := file.Read(fsys)
		if err != nil {
			return "", err
		}
		if fault != "" {
			return unreadableFacts(fault).encode(), nil
		}
		return readFacts(k, content).encode(), nil
	})
}

func unreadableFacts(why string) facts {
	return facts{unreadable: why, stopped: "its summary cannot be read", wave: 1}
}

func readFacts(k kind, file []byte) facts {
	content, err := textfile.Decode(file)
	if err != nil {
		return unreadableFacts(err.Error())
	}
	front := markdown.ParseFrontmatter(content)
	f := facts{status: firstWord(front.Value("status"))}
	if f.status != "" {
		f.line = lineOf(content, statusLine().FindIndex(content))
	}
	if front.Invalid != "" && !k.isVerdict() {
		f.invalid = strconv.Itoa(front.InvalidLine+1) + ": " + markdown.OneLine(front.Invalid)
	}
	switch k {
	case planFile:
		f.readPlan(front, content)
	case summaryFile:
		f.readSummary(content)
	default:
		f.status = verdictWords(front.Value("status"))
		f.readVerdict(content)
	}
	return f
}

func (f *facts) readPlan(front markdown.Frontmatter, content []byte) {
	f.wave, f.objective = 1, objective(content)
	if wave, err := strconv.Atoi(firstWord(front.Value("wave"))); err == nil {
		f.wave = wave
	}
	for _, dependency := range front.List("depends_on") {
		if dependency = markdown.OneLine(dependency); dependency != "" {
			f.dependsOn = append(f.dependsOn, dependency)
		}
	}
	f.needsPerson = firstWord(front.Value("autonomous")) == "false"
	f.closesGaps = firstWord(front.Value("gap_closure")) == "true"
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
		f.stopped = "its summary is empty"
	case hasPrefix(f.status, "blocked", "failed", "halted", "partial", "paused", "checkpoint", "pending", "awaiting", "incomplete", "not_", "in_progress", "aborted"):
		f.stopped = "its summary has the status " + f.status
	case bytes.Contains(bytes.ToLower(content), []byte("self-check")):
		for i, line := range markdown.ProseLines(content) {
			if failedSelfCheck().MatchString(line) {
				f.stopped, f.line = "its summary says Self-Check: FAILED", i+1
				return
			}
		}
	}
}

func (f *facts) readVerdict(content []byte) {
	if isBlank(content) {
		f.status = "empty"
	}
	if f.status == "" {
		f.readStatusLines(content)
	}
	// GSD calls a UAT complete once each test has a result, even if some have failed.
	if f.status == "complete" && openIssues().Match(content) {
		f.status = withIssues
	}
	f.repeated = reverification().Match(content)
	if !f.repeated {
		return
	}
	for _, mention := range planMention().FindAll(content, -1) {
		f.names = append(f.names, plan.TaskKey(string(mention)))
	}
	slices.Sort(f.names)
	f.names = slices.Compact(f.names)
}

// readStatusLines takes the status from the first "Status:" line. If that passes and a
// later one does not, the later one counts, since the first may be about a single item.
func (f *facts) readStatusLines(content []byte) {
	for _, match := range statusLine().FindAllSubmatchIndex(content, -1) {
		status := verdictWords(string(content[match[2]:match[3]]))
		if f.status == "" || isPassing(f.status) && (findsGaps(status) || status == "human_needed") {
			f.status, f.line = status, lineOf(content, match)
		}
	}
}

func isBlank(content []byte) bool {
	return len(bytes.TrimSpace(content)) == 0
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// lineOf returns the line, from 1, on which a match starts, or 0 for no match.
func lineOf(content []byte, match []int) int {
	if match == nil {
		return 0
	}
	return 1 + bytes.Count(content[:match[0]], []byte("\n"))
}

var (
	leadingWords = lazyregexp.New(`^[^\pL]*(\pL+(?:[ _-]\pL+){0,4})(.*)`)
	// reservation matches what makes a "passed" doubtful: a remark such as "but 2 gaps
	// remain", or the template's other choices left in place.
	reservation = lazyregexp.New(`(?i)^\s*(?:\?|[|/,]\s*(?:gaps|fail|human|not))|\b(?:but|except)\b|\b[1-9]\d* (?:gaps?|fail\w*)\W*(?:$|remain|left|open|found)`)
)

// verdictWords returns a status without its remark: passed of "PASSED (5/5)",
// but passed_with_gaps of "passed with gaps".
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

func (f facts) encode() string {
	flag := func(set bool) string {
		if set {
			return "y"
		}
		return ""
	}
	return strings.Join([]string{
		f.status, strconv.Itoa(f.line), f.invalid, f.unreadable,
		strconv.Itoa(f.wave), strings.Join(f.dependsOn, itemSeparator), f.objective, flag(f.needsPerson), flag(f.closesGaps),
		f.stopped, flag(f.repeated), strings.Join(f.names, itemSeparator),
	}, fieldSeparator)
}

func decodeFacts(encoded string) facts {
	text := func() (field string) {
		field, encoded, _ = strings.Cut(encoded, fieldSeparator)
		return field
	}
	number := func() int {
		n, _ := strconv.Atoi(text())
		return n
	}
	list := func() []string {
		if field := text(); field != "" {
			return strings.Split(field, itemSeparator)
		}
		return nil
	}
	return facts{
		status: text(), line: number(), invalid: text(), unreadable: text(),
		wave: number(), dependsOn: list(), objective: text(), needsPerson: text() != "", closesGaps: text() != "",
		stopped: text(), repeated: text() != "", names: list(),
	}
}

// invalidAt is the warning about a file whose frontmatter is not YAML.
func invalidAt(path, fact string) plan.Warning {
	where, why, _ := strings.Cut(fact, ": ")
	line, _ := strconv.Atoi(where)
	return plan.Warning{Place: plan.Place{Path: path, Line: line}, What: "the frontmatter is not valid YAML (" + why + ")", Fix: "put the value in quotes"}
}
