package gather

import (
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestAsTheyWereStoresTheTree(t *testing.T) {
	project := testenv.NewRepo(t)
	tree := func() git.ID {
		project.Git("add", "-A")
		return git.ID(strings.TrimSpace(project.Git("write-tree")))
	}
	project.Write("Makefile", "test:\n\t./ci/run\n")
	project.Write("ci/run", "#!/bin/sh\npytest\n")
	project.Run("chmod", "+x", "ci/run")
	project.Write("tests/test_a.py", "def test_a(): assert a()\n")
	project.Write("tests/file", "1")
	project.Write("tests/folder/file", "1")
	before := tree()
	project.Write("app.py", "the work")
	want := tree()
	project.Run("sh", "-c", "chmod -x ci/run; cd tests; ln -sf ../app.py test_a.py; rm -r file folder")
	project.Write("tests/file/file", "2")
	project.Write("tests/folder", "2")
	project.Write("tests/new/test_b.py", "def test_b(): pass\n")
	after := tree()

	repo, err := git.Open(project.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	got, files, err := AsTheyWere(repo, before, after, []string{"make test"}, ".")
	if err != nil || got != want || !slices.Equal(files, []string{"ci/run", "tests/file", "tests/folder/file", "tests/test_a.py"}) {
		t.Errorf("got %s, %q, %v, want %s", got, files, err, want)
	}
	if got, files, err := AsTheyWere(repo, before, want, []string{"make test"}, "."); err != nil || got != want || files != nil {
		t.Errorf("work that changes no test: got %s, %q, %v", got, files, err)
	}
}
