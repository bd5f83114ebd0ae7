package install

import (
	"os"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestWhichFilesGetTheDriver(t *testing.T) {
	scratch := testenv.NewRepo(t)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "") // to have it restored
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	repo, err := git.Open(scratch.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()

	// One at a time: a later install keeps the directories of an earlier one.
	dirs := []string{"docs/plans", `my "plans" [x]`, "!#*"}
	for _, dir := range dirs {
		if _, err := Install(repo, Options{Program: "/bin/gsd-state", PlanningDirs: []string{dir}}); err != nil {
			t.Fatal(err)
		}
	}
	attached := func(file string) bool {
		return strings.HasSuffix(scratch.Git("check-attr", "merge", "--", file), driverName)
	}
	for _, dir := range dirs {
		if !attached(dir+"/STATE.md") || !attached(dir+"/workstreams/api/iteration-history.md") {
			t.Errorf("the driver is not attached in %s", dir)
		}
	}
	for _, dir := range []string{"app/docs/plans", `my "plans" x`, "!#other"} {
		if attached(dir + "/STATE.md") {
			t.Errorf("the driver is attached in %s", dir)
		}
	}

	lists := []string{"todo.md", "My Plans/**/[a-c]?.md", "Étapes/[^x-z_].md"}
	if _, err := Install(repo, Options{Program: "/bin/gsd-state", TaskLists: lists}); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"TODO.md": true, "my plans/x/B1.MD": true, "étapes/a.md": true, "ÉTAPES/A.md": true,
		"app/todo.md": false, "my plans/d1.md": false, "étapes/Y.md": false, "ètapes/a.md": false,
	} {
		if attached(file) != want {
			t.Errorf("the driver is attached to %s: %v", file, !want)
		}
	}
	if _, err := Install(repo, Options{PlanningDirs: []string{"../plans"}}); err == nil {
		t.Error("a directory outside the working tree was accepted")
	}
}
