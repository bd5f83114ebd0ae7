package markdownlist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

func diff(t *testing.T, before, after plantest.Files) plan.Diff {
	t.Helper()
	d, err := newFormat(&plan.Cache{}).Diff(plan.Versions{Before: before.Source(), After: after.Source()})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// TestOnlyATickCompletes rewords, renumbers, reorders, moves and archives a list,
// and ticks some boxes in the same commit.
func TestOnlyATickCompletes(t *testing.T) {
	type task struct {
		title string
		done  bool
	}
	write := func(tasks []task, numbered bool) string {
		var text strings.Builder
		for i, task := range tasks {
			fmt.Fprintf(&text, "- [%c] %s%s\n", map[bool]rune{true: 'x', false: ' '}[task.done], map[bool]string{true: fmt.Sprintf("1.%d ", i)}[numbered], task.title)
		}
		return text.String()
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 15))
		var was []task
		for i := range 4 + random.IntN(8) {
			was = append(was, task{fmt.Sprintf("build part%d", i%7), random.IntN(2) == 0})
		}
		is, ticks := slices.Clone(was), 0
		for i := range is {
			switch roll := random.IntN(8); {
			case roll == 0 && !is[i].done:
				is[i].done, ticks = true, ticks+1
			case roll == 1 && i%3 == 0:
				is[i].title += " with care"
			}
		}
		is = append(is, task{title: "something new"})
		random.Shuffle(len(is), func(i, j int) { is[i], is[j] = is[j], is[i] })
		numbered := random.IntN(2) == 0
		to := []string{"specs/a/tasks.md", "specs/b/tasks.md", "specs/archive/2026-01-01-a/tasks.md"}[random.IntN(3)]
		change := diff(t, plantest.Files{"specs/a/tasks.md": write(was, numbered)}, plantest.Files{to: write(is, numbered)})
		if len(change.Completed) != ticks {
			t.Errorf("seed %d: %d ticks complete %q\n%s\n%s", seed, ticks, plan.IDs(change.Completed), write(was, numbered), write(is, numbered))
		}
	}
}

func TestDiffAcrossLists(t *testing.T) {
	const a, b, archived = "specs/a/tasks.md", "specs/b/tasks.md", "specs/archive/2026-01-01-a/tasks.md"
	type files = plantest.Files
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"boxes move": {
			files{a: "- [x] One\n- [ ] Two\n- [ ] Four", b: "- [ ] Three"}, files{a: "- [ ] Two", b: "- [x] Three\n- [x] One\n- [ ] Four"},
			"done [b/three] +[] -[] moved [b]",
		},
		"archived while open":  {files{a: "- [x] One\n- [ ] Two"}, files{archived: "- [x] One\n- [ ] Two"}, "done [] +[] -[a/two] moved []"},
		"ticked and archived":  {files{a: "- [ ] One"}, files{archived: "- [x] One"}, "done [a/one] +[] -[] moved [a]"},
		"taken up again":       {files{archived: "- [x] One\n- [ ] Two"}, files{a: "- [x] One\n- [ ] Two"}, "done [] +[a/two] -[] moved []"},
		"deleted":              {files{a: "- [x] One\n- [ ] Two"}, files{}, "done [] +[] -[a/one a/two] moved []"},
		"made optional":        {files{a: "- [ ] One\n- [ ] Two"}, files{a: "- [ ]* One\n## Optional\n- [ ] Two"}, "done [] +[] -[a/one a/two] moved []"},
		"reworded":             {files{a: "# Kilm\n- [ ] T1 Light it"}, files{a: "# Kiln\n- [ ] T1 Ignite"}, "done [] +[] -[] moved []"},
		"one ends, one begins": {files{a: "- [ ] One"}, files{a: "- [x] One", b: "- [ ] Two"}, "done [a/one] +[b/two] -[] moved [b a]"},
	} {
		d := diff(t, c.before, c.after)
		if got := fmt.Sprintf("done %v +%v -%v moved %v", plan.IDs(d.Completed), plan.IDs(d.Added), plan.IDs(d.Removed), d.Moved); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheLastChildClosesAParentThatOnlyGroups(t *testing.T) {
	for list, want := range map[string]string{
		"- [ ] 1. a\n  - [x] 1.1 b\n  - [?] 1.2 c\n  - [ ]* 1.3 d":   "[a/1]",
		"- [ ] 1. a\n  - _Requirements: 2_\n- [ ] 1.1 b:\n  - [?] c": "[a/1.1 a/1]",
		"- [ ] T1 Log in\n  - [?] Write the test first":              "[]",
		"- [ ] 1. a\n  - [?] 1.1 b\n  - [!] 1.2 c":                   "[]",
		"- [ ] 1. a\n  - [ ] 1.1 b\n  - [?] 1.2 c":                   "[]",
		"- [ ] 1. a\n  - Then wire it up\n  - [?] 1.1 b":             "[]",
		"- [ ] Release\n  - [?] Write the notes":                     "[]",
	} {
		with := func(mark string) plantest.Files {
			return plantest.Files{"specs/a/tasks.md": strings.Replace(list, "?", mark, 1)}
		}
		if got := fmt.Sprint(diff(t, with(" "), with("x")).Completed[0].Closes); got != want {
			t.Errorf("%q closes %s, want %s", list, got, want)
		}
	}
}
