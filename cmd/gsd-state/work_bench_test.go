//go:build linux

package main

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// stopwatch collects the times of whole processes.
type stopwatch []time.Duration

func (s *stopwatch) time(work func()) {
	start := time.Now()
	work()
	*s = append(*s, time.Since(start))
}

func (s stopwatch) medianMillis() float64 {
	return slices.Sorted(slices.Values(s))[len(s)/2].Seconds() * 1000
}

func fillBoard(repo *testenv.Repo, items int) {
	repo.Write(".hfs/state.md", boardSection("Available Work Items", " ", items)+"\n## In Progress\n")
}

func claimArgs(item int) []string {
	return []string{"work", "claim", fmt.Sprint("Task ", item), "--agent", fmt.Sprint("agent-", item)}
}

// BenchmarkClaim compares a claim on a board of 100 items with a bare commit.
func BenchmarkClaim(b *testing.B) {
	repo := testenv.NewRepo(b).WithPrograms()
	repo.Write("file", "")
	repo.Git("add", "file")
	fillBoard(repo, 100)
	var claims, commits stopwatch
	for b.Loop() {
		claims.time(func() { repo.Run(programName, claimArgs(50)...) })
		repo.Run(programName, "work", "release", "Task 50", "--force")
		repo.Write("file", fmt.Sprint(len(commits)))
		repo.Git("add", "file")
		commits.time(func() { repo.Git("commit", "-q", "-m", "Change the file") })
	}
	b.ReportMetric(claims.medianMillis()*1e6, "ns/op")
	b.ReportMetric(claims.medianMillis()/commits.medianMillis(), "commits/claim")
}

// BenchmarkContendedClaims compares 32 claims at once with 32 in a row.
func BenchmarkContendedClaims(b *testing.B) {
	repo := testenv.NewRepo(b).WithPrograms()
	var inARow, atOnce stopwatch
	claim := func(item int) {
		if out, err := repo.Try(programName, claimArgs(item)...); err != nil {
			b.Error(err, out)
		}
	}
	for b.Loop() {
		fillBoard(repo, 100)
		inARow.time(func() {
			for item := range crowd {
				claim(item)
			}
		})
		fillBoard(repo, 100)
		atOnce.time(func() {
			var agents sync.WaitGroup
			for item := range crowd {
				agents.Go(func() { claim(item) })
			}
			agents.Wait()
		})
	}
	b.ReportMetric(atOnce.medianMillis()*1e6, "ns/op")
	b.ReportMetric(inARow.medianMillis()/atOnce.medianMillis(), "x-uncontended")
}

// BenchmarkLargeBoard shows how time and memory grow with the board.
func BenchmarkLargeBoard(b *testing.B) {
	for _, items := range []int{1_000, 10_000, 100_000} {
		for _, args := range [][]string{append(claimArgs(items/2), "--force"), {"work", "list", "--json"}} {
			b.Run(fmt.Sprintf("%s/%d", args[1], items), func(b *testing.B) {
				repo := testenv.NewRepo(b).WithPrograms()
				fillBoard(repo, items)
				var runs stopwatch
				var peakKB float64
				for b.Loop() {
					cmd := repo.Command(programName, append(args, "--agent", fmt.Sprint("agent-", len(runs)))...)
					runs.time(func() {
						if err := cmd.Run(); err != nil {
							b.Fatal(err)
						}
					})
					peakKB = max(peakKB, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
				}
				b.ReportMetric(runs.medianMillis()*1e6, "ns/op")
				b.ReportMetric(peakKB/1024, "peak-MB")
			})
		}
	}
}
