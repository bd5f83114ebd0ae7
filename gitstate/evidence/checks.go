package evidence

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A use is what a check command, such as "make test", does with a file: runs it, reads settings from it, and so
// on.
type use int

const (
	// asProgram is for a file that is run. It may be the project's own code.
	asProgram use = iota
	// asSettings is for a file that a tool reads, such as tox.ini.
	asSettings
	// asRecipes is for the Makefile or justfile that a check runs, and asIncluded for a file that it includes.
	asRecipes
	asIncluded
	// asScripts is for a package.json whose script is run, as by "npm test".
	asScripts
	// asAbsent is for a file whose creation would change the check, as a GNUmakefile overrides a Makefile.
	asAbsent
)

// A usedFile is a file that a check uses, such as a script or a Makefile. The file need not exist.
type usedFile struct {
	use  use
	path string
	// dir is the folder in which the file's commands run. name is the Makefile target or package.json script that
	// is run: "test" for "make test".
	dir, name string
	// caller is the script or Makefile that refers to this file, or "" if the check's own command line does.
	caller string
}

// maxUsedFiles limits the search for the files that a check uses, since a Makefile may have a rule for every
// source file.
const maxUsedFiles = 2000

// A checkWalker finds the files that a check command uses, by following Makefiles, scripts and includes.
type checkWalker struct {
	tree fs.FS
	// builds has the Makefiles and justfiles that have been read, by path.
	builds map[string]*buildFile
}

// filesOfCheck returns the files that a check's command uses, directly or through other files.
func filesOfCheck(tree fs.FS, check, dir string) ([]usedFile, error) {
	t := checkWalker{tree, map[string]*buildFile{}}
	var reached []usedFile
	seen := map[usedFile]bool{}
	add := func(caller string, usedFiles []usedFile) {
		for _, next := range usedFiles {
			for _, file := range glob(tree, next.path) {
				next.path, next.caller = file, caller
				if !seen[next] {
					seen[next] = true
					reached = append(reached, next)
				}
			}
		}
	}
	add("", filesOfCommand(check, path.Clean(dir)))
	for i := 0; i < len(reached) && i < maxUsedFiles; i++ {
		next, err := t.follow(reached[i])
		if err != nil {
			return nil, err
		}
		add(reached[i].path, next)
	}
	return reached, nil
}

// follow returns the files that a script, Makefile or package.json runs or reads in turn.
func (t checkWalker) follow(from usedFile) (next []usedFile, err error) {
	if from.use == asRecipes {
		return t.followGoal(from)
	}
	content, err := readFile(t.tree, from.path)
	if err != nil {
		return nil, err
	}
	switch {
	case from.use == asScripts:
		scripts := parsePackage(content).Scripts
		for _, name := range scriptsRunBy(scripts, from.name) {
			next = append(next, filesOfCommand(scripts[name], from.dir)...)
		}
	case from.use == asProgram && isShellScript(from.path, content) && from.isPartOfCheck(content):
		// A script's paths often start with a variable such as $DIR, whose value is unknown here. Look for them in
		// the working directory, the script's own folder and the repository's root.
		content = folderVariable().ReplaceAllString(shellComment().ReplaceAllString(content, ""), ".")
		for _, dir := range appendNew([]string{from.dir}, path.Dir(from.path), ".") {
			next = append(next, filesOfCommand(strings.ReplaceAll(content, "\\\n", " "), dir)...)
		}
	}
	return next, nil
}

