package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

var (
	word = lazyregexp.New(`\w+`)
	// declares matches the first line of a function, type or variable, and captures its name.
	declares = lazyregexp.New(`^\s*(?:(?:[\w()]+\s+)*?(?:func(?:\s*\([^)]*\))?|def|fn|fun|function|class|struct|interface|enum|type|mod|const|let|var|val)\s+(\w+)|` +
		`(\w+)\s*(?::[^=]+)?=[^=]|(?:private|public|protected|internal|static|void)\b[^(=]*?(\w+)\s*[(=])`)
	// runnerHook matches the names and annotations of code that a test runner calls by itself, such
	// as setUp.
	runnerHook = lazyregexp.New(`(?i)\b(set_?up|tear_?down|before|after|__|pytest(mark|_)|load_tests|collect_ignore|autouse|fail|(init|initialize|run|TestMain|Test(Initialize|Cleanup))\b)`)
	// harmless matches new code that cannot affect old tests: a docstring, a Go const or var block, or a Rust
	// macro call.
	harmless = lazyregexp.New(`^("""|'''|(const|var) \(\n|\w+!\s*[({])`)

	// isImport matches an import statement, and importWord each module or name in one.
	isImport   = lazyregexp.New(`^((import|from|use|using|require|require_relative)\s|(const|let|var)\s[^=]*=\s*require\()`)
	importWord = lazyregexp.New(`"[^"]*"|'[^']*'|[\w.:*$\\]+(\s+as\s+\w+)?`)
	lastWord   = lazyregexp.New(`([\w-]+|\*)\W*$`)
)

// name returns the name of the function, type or variable that c declares, or "".
func (c clause) name() string {
	if names := declares().FindStringSubmatch(c.head); names != nil {
		return cmp.Or(names[1:]...)
	}
	return ""
}

// onlyAdds reports whether an edited test file keeps all its old tests, and gains nothing that can affect them. If
// unsure it returns false, which only costs an extra run of the checks.
func (l *language) onlyAdds(before, after []clause) bool {
	used := map[string]bool{}
	for _, c := range before {
		for _, name := range word().FindAllString(c.code(), -1) {
			used[name] = true
		}
	}
	return l.extends(before, after, used)
}

// extends reports whether the top level of a test file, or the body of a class, keeps its old tests and gains
// nothing that can affect them. used has every word in the old code.
func (l *language) extends(before, after []clause, used map[string]bool) bool {
	isCode := func(c clause) bool { return c.code() != "" && !isImport().MatchString(c.code()) }
	isKept := func(old, c clause) bool { return l.keeps(old, c, used) }
	mayBeNew := func(c clause) bool { return l.isIndependent(c, before, used) }
	return onlyInserts(seq.Filter(before, isCode), seq.Filter(after, isCode), isKept, mayBeNew) && keepsImports(before, after)
}

// onlyInserts reports whether an edit keeps each old piece of code, in order, and adds only pieces that mayBeNew
// accepts.
func onlyInserts(before, after []clause, isKept func(old, c clause) bool, mayBeNew func(clause) bool) bool {
	for _, c := range after {
		if len(before) > 0 && isKept(before[0], c) {
			before = before[1:]
		} else if !mayBeNew(c) {
			return false
		}
	}
	return len(before) == 0
}

// keeps reports whether a piece of a test file, such as a function or class, is unchanged or has only gained tests
// or test cases.
func (l *language) keeps(before, after clause, used map[string]bool) bool {
	if before.code() == after.code() {
		return true
	}
	switch {
	case before.head != after.head:
		return false
	case before.isContainer():
		return before.annotations == after.annotations && l.extends(l.clausesOf(before.body), l.clausesOf(after.body), used)
	}
	// Without its @, a decorator such as @parametrize(…) parses as a call, so its test cases can be compared.
	decorators := func(c clause) []clause { return l.outline(strings.ReplaceAll(c.annotations, "@", "")) }
	isStillMarked := before.annotations == after.annotations || table().MatchString(before.annotations) && l.addsCases(decorators(before), decorators(after), outsideTables)
	return isStillMarked && l.addsCases(l.clausesOf(before.body), l.clausesOf(after.body), depthBelow(before.head, outsideTables))
}

// isIndependent reports whether the new code c cannot affect the old tests: it is a new test, or a helper whose
// name they do not use.
func (l *language) isIndependent(c clause, siblings []clause, used map[string]bool) bool {
	name := c.name()
	switch {
	case l.affectsOtherTests(c.annotations + c.head + strings.Join(c.body, "")):
		return false
	case len(l.scan(c.text())) > 0: // in Python, a new test replaces an old test of the same name
		return name == "" || name == "_" || !slices.ContainsFunc(siblings, func(old clause) bool { return old.name() == name })
	}
	return harmless().MatchString(strings.TrimSpace(c.head)+"\n") || name != "" && !used[name] && !runnerHook().MatchString(c.annotations+name)
}

// affectsOtherTests reports whether some code could keep other tests from running or failing, as
// os.Exit(0) or it.only does.
func (l *language) affectsOtherTests(code string) bool {
	isFocused := func(test testCase) bool { return test.state&focused != 0 }
	return l.sideEffect != nil && l.sideEffect.MatchString(code) || slices.ContainsFunc(l.scan(code), isFocused)
}

