package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Reversal undoes what some work did to a file.
type Reversal struct {
	Path string
	// IsPartial is set if only part of the file is restored, and Content is the result.
	// Otherwise the old version is restored whole, or a new file is removed.
	IsPartial bool
	Content   string
	// AffectsOldTests is set if the edit could change the result of the old tests. Other edits only
	// add tests. Those are undone too, since they may depend on something that is restored.
	AffectsOldTests bool
}

// A suite is the tests and checks that were there before a change.
type suite struct {
	*Judge
	Work
	// files are the paths before the work, and added the paths that the work creates.
	files, added []string
	// usedFiles are the files that the checks use.
	usedFiles []usedFile
}

// PutBack returns the reversals that restore the tests and checks to what they were before
// some work. Files lists the tree before the work. It returns nothing if no edit could change
// the result of the old tests.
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

// reversalOf returns nil for an edit that is to stay.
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

// reverseIf returns the reversal of a whole file if its edit affects the old tests, and else nil.
func reverseIf(matters bool) *Reversal {
	if !matters {
		return nil
	}
	return &Reversal{AffectsOldTests: true}
}

func (s suite) isUsed(file string, as use) bool { return len(s.uses(file, as)) > 0 }

// uses returns the ways in which the checks use a file for one purpose.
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

// reverseNewTest returns the reversal for a new test file. The file stays if a check names it, or
// if the project had no tests before, since a runner fails without any.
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

// projectOf returns the nearest folder above a file that has a manifest of a language, or of
// any language for nil.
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

// hadTests reports whether a folder had tests in a language, or in any language for nil.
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

// reverseRecipes returns the reversal for an edit to a Makefile or justfile. The edit stays if it
// only adds the work's new source files to the build.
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

// runsNewTest reports whether a line of a recipe is a plain command that names a new test.
func (s suite) runsNewTest(line string) bool {
	return !strings.ContainsAny(line, ":=;&|>") &&
		slices.ContainsFunc(s.added, func(file string) bool { return isForTests(file) && strings.HasSuffix(line, path.Base(file)) })
}

// reversePackage returns the reversal for an edit to a package.json. Its "test" script always
// counts, since a check may run that of any package.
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

// reverseSharedFile returns the reversal for the test runner's settings in a file such as pyproject.toml.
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

// reverseInlineTests returns the reversal for the tests that a source file has among its other code.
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
