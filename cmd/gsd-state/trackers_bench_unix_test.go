//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A benchTracker writes open tasks, and says which file has a task, and how a status is written.
type benchTracker struct {
	write      func(repo *testenv.Repo, tasks int)
	file       func(task int) string
	open, done string
}

func benchTrackers() map[string]benchTracker {
	text := func(task int) string {
		return fmt.Sprintf("Add part %d in src/part%[1]d.go. Check what comes in, name the line of a fault, and keep the old behaviour for callers that pass nothing.", task)
	}
	card := func(task int) string { return fmt.Sprintf("backlog/tasks/task-%d - Build-part-%[1]d.md", task) }
	const tasksFile = ".taskmaster/tasks/tasks.json"
	return map[string]benchTracker{
		"backlog": {file: card, open: "status: To Do", done: "status: Done", write: func(repo *testenv.Repo, tasks int) {
			repo.Write("backlog/config.yml", "statuses: [To Do, In Progress, Done]\n")
			for n := 1; n <= tasks; n++ {
				repo.Write(card(n), fmt.Sprintf("---\nid: TASK-%d\ntitle: Build part %[1]d\nstatus: To Do\ndependencies: [%s]\n---\n\n%s\n\n- [ ] #1 It works\n", n, benchNeed(n), text(n)))
			}
		}},
		"taskmaster": {file: func(int) string { return tasksFile }, open: `"pending"`, done: `"done"`, write: func(repo *testenv.Repo, tasks int) {
			var all []string
			for n := 1; n <= tasks; n++ {
				task := fmt.Sprintf(`|"id": %d,|"title": "Build part %[1]d",|"details": %q,|"priority": "medium",|"dependencies": [%s],|"status": "pending",|"subtasks": []`, n, text(n), benchNeed(n))
				all = append(all, "\n      {"+strings.ReplaceAll(task, "|", "\n        ")+"\n      }")
			}
			repo.Write(tasksFile, `{"master": {"tasks": [`+strings.Join(all, ",")+"\n]}}\n")
		}},
	}
}

// benchNeed has the tasks depend on one another in chains of ten.
func benchNeed(task int) string {
	if task%10 == 1 {
		return ""
	}
	return fmt.Sprint(task - 1)
}

// A trackedProject is a repository with hooks, and its twin without.
type trackedProject struct {
	hooked, bare *testenv.Repo
	// A task is completed by an edit of its status, or by a trailer.
	bareOrdinary, ordinary, bareEdit, edit, trailer commitTimes
}

// commitTimes are on the clock, and of the processor, which a busy machine changes less.
type commitTimes struct{ wall, cpu stopwatch }

func (t *commitTimes) reportAgainst(b *testing.B, other *commitTimes, unit string) {
	b.ReportMetric(t.wall.medianMillis()/other.wall.medianMillis(), unit)
	b.ReportMetric(t.cpu.medianMillis()/other.cpu.medianMillis(), unit+"-cpu")
}

func newTrackedProject(b *testing.B, tracker benchTracker, tasks int) *trackedProject {
	p := &trackedProject{hooked: testenv.NewRepo(b).WithPrograms(), bare: testenv.NewRepo(b)}
	for _, repo := range []*testenv.Repo{p.hooked, p.bare} {
		tracker.write(repo, tasks)
		for n := range 200 { // as many other files as in `make bench`
			repo.Write(fmt.Sprintf("src/part%d/file%d.go", n/10, n), fmt.Sprintln("package part", n))
		}
	}
	p.hooked.Run("sh", "-ec", "git add -A; git commit -qm Tasks; gsd-state init; git add -A; git commit -qm Adopt; git gc -q")
	p.bare.Run("sh", "-ec", "git add -A; git commit -qm Tasks; git gc -q")
	return p
}

func (p *trackedProject) round(b *testing.B, tracker benchTracker, round int) {
	commit := func(repo *testenv.Repo, times *commitTimes, file, content, message string) {
		repo.Write(file, content)
		repo.Git("add", file)
		cmd := repo.Command("git", "commit", "-qm", message)
		times.wall.run(b, cmd)
		times.cpu = append(times.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	commit(p.bare, &p.bareOrdinary, "src/main.go", fmt.Sprint(round), "Work")
	commit(p.hooked, &p.ordinary, "src/main.go", fmt.Sprint(round), "Work")
	file := tracker.file(2*round + 1)
	commit(p.bare, &p.bareEdit, file, strings.Replace(p.bare.Read(file), tracker.open, tracker.done, 1), "Finish")
	commit(p.hooked, &p.edit, file, strings.Replace(p.hooked.Read(file), tracker.open, tracker.done, 1), "Finish")
	commit(p.hooked, &p.trailer, "src/main.go", "", fmt.Sprintf("Finish\n\nGSD-Outcome: SUCCESS\nGSD-Task: Build part %d", 2*round+2))
}

// BenchmarkTrackers times whole commits among 100 and 1,000 tasks, in turns so that
// they share any noise. It has tasks for -benchtime 50x at most.
func BenchmarkTrackers(b *testing.B) {
	for name, tracker := range benchTrackers() {
		b.Run(name, func(b *testing.B) {
			small, large := newTrackedProject(b, tracker, 100), newTrackedProject(b, tracker, 1000)
			rounds := 0
			for b.Loop() {
				small.round(b, tracker, rounds)
				large.round(b, tracker, rounds)
				rounds++
			}
			if want := fmt.Sprintf("(%d/1000 tasks)", 2*rounds); !strings.Contains(large.hooked.Run("gsd-state", "status"), want) {
				b.Fatalf("status does not say %s", want)
			}
			large.ordinary.reportAgainst(b, &large.bareOrdinary, "ordinary-x-bare")
			large.edit.reportAgainst(b, &small.edit, "edit-x-100")
			large.trailer.reportAgainst(b, &small.trailer, "trailer-x-100")
			large.bareEdit.reportAgainst(b, &small.bareEdit, "bare-edit-x-100")
			b.ReportMetric(large.edit.wall.medianMillis(), "edit-ms")
			b.ReportMetric(large.edit.cpu.medianMillis(), "edit-cpu-ms")
		})
	}
}
