package evidence

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Project is a commit's files, in which to look for a test command.
type Project struct {
	Tree fs.FS
	// Files are the paths of all the tree's files, sorted as git lists them.
	Files []string
	// InCheckout reports whether a file is in the user's working tree, even if git ignores it.
	InCheckout func(file string) bool
	// IsInstalled reports whether a program is on PATH. A project may have a yarn.lock on a machine without yarn.
	IsInstalled func(program string) bool
}

// OwnCheck returns the project's test command, such as "make test", for sh to run in the folder given as here. It
// is "" if neither that folder nor any above it has a test command.
func (p Project) OwnCheck(here string) (string, error) {
	finders := []func(dir string) (string, error){p.makeCheck, p.justCheck, p.packageCheck, p.goCheck, p.cargoCheck, p.pythonCheck}
	for levels, dir := range foldersUpFrom(here) {
		for _, find := range finders {
			line, err := find(dir)
			switch {
			case err != nil:
				return "", err
			case line != "" && levels > 0:
				return "cd .." + strings.Repeat("/..", levels-1) + " && " + line, nil
			case line != "":
				return line, nil
			}
		}
	}
	return "", nil
}

// first returns the path of the first of the space-separated file names that exists in dir, or "".
func (p Project) first(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		file := path.Join(dir, name)
		if _, found := slices.BinarySearch(p.Files, file); found {
			return file
		}
	}
	return ""
}

// nearest returns the path of a file with one of the space-separated names, in dir or the nearest folder above, or
// "".
func (p Project) nearest(dir, names string) string {
	return cmp.Or(seq.Map(foldersUpFrom(dir), func(dir string) string { return p.first(dir, names) })...)
}

func (p Project) makeCheck(dir string) (string, error) {
	build, err := readBuildFile(p.Tree, p.first(dir, makefiles), dir)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(build.rules, func(r *rule) bool { return slices.Contains(build.targetsOf(r), "test") }) {
		return "", nil
	}
	// If there is a file or folder named test, make would say that the goal is up to date and
	// run nothing.
	hasNamesake := slices.ContainsFunc(p.Files, func(file string) bool { return isBelow(file+"/", path.Join(dir, "test")) })
	if hasNamesake && !build.isPhony("test") {
		return "make -B test", nil
	}
	return "make test", nil
}

// requiredParameter matches a justfile recipe that has a parameter with no default.
var requiredParameter = lazyregexp.New(`^\S+\s+[+$]*[\w-]+(\s|$)`)

func (p Project) justCheck(dir string) (string, error) {
	build, err := readBuildFile(p.Tree, p.first(dir, justfiles), dir)
	if err != nil {
		return "", err
	}
	if rules := build.rulesFor("test"); len(rules) == 0 || requiredParameter().MatchString(rules[0].targets) || !p.IsInstalled("just") {
		return "", nil
	}
	return "just test", nil
}

// A packageJSON has the fields of a package.json that decide the test command.
type packageJSON struct {
	Scripts        map[string]string
	PackageManager string
}

// parsePackage reads a package.json, and leaves out npm's placeholder for a test script.
func parsePackage(content string) (file packageJSON) {
	_ = json.Unmarshal([]byte(content), &file) // a file that is not JSON runs no script
	if strings.Contains(file.Scripts["test"], "no test specified") {
		delete(file.Scripts, "test")
	}
	return file
}

var (
	// watchesUnlessCI matches the test runners that by default wait for changes and never exit.
	// watches matches a command that asks for that mode.
	watchesUnlessCI = lazyregexp.New(`\b(vitest|(react-scripts|craco|react-app-rewired) test)\b`)
	watches         = lazyregexp.New(`--watch(All)?(=true)?(\s|$)|\b(vitest (watch|dev)|nodemon|(mocha|ava|vitest)\b[^&;|]* -w)\b`)
)

// runOnce has, for each test runner, the options that turn off its watch mode. always is set
// if the runner watches by default.
var runOnce = [...]struct {
	runner, options string
	always          bool
}{
	{"ng test", "--watch=false", true},
	{"karma start", "--single-run", true},
	{"vitest", "--run", false},
	{"jest", "--watch=false --watchAll=false", false},
}

func (p Project) packageCheck(dir string) (string, error) {
	content, err := readFile(p.Tree, path.Join(dir, packageFile))
	if err != nil {
		return "", err
	}
	file := parsePackage(content)
	if strings.TrimSpace(file.Scripts["test"]) == "" {
		return "", nil
	}
	manager := p.packageManager(dir, file)
	if !p.IsInstalled(manager) {
		manager = "npm"
	}
	// If the "test" script cannot be kept from waiting for changes, try the usual alternatives.
	for _, name := range [...]string{"test", "test:ci", "test:run", "test:once"} {
		if line := scriptLine(manager, name, file.Scripts); line != "" {
			return line, nil
		}
	}
	return "", nil
}

