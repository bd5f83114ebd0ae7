package evidence

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"
)

// files are contents by path.
type files map[string]string

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for path, content := range f {
		tree[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

func scripts(text string) string { return `{"scripts": {` + text + `}}` }

func TestOwnCheck(t *testing.T) {
	const unit = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
	node := func(script string) files { return files{"package.json": scripts(`"test": "` + script + `"`)} }
	for _, c := range []struct {
		files      files
		here, want string
	}{
		{files{"README": ""}, ".", ""},
		{files{"Makefile": "\uFEFFall test: lint\r\n\tgo test\r\n", "go.mod": "", "a.go": ""}, ".", "make test"},
		{files{"Makefile": "include mk/*.mk\n", "mk/a.mk": "test:\n\tx\n"}, ".", "make test"},
		{files{"Makefile": "test:\n\tx\n", "test/a": ""}, ".", "make -B test"},
		{files{"Makefile": ".PHONY: test\ntest:\n\tx\n", "test/a": ""}, ".", "make test"},
		{files{"Makefile": ".PHONY: test\ntest := 1\n# test:\ntest-all:\n%:\n\tx\n", "go.mod": "", "a.go": ""}, ".", "go test ./..."},
		{files{"Makefile": "test:\n", "a/b/x": ""}, "a/b", "cd ../.. && make test"},
		{files{"Makefile": "test:\n", "a/Cargo.toml": "[package]"}, "a", "cargo test"},
		{files{"Cargo.toml": "[workspace]"}, ".", "cargo test --workspace"},
		{files{"justfile": "@test *args:\n  x\n"}, ".", "just test"},
		{files{"justfile": "test name:\n  x\n"}, ".", ""},
		{files{"go.mod": ""}, ".", ""},

		{node("jest"), ".", "npm test"},
		{node("jest --watchAll=false"), ".", "npm test"},
		{node(`echo \"Error: no test specified\" && exit 1`), ".", ""},
		{node("react-scripts test"), ".", "CI=true npm test"},
		{node("tsc && jest --watch"), ".", "npm test -- --watch=false --watchAll=false"},
		{node("ng test"), ".", "npm test -- --watch=false"},
		{node("mocha -w"), ".", ""},
		{node(`node --test --watch", "test:ci": "node --test`), ".", "npm run test:ci"},
		{files{"web/package.json": scripts(`"test": "vitest watch"`), "pnpm-lock.yaml": ""}, "web", "CI=true pnpm test --run"},
		{files{"package.json": scripts(`"test": "x"`), "bun.lock": ""}, ".", "bun run test"},
		{files{"package.json": `{"packageManager": "yarn@4", "scripts": {"test": "x"}}`, "package-lock.json": ""}, ".", "yarn test"},

		{files{"pyproject.toml": "pytest", "test_data.py": "x = 1", "venv/test_a.py": py("a")}, ".", ""},
		{files{"tests/test_a.py": py("a")}, ".", "python3 -m pytest"},
		{files{"tests/test_a.py": py("a"), ".venv/pyvenv.cfg": ""}, ".", ".venv/bin/python -m pytest"},
		{files{"pyproject.toml": "pytest", "uv.lock": "", "a/test_a.py": unit}, "a", "cd .. && uv run python -m pytest"},
		{files{"pyproject.toml": "", "poetry.lock": "", "a_test.py": py("a")}, ".", "poetry run python -m pytest"},
		{files{"uv.lock": "", "no-uv": "", "test_a.py": py("a"), ".venv/pyvenv.cfg": ""}, ".", ".venv/bin/python -m pytest"},
		{files{"package.json": scripts(`"test": "x"`), "yarn.lock": "", "no-yarn": ""}, ".", "npm test"},
		{files{"other/pyproject.toml": "", "other/test_a.py": py("a")}, ".", ""},
		{files{"test_a.py": unit}, ".", "python3 -m unittest"},
		{files{"tests/test_a.py": unit}, ".", "python3 -m unittest discover -s tests"},
		{files{"manage.py": "", "shop/test_a.py": unit}, ".", "python3 manage.py test"},
	} {
		project := Project{Tree: c.files.tree(), Files: c.files.paths(), InCheckout: func(file string) bool { return slices.Contains(c.files.paths(), file) }}
		project.IsInstalled = func(program string) bool { return !project.InCheckout("no-" + program) }
		if got, err := project.OwnCheck(c.here); got != c.want || err != nil {
			t.Errorf("%q in %s: got %q, %v, want %q", c.files, c.here, got, err, c.want)
		}
	}
}
