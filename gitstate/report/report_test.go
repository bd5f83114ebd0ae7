package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

type files = testenv.Files

const minute = time.Minute

func each(kind string, ids []string) files {
	all := files{}
	for _, id := range ids {
		all[".planning/phases/"+id[:2]+"-part/"+id+"-"+kind+".md"] = kind + " <objective>Do " + id + "</objective>"
	}
	return all
}

func plans(ids ...string) files     { return each("PLAN", ids) }
func summaries(ids ...string) files { return each("SUMMARY", ids) }

func both(a, b files) files {
	maps.Copy(a, b)
	return a
}

func deleted(all files) files {
	for path := range all {
		all[path] = ""
	}
	return all
}

func declare(outcome, task string) string {
	return "try\n\nGSD-Outcome: " + outcome + "\nGSD-Task: " + task + "\n"
}

func at(clock string) time.Time {
	t, _ := time.Parse(time.DateTime, "2026-01-19 "+clock+":00")
	return t
}

// compile reports on a repository whose table has these rows, oldest first.
func compile(t *testing.T, dir string, since time.Time, rows ...history.Row) *Report {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := state.Open(dir)
	must(err)
	defer repo.Close()
	head, err := repo.Git.Head()
	must(err)
	commit := &git.Commit{}
	if head != "" {
		commit, err = repo.Git.Commit(head)
		must(err)
	}
	slices.Reverse(rows)
	r, err := state.Query(repo, func(v state.View) (*Report, error) {
		s, err := v.State(v.AtHead(project.Usual, commit))
		must(err)
		s.Log = history.Stored(rows, history.NewArchive("", func() []byte { return nil }, nil))
		return Compile(repo, s, Options{Since: since})
	})
	must(err)
	return r
}

func tell(t *testing.T, s *testenv.Story, rows ...history.Row) *Report {
	t.Helper()
	return compile(t, testenv.NewRepo(t).Import(s).Dir, time.Time{}, rows...)
}