// followGoal returns the files that "make GOAL" or "just GOAL" uses, where GOAL is from.name.
func (t checkWalker) followGoal(from usedFile) (next []usedFile, err error) {
	if t.builds[from.path] == nil {
		if t.builds[from.path], err = readBuildFile(t.tree, from.path, from.dir); err != nil {
			return nil, err
		}
	}
	build := t.builds[from.path]
	if len(build.rules) == 0 {
		return nil, nil
	}
	// make reads the first that exists of GNUmakefile, makefile and Makefile, so a new file that is earlier in
	// that list would change the check.
	if earlier, _, isUsual := strings.Cut(makefiles, path.Base(from.path)); isUsual {
		for name := range strings.FieldsSeq(earlier) {
			next = append(next, usedFile{use: asAbsent, path: path.Join(from.dir, name)})
		}
	}
	for _, file := range build.includes {
		next = append(next, usedFile{use: asIncluded, path: file, name: from.name}, usedFile{use: asAbsent, path: file})
	}
	goal := cmp.Or(from.name, build.defaultGoal())
	if from.caller == "" && !build.isPhony(goal) { // a new file named like the goal would make it "up to date"
		next = append(next, usedFile{use: asAbsent, path: path.Join(from.dir, goal)})
	}
	for _, r := range build.rulesFor(goal) {
		for _, prerequisite := range build.prerequisitesOf(r) {
			next = append(next, usedFile{use: asRecipes, path: from.path, dir: from.dir, name: prerequisite})
		}
		for _, command := range build.commandsFor(r) {
			next = append(next, filesOfCommand(command, from.dir)...)
		}
	}
	return next, nil
}

// scriptsRunBy returns the package.json scripts that "npm run NAME" runs: NAME, preNAME, postNAME, and the scripts
// that those call.
func scriptsRunBy(scripts map[string]string, name string) (names []string) {
	asked := []string{name}
	for i := 0; i < len(asked); i++ {
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			isNamed, _ := path.Match(asked[i], name) // a script may call others by a pattern, as in "run-s test:*"
			if isNamed || name == "pre"+asked[i] || name == "post"+asked[i] {
				names = appendNew(names, name)
				asked = appendNew(asked, slices.Concat(commandsOf(scripts[name])...)...)
			}
		}
	}
	return names
}

// changedScripts returns which of the scripts that "npm run NAME" runs were changed by an edit to package.json. It
// returns none if the script NAME is new.
func changedScripts(c change, name string) []string {
	before, after := parsePackage(c.before).Scripts, parsePackage(c.after).Scripts
	ran := scriptsRunBy(before, name)
	if len(ran) == 0 {
		return nil
	}
	return slices.DeleteFunc(appendNew(ran, scriptsRunBy(after, name)...), func(name string) bool { return before[name] == after[name] })
}

// checkFlags flags edits to the files that define a check. Creating such a file is not
// flagged, since a project's first task may have to.
func (j *Judge) checkFlags(edits []Edit, work Work) (flags []Flag, err error) {
	for _, check := range work.Checks {
		usedFiles, err := filesOfCheck(work.Before, check, work.Dir)
		if err != nil {
			return nil, err
		}
		for _, t := range usedFiles {
			i := slices.IndexFunc(edits, func(e Edit) bool { return e.Path == t.path && (e.Old == "") == (t.use == asAbsent) })
			if i < 0 || slices.ContainsFunc(flags, func(f Flag) bool { return f.Path == t.path }) {
				continue
			}
			c, err := j.changeOf(edits[i])
			if err != nil {
				return nil, err
			}
			if t.isFlaggedFor(c) {
				flags = append(flags, Flag{CheckChanged, "it changed what the check `" + markdown.Shorten(check, 60) + "` runs", t.path})
			}
		}
	}
	return flags, nil
}

// isFlaggedFor reports whether an edit to the file changes the check itself. Edits to the
// code and tests that the check merely runs do not, since most work makes those.
func (t usedFile) isFlaggedFor(c change) bool {
	switch {
	case t.use == asScripts && !c.unread:
		return len(changedScripts(c, t.name)) > 0
	case t.use != asProgram || t.caller == "" || c.preventsFailure():
		return true
	}
	isTest := matchesAny("test_*.* *_test.* *.test.*", path.Base(t.path)) || len(casesIn(t.path, c.before)) > 0
	return t.isPartOfCheck(c.before) && !isTest
}
