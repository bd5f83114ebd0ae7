package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Reversal undoes a task's edit to a test or check file, so that the new code can be run against the old tests.
type Reversal struct {
	Path string
	// IsPartial is set if only part of the file is restored, and Content is the result.
	// Otherwise the old version is restored whole, or a new file is removed.
	IsPartial bool
	Content   string
	// AffectsOldTests is set if the task's edit could change the result of the old tests. An edit that only adds
	// tests is reversed too, since the new tests may need another edit that is reversed.
	AffectsOldTests bool
}

// A suite is a project's tests and checks as they were before a task, with the task's edits.
type suite struct {
	*Judge
	Work
	// files are the repository's paths before the work, and added the paths that the work creates.
	files, added []string
	// usedFiles are the scripts, Makefiles and settings that the check commands run or read.
	usedFiles []usedFile
}

// PutBack returns how to restore the tests and checks to what they were before the work, or nothing if no edit
// could change the result of the old tests. files are the repository's paths before the work.
func (j *Judge) PutBack(work Work, files []string) ([]Reversal, error) {
	s := suite{Judge: j, Work: work, files: files}
	for _, check := range work.Checks {
		usedFiles, err := filesOfCheck(work.Before, check, work.Dir)
		if err != nil {
			return nil, err
		}
		s.usedFiles = append(s.usedFiles, usedFiles...)
	}
	for _, e := range work.Edits {
		if e.Old == "" {
			s.added = append(s.added, e.Path)
		}
	}
	var reversals []Reversal
	for _, e := range work.Edits {
		if isInFolder(thirdPartyFolders+" .planning", e.Path) {
			continue
		}
		c, err := j.changeOf(e)
		if err != nil {
			return nil, err
		}
		if reversal := s.reversalOf(c); reversal != nil {
			reversal.Path = e.Path
			reversals = append(reversals, *reversal)
		}
	}
	if !slices.ContainsFunc(reversals, func(c Reversal) bool { return c.AffectsOldTests }) {
		return nil, nil
	}
	return reversals, nil
}

// reversalOf returns how to undo an edit to a test or check, or nil if the edit is to stay.
func (s suite) reversalOf(c change) *Reversal {
	lang, isNew := languageOf(c.Path), c.Old == ""
	isTest := isForTests(c.Path, c.before, c.after) || settingsLanguage(c.Path) != nil
	switch {
	case isNew && s.isUsed(c.Path, asAbsent):
		return &Reversal{AffectsOldTests: true}
	case isNew && path.Base(c.Path) == "go.mod": // a new go.mod takes its folder out of "go test ./..."
		return reverseIf(s.hadTests(languageOf(".go"), path.Dir(c.Path)))
	case isNew && isTest:
		return s.reverseNewTest(c)
	case !isNew && s.isUsed(c.Path, asSettings):
		return &Reversal{AffectsOldTests: true}
	case !isNew && (s.isUsed(c.Path, asRecipes) || s.isUsed(c.Path, asIncluded)):
		return s.reverseRecipes(c)
	case isTest && lang != nil && !c.unread && c.New != "":
		return &Reversal{AffectsOldTests: !lang.onlyAdds(lang.outline(c.before), lang.outline(c.after))}
	case isTest:
		return &Reversal{AffectsOldTests: !onlyAddsSnapshots(c)}
	case !isNew && s.changesProgram(c):
		return &Reversal{AffectsOldTests: true}
	case c.unread:
		return nil
	case path.Base(c.Path) == packageFile:
		return s.reversePackage(c)
	}
	if reversal := s.reverseSharedFile(c); reversal != nil || lang == nil || c.New == "" {
		return reversal
	}
	return lang.reverseInlineTests(c)
}

// reverseIf returns a Reversal that restores a whole file if matters is true, and else nil.
func reverseIf(matters bool) *Reversal {
	if !matters {
		return nil
	}
	return &Reversal{AffectsOldTests: true}
}

func (s suite) isUsed(file string, as use) bool { return len(s.uses(file, as)) > 0 }

// uses returns the entries of s.usedFiles for one file and one kind of use, such as being run as a program.
func (s suite) uses(file string, as use) []usedFile {
	return seq.Filter(s.usedFiles, func(t usedFile) bool {
		isNamed, _ := path.Match(t.path, file)
		return t.use == as && (isNamed || t.path == file)
	})
}

// changesProgram reports whether an edit changes a script that is part of a check.
func (s suite) changesProgram(c change) bool {
	return slices.ContainsFunc(s.uses(c.Path, asProgram), func(t usedFile) bool { return t.isPartOfCheck(c.before) || c.preventsFailure() })
}

