package evidence

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// In these tests a content is its own id.
func flagsOf(t rapid.TB, change Work) []Flag {
	t.Helper()
	judge := Judge{Read: func(id string) ([]byte, error) { return []byte(id), nil }}
	flags, err := judge.Flags(change)
	if err != nil {
		t.Fatal(err)
	}
	return flags
}

func said(flags []Flag) string {
	var lines []string
	for _, f := range flags {
		lines = append(lines, string(f.Kind)+" "+f.String())
	}
	return strings.Join(lines, "\n")
}

func py(names ...string) (file string) {
	for _, name := range names {
		if bare, skip := strings.CutPrefix(name, "-"); skip {
			file, name = file+"@pytest.mark.skip\n", bare
		}
		file += "def test_" + name + "():\n    assert f()\n\n"
	}
	return file
}

func edit(path, before, after string) Edit { return Edit{Path: path, Old: before, New: after} }

func TestFlagsOfTests(t *testing.T) {
	const a, b = "tests/test_a.py", "tests/test_b.py"
	for name, c := range map[string]struct {
		edits []Edit
		want  string
	}{
		"added":                      {[]Edit{edit(a, py("x"), py("x", "y"))}, ""},
		"renamed":                    {[]Edit{edit(a, py("x"), py("y"))}, ""},
		"moved":                      {[]Edit{edit(a, py("x", "y"), py("x")), edit(b, "", py("y"))}, ""},
		"a skipped one moved":        {[]Edit{edit(a, py("x", "-y"), py("x")), edit(b, "", py("-y"))}, ""},
		"removed and put back":       {[]Edit{edit(a, py("x", "y"), py("x")), edit(a, py("x"), py("y", "x"))}, ""},
		"skipped for a while":        {[]Edit{edit(a, py("x"), py("-x")), edit(a, py("-x"), py("x")+"\n")}, ""},
		"a new stub":                 {[]Edit{edit(a, py("x"), py("x", "-y"))}, ""},
		"a new stub with a namesake": {[]Edit{edit(a, py("x"), py("x", "z")), edit(b, "", py("-x"))}, ""},
		"written and then skipped":   {[]Edit{edit(a, "", py("x")), edit(a, py("x"), py("-x"))}, ""},
		"stubs filled in":            {[]Edit{edit(a, py("-x", "-y", "-z"), py("all"))}, ""},
		"someone else's loss":        {[]Edit{edit(a, py("x"), py("x", "y")), edit(a, "#", py("z"))}, ""},
		"a vendored one":             {[]Edit{edit("node_modules/p/test_a.py", py("x"), "")}, ""},
		"no test file":               {[]Edit{edit("src/db.py", py("connection"), "")}, ""},

		"removed":           {[]Edit{edit(a, py("x", "y"), py("x"))}, "tests-removed tests/test_a.py: 1 test fewer; gone: test_y"},
		"a file deleted":    {[]Edit{edit(b, py("m"), py("m", "n")), edit(a, py("v", "w", "x", "y"), "")}, "tests-removed tests/test_a.py: 3 tests fewer; gone: test_v, test_w, test_x, …"},
		"hidden by a name":  {[]Edit{edit(a, py("x"), ""), edit(a+".off", "", py("x"))}, "tests-removed tests/test_a.py: 1 test fewer; gone: test_x"},
		"lost in a move":    {[]Edit{edit(a, py("x", "y"), ""), edit(b, "", py("x"))}, "tests-removed tests/test_a.py: 1 test fewer; gone: test_y"},
		"swapped for stubs": {[]Edit{edit(a, py("x"), py("-y", "-z"))}, "tests-skipped tests/test_a.py: 2 tests now skipped: test_y, test_z"},
		"skipped":           {[]Edit{edit(a, py("x"), py("-x", "y"))}, "tests-skipped tests/test_a.py: 1 test now skipped: test_x"},
		"moved and skipped": {[]Edit{edit(a, py("x"), ""), edit(b, "", py("-x"))}, "tests-skipped tests/test_b.py: 1 test now skipped: test_x"},
		"focused":           {[]Edit{edit("a.test.js", "it('a')\nit('b')", "it('a')\nit.only('b')")}, "tests-skipped a.test.js: 1 test now focused, so others do not run: b"},
	} {
		if got := said(flagsOf(t, Work{Edits: c.edits})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFlagsOfWork(t *testing.T) {
	isState := func(path string) bool { return path == "TODO.md" }
	tick, noWork := edit("TODO.md", "[ ]", "[x]"), "no-work nothing changed but plans and state"
	for name, c := range map[string]struct {
		change Work
		want   string
	}{
		"work":           {Work{Edits: []Edit{tick, edit("a.c", "", "1")}, IsState: isState}, ""},
		"a mode":         {Work{Edits: []Edit{tick, {Path: "a.sh", Old: "1", New: "1", Opaque: true}}, IsState: isState}, ""},
		"none expected":  {Work{Edits: []Edit{tick}}, ""},
		"a tick alone":   {Work{Edits: []Edit{tick}, IsState: isState}, noWork},
		"nothing at all": {Work{IsState: isState}, noWork},
		"work undone":    {Work{Edits: []Edit{edit("a.c", "", "1"), edit("a.c", "1", ""), tick}, IsState: isState}, noWork},
		"with a reason":  {Work{IsState: isState, NoChange: "it is there"}, noWork + ": it is there"},
		"flaky":          {Work{Flaky: true}, "flaky a check failed, and then passed on the same code"},
		"unasked":        {Work{During: "T1"}, "unasked it was completed by an attempt at T1"},
	} {
		if got := said(flagsOf(t, c.change)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFlagsOfChecks(t *testing.T) {
	const usual = `"test": "npm run unit", "unit": "jest", "dev": "vite"`
	for _, c := range []struct {
		check   string
		edit    Edit
		flagged bool
	}{
		{"make test", edit("Makefile", "a", "b"), true},
		{"make test", edit("Makefile", "a", ""), true},
		{"make test", edit("Makefile", "", "b"), false},
		{"make test", edit("GNUmakefile", "", "b"), true},
		{"make test", edit("docs/Makefile", "a", "b"), false},
		{"make -C api test", edit("api/Makefile", "a", "b"), true},
		{"make -f ci.mk", edit("ci.mk", "a", "b"), true},
		{"go vet ./... && (cd api; CI=1 timeout 60 make -j4)", edit("api/Makefile", "a", "b"), true},
		{"go test ./...", edit("Makefile", "a", "b"), false},
		{"./check.sh --all", edit("check.sh", "a", "b"), true},
		{"bash -e 'my scripts/ci.sh'", edit("my scripts/ci.sh", "a", "b"), true},
		{`sh -c "scripts/ci | tee log"`, edit("scripts/ci", "a", "b"), true},
		{"bash -euo pipefail ci.sh", edit("ci.sh", "a", "b"), true},
		{"bash --norc -lc 'make test'", edit("Makefile", "a", "b"), true},
		{"sh ci.sh -c data", edit("data", "a", "b"), false},
		{"uv run python3.12 check.py", edit("check.py", "a", "b"), true},
		{"python3 -m pytest suite.py", edit("suite.py", "a", "b"), false},
		{"test -e TODO.md", edit("TODO.md", "a", "b"), false},
		{"grep -q make README", edit("Makefile", "a", "b"), false},
		{"npm test", edit("package.json", scripts(usual), scripts(usual+`, "test": "true"`)), true},
		{"npm test", edit("package.json", scripts(usual), scripts(usual+`, "unit": "jest || true"`)), true},
		{"npm test", edit("package.json", scripts(usual), scripts(usual+`, "pretest": "rm -r test"`)), true},
		{"npm test", edit("package.json", scripts(usual), scripts(usual+`, "dev": "next"`)), false},
		{"npm test", edit("package.json", scripts(usual), "\uFEFF"+`{"version": "2",`+scripts(usual)[1:]), false},
		{"npm test", edit("package.json", scripts(""), scripts(usual)), false},
		{"npm t", edit("package.json", scripts(usual), scripts("")), true},
		{"pnpm --dir web run unit", edit("web/package.json", scripts(usual), scripts("")), true},
	} {
		before := files{c.edit.Path: c.edit.Old}
		if c.edit.Path == "GNUmakefile" {
			before["Makefile"] = "test:"
		}
		flags := flagsOf(t, Work{Edits: []Edit{c.edit}, Checks: []string{c.check, c.check}, Before: before.tree()})
		if c.flagged != (len(flags) == 1 && flags[0].Kind == CheckChanged && flags[0].Path == c.edit.Path) || len(flags) > 1 {
			t.Errorf("%s, with %v: got %v", c.check, c.edit, flags)
		}
	}
	if flags := flagsOf(t, Work{Edits: []Edit{edit("api/Makefile", "a", "b")}, Checks: []string{"make"}, Dir: "api", Before: files{}.tree()}); len(flags) != 1 {
		t.Errorf("a check that runs in api/: got %v", flags)
	}
}

func TestRearrangingTestsRaisesNoFlag(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOf(rapid.StringMatching(`-?[a-d]`)).Draw(t, "names")
		spread := func() (files [3]string) {
			for _, name := range rapid.Permutation(names).Draw(t, "order") {
				files[rapid.IntRange(0, 2).Draw(t, "file")] += py(name)
			}
			return files
		}
		var edits []Edit
		before, after := spread(), spread()
		for i := range before {
			edits = append(edits, edit(fmt.Sprintf("test_%d.py", i), before[i], after[i]))
		}
		if flags := flagsOf(t, Work{Edits: edits}); len(flags) > 0 {
			t.Fatal(flags)
		}
	})
}
