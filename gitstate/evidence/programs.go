package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A program that a check runs is either part of the check, or the very code that is checked.
var (
	checkName  = lazyregexp.New(`(?i)(^|[^a-z])((run|self|unit|smoke)?(tests?|checks?)|ci|qa|lint|verify|validate|smoke|specs?|suite|gate)([^a-z]|$)`)
	buildName  = lazyregexp.New(`(?i)build|gen|compile|bundle|install|migrat`)
	runsTests  = lazyregexp.New(`(?m)^[^#\n]*(\b(pytest|unittest|jest|vitest|mocha|rspec|phpunit|bats|ctest|tox)\b|\b(go|cargo|npm|pnpm|yarn|make|mvn|dotnet|node|run) +(--)?test\b|\btests?[/_]\S+)`)
	idleLine   = lazyregexp.New(`^(#|//|import |set -|(echo|printf|print|console\.log)\b[^$|]*$|(true|:|pass|((sys|process)\.)?exit[ (]*0?\)?);?$)`)
	endsEarly  = lazyregexp.New(`^(exit( 0)?|(sys\.|process\.)?exit\(0?\)|raise SystemExit(\(0?\))?);?\s*$`)
	toolFolder = "script scripts ci .ci .github tools hack checks"
)

// isPartOfCheck guesses whether a program is part of the check, and not the code under test,
// from its name, its folder and its content.
func (t target) isPartOfCheck(content string) bool {
	name := path.Base(t.path)
	switch {
	case isIn(testFolders, t.path), matchesAny(testNames, name):
		return true
	case isIn("src lib app cmd", t.path):
		return false
	case checkName().MatchString(name), isShellScript(t.path, content) && runsTests().MatchString(content):
		return true
	}
	// A program that a test runs is the code under test, whatever its folder.
	isTested := isIn(testFolders, t.caller) || matchesAny(testNames, path.Base(t.caller))
	return isIn(toolFolder, t.path) && !buildName().MatchString(name) && !isTested
}

// isGutted reports whether an edit has left a program unable to fail, as by "exit 0" or "||
// true". No task asks for that, so it counts for any program.
func (r rewrite) isGutted() bool {
	isBusy := func(line string) bool { return !idleLine().MatchString(strings.TrimSpace(line)) }
	firstEnd := func(lines []string) []string {
		if i := slices.IndexFunc(lines, endsEarly().MatchString); i >= 0 {
			return lines[:i]
		}
		return lines
	}
	before := seq.Filter(firstEnd(filledLines(r.before)), isBusy)
	after := seq.Filter(firstEnd(filledLines(r.after)), isBusy)
	forgiving := strings.NewReplacer(" || true", "", " || :", "", " || exit 0", "", "; true", "", "; exit 0", "")
	isForgiven := !slices.Equal(before, after) && slices.Equal(before, seq.Map(after, forgiving.Replace))
	return len(before) > 0 && (len(after) == 0 || isForgiven)
}

// filledLines returns the lines that are not blank, without trailing white space.
func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
