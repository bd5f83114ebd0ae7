package state_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// planned has one phase of three plans.
var planned = files{
	".planning/ROADMAP.md":                    "# Roadmap\n\n### Phase 1: Start\n\n### Phase 2: End\n",
	".planning/phases/01-start/01-01-PLAN.md": "# One\n",
	".planning/phases/01-start/01-02-PLAN.md": "# Two\n",
	".planning/phases/01-start/01-03-PLAN.md": "# Three\n",
	statePath: "# Project State\n",
}

func summary(id string) files {
	return files{".planning/phases/01-start/" + id + "-SUMMARY.md": "# Done\n"}
}

func outcome(word, task string) string {
	return fmt.Sprintf("Work\n\n%s: %s\n%s: %s", history.OutcomeTrailer, word, history.TaskTrailer, task)
}

func adopted(t *testing.T, start files) *memoryClone {
	c := newClone(t)
	c.commit("Start", start)
	c.fold()
	return c
}

// expectRows takes each row's outcome and task id, oldest first.
func expectRows(t *testing.T, s *state.State, want ...string) {
	t.Helper()
	var got []string
	for _, row := range slices.Backward(s.Log.All()) {
		id, _, _ := strings.Cut(row.Task, " ")
		got = append(got, string(row.Outcome)+" "+strings.TrimSuffix(id, ":"))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
}

func expectNext(t *testing.T, s *state.State, want string) {
	t.Helper()
	if got := plan.IDs(s.Progress.Current.Incomplete()); len(got) == 0 || got[0] != want {
		t.Errorf("the open plans are %q, want %s first", got, want)
	}
}

func TestProgressComesFromTheTreeAlone(t *testing.T) {
	c := adopted(t, planned)
	c.commit(outcome("SUCCESS", "01-01"), files{statePath: "# Project State\n\nPlan: 3 of 3\nStatus: Complete\n"})
	s := c.state(state.Request{Made: &state.Made{}})
	expectNext(t, s, "01-01")
	if len(s.Notices) != 1 || !strings.Contains(fmt.Sprint(s.Notices), "only once its SUMMARY is committed") {
		t.Errorf("the remarks are %v", s.Notices)
	}
}

func TestCatchingUpGivesWhatTheHooksWouldHave(t *testing.T) {
	work := func(c *memoryClone, after func()) string {
		c.commit(outcome("FAILURE", "01-01"), nil)
		after()
		c.commit("One", summary("01-01"))
		after()
		c.commit("Unrelated", files{"main.go": "package main\n"})
		after()
		c.commit("Two", summary("01-02"))
		after()
		s := c.state(state.Request{})
		expectRows(t, s, "FAILURE 01-01", "SUCCESS 01-01", "SUCCESS 01-02")
		return render(t, s)
	}
	hooked, unhooked, cloned := adopted(t, planned), adopted(t, planned), adopted(t, planned)
	clear(cloned.settled)
	want := work(hooked, hooked.fold)
	for name, c := range map[string]*memoryClone{"without hooks": unhooked, "without a ledger": cloned} {
		if got := work(c, func() {}); got != want {
			t.Errorf("%s, STATE.md is\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestNoRowsAreInventedForTheTimeBeforeAdoption(t *testing.T) {
	c := newClone(t)
	c.commit("Start", planned)
	c.commit("One", summary("01-01"))
	c.commit("Adopt", nil)
	c.fold()
	clear(c.settled)
	c.commit("Two", summary("01-02"))
	expectRows(t, c.state(state.Request{}), "SUCCESS 01-02")
}

func TestAWalkEndsAtASettledCommit(t *testing.T) {
	c := adopted(t, planned)
	old := c.commit("One", summary("01-01"))
	c.fold()
	c.commit("Unrelated", files{"a": "a"})
	c.commit("Unrelated", files{"b": "b"})
	c.fold()
	c.commit("Two", summary("01-02"))
	clear(c.read)
	expectRows(t, c.state(state.Request{Made: &state.Made{}}), "SUCCESS 01-01", "SUCCESS 01-02")
	if c.read[old] {
		t.Error("a commit before the settled one was read")
	}
}

func TestAWalkThatIsCutShortSaysSo(t *testing.T) {
	c := adopted(t, planned)
	for range state.MaxWalk + 1 {
		c.commit("Nothing", nil)
	}
	if remarks := fmt.Sprint(c.state(state.Request{}).Notices); !strings.Contains(remarks, "catching up stopped") {
		t.Errorf("the remarks are %s", remarks)
	}
}

func TestAMergeHasEachRowOnce(t *testing.T) {
	c := adopted(t, planned)
	base := c.head
	c.commit(outcome("FAILURE", "01-02"), nil)
	c.fold()
	side := c.commit("Two", summary("01-02"))
	c.fold()
	c.head = base
	c.commit("One", summary("01-01"))
	c.fold()
	c.commit("Merge", summary("01-02"), side)
	s := c.state(state.Request{Made: &state.Made{}})
	expectRows(t, s, "SUCCESS 01-01", "FAILURE 01-02", "SUCCESS 01-02")
	expectNext(t, s, "01-03")
}

func TestASuccessEarnsItsTickUntilTheFileHasIt(t *testing.T) {
	c := adopted(t, files{statePath: "# Project State\n", project.SettingsFile: "tasks: TODO.md\n", "TODO.md": "- [ ] T1 one\n- [ ] T2 two\n"})
	c.commit(outcome("SUCCESS", "T1"), nil)
	c.commit("Unrelated", files{"a": "a"})
	s := c.state(state.Request{})
	expectNext(t, s, "TODO/T2")
	if len(s.Plans.Unwritten) != 1 {
		t.Errorf("the unwritten ticks are %v", s.Plans.Unwritten)
	}

	c.commit("Tick by hand", files{"TODO.md": "- [x] T1 one\n- [ ] T2 two\n"})
	s = c.state(state.Request{})
	expectRows(t, s, "SUCCESS TODO/T1")
	if len(s.Plans.Unwritten) != 0 {
		t.Errorf("the unwritten ticks are %v", s.Plans.Unwritten)
	}
}

func TestATakeBackDropsOnlyItsOwnTick(t *testing.T) {
	c := adopted(t, files{statePath: "# Project State\n", project.SettingsFile: "tasks: TODO.md\n", "TODO.md": "- [ ] T1 one\n- [ ] T2 two\n- [ ] T3 three\n"})
	c.commit(outcome("SUCCESS", "T1"), nil)
	c.commit(outcome("SUCCESS", "T2"), nil)
	c.commit(strings.Replace(outcome("FAILURE", "T1"), "Work", history.TakeBackSubject+"T1", 1), nil)
	open := plan.IDs(c.state(state.Request{}).Progress.Current.Incomplete())
	if !slices.Equal(open, []string{"TODO/T1", "TODO/T3"}) {
		t.Errorf("the open boxes are %q", open)
	}
}

func TestABoundaryTagRotatesOnlyWhenAskedFor(t *testing.T) {
	c := adopted(t, planned.With(files{project.SettingsFile: "window: 1\n"}))
	c.commit("One", summary("01-01"))
	c.tags = []state.Tag{{Name: "phase-1", Commit: c.commit("Two", summary("01-02"))}}
	for tags, want := range map[bool]int{false: 2, true: 1} {
		s := c.state(state.Request{Tags: tags})
		expectRows(t, s, "SUCCESS 01-01", "SUCCESS 01-02")
		if got := len(s.Log.Table()); got != want {
			t.Errorf("with Tags %t the table has %d rows, want %d", tags, got, want)
		}
	}
}

func TestAnUntrackedProjectIsReadFromTheWorkingFiles(t *testing.T) {
	c := newClone(t)
	c.commit("Start", files{"main.go": "package main\n"})
	c.working = planned.With(summary("01-01"))
	s := c.state(state.Request{Source: state.WhereKept})
	expectNext(t, s, "01-02")
	if s.Tracked {
		t.Error("the project counts as tracked")
	}
}

func TestAFailedLookupIsAnError(t *testing.T) {
	broken := errors.New("the object is corrupt")
	for _, name := range []string{".planning", "STATE.md", history.ArchiveFile, project.SettingsFile} {
		c := adopted(t, planned)
		c.failing[name] = broken
		if _, err := c.derive(state.Request{Source: state.WhereKept}); !errors.Is(err, broken) {
			t.Errorf("with %s unreadable, the error is %v", name, err)
		}
	}
}

func TestAViewReturnsAReadThatFailsAfterTheStateIsDerived(t *testing.T) {
	broken := errors.New("the object is corrupt")
	archive := files{plantest.Dir + "/" + history.ArchiveFile: "# Iteration History\n"}
	c := adopted(t, planned.With(archive))
	err := c.repo().View(func(v state.View) error {
		s, err := v.State(state.Request{Project: project.Usual, Commit: c.commits[c.head]})
		if err != nil {
			t.Fatal(err)
		}
		for id := range c.blobs {
			c.failing[string(id)] = broken
		}
		s.Log.All()
		if content, err := s.Render(s.File); content != nil || !errors.Is(err, broken) {
			t.Errorf("Render gives %q and the error %v", content, err)
		}
		return nil
	})
	if !errors.Is(err, broken) {
		t.Errorf("the error is %v", err)
	}
}

func TestAMissingParentIsAnError(t *testing.T) {
	c := adopted(t, planned)
	c.commits[c.commit("One", summary("01-01"))].Parents = []git.ID{"0123"}
	if _, err := c.derive(state.Request{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v", err)
	}
}