func expect[T any](t *testing.T, got []T, show func(T) string, want ...string) {
	t.Helper()
	var shown []string
	for _, item := range got {
		shown = append(shown, show(item))
	}
	if !slices.Equal(shown, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(shown, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func task(t Task) string {
	return fmt.Sprintf("%s %s %d/%d %s", t.ID, t.State, t.Failures, t.Attempts, Span(t.Took()))
}
func event(e Event) string { return e.Time.Format("15:04 ") + string(e.Outcome) + " " + e.ID }
func point(p Point) string {
	return fmt.Sprintf("%s %d/%d", p.Time.Format("15:04"), p.Completed, p.Written)
}

func night() *testenv.Story {
	s := testenv.NewStory()
	s.Commit(0, "docs(01-01): plan", plans("01-01", "01-02", "02-01", "02-02"))
	s.Commit(10*minute, "feat(01-01): code", files{"a": "1"})
	s.Commit(5*minute, "done", summaries("01-01"))
	s.Commit(20*minute, declare("failure", "2-1: tests time out"), nil)
	s.Commit(10*minute, declare("success", "02-01"), summaries("02-01"))
	s.Commit(5*minute, declare("retry", "02-02: flaky"), nil)
	s.Commit(5*minute, declare("aborted", "02-02: out of memory"), nil)
	return s
}

func TestBeforeAdoption(t *testing.T) {
	r := tell(t, night())
	expect(t, r.Tasks, task, "01-01 complete 0/1 15m", "02-01 complete 1/2 30m", "02-02 open 2/2 10m")
	expect(t, r.BurnUp, point, "20:00 0/4", "20:15 1/4", "20:45 2/4")
	expect(t, r.Stuck, func(s Stuck) string { return s.ID + " " + s.Failures[0].Text + ", " + s.Failures[1].Text }, "02-02 flaky, out of memory")
	expect(t, r.LeftBehind, func(p Plan) string { return p.ID + " " + p.Title }, "01-02 Do 01-02")
	if got := r.Headline(); got != "2 plans completed, 3 attempts failed." || r.Median() != 22*minute+30*time.Second {
		t.Errorf("headline %q, median %v", got, r.Median())
	}
}

func TestSinceKeepsATaskWhole(t *testing.T) {
	r := compile(t, testenv.NewRepo(t).Import(night()).Dir, at("20:40"))
	expect(t, r.Tasks, task, "02-01 complete 1/2 30m", "02-02 open 2/2 10m")
	expect(t, r.Events, event, "20:45 SUCCESS 02-01", "20:50 RETRY 02-02", "20:55 ABORTED 02-02")
	expect(t, r.BurnUp, point, "20:40 1/4", "20:45 2/4")
	expect(t, r.Phases, func(p Phase) string { return fmt.Sprint(p.Count(), " +", p.InPeriod) }, "1/2 +0", "1/2 +1")
}

func TestRowsDoubleNothing(t *testing.T) {
	r := tell(t, night(),
		history.NewRow(at("20:35"), history.Failure, "02-01: tests time out"),
		history.NewRow(at("20:45"), history.Success, "02-01: Do 02-01"),
		history.NewRow(at("20:50"), history.Retry, "02-02: flaky"))
	expect(t, r.Events, event, "20:15 SUCCESS 01-01", "20:35 FAILURE 02-01", "20:45 SUCCESS 02-01", "20:50 RETRY 02-02", "20:55 ABORTED 02-02")
}

func TestOneSecondKeepsItsOrder(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01", "01-02"))
	s.Commit(0, declare("failure", "01-01: no"), nil)
	s.Commit(0, declare("failure", "01-01: no"), nil)
	s.Commit(0, "done", summaries("01-01"))
	s.Commit(0, declare("failure", "01-02: no"), nil)
	failure := history.NewRow(s.Now, history.Failure, "01-01: no")
	r := tell(t, s, failure, failure, history.NewRow(s.Now, history.Success, "01-01"), history.NewRow(s.Now, history.Failure, "01-02: no"))
	expect(t, r.Tasks, task, "01-01 complete 2/3 -", "01-02 open 1/1 -")
}

func TestSquashTakesItsTimesFromTheRows(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01", "01-02"))
	s.Commit(3*time.Hour, "squash", summaries("01-01", "01-02"))
	r := tell(t, s,
		history.NewRow(at("20:05"), history.Failure, "01-01: no"),
		history.NewRow(at("20:10"), history.Success, "01-01"),
		history.NewRow(at("20:30"), history.Success, "01-02"))
	expect(t, r.Tasks, task, "01-01 complete 1/2 10m", "01-02 complete 0/1 20m")
	expect(t, r.BurnUp, point, "20:00 0/2", "20:10 1/2", "20:30 2/2")
}

func TestZonelessRowIsItsCompletion(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01"))
	s.Commit(10*minute, "done", summaries("01-01"))
	row, _ := history.ParseRow("| 1 | 2026-01-19 22:10:00 | SUCCESS | 01-01 |")
	expect(t, tell(t, s, row).Events, event, "20:10 SUCCESS 01-01")
}

func TestParallelBranchesKeepTheirTimes(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01", "01-02"))
	s.Branch = "two"
	s.Commit(5*minute, "feat(01-02): code", files{"b": "1"})
	s.Branch = "one"
	s.Commit(5*minute, "done", summaries("01-01"))
	s.Branch = "two"
	s.Commit(2*minute, "done", summaries("01-02"))
	s.Branch = "main"
	s.Commit(time.Hour, "merge", summaries("01-02"), "two")
	s.Commit(minute, "merge", summaries("01-01"), "one")
	expect(t, tell(t, s).Tasks, task, "01-01 complete 0/1 10m", "01-02 complete 0/1 12m")
}

func TestWhatCompletesNothing(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01", "01-02", "01-03"))
	s.Commit(minute, "blocked", files{".planning/phases/01-part/01-01-SUMMARY.md": "---\nstatus: blocked\n---\n"})
	s.Commit(minute, "done", summaries("01-01", "01-02"))
	s.Commit(minute, "revert", deleted(summaries("01-02")))
	s.Commit(minute, declare("success", "01-03"), nil)
	s.Commit(minute, declare("skipped", "01-03"), nil)
	s.Commit(minute, declare("success", "chores"), nil)
	renamed := files{}
	for path, content := range both(plans("01-01"), summaries("01-01")) {
		renamed[path], renamed[strings.Replace(path, "01-part", "01-other", 1)] = "", content
	}
	s.Commit(minute, "rename", renamed)
	r := tell(t, s)
	expect(t, r.Tasks, task, "01-01 complete 0/1 2m", "01-02 reopened 0/1 2m", "01-03 skipped 0/1 3m", "chores done 0/1 1m")
	expect(t, r.BurnUp, point, "20:00 0/3", "20:02 2/3", "20:03 1/3")
}

func TestSummaryBeforeItsPlan(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01"))
	s.Commit(5*minute, "done", summaries("01-02"))
	s.Commit(time.Hour, "forgotten", plans("01-02"))
	r := tell(t, s)
	expect(t, r.Tasks, func(t Task) string { return task(t) + " " + t.Title }, "01-02 complete 0/1 5m Do 01-02")
	expect(t, r.BurnUp, point, "20:00 0/1", "20:05 1/2")
}

func TestSummaryWithoutAPlan(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01"))
	s.Commit(5*minute, declare("failure", "01-02: no"), nil)
	s.Commit(5*minute, "done", summaries("01-02"))
	r := tell(t, s)
	expect(t, r.Tasks, task, "01-02 complete 1/2 10m")
	expect(t, r.Stuck, func(s Stuck) string { return s.ID })
	expect(t, r.BurnUp, point, "20:00 0/1")
}

func TestRemovedPlanIsNotStuck(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01", "01-02"))
	s.Commit(minute, declare("failure", "01-01: no"), nil)
	s.Commit(minute, declare("failure", "01-02: no"), nil)
	s.Commit(minute, declare("failure", "chores: no"), nil)
	s.Commit(minute, "give up", deleted(plans("01-02")))
	expect(t, tell(t, s).Stuck, func(s Stuck) string { return s.ID }, "chores", "01-01")
}

func TestMilestonesReuseIDs(t *testing.T) {
	s := testenv.NewStory()
	s.Commit(0, "plan", plans("01-01"))
	s.Commit(5*minute, "done", summaries("01-01"))
	s.Commit(5*minute, "fix(01-01): later", files{"a": "1"})
	s.Commit(5*minute, "archive", both(deleted(both(plans("01-01"), summaries("01-01"))), files{".planning/milestones/v1/01-01-SUMMARY.md": "moved"}))
	s.Commit(time.Hour, "plan", plans("01-01"))
	s.Commit(7*minute, "done", summaries("01-01"))
	r := tell(t, s)
	expect(t, r.Tasks, task, "01-01 complete 0/1 5m", "01-01 complete 0/1 7m")
	expect(t, r.BurnUp, point, "20:00 0/1", "20:05 1/1", "21:15 1/2", "21:22 2/2")
}

func TestChecklist(t *testing.T) {
	for name, dress := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			s := testenv.NewStory()
			for _, boxes := range []string{"  ", "x ", "xX ", "x  ", "x x"} {
				roadmap := []byte("## Phase 1: One\n\n")
				for i, box := range boxes {
					roadmap = fmt.Appendf(roadmap, "- [%c] 01-0%d: Step %d\n", box, i+1, i+1)
				}
				s.Commit(minute, "edit", files{".planning/ROADMAP.md": dress(string(roadmap))})
			}
			r := tell(t, s)
			expect(t, r.Tasks, task, "01-01 complete 0/1 1m", "01-02 reopened 0/1 1m", "01-03 complete 0/1 2m")
			expect(t, r.BurnUp, point, "20:01 0/2", "20:02 1/2", "20:03 2/3", "20:04 1/3", "20:05 2/3")
		})
	}
}

