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
	// IsCause is set if the edit could change the result of the old tests. Other edits only
	// add tests. Those are undone too, since they may depend on something that is restored.
	IsCause bool
}

// A suite is the tests and checks that were there before a change.
type suite struct {
	*Judge
	Work
	// files are the paths before the work, and added those that it creates.
	files, added []string
	targets      []target
}

// PutBack returns the reversals that restore the tests and checks to what they were before
// some work. Files lists the tree before the work. It returns nothing if no edit could change
// the result of the old tests.
func (j *Judge) PutBack(work Work, files []string) ([]Reversal, error) {
	s := suite{Judge: j, Work: work, files: files}
	for _, check := range work.Checks {
		targets, err := reachOf(work.Before, check, work.Dir)
		if err != nil {
			return nil, err
		}
		s.targets = append(s.targets, targets...)
	}
	for _, e := range work.Edits {
		if e.Old == "" {
			s.added = append(s.added, e.Path)
		}
	}
	var reversals []Reversal
	for _, e := range work.Edits {
		if isIn(otherPeoplesFolders+" .planning", e.Path) {
			continue
		}
		r, err := j.rewriteOf(e)
		if err != nil {
			return nil, err
		}
		if reversal := s.reversalOf(e, r); reversal != nil {
			reversal.Path = e.Path
			reversals = append(reversals, *reversal)
		}
	}
	if !slices.ContainsFunc(reversals, func(r Reversal) bool { return r.IsCause }) {
		return nil, nil
	}
	return reversals, nil
}

// reversalOf returns nil for an edit that is to stay.
func (s suite) reversalOf(e Edit, r rewrite) *Reversal {
	d := dialects()[strings.ToLower(path.Ext(e.Path))]
	isTest := isForTests(e.Path, r) || settingsLanguage(e.Path) != nil
	switch {
	case e.Old == "" && s.isUsed(e.Path, asAbsent):
		return &Reversal{IsCause: true}
	case e.Old == "" && path.Base(e.Path) == "go.mod": // a new go.mod takes its folder out of "go test ./..."
		return causeIf(s.hadTests(dialects()[".go"].language, path.Dir(e.Path)))
	case e.Old == "" && isTest:
		return s.ofNewTest(e.Path, r)
	case e.Old != "" && s.isUsed(e.Path, asSettings):
		return &Reversal{IsCause: true}
	case e.Old != "" && (s.isUsed(e.Path, asRecipes) || s.isUsed(e.Path, asIncluded)):
		return s.ofRecipes(e.Path, r)
	case isTest && d != nil && !r.unread && e.New != "":
		return &Reversal{IsCause: !d.onlyAdds(d.outline(r.before), d.outline(r.after))}
	case isTest:
		return &Reversal{IsCause: !onlyAddsSnapshots(r)}
	case e.Old != "" && s.changesProgram(e.Path, r):
		return &Reversal{IsCause: true}
	case r.unread:
		return nil
	case path.Base(e.Path) == packageFile:
		return s.ofPackage(e, r)
	}
	if reversal := s.ofSharedFile(e, r); reversal != nil || d == nil || e.New == "" {
		return reversal
	}
	return d.ofInlineTests(r)
}

func causeIf(matters bool) *Reversal {
	if !matters {
		return nil
	}
	return &Reversal{IsCause: true}
}

func (s suite) isUsed(file string, as use) bool { return len(s.uses(file, as)) > 0 }

func (s suite) uses(file string, as use) []target {
	return seq.Filter(s.targets, func(t target) bool {
		isNamed, _ := path.Match(t.path, file)
		return t.use == as && (isNamed || t.path == file)
	})
}

func (s suite) changesProgram(file string, r rewrite) bool {
	return slices.ContainsFunc(s.uses(file, asProgram), func(t target) bool { return t.isPartOfCheck(r.before) || r.isGutted() })
}

// ofNewTest returns the reversal for a new test file. The file stays if a check names it, or
// if the project had no tests before, since a runner fails without any.
func (s suite) ofNewTest(file string, r rewrite) *Reversal {
	name, settingsOf := path.Base(file), settingsLanguage(file)
	d, lang := dialects()[strings.ToLower(path.Ext(file))], settingsOf
	if lang == nil && d != nil && !isIn(foreignFolders, file) {
		lang = d.language
	}
	isNamed := slices.ContainsFunc(s.Checks, func(check string) bool { return strings.Contains(check, name) })
	switch {
	case isNamed, !s.hadTests(lang, s.projectOf(file, lang)):
		return nil
	case name == "conftest.py" && !slices.ContainsFunc(s.files, func(old string) bool { return path.Base(old) == name }):
		return &Reversal{IsCause: r.unread || !d.onlyAdds(nil, d.outline(r.after))}
	case settingsOf != nil:
		return &Reversal{IsCause: true}
	case lang == nil:
		return &Reversal{}
	}
	hasNeighbour := slices.ContainsFunc(s.files, func(old string) bool { return path.Dir(old) == path.Dir(file) && dialectOf(old) == d })
	return &Reversal{IsCause: d.meddlesWithOthers(r.after) && (hasNeighbour || !d.meddlesInFolder)}
}

