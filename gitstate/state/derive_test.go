package state_test

import (
	"fmt"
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

func adopted(t *testing.T, start files) *clone {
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
	work := func(c *clone, after func()) string {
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
	cloned.forgetLedger()
	want := work(hooked, func() { hooked.fold() })
	for name, c := range map[string]*clone{"without hooks": unhooked, "without a ledger": cloned} {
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
	c.forgetLedger()
	c.commit("Two", summary("01-02"))
	expectRows(t, c.state(state.Request{}), "SUCCESS 01-02")
}

func TestAWalkEndsAtASettledCommit(t *testing.T) {
	c := adopted(t, planned)
	c.commit("One", summary("01-01"))
	old := c.fold()
	c.commit("Unrelated", files{"a": "a"})
	c.commit("Unrelated", files{"b": "b"})
	c.fold()
	c.commit("Two", summary("01-02"))
	c.lose(old) // reading a commit before the settled one is now an error
	expectRows(t, c.state(state.Request{Made: &state.Made{}}), "SUCCESS 01-01", "SUCCESS 01-02")
}

func TestAWalkThatIsCutShortSaysSo(t *testing.T) {
	c := adopted(t, planned)
	draft, head, tree := c.open().Git.Draft(), git.ID(c.head()), git.ID(c.Git("rev-parse", "HEAD^{tree}"))
	for range state.MaxWalk + 1 {
		head = draft.Scratch(tree, "Nothing\n", head)
	}
	if err := draft.Store(); err != nil {
		t.Fatal(err)
	}
	c.Git("reset", "-q", string(head))
	if remarks := fmt.Sprint(c.state(state.Request{}).Notices); !strings.Contains(remarks, "catching up stopped") {
		t.Errorf("the remarks are %s", remarks)
	}
}

func TestAMergeHasEachRowOnce(t *testing.T) {
	c := adopted(t, planned)
	base := c.head()
	c.commit(outcome("FAILURE", "01-02"), nil)
	c.fold()
	c.commit("Two", summary("01-02"))
	side := c.fold()
	c.Git("reset", "-q", "--hard", base)
	c.commit("One", summary("01-01"))
	c.fold()
	c.Git("merge", "-q", "--strategy=ours", "--no-commit", side)
	c.commit("Merge", summary("01-02"))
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
	c.Git("tag", "phase-1", c.commit("Two", summary("01-02")))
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
	c.write(planned.With(summary("01-01")))
	s := c.state(state.Request{Source: state.WhereKept})
	expectNext(t, s, "01-02")
	if s.Tracked {
		t.Error("the project counts as tracked")
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	for _, path := range []string{"", ".planning", statePath, ".planning/phases", ".planning/ROADMAP.md"} {
		c := adopted(t, planned)
		id := c.lose("HEAD:" + path)
		_, err := c.derive(state.Request{Source: state.WhereKept})
		expectLost(t, err, id)
	}
}

func TestUnreadableSettingsAreAnError(t *testing.T) {
	c := adopted(t, planned.With(files{project.SettingsFile: "window: 1\n"}))
	repo := c.open()
	head, err := repo.Git.Commit(git.ID(c.head()))
	if err != nil {
		t.Fatal(err)
	}
	id := c.lose("HEAD:" + project.SettingsFile)
	_, err = repo.AtCommit(project.Usual, head)
	expectLost(t, err, id)
}

func TestAViewReturnsAReadThatFailsAfterTheStateIsDerived(t *testing.T) {
	const archive = plantest.Dir + "/" + history.ArchiveFile
	c := adopted(t, planned.With(files{archive: "# Iteration History\n"}))
	var id string
	err := c.open().View(func(v state.View) error {
		s, err := c.atHead(v, state.Request{})
		if err != nil {
			t.Fatal(err)
		}
		id = c.lose("HEAD:" + archive)
		s.Log.All()
		content, err := s.Render(s.File)
		if content != nil {
			t.Errorf("Render gives %q", content)
		}
		expectLost(t, err, id)
		return nil
	})
	expectLost(t, err, id)
}

func TestAMissingParentIsAnError(t *testing.T) {
	c := adopted(t, planned)
	parent := c.commit("One", summary("01-01"))
	c.commit("Two", summary("01-02"))
	c.lose(parent)
	_, err := c.derive(state.Request{})
	expectLost(t, err, parent)
}
