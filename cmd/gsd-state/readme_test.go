package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const readme = "../../README.md"

// TestReadmeExamples goes through the README as its reader does. make agents runs its real agent.
func TestReadmeExamples(t *testing.T) {
	t.Parallel()
	example := func(heading string) string { return testenv.Example(t, readme, heading) }
	hookLine, _, _ := strings.Cut(example("The hook replaces the commit that you just made"), "now ")
	for _, c := range []struct {
		work string
		want []string
	}{
		{example("Without an agent") + example("The morning"), []string{"all done", example("What needs you"), "Revert:"}},
		{"gsd-state commit --outcome success --task T1 --allow-empty -m Work\n", []string{hookLine}},
	} {
		repo := testenv.NewRepo(t).WithPrograms()
		printed := repo.Run("sh", "-ec", "exec 2>&1\n"+example("Set up a project")+c.work)
		for _, want := range c.want {
			if !strings.Contains(printed, want) {
				t.Errorf("the examples do not print %q:\n%s", want, printed)
			}
		}
		if dirt := repo.Git("-C", "greeting", "status", "--porcelain"); dirt != "" {
			t.Errorf("the examples leave a dirty tree:\n%s", dirt)
		}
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
