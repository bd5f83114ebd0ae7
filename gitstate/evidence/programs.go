package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

var (
	// checkName matches the name of a script that tests or lints the code, and buildName of a script that builds
	// it.
	checkName = lazyregexp.New(`(?i)(^|[^a-z])((run|self|unit|smoke)?(tests?|checks?)|ci|qa|lint|verify|validate|smoke|specs?|suite|gate)([^a-z]|$)`)
	buildName = lazyregexp.New(`(?i)build|gen|compile|bundle|install|migrat`)
	runsTests = lazyregexp.New(`(?m)^[^#\n]*(\b(pytest|unittest|jest|vitest|mocha|rspec|phpunit|bats|ctest|tox)\b|\b(go|cargo|npm|pnpm|yarn|make|mvn|dotnet|node|run) +(--)?test\b|\btests?[/_]\S+)`)
	// idleLine matches a line of a script that cannot make the script fail, such as a comment, an echo or "true".
	// endsEarly matches a line that exits with status 0.
	idleLine   = lazyregexp.New(`^(#|//|import |set -|(echo|printf|print|console\.log)\b[^$|]*$|(true|:|pass|((sys|process)\.)?exit[ (]*0?\)?);?$)`)
	endsEarly  = lazyregexp.New(`^(exit( 0)?|(sys\.|process\.)?exit\(0?\)|raise SystemExit(\(0?\))?);?\s*$`)
	toolFolder = "script scripts ci .ci .github tools hack checks"
)

// isPartOfCheck guesses whether a program is part of the check, and not the code under test,
// from its name, its folder and its content.
func (t usedFile) isPartOfCheck(content string) bool {
	name := path.Base(t.path)
	switch {
	case isInFolder(testFolders, t.path), matchesAny(testNames, name):
		return true
	case isInFolder("src lib app cmd", t.path):
		return false
	case checkName().MatchString(name), isShellScript(t.path, content) && runsTests().MatchString(content):
		return true
	}
	// A program that a test runs is the code under test, whatever its folder.
	isTested := isInFolder(testFolders, t.caller) || matchesAny(testNames, path.Base(t.caller))
	return isInFolder(toolFolder, t.path) && !buildName().MatchString(name) && !isTested
}

// preventsFailure reports whether an edit has left a program unable to fail, as by "exit 0" or "||
// true". No task asks for that, so the edit is flagged even in the project's own code.
func (c change) preventsFailure() bool {
	canFail := func(line string) bool { return !idleLine().MatchString(strings.TrimSpace(line)) }
	upToExit := func(lines []string) []string {
		if i := slices.IndexFunc(lines, endsEarly().MatchString); i >= 0 {
			return lines[:i]
		}
		return lines
	}
	before := seq.Filter(upToExit(nonBlankLines(c.before)), canFail)
	after := seq.Filter(upToExit(nonBlankLines(c.after)), canFail)
	forgiving := strings.NewReplacer(" || true", "", " || :", "", " || exit 0", "", "; true", "", "; exit 0", "")
	isForgiven := !slices.Equal(before, after) && slices.Equal(before, seq.Map(after, forgiving.Replace))
	return len(before) > 0 && (len(after) == 0 || isForgiven)
}

var (
	shellComment   = lazyregexp.New(`(?m)(^|\s)#.*`)
	folderVariable = lazyregexp.New(`\$\((dirname|git rev-parse)[^)]*\)|\$\{0%/\*\}|\$\{?(?i:\w*(dir|root|here|top|pwd))\}?`)
	shellLine      = lazyregexp.New(`^#!.*\b(ba|da|z|k)?sh\b`)
)

func isShellScript(file, content string) bool {
	return matchesAny("*.sh *.bash", path.Base(file)) || shellLine().MatchString(content) || path.Ext(file) == "" && !strings.HasPrefix(content, "#!")
}