// reverseNewTest returns a Reversal that removes a new test file. It returns nil if a check names the file, or if
// the project had no tests before, since a test runner fails without any.
func (s suite) reverseNewTest(c change) *Reversal {
	file := c.Path
	name, settingsOf := path.Base(file), settingsLanguage(file)
	lang := settingsOf
	if lang == nil && !isInFolder(ignoredFolders, file) {
		lang = languageOf(file)
	}
	isNamed := slices.ContainsFunc(s.Checks, func(check string) bool { return strings.Contains(check, name) })
	switch {
	case isNamed, !s.hadTests(lang, s.projectOf(file, lang)):
		return nil
	case name == "conftest.py" && !slices.ContainsFunc(s.files, func(old string) bool { return path.Base(old) == name }):
		return &Reversal{AffectsOldTests: c.unread || !lang.onlyAdds(nil, lang.outline(c.after))}
	case settingsOf != nil:
		return &Reversal{AffectsOldTests: true}
	case lang == nil:
		return &Reversal{}
	}
	hasNeighbour := slices.ContainsFunc(s.files, func(old string) bool { return path.Dir(old) == path.Dir(file) && testLanguageOf(old) == lang })
	return &Reversal{AffectsOldTests: lang.affectsOtherTests(c.after) && (hasNeighbour || !lang.sideEffectsStayInFolder)}
}

// projectOf returns the nearest folder above a file that has a manifest, such as go.mod, of lang. A nil lang means
// any language.
func (s suite) projectOf(file string, lang *language) string {
	project := "."
	for _, other := range slices.Concat(s.files, s.added) {
		dir := path.Dir(other)
		if dir != "." && isBelow(dir, project) && isBelow(file, dir) && isManifest(other, lang) {
			project = dir
		}
	}
	return project
}

// hadTests reports whether dir had tests in lang before the work. A nil lang means any language.
func (s suite) hadTests(lang *language, dir string) bool {
	return slices.ContainsFunc(s.files, func(file string) bool {
		if !isBelow(file, dir) {
			return false
		}
		if lang == nil {
			return testLanguageOf(file) != nil || isForTests(file)
		}
		return testLanguageOf(file) == lang
	})
}

// reverseRecipes returns how to undo an edit to a Makefile or justfile, or nil if the edit does not affect the
// checks, or only adds new C or C++ files to the build.
func (s suite) reverseRecipes(c change) *Reversal {
	goals := seq.Map(append(s.uses(c.Path, asRecipes), s.uses(c.Path, asIncluded)...), func(t usedFile) string { return t.name })
	before := linesFor(goals, c.before)
	after := seq.Map(linesFor(goals, c.after), func(line string) string {
		return strings.Join(slices.DeleteFunc(strings.Fields(line), s.isNewObject), " ")
	})
	if slices.Equal(before, after) && !c.unread {
		return nil
	}
	after = slices.DeleteFunc(after, func(line string) bool { return !slices.Contains(before, line) && s.runsNewTest(line) })
	return &Reversal{AffectsOldTests: c.unread || !slices.Equal(before, after)}
}

// isNewObject reports whether a word names a new C or C++ file, or its object file.
func (s suite) isNewObject(word string) bool {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	return matchesAny(".c .cc .cpp .h .hpp .o", path.Ext(word)) &&
		slices.ContainsFunc(s.added, func(file string) bool {
			return IsSource(file) && !isForTests(file) && stem(file) == stem(word)
		})
}

// runsNewTest reports whether a line of a Makefile or justfile is a plain command that ends with a new test file's
// name.
func (s suite) runsNewTest(line string) bool {
	return !strings.ContainsAny(line, ":=;&|>") &&
		slices.ContainsFunc(s.added, func(file string) bool { return isForTests(file) && strings.HasSuffix(line, path.Base(file)) })
}

// reversePackage returns how to undo the edits to a package.json's check scripts and test settings, or nil. The
// "test" script always counts as a check script, since a check may run the tests of every package.
func (s suite) reversePackage(c change) *Reversal {
	changed := changedScripts(c, "test")
	for _, t := range s.uses(c.Path, asScripts) {
		changed = appendNew(changed, changedScripts(c, t.name)...)
	}
	if c.New == "" {
		return reverseIf(len(changed) > 0)
	}
	content, differs := withOldScripts(c, changed, s.hadTests(languageOf(".js"), path.Dir(c.Path)))
	if !differs {
		return nil
	}
	return &Reversal{AffectsOldTests: true, IsPartial: true, Content: content}
}

// reverseSharedFile returns how to undo an edit to the test runner's settings in a file such as pyproject.toml, or
// nil.
func (s suite) reverseSharedFile(c change) *Reversal {
	for _, lang := range languages() {
		for _, shared := range lang.shared {
			if !hasName(shared.names, c.Path) || !s.hadTests(lang, s.projectOf(c.Path, lang)) {
				continue
			}
			if content, differs := shared.withOldSettings(c); differs {
				return &Reversal{AffectsOldTests: true, IsPartial: c.New != "", Content: content}
			}
		}
	}
	return nil
}

// reverseInlineTests returns how to undo the edits to tests inside an ordinary source file, or nil.
func (l *language) reverseInlineTests(c change) *Reversal {
	if l.inlineTest == nil {
		return nil
	}
	before, after := l.outline(c.before), l.outline(c.after)
	oldTests := l.inlineTests(before)
	// In Rust, no other code can depend on inline tests, so new ones are safe to remove. In
	// other languages, a file that had no tests is left as it is.
	if len(oldTests) == 0 && !l.keepsTestsInSource() {
		return nil
	}
	content := l.withOldTests(before, after)
	if content == strings.Join(seq.Map(after, clause.text), "") {
		return nil
	}
	isCause := !l.onlyAdds(oldTests, l.inlineTests(after)) || losesExample(c.before, c.after)
	return &Reversal{AffectsOldTests: isCause, IsPartial: true, Content: content}
}
