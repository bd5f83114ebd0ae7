//go:build interop

package tools

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestOurCommitsPassCommitlint(t *testing.T) {
	repo := testenv.NewRepo(t).WithPrograms()
	list := "A-" + strings.Repeat("very-", 14) + "Long-List"
	repo.Write(list+".md", "- [ ] T1 Decide on SI units: should kB be 1000?\n- [ ] T2 Go on.\n")
	repo.Write(".gsd-state.yml", "window: 1\n")
	repo.Run("gsd-state", "init", "--tasks", list+".md")
	repo.Git("add", "-A")
	repo.Git("commit", "-sqm", "chore: start")
	start := strings.TrimSpace(repo.Git("rev-parse", "HEAD"))

	for _, text := range []string{
		"Done.", "UPPER CASE...", strings.Repeat("Many words. ", 40), strings.Repeat("x", 300), strings.Repeat("😀漢", 90),
		"Closes #12\n\nBREAKING CHANGE: " + strings.Repeat("all ", 40) + "\n# heading\n\t" + strings.Repeat("tab\t", 40),
	} {
		repo.Run("gsd-state", "record", "failure", "--task", text, "-m", text)
		repo.Run("gsd-state", "ask", "-m", text)
		repo.Run("gsd-state", "answer", "T1", "-m", text)
		repo.Run("gsd-state", "commit", "--outcome", "retry", "--task", "T1: "+text, "--allow-empty", "-sm", "fix: try")
	}
	repo.Run("gsd-state", "tag", list)
	repo.Git("-c", "core.hooksPath=none", "commit", "--allow-empty", "-sm", "fix: try\n\nGSD-Outcome: SUCCESS\nGSD-Task: T1")
	repo.Run("gsd-state", "catch-up", "--skip-ci")

	// A text that cites an issue draws a warning, since commitlint starts the footer there.
	rules := filepath.Join(filepath.Dir(fromNPM(t, "")), "@commitlint/config-conventional/lib/index.js")
	said := repo.Run(fromNPM(t, "commitlint"), "--config", rules, "--from", start, "--verbose")
	commits := strings.Count(repo.Git("log", "--format=%B", start+".."), "\nSigned-off-by: ")
	if passed := strings.Count(said, "found 0 problems"); passed != 27 || commits != passed {
		t.Errorf("of 27 commits, %d passed and %d are signed off:\n%s", passed, commits, said)
	}
	if warned := strings.Count(said, "⚠   found"); warned > 2 {
		t.Errorf("%d commits drew a warning:\n%s", warned, said)
	}
}
