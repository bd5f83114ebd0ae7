package main

import (
	"fmt"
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

// BenchmarkReport times a report on 10,000 commits from before adoption, with
// nothing cached, against "git log --raw -- .planning".
func BenchmarkReport(b *testing.B) {
	for _, shape := range []struct {
		every     int
		checklist bool
	}{{10, false}, {4, false}, {1, false}, {10, true}} {
		b.Run(fmt.Sprintf("plans=%d/checklist=%t", 10_000/shape.every, shape.checklist), func(b *testing.B) {
			repo := testenv.NewRepo(b).Import(longStory(shape.every, shape.checklist))
			repo.Git("repack", "-adfq")
			repo.Run("gsd-state", "version")
			var log, report time.Duration
			for b.Loop() {
				repo.Run("rm", "-rf", ".git/gsd-state")
				start := time.Now()
				repo.Git("log", "--raw", "--", ".planning")
				log, start = log+time.Since(start), time.Now()
				repo.Run("gsd-state", "report")
				report += time.Since(start)
			}
			b.ReportMetric(float64(report.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(report.Seconds()/log.Seconds(), "x-git-log")
		})
	}
}