func TestShallowCloneInventsNoEvents(t *testing.T) {
	origin := testenv.NewRepo(t).Import(night())
	clone := filepath.Join(t.TempDir(), "clone")
	origin.Git("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(origin.Dir), clone)
	r := compile(t, clone, time.Time{}, history.NewRow(at("20:45"), history.Success, "02-01"))
	expect(t, r.Events, event, "20:45 SUCCESS 02-01", "20:55 ABORTED 02-02")
	expect(t, r.BurnUp, point, "20:45 1/1", "20:55 2/4")
}

func TestUntrackedPlansGoByTheirRows(t *testing.T) {
	repo := testenv.NewRepo(t)
	for path, content := range both(plans("01-01", "01-02", "01-03"), summaries("01-01", "01-02")) {
		repo.Write(path, content)
	}
	r := compile(t, repo.Dir, time.Time{}, history.NewRow(at("20:45"), history.Success, "01-02"))
	expect(t, r.Tasks, task, "01-02 complete 0/1 -")
	expect(t, r.BurnUp, point, "20:45 2/3")
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 1, 20, 8, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"12h": "19 20:30", "1h30m": "20 07:00", "2d": "18 08:30", "2 Days ago": "18 08:30", "1.week.ago": "13 08:30", "5 min": "20 08:25",
		"yesterday": "19 00:00", "today": "20 00:00", "18:00": "19 18:00", "07:00": "20 07:00",
		"2026-01-02": "02 00:00", "2026-01-02 03:04": "02 03:04", "2026-01-02T03:04:05Z": "02 04:04", "2026-01-02 03:04:05 UTC": "02 04:04",
		"": "", "12": "", "-3h": "", "h": "", "2026-13-01": "", "last night": "", "123456d": "", "HEAD~2": "",
	} {
		got := ""
		if since, ok := ParseSince(text, now); ok {
			got = since.In(now.Location()).Format("02 15:04")
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}