// keepsImports reports whether each name that the old tests could use is still imported from
// the same module, and is not hidden by a new import.
func keepsImports(before, after []clause) bool {
	old, all := importsOf(before), importsOf(after)
	taken := append(seq.Map(old, localName), "*")
	taken = append(taken, seq.Map(before, clause.name)...)
	isLost := func(imported string) bool { return !slices.Contains(all, imported) }
	replaces := func(imported string) bool {
		return !slices.Contains(old, imported) && slices.Contains(taken, localName(imported))
	}
	return !slices.ContainsFunc(old, isLost) && !slices.ContainsFunc(all, replaces)
}

// importsOf returns each imported name, as "module::name".
func importsOf(clauses []clause) (imports []string) {
	for _, c := range clauses {
		if !isImport().MatchString(c.code()) {
			continue
		}
		words := importWord().FindAllString(c.code(), -1)
		source, module := moduleAmong(words), ""
		if source >= 0 {
			module = strings.TrimSuffix(words[source], "::") + "::"
		}
		for i, name := range words {
			if i != source && !matchesAny("import from use using require require_relative const let var type static", name) {
				imports = append(imports, module+name)
			}
		}
	}
	return imports
}

// moduleAmong returns which word of an import statement names the module: 1 for "from a import b". It returns -1
// if it cannot tell.
func moduleAmong(words []string) int {
	for i, w := range words {
		switch {
		case strings.HasSuffix(w, "::"):
			return i
		case (w == "from" || w == "require" && i > 0) && i+1 < len(words):
			return i + 1
		}
	}
	return -1
}

// localName returns the name by which the code knows an import: c for "a::b as c".
func localName(imported string) string {
	if name := lastWord().FindStringSubmatch(imported); name != nil {
		return name[1]
	}
	return imported
}

var snapshotStart = lazyregexp.New("(?m)^(exports\\[`|# name: )")

// onlyAddsSnapshots reports whether a snapshot file still has all its old snapshots.
func onlyAddsSnapshots(c change) bool {
	before := seq.Map(snapshotStart().Split(c.before, -1), strings.TrimSpace)
	after := seq.Map(snapshotStart().Split(c.after, -1), strings.TrimSpace)
	return len(before) > 1 && !slices.ContainsFunc(before, func(snapshot string) bool { return !slices.Contains(after, snapshot) })
}

var (
	// table matches the line that declares a table of test cases, such as "tests := []struct {". rows matches the
	// line, such as "}{", that ends that declaration and opens the list of cases.
	table = lazyregexp.New(`(?i)^\s*(\w+ )?(tests|\w*cases|table|tcs)\b[^=]*=[^=]*[\[{]\s*$|range (\[\]|map\[\w+\])struct|\.each\(\[|parametrize\(`)
	rows  = lazyregexp.New(`^\s*(\}\{|\[)\s*$`)
	// tableRow and assertion match a line that adds a test case. earlyExit matches code, such as a return or a
	// skip, that could keep the other cases from running.
	tableRow  = lazyregexp.New(`^([{(\["']|pytest\.param\()`)
	assertion = lazyregexp.New(`(?s)^((self\.|t\.)?[aA]ssert|(await )?expect\(|require\.|t\.Run\(|if .*\bt\.(Error|Fatal))`)
	earlyExit = lazyregexp.New(`(?i)\b(return|continue|break|goto|_?exit|goexit|only|focus|skip\w*)\b`)
)

// A depth says whether lines of a test are outside a table of test cases, in the table's declaration, or among its
// rows. The inside of a row counts as outside, since adding to a row changes what the test expects.
type depth int

const (
	outsideTables depth = iota
	beforeRows
	amongRows
)

// depthBelow returns where the lines indented below head are, relative to a table of test cases. outer is where
// head itself is.
func depthBelow(head string, outer depth) depth {
	switch {
	case outer == beforeRows && rows().MatchString(head):
		return amongRows
	case !table().MatchString(head):
		return outsideTables
	case strings.Contains(head, "struct") || strings.HasSuffix(head, "(\n"):
		return beforeRows
	}
	return amongRows
}

// addsCases reports whether the inside of a test has gained nothing but assertions,
// or rows of a table.
func (l *language) addsCases(before, after []clause, at depth) bool {
	isCode := func(c clause) bool { return c.head != "" || c.annotations != "" }
	isKept := func(old, c clause) bool {
		return old.annotations+old.head == c.annotations+c.head && l.addsCases(l.clausesOf(old.body), l.clausesOf(c.body), depthBelow(old.head, at))
	}
	mayBeNew := func(c clause) bool {
		isCase := assertion().MatchString(c.code()) || at == amongRows && tableRow().MatchString(c.code())
		return isCase && !earlyExit().MatchString(c.code())
	}
	return onlyInserts(seq.Filter(before, isCode), seq.Filter(after, isCode), isKept, mayBeNew) && expectedOutput(before) == expectedOutput(after)
}

// expectedOutput returns the "// Output:" comment with which an example in Go ends.
func expectedOutput(clauses []clause) string {
	var comments strings.Builder
	for _, c := range clauses {
		comments.WriteString(c.lead)
	}
	_, output, _ := strings.Cut(strings.ReplaceAll(comments.String(), "Output:", "output:"), "output:")
	return output
}