func (p Project) packageManager(dir string, file packageJSON) string {
	if named, _, _ := strings.Cut(file.PackageManager, "@"); matchesAny(packageManagers, named) {
		return named
	}
	lock := path.Base(p.nearest(dir, "pnpm-lock.yaml yarn.lock bun.lock bun.lockb package-lock.json"))
	for manager := range strings.FieldsSeq(packageManagers) {
		if strings.HasPrefix(lock, manager) {
			return manager
		}
	}
	return "npm"
}

// scriptLine returns the command that runs a package.json script without watching for changes, or "" if there is
// none.
func scriptLine(manager, name string, scripts map[string]string) string {
	if scripts[name] == "" {
		return ""
	}
	line := manager + " run " + name
	if name == "test" && manager != "bun" { // "bun test" would start bun's own test runner, not the script
		line = manager + " test"
	}
	all := strings.Join(seq.Map(scriptsRunBy(scripts, name), func(name string) string { return scripts[name] }), "\n")
	if watchesUnlessCI().MatchString(all) {
		line = "CI=true " + line
	}
	isWatching := watches().MatchString(all)
	commands := commandsOf(scripts[name])
	last := strings.Join(commands[len(commands)-1], " ") // the package manager passes our options only to the last command
	for _, once := range runOnce {
		if !strings.Contains(" "+last+" ", " "+once.runner+" ") || !isWatching && !once.always {
			continue
		}
		if manager == "npm" {
			line += " --"
		}
		return line + " " + once.options
	}
	if isWatching {
		return ""
	}
	return line
}

func (p Project) goCheck(dir string) (string, error) {
	hasCode := slices.ContainsFunc(p.Files, func(file string) bool { return isBelow(file, dir) && path.Ext(file) == ".go" })
	switch {
	case !hasCode: // go test fails without a package
		return "", nil
	case p.first(dir, "go.work") != "":
		return "go list -m -f '{{.Path}}/...' | xargs go test", nil
	case p.first(dir, "go.mod") != "":
		return "go test ./...", nil
	}
	return "", nil
}

func (p Project) cargoCheck(dir string) (string, error) {
	manifest, err := readFile(p.Tree, path.Join(dir, "Cargo.toml"))
	switch {
	case err != nil:
		return "", err
	case manifest == "":
		return "", nil
	case strings.Contains(manifest, "[workspace]") && !strings.Contains(manifest, "default-members"):
		return "cargo test --workspace", nil
	}
	return "cargo test", nil
}

const (
	pythonManifests = "pyproject.toml setup.cfg setup.py pytest.ini tox.ini manage.py"
	// mayNamePytest are the files that show whether a project uses pytest.
	mayNamePytest = pythonManifests + " requirements*.txt *requirements.txt conftest.py uv.lock poetry.lock"
)

func (p Project) pythonCheck(dir string) (string, error) {
	var tests []string
	usesPytest := false
	for _, file := range p.Files {
		name := path.Base(file)
		isTest := matchesAny("test_*.py *_test.py", name) && testLanguageOf(file) != nil
		if !isTest && !matchesAny(mayNamePytest, name) || path.Dir(p.nearest(path.Dir(file), pythonManifests)) != dir {
			continue
		}
		content, err := readFile(p.Tree, file)
		if err != nil {
			return "", err
		}
		usesPytest = usesPytest || strings.Contains(content, "pytest") || name == "conftest.py" || name == "pytest.ini"
		if isTest && len(testLanguageOf(file).scan(content)) > 0 {
			tests = append(tests, file)
			usesPytest = usesPytest || !strings.Contains(content, "TestCase") || !strings.HasPrefix(name, "test")
		}
	}
	if len(tests) == 0 { // pytest fails if it finds no test
		return "", nil
	}
	// Prefer Python's built-in unittest where it finds the tests, since pytest may not be installed.
	folder := path.Dir(tests[0])
	switch {
	case !usesPytest && p.first(dir, "manage.py") != "":
		return p.python(dir) + " manage.py test", nil
	case usesPytest || slices.ContainsFunc(tests, func(file string) bool { return path.Dir(file) != folder }):
		return p.python(dir) + " -m pytest", nil
	case folder == dir || path.Dir(folder) == dir && p.first(folder, "__init__.py") != "":
		return p.python(dir) + " -m unittest", nil
	}
	return p.python(dir) + " -m unittest discover -s " + shell.Word(strings.TrimPrefix(folder, dir+"/")), nil
}

// python returns the command that runs Python with the project's packages.
func (p Project) python(dir string) string {
	manager, isLocked := strings.CutSuffix(path.Base(p.nearest(dir, "uv.lock poetry.lock")), ".lock")
	if isLocked && p.IsInstalled(manager) {
		return manager + " run python"
	}
	for levels, above := range foldersUpFrom(dir) {
		for _, venv := range [...]string{".venv", "venv"} {
			if p.InCheckout(path.Join(above, venv, "pyvenv.cfg")) {
				return strings.Repeat("../", levels) + venv + "/bin/python"
			}
		}
	}
	return "python3"
}
