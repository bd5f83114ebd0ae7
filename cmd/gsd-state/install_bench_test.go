package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// BenchmarkRebaseHooks replays 50 ordinary commits in turn under our hooks and
// under sh hooks that do nothing, and reports the ratio of the median times.
func BenchmarkRebaseHooks(b *testing.B) {
	ours, idle := testenv.NewRepo(b).WithPrograms(), testenv.NewRepo(b)
	repos := []*testenv.Repo{ours, idle}
	ours.Run("gsd-state", "init")
	for _, name := range []string{"pre-commit", "pre-merge-commit", "post-commit", "post-merge", "post-rewrite"} {
		if err := os.WriteFile(filepath.Join(idle.Dir, ".git/hooks", name), []byte("#!/bin/sh\n"), 0o777); err != nil {
			b.Fatal(err)
		}
	}
	for _, repo := range repos {
		for n := range 51 {
			repo.Write("file", strconv.Itoa(n))
			repo.Git("add", ".")
			repo.Git("commit", "-qm", "work")
		}
	}
	var times [2][]time.Duration
	for b.Loop() {
		for i, repo := range repos {
			start := time.Now()
			repo.Git("rebase", "-q", "--force-rebase", "HEAD~50")
			times[i] = append(times[i], time.Since(start))
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	b.ReportMetric(float64(times[0][b.N/2])/float64(times[1][b.N/2]), "x-idle-hooks")
}