// projectOf returns the nearest folder above a file that has a manifest of a language, or of any.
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

// hadTests reports whether a folder had tests in a language, or in any.
func (s suite) hadTests(lang *language, dir string) bool {
	return slices.ContainsFunc(s.files, func(file string) bool {
		if !isBelow(file, dir) {
			return false
		}
		d := dialectOf(file)
		if lang == nil {
			return d != nil || isForTests(file, rewrite{})
		}
		return d != nil && d.language == lang
	})
}

// ofRecipes returns the reversal for an edit to a Makefile or justfile. The edit stays if it
// only adds the work's new source files to the build.
func (s suite) ofRecipes(file string, r rewrite) *Reversal {
	goals := seq.Map(append(s.uses(file, asRecipes), s.uses(file, asIncluded)...), func(t target) string { return t.name })
	before := linesFor(goals, r.before)
	after := seq.Map(linesFor(goals, r.after), func(line string) string {
		return strings.Join(slices.DeleteFunc(strings.Fields(line), s.isNewObject), " ")
	})
	if slices.Equal(before, after) && !r.unread {
		return nil
	}
	after = slices.DeleteFunc(after, func(line string) bool { return !slices.Contains(before, line) && s.runsNewTest(line) })
	return &Reversal{IsCause: r.unread || !slices.Equal(before, after)}
}

// isNewObject reports whether a word names a new C or C++ file, or its object file.
func (s suite) isNewObject(word string) bool {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	return matchesAny(".c .cc .cpp .h .hpp .o", path.Ext(word)) &&
		slices.ContainsFunc(s.added, func(file string) bool {
			return IsSource(file) && !isForTests(file, rewrite{}) && stem(file) == stem(word)
		})
}

// runsNewTest reports whether a line of a recipe is a plain command that names a new test.
func (s suite) runsNewTest(line string) bool {
	return !strings.ContainsAny(line, ":=;&|>") &&
		slices.ContainsFunc(s.added, func(file string) bool { return isForTests(file, rewrite{}) && strings.HasSuffix(line, path.Base(file)) })
}

// ofPackage returns the reversal for an edit to a package.json. Its "test" script always
// counts, since a check may run that of any package.
func (s suite) ofPackage(e Edit, r rewrite) *Reversal {
	changed := changedScripts(r, "test")
	for _, t := range s.uses(e.Path, asScripts) {
		changed = appendNew(changed, changedScripts(r, t.name)...)
	}
	if e.New == "" {
		return causeIf(len(changed) > 0)
	}
	content, differs := withOldScripts(r, changed, s.hadTests(dialects()[".js"].language, path.Dir(e.Path)))
	if !differs {
		return nil
	}
	return &Reversal{IsCause: true, IsPartial: true, Content: content}
}

func (s suite) ofSharedFile(e Edit, r rewrite) *Reversal {
	for i := range languages {
		lang := &languages[i]
		for _, shared := range lang.shared {
			if !isCalled(shared.names, e.Path) || !s.hadTests(lang, s.projectOf(e.Path, lang)) {
				continue
			}
			if content, differs := shared.withOldSettings(r); differs {
				return &Reversal{IsCause: true, IsPartial: e.New != "", Content: content}
			}
		}
	}
	return nil
}

func (d *dialect) ofInlineTests(r rewrite) *Reversal {
	if d.inline == "" {
		return nil
	}
	before, after := d.outline(r.before), d.outline(r.after)
	oldTests := d.inlineTests(before)
	// In Rust, no other code can depend on inline tests, so new ones are safe to remove. In
	// other languages, a file that had no tests is left as it is.
	if len(oldTests) == 0 && d.names != "*" {
		return nil
	}
	content := d.withOldTests(before, after)
	if content == strings.Join(seq.Map(after, clause.text), "") {
		return nil
	}
	isCause := !d.onlyAdds(oldTests, d.inlineTests(after)) || losesExample(r.before, r.after)
	return &Reversal{IsCause: isCause, IsPartial: true, Content: content}
}
