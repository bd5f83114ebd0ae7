package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const readme = "../../README.md"

// varying finds the hashes and times in output.
var varying = regexp.MustCompile(`\b[0-9a-f]{7}\b|\d+ \w+ \d\d:\d\d`)

// TestReadmeExamples goes through the README as its reader does. make agents runs its real agent.
func TestReadmeExamples(t *testing.T) {
	t.Parallel()
	example := func(heading string) string { return testenv.Example(t, readme, heading) }
	script := strings.Join([]string{
		"exec 2>&1",
		example("Set up a project"),
		"git init -q --bare ../origin.git && git remote add origin ../origin.git && git branch -M main",
		"if\n" + example("Without an agent") + "then exit 1; fi",
		example("The morning"),
		example("The pull request"),
		"git merge -q night && gsd-state clean",
	}, "\n")
	repo := testenv.NewRepo(t).WithPrograms()
	printed := varying.ReplaceAllString(repo.Run("sh", "-ec", script), "")

	commit, hookLine, _ := strings.Cut(example("gsd-state"), "\n")
	if !strings.Contains(script, strings.TrimPrefix(commit, "$ ")) {
		t.Errorf("the examples never run %q", commit)
	}
	for _, want := range []string{hookLine, example("The cheat is refused"), "Passed:   make test", "Removed the branch night"} {
		if !strings.Contains(printed, varying.ReplaceAllString(want, "")) {
			t.Errorf("the examples do not print %q:\n%s", want, printed)
		}
	}
	if dirt := repo.Git("-C", "greeting", "status", "--porcelain"); dirt != "" {
		t.Errorf("the examples leave a dirty tree:\n%s", dirt)
	}
}

func TestReadmeShowsARealStatus(t *testing.T) {
	t.Parallel()
	script, err := filepath.Abs("../../scripts/example.sh")
	if err != nil {
		t.Fatal(err)
	}
	repo := testenv.NewRepo(t).WithPrograms()
	repo.Run("sh", script)
	if got, want := "$ gsd-state status\n"+repo.Run("gsd-state", "status")+"\n", testenv.Example(t, readme, "A first answer"); got != want {
		t.Errorf("the README shows\n%s\nbut the example gives\n%s", want, got)
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	script, err := filepath.Abs("../../scripts/demo.sh")
	if err != nil {
		t.Fatal(err)
	}
	printed := testenv.NewRepo(t).WithPrograms().Run("sh", script)
	if !regexp.MustCompile(`(?s)33% .*the tests fail\n[^\n]*\nProgress: [^\n]* 33% .*FAILURE 01-02.*## Phase 1 Boundary.*66%.*it removes 02-01.*the check.*all done`).MatchString(printed) {
		t.Errorf("the demo printed:\n%s", printed)
	}
}
