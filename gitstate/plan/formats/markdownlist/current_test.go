package markdownlist

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

const a, b = "specs/001-a/tasks.md", "specs/002-b/tasks.md"

func on(day int, file, content string) plantest.Commit {
	return plantest.Commit{Day: day, Changes: plantest.Files{file: content}}
}

func TestWhichListIsCurrent(t *testing.T) {
	const two, one, none = "- [ ] T1 One\n- [ ] T2 Two\n", "- [x] T1 One\n- [ ] T2 Two\n", "- [x] T1 One\n- [x] T2 Two\n"
	both := plantest.History{on(0, a, two), on(1, b, two)}
	for name, c := range map[string]struct {
		then plantest.History
		from plan.Hints
		want string
	}{
		"the newest":             {nil, plan.Hints{}, "execute 002-b/T1 []"},
		"a tick":                 {plantest.History{on(2, a, one)}, plan.Hints{}, "execute 001-a/T2 []"},
		"a new box":              {plantest.History{on(2, a, two+"- [ ] T3 Three\n")}, plan.Hints{}, "execute 001-a/T1 []"},
		"no rewording":           {plantest.History{on(2, a, "# A\n- [ ] T1 The first\n- [ ] T2 Two\n")}, plan.Hints{}, "execute 002-b/T1 []"},
		"STATE.md's":             {nil, plan.Hints{Stated: "001-a"}, "execute 001-a/T1 []"},
		"back within a week":     {plantest.History{on(7, b, none)}, plan.Hints{}, "execute 001-a/T1 []"},
		"left after a week":      {plantest.History{on(8, b, one)}, plan.Hints{Stated: "001-a"}, "execute 002-b/T2 [001-a/T1]"},
		"left, and all there is": {plantest.History{on(8, b, none)}, plan.Hints{}, "execute 001-a/T1 by a person [001-a/T1]"},
		"left for an archived one": {
			plantest.History{{Day: 8, Changes: plantest.Files{b: "", "specs/done/002-b/tasks.md": none}}}, plan.Hints{}, "execute 001-a/T1 by a person [001-a/T1]",
		},
		"time alone leaves none":     {plantest.History{on(90, b, "# B\n"+two)}, plan.Hints{}, "execute 002-b/T1 []"},
		"taken up again":             {plantest.History{on(30, b, none), on(31, a, one)}, plan.Hints{}, "execute 001-a/T2 []"},
		"taken up with an old date":  {plantest.History{on(30, b, none), on(2, a, two+"- [ ] T3 Three\n")}, plan.Hints{}, "execute 001-a/T1 []"},
		"only a person's boxes left": {plantest.History{on(2, b, "- [x] T1 One\n- [ ] T2 Two (manual)\n")}, plan.Hints{Anchor: "002-b"}, "execute 001-a/T1 []"},
	} {
		// What one search has remembered serves the next.
		format := newFormat(&plan.Cache{})
		history := slices.Concat(both[:2], c.then)
		c.from.Whole = true
		for _, history := range []plantest.History{both, history, history} {
			p := plantest.Read(t, format, history.Source()).Progress(c.from)
			if got := fmt.Sprint(next(p), " ", plan.IDs(p.LeftBehind)); len(history) == len(both)+len(c.then) && got != c.want {
				t.Errorf("%s: got %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestAPointerWins(t *testing.T) {
	history := plantest.History{on(0, a, open), on(1, "specs/003-c/tasks.md", done), on(30, b, done+"- [ ] 1.2 More\n")}
	for _, c := range []struct{ pointer, variable, branch, want string }{
		{branch: "main", want: "002-b/1.2 /speckit.implement"},
		{pointer: "/top/specs/001-a/", branch: "002-b", want: "001-a/1.1 /speckit.implement"},
		{variable: "specs/001-a", pointer: "specs/002-b", want: "001-a/1.1 /speckit.implement"},
		{branch: "feature/001-other-words", want: "001-a/1.1 /speckit.implement"},
		{pointer: "specs/003-c", want: "002-b/1.2 /speckit.implement with SPECIFY_FEATURE_DIRECTORY=specs/002-b"},
	} {
		checkout := &plan.Checkout{
			Files: plantest.Files{featureFile: `{"feature_directory": "` + c.pointer + `"}`}.Disk("."), Top: "/top", Branch: c.branch,
			Getenv: func(string) string { return c.variable },
		}
		step := plantest.Read(t, newFormat(&plan.Cache{}), history.Source()).Progress(plan.Hints{Checkout: checkout, Whole: true}).Next
		if got := step.Plan.ID.Text + " " + step.Command; got != c.want || step.NeedsPerson {
			t.Errorf("%+v: got %s (%s)", c, got, step.Reason)
		}
	}
}

func TestANewListChangesNoIDs(t *testing.T) {
	const kiro, speckit = ".kiro/specs/a/tasks.md", "specs/a/tasks.md"
	for want, history := range map[string]plantest.History{
		"[a/1.1 specs/a/tasks.md/1.1]":                      {on(0, kiro, open), on(1, speckit, open), on(2, kiro, done)},
		"[.kiro/specs/a/tasks.md/1.1 a/1.1]":                {on(0, speckit, open), on(1, kiro, open)},
		"[.kiro/specs/a/tasks.md/1.1 specs/a/tasks.md/1.1]": {{Changes: plantest.Files{kiro: open, speckit: open}}},
	} {
		if got := fmt.Sprint(plan.IDs(plantest.Read(t, newFormat(&plan.Cache{}), history.Source()).Plans())); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnIDSaidAgainTicksNoOtherList(t *testing.T) {
	const two, one, none = "- [ ] T1 One\n- [ ] T2 Two\n", "- [x] T1 One\n- [ ] T2 Two\n", "- [x] T1 One\n- [x] T2 Two\n"
	const other, archived = "- [ ] T1 Mix\n- [ ] T2 Dip\n", "specs/done/001-a/tasks.md"
	begun := plantest.History{on(0, a, two), on(0, b, other), on(1, a, one)}
	for name, c := range map[string]struct {
		then       plantest.History
		task, want string
	}{
		"the current list has ticked it": {nil, "T1", "[002-b/T1 001-a/T1]"},
		"by its list":                    {nil, "002-b/T1", "[002-b/T1]"},
		"it finished that list":          {plantest.History{on(2, a, none)}, "T2", "[002-b/T2 001-a/T2]"},
		"and archived it":                {plantest.History{{Day: 2, Changes: plantest.Files{a: "", archived: none}}}, "T2", "[002-b/T2 001-a/T2]"},
		"the next list begins":           {plantest.History{on(2, a, none)}, "T1", "[002-b/T1]"},
		"the other list has moved since": {plantest.History{on(2, b, other+"- [ ] T3 Dry\n")}, "T1", "[002-b/T1]"},
		"a list that came begun":         {plantest.History{on(2, "specs/003-c/tasks.md", one)}, "T1", "[002-b/T1]"},
		"a list that came finished":      {plantest.History{on(2, b, other+"- [ ] T3 Dry\n"), on(3, "specs/003-c/tasks.md", none)}, "T1", "[002-b/T1]"},
	} {
		tree := plantest.Read(t, newFormat(&plan.Cache{}), slices.Concat(begun, c.then).Source())
		if got := fmt.Sprint(plan.IDs(tree.Candidates(c.task))); got != c.want {
			t.Errorf("%s: %s means %s, want %s", name, c.task, got, c.want)
		}
	}
}
