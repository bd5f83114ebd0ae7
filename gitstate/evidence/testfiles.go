package evidence

import (
	"path"
	"slices"
	"strings"
)

// otherCode has the extensions of the languages whose tests are not recognised.
const otherCode = ".c .cc .cpp .cxx .h .hpp .m .scala .ex .erl .hs .ml .lua .zig .clj .vue .svelte"

// languageOf returns the language of a file or an extension, or nil if languages.go does not have it.
func languageOf(file string) *language {
	extension := strings.ToLower(path.Ext(file))
	for _, l := range languages() {
		if slices.Contains(l.extensions, extension) {
			return l
		}
	}
	return nil
}

// testLanguageOf returns the language of a test file, or nil for a file in which no test runner
// would look.
func testLanguageOf(file string) *language {
	l := languageOf(file)
	if l == nil || isInFolder(ignoredFolders, file) {
		return nil
	}
	name := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if matchesAny(l.names, name) || isInFolder(l.folders, file) {
		return l
	}
	return nil
}

// keepsTestsInSource reports whether the language keeps tests in ordinary source files, as Rust does.
func (l *language) keepsTestsInSource() bool { return l.names == "*" }

// IsSource reports whether a file is the project's own code, and none of its tests.
func IsSource(file string) bool {
	file = strings.ToLower(file)
	if isInFolder(ignoredFolders+" test tests", file) {
		return false
	}
	l := languageOf(file)
	if l == nil {
		return matchesAny(otherCode, path.Ext(file))
	}
	return l.keepsTestsInSource() || testLanguageOf(file) == nil
}

// isForTests reports whether a file is a test, or a test's helper or data. versions are the file's old or new
// contents, if known.
func isForTests(file string, versions ...string) bool {
	name := strings.ToLower(path.Base(file))
	extension := path.Ext(name)
	l := languageOf(name)
	switch {
	case matchesAny("readme* tasks.md todo.md *requirements*.txt", name), isInFolder("requirements", file):
		return false
	case isInFolder(testFolders, file), extension == ".rb" && isInFolder("spec", file):
		return true
	case matchesAny(testNames, name):
		return !matchesAny(".md .rst .yml .yaml", extension)
	case l != nil: // a name such as testimonials.py is not enough, so look for tests in the file
		return !l.keepsTestsInSource() && slices.ContainsFunc(versions, func(text string) bool { return len(casesIn(file, text)) > 0 })
	}
	return (isInFolder(dataFolders, file) && extension != ".md" || matchesAny(dataNames, name)) && !matchesAny(otherCode, extension)
}

// casesIn returns the tests in a file, or nil if no test runner would look there.
func casesIn(file, content string) []testCase {
	if l := testLanguageOf(file); l != nil {
		return l.scan(content)
	}
	return nil
}

// settingsLanguage returns the language whose test runner is configured by a file, or nil.
func settingsLanguage(file string) *language {
	for _, l := range languages() {
		if hasName(l.settings, file) {
			return l
		}
	}
	return nil
}

// isManifest reports whether a file, such as go.mod, marks the top of a project in lang. A nil lang means any
// language.
func isManifest(file string, lang *language) bool {
	if lang != nil {
		return hasName(lang.manifests, file)
	}
	return slices.ContainsFunc(languages(), func(lang *language) bool { return hasName(lang.manifests, file) })
}
