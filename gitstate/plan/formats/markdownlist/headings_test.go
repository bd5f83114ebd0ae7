package markdownlist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

const plans = "docs/plans/*.md"

func TestHeadingsConform(t *testing.T) {
	for name, body := range map[string]func(plantest.Task) string{
		"with steps": func(task plantest.Task) string {
			return fmt.Sprintf("- [x] **Step 1: Test**\n\n```md\n- [ ] an example\n```\n\n- [%s] **Step 2: Code**\n  - [%[1]s] Commit\n", task.Mark())
		},
		"with none": func(task plantest.Task) string {
			return map[bool]string{true: doneBox + "\n\n"}[task.Done] + "**Step 1: Test**\n"
		},
	} {
		t.Run(name, func(t *testing.T) {
			plantest.Run(t, plantest.Subject{New: newFormat, Named: []string{plans}, Write: func(tasks []plantest.Task) plantest.Files {
				text := []byte("# Plan\n")
				for _, task := range tasks {
					text = fmt.Appendf(text, "\n### Task %d: %s\n\n%s", task.Number, task.Title(), body(task))
				}
				return plantest.Files{"docs/plans/a.md": string(text)}
			}})
		})
	}
}

// told gives each task's id, with + if it is done and ? if it needs a person, and
// the line of each doubt, with ! if it may hide work.
func told(tree *plan.Tree) string {
	var words []string
	for _, p := range tree.Plans() {
		switch {
		case p.Complete:
			words = append(words, p.ID.Short()+"+")
		case p.Person != "":
			words = append(words, p.ID.Short()+"?")
		default:
			words = append(words, p.ID.Short())
		}
	}
	for _, doubt := range tree.Progress(plan.Hints{}).Doubts {
		words = append(words, fmt.Sprint("doubt:", doubt.Line, map[bool]string{true: "!"}[doubt.HidesWork]))
	}
	return strings.Join(words, " ")
}

