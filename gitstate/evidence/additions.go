package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

var (
	word     = lazyregexp.New(`\w+`)
	declares = lazyregexp.New(`^\s*(?:(?:[\w()]+\s+)*?(?:func(?:\s*\([^)]*\))?|def|fn|fun|function|class|struct|interface|enum|type|mod|const|let|var|val)\s+(\w+)|` +
		`(\w+)\s*(?::[^=]+)?=[^=]|(?:private|public|protected|internal|static|void)\b[^(=]*?(\w+)\s*[(=])`)
	// hook matches the names and annotations of code that a test runner calls by itself, such
	// as setUp.
	hook = lazyregexp.New(`(?i)\b(set_?up|tear_?down|before|after|__|pytest(mark|_)|load_tests|collect_ignore|autouse|fail|(init|initialize|run|TestMain|Test(Initialize|Cleanup))\b)`)
	// harmless matches a docstring, a block of Go's constants or variables, and one of the macros with which Rust makes tests.
	harmless = lazyregexp.New(`^("""|'''|(const|var) \(\n|\w+!\s*[({])`)

	isImport   = lazyregexp.New(`^((import|from|use|using|require|require_relative)\s|(const|let|var)\s[^=]*=\s*require\()`)
	importWord = lazyregexp.New(`"[^"]*"|'[^']*'|[\w.:*$\\]+(\s+as\s+\w+)?`)
	lastWord   = lazyregexp.New(`([\w-]+|\*)\W*$`)
)

// name returns what a clause declares, or "".
func (c clause) name() string {
	if names := declares().FindStringSubmatch(c.head); names != nil {
		return cmp.Or(names[1:]...)
	}
	return ""
}

// onlyAdds reports whether a test file's old tests are all unchanged, and nothing new in the
// file can affect them. In doubt it returns false, which only costs an extra run of the
// checks.
func (d *dialect) onlyAdds(before, after []clause) bool {
	used := map[string]bool{}
	for _, c := range before {
		for _, name := range word().FindAllString(c.code(), -1) {
			used[name] = true
		}
	}
	return d.extends(before, after, used)
}

// extends does the work of onlyAdds for one level of nesting. Used has every word in the old
// code.
func (d *dialect) extends(before, after []clause, used map[string]bool) bool {
	isCode := func(c clause) bool { return c.code() != "" && !isImport().MatchString(c.code()) }
	missing := seq.Filter(before, isCode)
	for _, c := range seq.Filter(after, isCode) {
		switch {
		case len(missing) > 0 && d.keeps(missing[0], c, used):
			missing = missing[1:]
		case !d.standsApart(c, before, used):
			return false
		}
	}
	return len(missing) == 0 && keepsImports(before, after)
}

func (d *dialect) keeps(before, after clause, used map[string]bool) bool {
	if before.code() == after.code() {
		return true
	}
	switch {
	case before.head != after.head:
		return false
	case before.isContainer():
		return before.marks == after.marks && d.extends(d.clausesOf(before.body), d.clausesOf(after.body), used)
	}
	// With the @ removed, decorators parse as calls, so that a table of cases in one can be
	// compared.
	decorators := func(c clause) []clause { return d.outline(strings.ReplaceAll(c.marks, "@", "")) }
	isStillMarked := before.marks == after.marks || table().MatchString(before.marks) && d.addsCases(decorators(before), decorators(after), outsideTables)
	return isStillMarked && d.addsCases(d.clausesOf(before.body), d.clausesOf(after.body), depthBelow(before.head, outsideTables))
}

// standsApart reports whether a new clause cannot affect the old tests: it is a new test, or a
// helper whose name they do not use.
func (d *dialect) standsApart(c clause, siblings []clause, used map[string]bool) bool {
	name := c.name()
	switch {
	case d.meddlesWithOthers(c.marks + c.head + strings.Join(c.body, "")):
		return false
	case len(d.scan([]byte(c.text()))) > 0: // it is a test, which in Python would replace an old one of the same name
		return name == "" || name == "_" || !slices.ContainsFunc(siblings, func(old clause) bool { return old.name() == name })
	}
	return harmless().MatchString(strings.TrimSpace(c.head)+"\n") || name != "" && !used[name] && !hook().MatchString(c.marks+name)
}

// meddlesWithOthers reports whether some code could silence tests that are elsewhere.
func (d *dialect) meddlesWithOthers(code string) bool {
	isFocused := func(test testCase) bool { return test.state&focused != 0 }
	return matches(d.meddling, code) || slices.ContainsFunc(d.scan([]byte(code)), isFocused)
}

// keepsImports reports whether each name that the old tests knew still means the same.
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

// moduleAmong returns the index of the module's name among the words of an import, or -1.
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

func localName(imported string) string {
	if name := lastWord().FindStringSubmatch(imported); name != nil {
		return name[1]
	}
	return imported
}

var snapshotStart = lazyregexp.New("(?m)^(exports\\[`|# name: )")

// onlyAddsSnapshots reports whether a snapshot file still has all its old snapshots.
func onlyAddsSnapshots(r rewrite) bool {
	before := seq.Map(snapshotStart().Split(r.before, -1), strings.TrimSpace)
	after := seq.Map(snapshotStart().Split(r.after, -1), strings.TrimSpace)
	return len(before) > 1 && !slices.ContainsFunc(before, func(snapshot string) bool { return !slices.Contains(after, snapshot) })
}
