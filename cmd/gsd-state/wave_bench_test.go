//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// run times a process, and returns its peak memory in MB.
func (s *stopwatch) run(b *testing.B, cmd *exec.Cmd) float64 {
	s.time(func() {
		if err := cmd.Run(); err != nil {
			b.Fatal(cmd.Args, err)
		}
	})
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// BenchmarkWaveStep compares a transition with a bare commit, as the file grows.
func BenchmarkWaveStep(b *testing.B) {
	for _, tasks := range []int{100, 1_000, 10_000} {
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			repo := testenv.NewRepo(b).WithPrograms()
			initWaves(repo, tasks, 20)
			repo.Run(programName, "wave", "start", "T-0")
			var steps, commits stopwatch
			var peak float64
			for b.Loop() {
				peak = max(peak, steps.run(b, repo.Command(programName, "wave", []string{"fail", "start"}[len(steps)%2], "T-0")))
				repo.Write("file", fmt.Sprint(len(commits)))
				repo.Git("add", "file")
				commits.run(b, repo.Command("git", "commit", "-q", "-m", "Change the file"))
			}
			b.ReportMetric(steps.medianMillis()*1e6, "ns/op")
			b.ReportMetric(steps.medianMillis()/commits.medianMillis(), "commits/step")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// writeMemo writes 12 MB in pieces, since a child's peak memory starts from its parent's.
func writeMemo(b *testing.B, path string) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	rule := "\n### Rule\n\n" + strings.Repeat("The seller bears the risk of a claim that arises before the closing date.\n", 12) +
		"\n- One finding\n- Another finding\n\n| Risk | Cost |\n|---|---|\n| Audit | 5 |\n\n```sh\n# not a heading\n```\n\n"
	for part := range 200 {
		fmt.Fprintf(out, "## Part %d. Findings\n", part)
		for range 60 {
			fmt.Fprint(out, rule)
		}
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkSection compares get and put with sed on the same range of a 12 MB file.
func BenchmarkSection(b *testing.B) {
	const part = `/^## Part 100\. /,/^## Part 101\. /`
	for _, test := range []struct{ name, ours, sed string }{
		{"get", "get|memo.md|Part 100", "-n|" + part + "p|memo.md"},
		{"get-lines", "get|memo.md|--lines|150000-151500", "-n|150000,151500p|memo.md"},
		{"put", "put|memo.md|Part 100", "-i|" + part + "s/Audit/Review/|memo.md"},
		{"put-lines", "put|memo.md|--lines|150000-150999", "-i|150000,150999s/Audit/Review/|memo.md"},
	} {
		b.Run(test.name, func(b *testing.B) {
			repo := testenv.NewRepo(b).WithPrograms()
			writeMemo(b, filepath.Join(repo.Dir, "memo.md"))
			var ours, sed stopwatch
			var peak float64
			for b.Loop() {
				cmd := repo.Command(programName, strings.Split("section|"+test.ours, "|")...)
				cmd.Stdin = strings.NewReader(strings.Repeat(fmt.Sprintln("The seller bears none of the risk in draft number", len(ours)), 1000))
				peak = max(peak, ours.run(b, cmd))
				sed.run(b, repo.Command("sed", strings.Split(test.sed, "|")...))
			}
			b.ReportMetric(ours.medianMillis()*1e6, "ns/op")
			b.ReportMetric(ours.medianMillis()/sed.medianMillis(), "x-sed")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
