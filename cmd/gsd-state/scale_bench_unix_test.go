//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// BenchmarkLists times the hook after a commit that ticks one box among lists of
// 100, half of them open. "cold" has no cache, and "search" an id without its list.
func BenchmarkLists(b *testing.B) {
	for _, lists := range []int{100, 1000} {
		repo := testenv.NewRepo(b).WithPrograms()
		for n := range lists {
			var text strings.Builder
			for box := range 100 {
				fmt.Fprintf(&text, "- [%c] T%03d [P] Build part %d of feature %d in src/feature/part.go\n", "x "[box/50], box, box, n)
			}
			repo.Write(fmt.Sprintf("specs/%04d-feature/tasks.md", n), text.String())
		}
		repo.Run("sh", "-ec", "git add -A; git commit -qm Lists; gsd-state init; git add -A; git commit -qm Adopt; git gc -q")
		ticked := 0
		for _, kind := range []string{"tick", "cold", "search"} {
			b.Run(fmt.Sprint(lists, "/", kind), func(b *testing.B) {
				var watch stopwatch
				peak := 0.0
				for b.Loop() {
					file := fmt.Sprintf("specs/%04d-feature/tasks.md", ticked%lists)
					ticked++
					repo.Write(file, strings.Replace(repo.Read(file), "[ ]", "[x]", 1))
					repo.Run("sh", "-ec", map[string]string{
						"tick":   "GSD_STATE=0 git commit -qam Tick",
						"cold":   "GSD_STATE=0 git commit -qam Tick; rm -f .git/gsd-state/cache",
						"search": "GSD_STATE=0 git commit -qam Tick --trailer 'GSD-Outcome: FAILURE' --trailer 'GSD-Task: T099'",
					}[kind])
					peak = max(peak, watch.run(b, repo.Command("gsd-state", "hook", "post-commit")))
				}
				b.ReportMetric(watch.medianMillis(), "ms")
				b.ReportMetric(peak, "peak-MB")
			})
		}
	}
}

// BenchmarkLongList times three commands in a new clone, against "git log -p" of
// the list, after 500 commits without hooks that each tick one of 5,000 boxes.
func BenchmarkLongList(b *testing.B) {
	const commits, boxes, file = 500, 5000, "specs/001-big/tasks.md"
	var text strings.Builder
	for box := range boxes {
		fmt.Fprintf(&text, "- [ ] T%04d Build part %[1]d in src/feature/part.go\n", box+1)
	}
	list, first := text.String(), testenv.NewRepo(b).WithPrograms()
	first.Write(file, list)
	first.Run("sh", "-ec", "git add -A; git commit -qm List; gsd-state init")
	story := testenv.NewStory()
	story.Commit(time.Minute, "Adopt", testenv.Files{file: list, ".planning/STATE.md": first.Read(".planning/STATE.md")})
	for range commits {
		list = strings.Replace(list, "[ ]", "[x]", 1)
		story.Commit(time.Minute, "Tick", testenv.Files{file: list})
	}
	repo := testenv.NewRepo(b).WithPrograms().Import(story)
	repo.Git("repack", "-adfq")
	tip := repo.Git("rev-parse", "HEAD")
	for _, command := range []string{"status", "report", "catch-up"} {
		b.Run(command, func(b *testing.B) {
			var log, ours stopwatch
			for b.Loop() {
				repo.Run("sh", "-ec", "git reset -q --hard "+tip+"; rm -rf .git/gsd-state")
				log.run(b, repo.Command("git", "log", "-p", "--", file))
				ours.run(b, repo.Command("gsd-state", command))
			}
			if rows := strings.Count(repo.Run("gsd-state", "history", "--all"), "SUCCESS"); rows != commits {
				b.Fatalf("%d commits gave %d rows", commits, rows)
			}
			b.ReportMetric(ours.medianMillis(), "ms")
			b.ReportMetric(ours.medianMillis()/log.medianMillis(), "x-git-log-p")
		})
	}
}

// BenchmarkCatchUp times a catch-up in a new clone, after pull requests of five
// commits were merged. Each commit declares an outcome.
func BenchmarkCatchUp(b *testing.B) {
	for _, commits := range []int{250, 1000} {
		b.Run(fmt.Sprint(commits), func(b *testing.B) {
			var watch stopwatch
			peak := 0.0
			for b.Loop() {
				repo := newRunProject(b, 40)
				repo.Write(".gsd-state.yml", "branches: [main]\n")
				repo.Run("sh", "-ec", "git add -A; git commit -qm Settings; rm -r .git/gsd-state")
				importer := repo.Command("git", "fast-import", "--quiet")
				importer.Stdin = strings.NewReader(mergedBranches(repo.Git("rev-parse", "HEAD"), commits))
				if out, err := importer.CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
				peak = max(peak, watch.run(b, repo.Command("gsd-state", "catch-up")))
				if rows := strings.Count(repo.Run("gsd-state", "history", "--all"), "FAILURE"); rows != commits {
					b.Fatalf("%d commits gave %d rows", commits, rows)
				}
			}
			b.ReportMetric(watch.medianMillis(), "ms")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// mergedBranches returns the input of git fast-import.
func mergedBranches(main string, commits int) string {
	var stream strings.Builder
	mark := 0
	commit := func(message, parents string) string {
		mark++
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter T <t@example.com> %d +0000\ndata %d\n%s\nfrom %s\n", mark, 1800000000+mark, len(message), message, parents)
		return fmt.Sprint(":", mark)
	}
	for range commits / 5 {
		tip := main
		for range 5 {
			tip = commit(fmt.Sprintf("Try\n\nGSD-Outcome: FAILURE\nGSD-Task: 01-01: try %d", mark), tip)
		}
		main = commit("Merge", main+"\nmerge "+tip)
	}
	return stream.String()
}
