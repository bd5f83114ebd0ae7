package evidence

import (
	"path"
	"slices"
	"strings"
)

// otherCode are the extensions of code whose tests we do not know.
const otherCode = ".c .cc .cpp .cxx .h .hpp .m .scala .ex .erl .hs .ml .lua .zig .clj .vue .svelte"

// IsSource reports whether a file is the project's own code, and none of its tests.
func IsSource(file string) bool {
	file = strings.ToLower(file)
	if isIn(foreignFolders+" test tests", file) {
		return false
	}
	d := dialects()[path.Ext(file)]
	if d == nil {
		return matchesAny(otherCode, path.Ext(file))
	}
	return d.names == "*" || dialectOf(file) == nil
}

// isForTests reports whether a file is a test, or a helper or some data of one.
func isForTests(file string, r rewrite) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	d := dialects()[extension]
	switch {
	case matchesAny("readme* tasks.md todo.md *requirements*.txt", name), isIn("requirements", file):
		return false
	case isIn(testFolders, file), extension == ".rb" && isIn("spec", file):
		return true
	case matchesAny(testNames, name):
		return !matchesAny(".md .rst .yml .yaml", extension)
	case d != nil: // a name such as testimonials.py is not enough, so look for tests in the file
		return d.names != "*" && len(casesIn(file, r.before))+len(casesIn(file, r.after)) > 0
	}
	return (isIn(dataFolders, file) && extension != ".md" || matchesAny(dataNames, name)) && !matchesAny(otherCode, extension)
}

// casesIn returns the tests in a file, or nil if no test runner would look there.
func casesIn(file, content string) []testCase {
	if d := dialectOf(file); d != nil {
		return d.scan([]byte(content))
	}
	return nil
}

// settingsLanguage returns the language whose test runner is configured by a file, or nil.
func settingsLanguage(file string) *language {
	for i := range languages {
		if isCalled(languages[i].settings, file) {
			return &languages[i]
		}
	}
	return nil
}

// isManifest reports whether a file marks the top of a project in a language, or in any.
func isManifest(file string, lang *language) bool {
	if lang != nil {
		return isCalled(lang.manifests, file)
	}
	return slices.ContainsFunc(languages[:], func(lang language) bool { return isCalled(lang.manifests, file) })
}

// isCalled reports whether a file's name, or its "folder/name", matches one of some patterns.
func isCalled(patterns, file string) bool {
	dir, name := path.Split(file)
	return matchesAny(patterns, name) || matchesAny(patterns, path.Base(dir)+"/"+name)
}
