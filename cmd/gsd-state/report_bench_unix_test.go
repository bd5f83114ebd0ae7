//go:build unix

package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// longStory has 10,000 commits, and completes a plan in one of every few.
func longStory(every int, checklist bool) *testenv.Story {
	const commits, perPhase = 10_000, 20
	story := testenv.NewStory()
	id := func(n int) string { return fmt.Sprintf("%02d-%02d", n/perPhase+1, n%perPhase+1) }
	prose := strings.Repeat("Some prose about the work, of a usual length for a line.\n", 60)
	roadmap := "# Roadmap\n"
	for commit := range commits {
		n, files := commit/every, testenv.Files{fmt.Sprintf("src/%d.go", commit%50): fmt.Sprint(commit)}
		message := "feat(" + id(n) + "): work"
		if commit%(every*perPhase) == 0 {
			roadmap += fmt.Sprintf("\n### Phase %d: Part\n\n", n/perPhase+1)
			for p := n; p < n+perPhase; p++ {
				if roadmap += "- [ ] " + id(p) + ": Step " + id(p) + "\n"; !checklist {
					files[planPath(id(p), "PLAN")] = "---\nplan: " + id(p) + "\nwave: 1\ndepends_on: []\n---\n<objective>Do it.</objective>\n" + prose
				}
			}
			files[".planning/ROADMAP.md"] = roadmap
		}
		switch {
		case commit%every < every-1 && commit%7 == 0:
			message += "\n\nGSD-Outcome: FAILURE\n"
		case commit%every < every-1:
		case checklist:
			roadmap = strings.Replace(roadmap, "[ ]", "[x]", 1)
			files[".planning/ROADMAP.md"] = roadmap
		default:
			files[planPath(id(n), "SUMMARY")] = "---\nplan: " + id(n) + "\nstatus: complete\n---\n" + prose
			files[".planning/STATE.md"] = "# Project State\n\nLast activity: " + id(n) + "\n"
		}
		story.Commit(3*time.Minute, message, files)
	}
	return story
}

// testedStory completes a plan in every fourth commit. Each of the others adds a
// function and its test to one of 100 modules, and one in 100 deletes two tests.
func testedStory(commits int) *testenv.Story {
	const every, perPhase, modules = 4, 20, 100
	id := func(n int) string { return fmt.Sprintf("%02d-%02d", n/perPhase+1, n%perPhase+1) }
	prose := strings.Repeat("Some prose about the work, of a usual length for a line.\n", 60)
	story := testenv.NewStory()
	var code, tests [modules][]string
	for commit := range commits {
		n, m, files := commit/every, commit*7/every%modules, testenv.Files{}
		for p := n; p < n+perPhase && commit%(every*perPhase) == 0; p++ {
			files[planPath(id(p), "PLAN")] = "---\nplan: " + id(p) + "\n---\n<objective>Do it.</objective>\n" + prose
		}
		if commit%every == every-1 {
			files[planPath(id(n), "SUMMARY")] = "---\nplan: " + id(n) + "\n---\n" + prose
		} else {
			code[m] = append(code[m], fmt.Sprintf("def f%d(n):\n%s    return n\n\n", commit, strings.Repeat(fmt.Sprintf("    n = step(n, %d)\n", commit), 8)))
			tests[m] = append(tests[m], fmt.Sprintf("def test_f%d():\n%s\n", commit, strings.Repeat(fmt.Sprintf("    assert f%d(1) == 'one'\n", commit), 6)))
			if commit%100 == 0 && len(tests[m]) > 4 {
				tests[m] = tests[m][4:]
			}
			files[fmt.Sprintf("src/m%d.py", m)], files[fmt.Sprintf("tests/test_m%d.py", m)] = strings.Join(code[m], ""), strings.Join(tests[m], "")
		}
		story.Commit(3*time.Minute, "feat("+id(n)+"): work", files)
	}
	return story
}

// BenchmarkReport times a report with the flags of every plan, from before adoption
// and with nothing cached, against "git log -p". The memory is that of the largest
// process, git's included.
func BenchmarkReport(b *testing.B) {
	for _, shape := range []struct {
		name  string
		story func() *testenv.Story
	}{
		{"tested/commits=1000", func() *testenv.Story { return testedStory(1000) }},
		{"tested/commits=10000", func() *testenv.Story { return testedStory(10_000) }},
		{"tiny/plans=1000", func() *testenv.Story { return longStory(10, false) }},
		{"tiny/plans=10000", func() *testenv.Story { return longStory(1, false) }},
		{"tiny/boxes=1000", func() *testenv.Story { return longStory(10, true) }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			repo := testenv.NewRepo(b).Import(shape.story())
			repo.Git("repack", "-adfq")
			// On Linux a child inherits the peak of its parent, which has held the whole story.
			debug.FreeOSMemory()
			_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
			var log, report stopwatch
			peak := 0.0
			for b.Loop() {
				repo.Run("rm", "-rf", ".git/gsd-state")
				log.run(b, repo.Command("git", "log", "-p"))
				peak = max(peak, report.run(b, repo.Command("gsd-state", "report")))
			}
			b.ReportMetric(report.medianMillis(), "ms")
			b.ReportMetric(report.medianMillis()/log.medianMillis(), "x-git-log-p")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
