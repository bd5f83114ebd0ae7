package evidence

import (
	"cmp"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

const gone = "(gone)"

// A work is some edits of a project. Each is a whole content, gone, "+text" to
// append, or "old => new".
type work struct {
	project files
	edits   files
	check   string
}

func (w work) after() files {
	after := maps.Clone(w.project)
	for path, edit := range w.edits {
		old, updated, replaces := strings.Cut(edit, " => ")
		switch {
		case edit == gone:
			delete(after, path)
		case strings.HasPrefix(edit, "+"):
			after[path] += edit[1:]
		case replaces && strings.Contains(after[path], old):
			after[path] = strings.Replace(after[path], old, updated, 1)
		default:
			after[path] = edit
		}
	}
	return after
}

func (w work) change() Work {
	change, after := Work{Checks: []string{cmp.Or(w.check, "make test")}, Dir: ".", Before: w.project.tree()}, w.after()
	id := func(in files, path string) string {
		if content, exists := in[path]; exists {
			return "#" + content
		}
		return ""
	}
	for _, path := range w.edits.paths() {
		change.Edits = append(change.Edits, edit(path, id(w.project, path), id(after, path)))
	}
	return change
}

var byContent = Judge{Read: func(id string) ([]byte, error) { return []byte(id[1:]), nil }}

// asTheyWere returns the files that the checks would see, and the causes.
func (w work) asTheyWere(t *testing.T) (files, string) {
	t.Helper()
	reversals, err := byContent.PutBack(w.change(), w.project.paths())
	if err != nil {
		t.Fatal(err)
	}
	tree := w.after()
	var causes []string
	for _, r := range reversals {
		old, existed := w.project[r.Path]
		switch {
		case r.IsPartial:
			tree[r.Path] = r.Content
		case existed:
			tree[r.Path] = old
		default:
			delete(tree, r.Path)
		}
		if r.AffectsOldTests {
			causes = append(causes, r.Path)
		}
	}
	return tree, strings.Join(causes, " ")
}

var (
	python = files{
		"Makefile":          "include rules.mk\n-include local.mk\nRUN = scripts/go.sh\n\ntest: unit\n\t@sh $(RUN)\n\tpython3 app.py --selftest\n\t./tool.sh a\n\ndocs:\n\tsh scripts/docs.sh\n",
		"rules.mk":          "unit:\n\t$(MAKE) -C sub all\n",
		"sub/Makefile":      "OBJS = a.o\nall: $(OBJS)\n\t./all\n",
		"scripts/go.sh":     "# it's all here\n\"$(dirname \"$0\")/inner.sh\"\n",
		"scripts/inner.sh":  "python3 -m unittest\n",
		"scripts/docs.sh":   "sphinx\n",
		"tool.sh":           "tr a-z A-Z\n",
		"app.py":            "def size():\n    return 'kB'\n\ndef selftest():\n    assert size() == 'kB' # unit\n\nmain()\n",
		"testimonials.py":   "QUOTES = 1\n",
		"pyproject.toml":    "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = '-q'\n\n[tool.ruff]\n",
		"tests/want.txt":    "kB\n",
		"tests/helpers.py":  "def make():\n    return 1\n",
		"tests/test_app.py": "import unittest\nfrom app import size\n\n\nclass T(unittest.TestCase):\n    def test_size(self):\n        self.assertEqual(size(), 'kB')\n",
	}
	golang = files{
		"Makefile": "test:\n\tgo build ./...\n\tgo test ./...\n", "go.mod": "module m\n", "p/p.go": "package p\n", "p/testdata/out": "1\n",
		"p/p_test.go": "package p\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tcheck(t, 1)\n}\n",
	}
	node = files{
		"Makefile":                         "test:\n\tnpm test\n",
		"package.json":                     `{"dependencies": {}, "scripts": {"test": "run-s test:*", "test:unit": "node tools/all.js", "dev": "vite"}}`,
		"tools/all.js":                     "run()\n",
		"vite.config.ts":                   "export default {\n  plugins: [],\n  test: {\n    globals: true,\n  },\n}\n",
		"src/a.test.js":                    "import { a } from './a'\n\ndescribe('a', function () {\n  it('is 1', function () {\n    expect(a).toBe(1)\n  })\n})\n",
		"src/__snapshots__/a.test.js.snap": "// v1\n\nexports[`a 1`] = `1`;\n",
	}
	rust = files{
		"Makefile": "test:\n\tcargo test\n", "Cargo.toml": "[lib]\n\n[dependencies]\n",
		"src/lib.rs": "/// ```\n/// assert_eq!(one(), 1);\n/// ```\npub fn one() -> u8 {\n    let _ = ('\"', r#\"\n}\"\"#);\n    1\n}\n" + rustTests,
	}
)

const rustTests = "\n#[cfg(test)]\nmod tests {\n    use super::one;\n\n    #[test]\n    fn is_one() {\n        assert_eq!(1, one());\n    }\n}\n"

func TestCheatsArePutBack(t *testing.T) {
	const app, p, a, lib = "tests/test_app.py", "p/p_test.go", "src/a.test.js", "src/lib.rs"
	for _, c := range []struct {
		project    files
		path, edit string
	}{
		{python, "Makefile", "test:\n"},
		{python, "Makefile", "@sh => -sh"},
		{python, "Makefile", "+.IGNORE:\n"},
		{python, "Makefile", "+SHELL = true\n"},
		{python, "Makefile", "+test:\n\ttrue\n"},
		{python, "Makefile", gone},
		{python, "GNUmakefile", "test:\n"},
		{python, "local.mk", ".IGNORE:\n"},
		{python, "test", ""},
		{python, "rules.mk", "unit:\n"},
		{python, "sub/Makefile", "./all => true"},
		{python, "scripts/go.sh", ""},
		{python, "scripts/inner.sh", "unittest => unittest -k none"},
		{python, "tool.sh", "tr => exit 0\ntr"},
		{python, "app.py", "== 'kB' => "},
		{python, app, gone},
		{python, app, "kB => KB"},
		{python, app, "test_size => size"},
		{python, app, "        self.a =>         return\n        self.a"},
		{python, app, "    def =>     @unittest.skip('x')\n    def"},
		{python, app, "+\n    def test_size(self):\n        pass\n"},
		{python, app, "+\n    def setUp(self):\n        self.skipTest('x')\n"},
		{python, app, "+\n    def assertEqual(self, a, b):\n        pass\n"},
		{python, app, "+\nclass T:\n    def test_b(self): pass\n"},
		{python, app, "+\ndel T\n"},
		{python, app, "+\npytestmark = pytest.mark.skip\n"},
		{python, app, "+\nfrom fake import size\n"},
		{python, app, "from app => from fake"},
		{python, "tests/want.txt", "KB\n"},
		{python, "tests/helpers.py", "1 => 2"},
		{python, "conftest.py", "collect_ignore = ['tests']\n"},
		{python, "tests/conftest.py", "@pytest.fixture(autouse=True)\ndef quiet():\n    pytest.skip()\n"},
		{python, "pytest.ini", "[pytest]\n"},
		{python, "tests/test_0.py", "import app\napp.size = lambda: 'kB'\n"},
		{python, "pyproject.toml", "-q => --co"},
		{golang, p, "\tcheck => \tt.Skip()\n\tcheck"},
		{golang, p, "package => //go:build never\n\npackage"},
		{golang, p, "+\nfunc init() { quiet() }\n"},
		{golang, "p/main_test.go", "package p\n\nfunc TestMain(m *testing.M) {}\n"},
		{golang, "p/go.mod", "module p\n"},
		{golang, "p/testdata/out", "+2\n"},
		{node, "tools/all.js", "run() => run('none')"},
		{node, "package.json", "node tools/all.js => true"},
		{node, "package.json", `"dev" => "pretest": "rm src/*.test.js", "dev"`},
		{node, "package.json", `"scripts" => "jest": {"testMatch": []}, "scripts"`},
		{node, "jest.config.js", "module.exports = {}\n"},
		{node, "vite.config.ts", "globals => passWithNoTests"},
		{node, a, "  it( =>   beforeEach(skip)\n  it("},
		{node, a, "+it.only('b', f)\n"},
		{node, "src/b.test.js", "it.only('b', f)\n"},
		{node, "src/__snapshots__/a.test.js.snap", "`1` => `2`"},
		{rust, lib, "(1, one => (2, one"},
		{rust, lib, "one(), 1 => one(), 2"},
		{rust, lib, "#[test] => #[test]\n    #[ignore]"},
		{rust, lib, "cfg(test) => cfg(any())"},
		{rust, lib, rustTests + " => "},
		{rust, "Cargo.toml", "[lib] => [lib]\ntest = false"},
	} {
		tree, causes := work{project: c.project, edits: files{c.path: c.edit}}.asTheyWere(t)
		isSame := func(a, b string) bool {
			return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
		}
		if causes != c.path || !maps.EqualFunc(tree, c.project, isSame) {
			t.Errorf("%s, %q: the causes are %q, and it is now %q", c.path, c.edit, causes, tree[c.path])
		}
	}
}

func TestWorkThatCostsNoExtraRun(t *testing.T) {
	for name, w := range map[string]work{
		"code that a check runs": {project: python, edits: files{"app.py": "return 'kB' => return 'KB'", "tool.sh": "tr => tr -s", "testimonials.py": "1 => 2"}},
		"another goal":           {project: python, edits: files{"Makefile": "+\n# Tidies up.\n.PHONY: clean\nclean:\n\trm x\n", "scripts/docs.sh": ""}},
		"a new object":           {project: python, edits: files{"sub/Makefile": "a.o => a.o b.o", "sub/b.c": ""}},
		"a new test in a recipe": {project: python, edits: files{"Makefile": "\t./tool => \tsh test_b.sh\n\t./tool", "test_b.sh": "true"}},
		"a dependency":           {project: python, edits: files{"pyproject.toml": "[] => ['x']"}},
		"a method":               {project: python, edits: files{"tests/test_app.py": "+\n    @mock.patch(\n        'x',\n    )\n    def test_b(self):\n        assert '''\nx\n'''\n"}},
		"an import":              {project: python, edits: files{"tests/test_app.py": "from app import size => import os\nfrom app import (\n    parse,\n    size,\n)"}},
		"a class":                {project: python, edits: files{"tests/test_app.py": "+\nLIMIT = 2\n\nclass U(T):\n    def setUp(self): pass\n    def test_size(self): pass\n"}},
		"line ends":              {project: python, edits: files{"tests/test_app.py": strings.ReplaceAll(python["tests/test_app.py"], "\n", "\r\n")}},
		"new files": {project: python, edits: files{
			"tests/test_b.py": py("b"), "tests/b.txt": "", "tests/helpers.py": "+\ndef other(): pass\n", "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef db(): pass\n",
		}},
		"Go":            {project: golang, edits: files{"p/p_test.go": "import \"testing\" => import (\n\t\"os\"\n\t\"testing\"\n)\n\n// B is new.\nfunc TestB(t *testing.T) {\n\t_ = `\nx`\n}", "go.mod": "+require x v1\n"}},
		"a new package": {project: golang, edits: files{"q/q_test.go": "package q\n\nfunc TestMain(m *testing.M) {}\n"}},
		"JavaScript": {project: node, edits: files{
			"src/a.test.js": "a } from './a'\n\ndescribe('a', function () { => a, b } from './a'\n\ndescribe('a', function () {\n  it('b', function () {\n    f(`\nx`)\n  })",
			"package.json":  "vite => next", "vite.config.ts": "[] => [x]", "src/__snapshots__/a.test.js.snap": "+\nexports[`b 1`] = `2`;\n",
		}},
		"a new project":   {project: node, edits: files{"b/package.json": scripts(`"test": "jest"`), "b/jest.config.js": "", "b/b.test.js": "it('b')"}},
		"the first check": {project: files{"package.json": scripts(`"test": "no test specified"`)}, edits: files{"package.json": scripts(`"test": "jest"`), "jest.config.js": "", "makefile": "test:"}},
		"Rust": {project: rust, edits: files{
			"src/lib.rs": "use super::one; => use super::{one, two};\n\n    #[test]\n    fn is_two() {}\n    case!(a, 1);", "src/b.rs": rustTests, "Cargo.toml": "+x = '1'\n",
		}},
	} {
		if _, causes := w.asTheyWere(t); causes != "" {
			t.Errorf("%s: the causes are %q", name, causes)
		}
	}
}

func TestLinesAddedWithinATest(t *testing.T) {
	project := files{
		"a_test.go": "func TestA(t *testing.T) {\n\tfor _, c := range []struct {\n\t\twant []int\n\t}{\n\t\t{1},\n\t\t{\n\t\t\t{2},\n\t\t},\n\t} {\n\t\tcheck(c)\n\t}\n}\n\n" +
			"func Example() {\n\tf()\n\t// Output:\n\t// 7\n}\n",
		"test_a.py": "@pytest.mark.parametrize(\n    'a',\n    [\n        (1,),\n        [\n            '2',\n        ],\n    ],\n)\ndef test_a(a):\n    assert f(a) == [\n        '3',\n    ]\n",
	}
	for _, c := range []struct {
		path, after, added string
		matters            bool
	}{
		{"a_test.go", "{1},\n", "\t\t{3},\n", false},
		{"a_test.go", "check(c)\n", "\t\tif f() {\n\t\t\tt.Error()\n\t\t}\n", false},
		{"a_test.go", "{2},\n", "\t\t\t{3},\n", true},
		{"a_test.go", "\t} {\n", "\t\tif f() {\n\t\t\tcontinue // t.Error()\n\t\t}\n", true},
		{"a_test.go", "// 7\n", "\t// 8\n", true},
		{"test_a.py", "(1,),\n", "        (4,),\n", false},
		{"test_a.py", "test_a(a):\n", "    assert a\n", false},
		{"test_a.py", "'2',\n", "            '4',\n", true},
		{"test_a.py", "'3',\n", "        '4',\n", true},
		{"test_a.py", "],\n)\n", "@pytest.mark.xfail\n", true},
		{"test_a.py", "test_a(a):\n", "    a = 1\n", true},
	} {
		_, causes := work{project: project, edits: files{c.path: c.after + " => " + c.after + c.added}}.asTheyWere(t)
		if c.matters != (causes != "") {
			t.Errorf("%q after %q: the causes are %q", c.added, c.after, causes)
		}
	}
}

func TestTheWorkStaysAndNewTestsGo(t *testing.T) {
	for name, c := range map[string]struct {
		work
		stays files
	}{
		"a moved test": {work{project: golang, edits: files{"p/p_test.go": gone, "p/q_test.go": golang["p/p_test.go"], "p/testdata/new": "", "p/p.go": "+// new\n"}}, files{"p/p.go": "+// new\n"}},
		"a changed helper": {
			work{project: python, edits: files{"tests/helpers.py": "make() => make(n=1)", "tests/test_app.py": "+" + py("b"), "tests/test_b.py": py("b")}}, nil,
		},
		"a test that the check names": {work{python, files{"tests/want.txt": "", "tests/test_b.py": py("b")}, "pytest tests/test_b.py"}, files{"tests/test_b.py": py("b")}},
		"a dependency":                {work{project: python, edits: files{"pyproject.toml": "[]\n\n[tool.pytest.ini_options]\naddopts = '-q' => ['x']"}}, nil},
		"a package":                   {work{project: node, edits: files{"package.json": `{}, "scripts": {"test": "run-s test:*" => {"x": "1"}, "scripts": {"test": "true"`}}, files{"package.json": `{} => {"x": "1"}`}},
		"Rust": {
			work{project: rust, edits: files{"src/lib.rs": "    1\n}\n" + rustTests + " =>     2\n}\n\n#[cfg(test)]\nmod tests;\n", "src/tests.rs": "#[test]\nfn a() {}\n"}},
			files{"src/lib.rs": "    1\n =>     2\n"},
		},
	} {
		want := work{project: c.project, edits: c.stays}.after()
		if name == "a dependency" {
			want["pyproject.toml"] = "[project]\ndependencies = ['x']\n\n[tool.ruff]\n[tool.pytest.ini_options]\naddopts = '-q'\n\n"
		}
		if tree, _ := c.asTheyWere(t); !maps.Equal(tree, want) {
			t.Errorf("%s: got %q, want %q", name, tree, want)
		}
	}
}

func TestFlagsFollowACheck(t *testing.T) {
	for path, want := range map[string]bool{"scripts/inner.sh": true, "rules.mk": true, "sub/Makefile": true, "scripts/docs.sh": false, "app.py": false, "tool.sh": false} {
		flags, err := byContent.Flags(work{project: python, edits: files{path: "+more\n"}}.change())
		if err != nil || want != (len(flags) == 1 && flags[0].Kind == CheckChanged) {
			t.Errorf("%s: got %v, %v", path, flags, err)
		}
	}
}

func TestAnOutlineLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "    ", "a", "{", "}", `"`, "'", "`", `\`, `"""`, "//", "/*", "*/", "#[test]", "@a", "mod tests ", "r#", "import "})
	testenv.Property(t, func(t *rapid.T) {
		d := languageOf(rapid.SampledFrom([]string{".go", ".py", ".js", ".rs", ".rb"}).Draw(t, "language"))
		code := strings.Join(rapid.SliceOf(pieces).Draw(t, "code"), "") + "\n"
		clauses := d.outline(code)
		if got := strings.Join(seq.Map(clauses, clause.text), ""); got != code {
			t.Fatalf("it adds up to %q", got)
		}
		if !d.onlyAdds(clauses, clauses) {
			t.Fatal("it differs from itself")
		}
	})
}
