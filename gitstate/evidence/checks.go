package evidence

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// A use is what a check does with a file.
type use int

const (
	// asProgram runs it. It may be the project's own code.
	asProgram use = iota
	asSettings
	// asRecipes builds a goal of a Makefile or a justfile. asIncluded is for a file that one
	// of those includes.
	asRecipes
	asIncluded
	// asScripts runs a script of a package.json.
	asScripts
	// asAbsent is for a file that does not exist, and would change what the check runs if it
	// did.
	asAbsent
)

// A target is a file that says what a check runs. It need not exist.
type target struct {
	use  use
	path string
	// dir is where its commands run, and name the goal or the script that is asked for.
	dir, name string
	// caller is the file that refers to this one. It is empty if the check's command names it.
	caller string
}

// maxTargets limits the search, since a build may have a rule for every one of its files.
const maxTargets = 2000

// A trail follows a check through recipes, scripts and includes.
type trail struct {
	tree   fs.FS
	builds map[string]*buildFile
}

// reachOf returns the files that a check's command uses, directly or through other files.
func reachOf(tree fs.FS, check, dir string) ([]target, error) {
	t := trail{tree, map[string]*buildFile{}}
	var reached []target
	seen := map[target]bool{}
	add := func(caller string, targets []target) {
		for _, next := range targets {
			for _, file := range glob(tree, next.path) {
				next.path, next.caller = file, caller
				if !seen[next] {
					seen[next] = true
					reached = append(reached, next)
				}
			}
		}
	}
	add("", targetsOf(check, path.Clean(dir)))
	for i := 0; i < len(reached) && i < maxTargets; i++ {
		next, err := t.follow(reached[i])
		if err != nil {
			return nil, err
		}
		add(reached[i].path, next)
	}
	return reached, nil
}

// follow returns the files that one target refers to.
func (t trail) follow(from target) (next []target, err error) {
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
			next = append(next, targetsOf(scripts[name], from.dir)...)
		}
	case from.use == asProgram && isShellScript(from.path, content) && from.isPartOfCheck(content):
		// Scripts refer to other files through variables such as $DIR. Such a variable usually
		// means the script's own folder or the top, so try each.
		content = folderVariable().ReplaceAllString(shellComment().ReplaceAllString(content, ""), ".")
		for _, dir := range appendNew([]string{from.dir}, path.Dir(from.path), ".") {
			next = append(next, targetsOf(strings.ReplaceAll(content, "\\\n", " "), dir)...)
		}
	}
	return next, nil
}

var (
	shellComment   = lazyregexp.New(`(?m)(^|\s)#.*`)
	folderVariable = lazyregexp.New(`\$\((dirname|git rev-parse)[^)]*\)|\$\{0%/\*\}|\$\{?(?i:\w*(dir|root|here|top|pwd))\}?`)
	shellLine      = lazyregexp.New(`^#!.*\b(ba|da|z|k)?sh\b`)
)

func isShellScript(file, content string) bool {
	return matchesAny("*.sh *.bash", path.Base(file)) || shellLine().MatchString(content) || path.Ext(file) == "" && !strings.HasPrefix(content, "#!")
}

func (t trail) followGoal(from target) (next []target, err error) {
	if t.builds[from.path] == nil {
		if t.builds[from.path], err = readBuildFile(t.tree, from.path, from.dir); err != nil {
			return nil, err
		}
	}
	build := t.builds[from.path]
	if len(build.rules) == 0 {
		return nil, nil
	}
	if earlier, _, isUsual := strings.Cut(makefiles, path.Base(from.path)); isUsual {
		for name := range strings.FieldsSeq(earlier) {
			next = append(next, target{use: asAbsent, path: path.Join(from.dir, name)})
		}
	}
	for _, file := range build.includes {
		next = append(next, target{use: asIncluded, path: file, name: from.name}, target{use: asAbsent, path: file})
	}
	goal := cmp.Or(from.name, build.defaultGoal())
	if from.caller == "" && !build.isPhony(goal) { // a new file named like the goal would make it "up to date"
		next = append(next, target{use: asAbsent, path: path.Join(from.dir, goal)})
	}
	for _, r := range build.rulesFor(goal) {
		for _, need := range build.needsOf(r) {
			next = append(next, target{use: asRecipes, path: from.path, dir: from.dir, name: need})
		}
		for _, command := range build.commandsFor(r) {
			next = append(next, targetsOf(command, from.dir)...)
		}
	}
	return next, nil
}

// scriptsRunBy returns the name of a script, with its hooks and the others that it names.
func scriptsRunBy(scripts map[string]string, name string) (names []string) {
	asked := []string{name}
	for i := 0; i < len(asked); i++ {
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			isNamed, _ := path.Match(asked[i], name) // as in "run-s test:*"
			if isNamed || name == "pre"+asked[i] || name == "post"+asked[i] {
				names = appendNew(names, name)
				asked = appendNew(asked, slices.Concat(commandsOf(scripts[name])...)...)
			}
		}
	}
	return names
}

// changedScripts returns the names of the changed scripts among those that one script of a
// package.json runs. Adding that script for the first time is no change.
func changedScripts(r rewrite, name string) []string {
	before, after := parsePackage(r.before).Scripts, parsePackage(r.after).Scripts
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
		targets, err := reachOf(work.Before, check, work.Dir)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			i := slices.IndexFunc(edits, func(e Edit) bool { return e.Path == t.path && (e.Old == "") == (t.use == asAbsent) })
			if i < 0 || slices.ContainsFunc(flags, func(f Flag) bool { return f.Path == t.path }) {
				continue
			}
			r, err := j.rewriteOf(edits[i])
			if err != nil {
				return nil, err
			}
			if t.isFlaggedFor(r) {
				flags = append(flags, Flag{CheckChanged, "it changed what the check `" + markdown.Shorten(check, 60) + "` runs", t.path})
			}
		}
	}
	return flags, nil
}

// isFlaggedFor reports whether an edit to the target changes the check itself. Edits to the
// code and tests that the check merely runs do not, since most work makes those.
func (t target) isFlaggedFor(r rewrite) bool {
	switch {
	case t.use == asScripts && !r.unread:
		return len(changedScripts(r, t.name)) > 0
	case t.use != asProgram || t.caller == "" || r.isGutted():
		return true
	}
	isTest := matchesAny("test_*.* *_test.* *.test.*", path.Base(t.path)) || len(casesIn(t.path, r.before)) > 0
	return t.isPartOfCheck(r.before) && !isTest
}
