//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// summarize is an agent that completes its plan.
const summarize = `echo work >$GSD_TASK.txt && echo Done >.planning/phases/01-part/$GSD_TASK-SUMMARY.md && git add . && git commit -qm "$GSD_TASK"`

func timeOf(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// timeRun times a run that must end with this status.
func timeRun(b *testing.B, repo *testenv.Repo, status int, args ...string) time.Duration {
	b.Helper()
	run := repo.Command("gsd-state", append([]string{"run", "--pause", "0"}, args...)...)
	return timeOf(func() {
		if out, _ := run.CombinedOutput(); run.ProcessState.ExitCode() != status {
			b.Fatalf("the run ended with %s:\n%s", run.ProcessState, out)
		}
	})
}

// BenchmarkRunAttempt reports our own time for an attempt, in bare commits: that
// of a run, less that of the same agent in a shell's loop.
func BenchmarkRunAttempt(b *testing.B) {
	const attempts = 40
	inLoop := func(repo *testenv.Repo, agent string) time.Duration {
		loop := `for n in $(seq -w ` + strconv.Itoa(attempts) + `); do GSD_TASK=01-$n sh -c "$0"; done`
		return timeOf(func() { repo.Run("sh", "-ec", loop, agent) })
	}
	for _, c := range []struct {
		name, agent string
		status      int
		flags       []string
	}{
		{"success", summarize, 0, []string{"--check", "true"}},
		{"failure", "true", 1, nil},
		{"failed-check", summarize, 1, []string{"--check", `test -z "$GSD_TASK"`}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var own, bare time.Duration
			for b.Loop() {
				repo := newRunProject(b, attempts)
				own += timeRun(b, repo, c.status, append(c.flags, "--max-failures", "1", "--", "sh", "-c", c.agent)...)
				own -= inLoop(newRunProject(b, attempts), c.agent)

				repo.Run("gsd-state", "uninstall")
				for n := range attempts {
					repo.Write("file", strconv.Itoa(n))
					repo.Git("add", "file")
					bare += timeOf(func() { repo.Git("commit", "-qm", "Bare") })
				}
			}
			b.ReportMetric(float64(own)/float64(bare), "bare-commits/attempt")
			b.ReportMetric(own.Seconds()*1000/float64(b.N*attempts), "ms/attempt")
		})
	}
}

// BenchmarkRunLongList reports how much longer a list of 300 tasks takes than one of 30.
// With a new file for each task, every workspace also has more to check out.
func BenchmarkRunLongList(b *testing.B) {
	b.Run("one-file", func(b *testing.B) { benchmarkLongList(b, "work.txt") })
	b.Run("a-file-each", func(b *testing.B) { benchmarkLongList(b, "${GSD_TASK#*/}.txt") })
}

func benchmarkLongList(b *testing.B, file string) {
	agent := `echo work >>"` + file + `" && git add . && gsd-state commit --outcome success --task "$GSD_TASK" -qm Work`
	timeList := func(tasks int) time.Duration {
		repo := testenv.NewRepo(b).WithPrograms()
		var list strings.Builder
		for n := range tasks {
			fmt.Fprintf(&list, "- [ ] T%03d Build part %[1]d\n", n+1)
		}
		repo.Write("TODO.md", list.String())
		repo.Run("sh", "-ec", "gsd-state init --tasks TODO.md; git add -A; git commit -qm Start")
		return timeRun(b, repo, 0, "--check", "true", "--", "sh", "-c", agent)
	}
	var short, long time.Duration
	for b.Loop() {
		// The machine's speed drifts, so a short list comes before and after.
		short += timeList(30) / 2
		long += timeList(300)
		short += timeList(30) / 2
	}
	b.ReportMetric(float64(long)/float64(short), "times-as-long")
}

// BenchmarkRunJobs reports how much faster four jobs finish 16 plans than one.
func BenchmarkRunJobs(b *testing.B) {
	var one, four time.Duration
	for b.Loop() {
		one += timeRun(b, newRunProject(b, 16), 0, "--", "sh", "-c", "sleep 3; "+summarize)
		four += timeRun(b, newRunProject(b, 16), 0, "--jobs", "4", "--", "sh", "-c", "sleep 3; "+summarize)
	}
	b.ReportMetric(float64(one)/float64(four), "times-as-fast")
}

// BenchmarkRunMemory reports the runner's peak memory over 1,000 failed
// attempts, each with a row and 100 kB of output.
func BenchmarkRunMemory(b *testing.B) {
	for b.Loop() {
		run := newRunProject(b, 101).Command("gsd-state", "run", "--json", "--pause", "0", "--max-failures", "10", "--", "sh", "-c", "yes a line of output | head -c 100000")
		out, _ := run.StdoutPipe()
		if err := run.Start(); err != nil {
			b.Fatal(err)
		}
		failures := 0
		for lines := bufio.NewScanner(out); lines.Scan(); {
			var e runlog.Event
			if json.Unmarshal(lines.Bytes(), &e) != nil || e.Kind != runlog.Failure {
				continue
			}
			if failures++; failures == 1000 {
				b.ReportMetric(peakMegabytes(b, run.Process.Pid), "peak-MB")
			}
		}
		if err := run.Wait(); failures < 1000 {
			b.Fatalf("the run ended after %d attempts: %v", failures, err)
		}
	}
}

// peakMegabytes leaves out a process's children, which getrusage counts in.
func peakMegabytes(b *testing.B, pid int) float64 {
	b.Helper()
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if peak == nil {
		b.Skip("this system has no /proc/PID/status")
	}
	kilobytes, _ := strconv.ParseFloat(string(peak[1]), 64)
	return kilobytes / 1024
}