func TestWhichHeadingsAreTasks(t *testing.T) {
	for text, want := range map[string]string{
		"### Task 1: a\n- [x] b\n- [X] c\n### Iteration 2: d\n- [x] e\n  - [ ] f\n### Task 3: g\n":       "1+ 2 3",
		"## Task 1 — a\n## TASK 2.1. b\n## **Task 2a**: c\n## Task 4\n## Task 5 d\n## Task #6 - e":       "1 2.1 2a 4 5 6",
		"### Task 1: a\n### Task N-1: b\n### Task cleanup: c\n## Task order\n## Task 1 results":          "1 N-1 cleanup",
		"# Task 1: a\n- [ ] b\n### Task list: c\n- [ ] d":                                                "b d",
		"## Task 1: a\n### Task 1.1: b\n- [x] c\n## Task 2: d\n- [ ] e\n### Task 2.1: f":                 "1.1+ 2 2.1",
		"### Task 1: a\n- [x] b\n### Notes\n- [ ] c":                                                     "1",
		"### Task 1: a\n- [x] b\n- [ ]* c\n### Future work\n- [ ] d":                                     "1+ doubt:5",
		"### Task 1: a\n- [x] b\n## Success criteria\n- [ ] c":                                           "1+ doubt:4",
		"### Task 1: a\n- [ ] b\n## Success criteria\n- [ ] c":                                           "1",
		"# Review tool\n### Task 1: a\n- [x] b\n## More\n- [ ] c":                                        "1+ doubt:5!",
		"- [x] Task 1: a\n- [ ] Task 2: b\n- [ ] Task 3\n### Task 1\n### Task 2\n### Task 3\n- [x] c":    "1+ 2 3+",
		"### Task 1: a\n- [x] b\n- [?] c":                                                                "1+ doubt:3!",
		"<!--\n### Task 1: a\n-->\n### Task 2: b\n```\n### Task 7: c\n```":                               "2",
		"### Task 1: a\n```markdown\n```sh\nls\n```\n## Usage\n- [x] b\n```\n- [ ] c\n### Task 2: d":     "1 2",
		"### Task 1: a\n- [x] b\n```go\n### Task 2: c\n- [ ] d\n```go\n```":                              "1+ doubt:4!",
		"### Task 1: Manual smoke test\n### ~~Task 2: a~~\n### Task 3: b\n\n**Status:** blocked":         "1? 2? 3?",
		"### Task 1: a ✅\n### Task 2: b (done)\n- [ ] c\n### Task 3: Move plan to completed":             "1? 2? 3",
		"### Task 1: a\n- [ ] Manual test: b\n- [ ] c\n### Task 2: d\n- [x] e\n- [ ] Manual test: f":     "1 2?",
		"## Deferred\n### Task 1: a\n## Optional\n### Task 2: b\n## Now\n### Task 3: c":                  "1? 3",
		"### Task 1: a\n<<<<<<< HEAD\n- [ ] b\n=======\n- [ ] c\n>>>>>>> topic":                          "1?",
		"### Task 1: a\n- [x] b\n- [ ] b\n### Task 2: c\n- [ ] d\n### Task 2: c\n- [x] d\n### Task 3: e": "1? 2? 2-2+ 3 doubt:4",
		"## Phase 1: A\n### Task 1: Test\n- [x] a\n## Phase 2: B\n### Task 1: Test\n- [ ] a":             "1+ 1-2",
	} {
		if got := told(read(t, plantest.Files{"docs/plans/a.md": text}, plans)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAToolsListKeepsItsBoxes(t *testing.T) {
	if got := told(read(t, plantest.Files{"specs/a/tasks.md": "### Task 1: a\n- [x] b\n- [ ] c"}, "specs/*/*.md")); got != "b+ c" {
		t.Errorf("got %q", got)
	}
}

func TestATickOfAHeadingKeepsTheLayout(t *testing.T) {
	for text, want := range map[string]string{
		"### Task 1: a\r\n* [-]\u00a0b\r\n- [ ]* c\r\n### Task 2\r\n- [ ] b": "### Task 1: a\r\n* [x]\u00a0b\r\n- [ ]* c\r\n### Task 2\r\n- [ ] b",
		"\uFEFF### Task 1: a\r\nProse\r\n":                                   "\uFEFF### Task 1: a\r\n\r\n- [x] Done\r\n\r\nProse\r\n",
		"### Task 1: a":                                                      "### Task 1: a\n\n- [x] Done",
		"- [ ] Task 1\n\n### Task 1: a\n":                                    "- [x] Task 1\n\n### Task 1: a\n",
	} {
		source := plantest.Files{"docs/plans/a.md": text}.Source(plans)
		source.Ticks = map[plan.ID]bool{{Phase: "a", Text: "a/1"}: true}
		if got := plantest.Read(t, newFormat(&plan.Cache{}), source).Edits(plan.Progress{}, false)[0].Apply([]byte(text)); string(got) != want {
			t.Errorf("%q becomes %q", text, got)
		}
	}
}

func TestAnAgentGetsATasksWholeText(t *testing.T) {
	long := strings.Repeat("word ", 30) + "Tests only."
	for text, want := range map[string]string{
		"### Task 1: a\n\nRound up.\n\n- [ ] b\n```go\n\tx()\n```\n\n---\n### Task 2: c": "\n    ### Task 1: a\n\n    Round up.\n\n    - [ ] b\n    ```go\n    \tx()\n    ```\n\nRead",
		"- [ ] T1 " + long + "\nWrapped.\n  - in a.go\n\n  ```\n  x\n  ```\n- [ ] T2 b":  long + "\n    Wrapped.\n      - in a.go\n\n      ```\n      x\n      ```\n",
	} {
		tree := read(t, plantest.Files{"docs/plans/a.md": text}, plans)
		progress := tree.Progress(plan.Hints{})
		if got := tree.Finish(progress, progress.Next).Task; !strings.Contains(got, want) {
			t.Errorf("%q is told as %q", text, got)
		}
	}
}

func TestAnOldPlanWithNoTickNeedsAPerson(t *testing.T) {
	open := func(title string) string { return "### Task 1: " + title + "\n- [ ] b\n- [ ] c\n" }
	begun := func(title string) string { return strings.Replace(open(title), "[ ]", "[x]", 1) }
	type files = map[string]string
	for name, c := range map[string]struct {
		commits []files
		want    string
	}{
		"by the date in its name":     {[]files{{"20260309-a": open("a")}, {"2026-01-05-b": open("b")}}, "20260309-a"},
		"in one commit":               {[]files{{"2026-01-05-a": open("a"), "2026-03-09-b": open("b")}}, "2026-03-09-b"},
		"by git on one day":           {[]files{{"2026-01-05-b": open("b")}, {"2026-01-05-a": open("a")}}, "2026-01-05-a"},
		"by git with no date":         {[]files{{"a": open("a")}, {"b": open("b")}, {"a": open("a") + "More.\n"}}, "b"},
		"not if they came together":   {[]files{{"a": open("a"), "b": open("b")}}, "a b"},
		"not with a ticked step":      {[]files{{"a": begun("a")}, {"b": open("b")}}, "b a"},
		"a tick takes it up":          {[]files{{"a": open("a")}, {"b": open("b")}, {"a": begun("a")}}, "a b"},
		"the newer one is archived":   {[]files{{"a": open("a")}, {"b": open("b")}, {"b": "", "completed/b": begun("b")}}, ""},
		"the newer one is deleted":    {[]files{{"a": open("a")}, {"b": open("b")}, {"b": ""}}, "a"},
		"a new name makes none newer": {[]files{{"a": open("a")}, {"b": open("b")}, {"a": "", "c": open("a")}, {"b": "", "d": open("b")}}, "d"},
		"a file is written over":      {[]files{{"a": open("a")}, {"b": open("b")}, {"a": open("c")}}, "a"},
		"a design is no plan":         {[]files{{"2026-01-05-a": open("a")}, {"2026-03-09-b-design": "# Design\n"}}, "2026-01-05-a"},
		"a checklist is never old":    {[]files{{"todo": "- [ ] a\n"}, {"b": open("b")}}, "b todo"},
	} {
		var history plantest.History
		for day, commit := range c.commits {
			changes := plantest.Files{}
			for file, text := range commit {
				changes["docs/plans/"+file+".md"] = text
			}
			history = append(history, plantest.Commit{Day: day, Changes: changes})
		}
		tree := plantest.Read(t, newFormat(&plan.Cache{}), history.Source(plans))
		progress := tree.Progress(plan.Hints{Whole: true})
		var ready []string
		for _, p := range tree.Ready(progress) {
			ready = append(ready, string(p.ID.Phase))
		}
		if got := strings.Join(ready, " "); got != c.want || len(progress.Doubts) > 0 {
			t.Errorf("%s: ready are %q, want %q; doubts %v", name, got, c.want, progress.Doubts)
		}
		// A hook starts from the list that its commit changed.
		for _, phase := range progress.Phases {
			if next := tree.Progress(plan.Hints{Anchor: phase.Number}).Next; phase.LeftBehind && next.Phase == phase.Number && !next.NeedsPerson {
				t.Errorf("%s: a commit in %s hands it to an agent", name, phase.Number)
			}
		}
	}
}

func TestAnOpenBoxWithATickedCopyNeedsAPerson(t *testing.T) {
	for text, isCopy := range map[string]bool{
		"- [ ] T1 a\n- [x] T1 a":                    true,
		"- [x] 1.1 a\n- [x] 1.2 b\n- [ ] 1.1 a":     true,
		"## A\n- [ ] T1 a\n## B\n- [x] T1 a":        true,
		"- [x] a\n- [ ] a":                          true,
		"- [ ] a\n- [x] b\n- [x] a":                 true,
		"## Done\n- [x] a\n## To do\n- [ ] a":       true,
		"- [x] Test\n- [x] Mend\n- [ ] Test":        false,
		"## A\n- [x] 1. Test\n## B\n- [ ] 1. Test":  false,
		"- [x] T1 a\n- [ ] T1 b":                    false,
		"- [x] T1 Test\n- [ ] T2 Test":              false,
		"- [x] a\n  - [x] c\n- [ ] b\n  - [ ] c\n ": false,
	} {
		p := read(t, plantest.Files{"specs/a/tasks.md": text}).Progress(plan.Hints{})
		if p.Next.NeedsPerson != isCopy || len(p.Doubts) > 0 != isCopy || isCopy && p.Doubts[0].Line != p.Next.Line {
			t.Errorf("%q: %s Doubts: %v", text, p.Next.Reason, p.Doubts)
		}
	}
}
