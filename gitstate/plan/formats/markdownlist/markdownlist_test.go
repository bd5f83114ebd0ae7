package markdownlist

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

func newFormat(cache *plan.Cache) plan.Format { return lists.New(cache, nil, Kind) }

func read(t *testing.T, files plantest.Files, named ...string) *plan.Tree {
	t.Helper()
	return plantest.Read(t, newFormat(&plan.Cache{}), files.Source(named...))
}

func TestConforms(t *testing.T) {
	plantest.Run(t, plantest.Subject{New: newFormat, Write: func(tasks []plantest.Task) plantest.Files {
		text := []byte("# Tasks\n\n")
		for _, task := range tasks {
			text = fmt.Appendf(text, "- [%s] T%03d %s\n", task.Mark(), task.Number, task.Title())
		}
		return plantest.Files{"specs/001-a/tasks.md": string(text)}
	}})
}

func waves(waves ...string) string {
	return "## Task Dependency Graph\n\n```json\n{\"waves\": [{\"tasks\": " + strings.Join(waves, `}, {"tasks": `) + "}]}\n```\n"
}

func TestStepsOfAList(t *testing.T) {
	for text, want := range map[string]string{
		"- [x] T1 a\n- [ ] T2 b\n- [ ] T3 [P] c":                                                         "T2",
		"- [ ] T1 [P] a\n- [x] T2 b\n- [ ] T3 [P] c\n- [ ] T4 d":                                         "T1 T3",
		"- [ ] T1 [P] a\n## Next\n- [ ] T2 [P] b":                                                        "T1",
		"- [ ] 1. a\n- [x] 1.1 b\n- [ ] 1.2 c":                                                           "1.2",
		"- [ ] 1. a\n- [ ]* 1.1 b\n- [ ] 10. c":                                                          "1",
		"- [ ] a\n  - [ ] b\n    - [ ] c":                                                                "c",
		"- [ ] 1. (P) a\n  - [ ] 1.1 (P) b\n  - [ ] 1.2 (P) c":                                           "1.1 1.2",
		"- [x] T1 a\n  - [ ] returns 404\n    - [ ] with a body\n- [ ] T2 b":                             "T2",
		"- [ ] a\n  - [x] b\n    - [ ] c":                                                                "",
		"- [x] 1. a\n  - [ ] 1.1 b\n- [ ] 2. c":                                                          "1.1",
		"<<<<<<< HEAD\n- [ ] T1 a\n=======\n- [ ] T1 b\n>>>>>>> topic\n- [ ] T2 c":                       "T2",
		"- [ ] T1 (manual) a\n- [ ] T2 b":                                                                "T2",
		"- [ ] T1 (manual) a\n- [ ] T2 b\n  - **Dependencies**: `T1`\n- [ ] T3 c (after T1)\n- [ ] T4 d": "T4",
		"- [x] T1 a\n- [ ] T2 (manual) b\n- [ ] T3 c (depends on T1 through T2)\n- [ ] T4 d":             "T4",
		"- [ ] T1 a (depends on T2)\n- [ ] T2 b":                                                         "T2",
		"- [ ] T1 [P] a\n- [ ] T2 [P] b (depends on T1).\n- [ ] T3 [P] c, depends on T9":                 "T1 T3",
		"- [ ] 1. (P) a\n- [ ] 2. (P) b\n- [ ] 3. (P) c\n  - _Depends: 1-2_":                             "1 2",
		"- [ ] 1. DEFERRED a\n  - [ ] 1.1 b\n- [ ] 2. c\n  - _Depends: 1.1_\n- [ ] 3. d":                 "3",
		"- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n" + waves(`["2", "3"]`, `["1"]`):                            "2 3",
		"- [x] 1. a\n- [ ] 2. Checkpoint\n- [ ] 3. c\n" + waves(`["1"]`, `["3"]`):                        "2",
		"- [ ] 1. a\n- [x] 1.1 b\n- [ ] 2. c\n  - _Depends: 1_":                                          "2",
		"- [x] run tests\n- [x] run tests\n- [ ] Run tests\n":                                            "run-tests-3",
	} {
		tree := read(t, plantest.Files{"specs/a/Tasks.md": text})
		if got := strings.ReplaceAll(strings.Join(plan.IDs(tree.Ready(tree.Progress(plan.Hints{}))), " "), "a/", ""); got != want {
			t.Errorf("%q: ready are %q, want %q", text, got, want)
		}
	}
}

func TestATickChangesOneByte(t *testing.T) {
	const clean = "# List\n\n- [x] T1 One\n- [-] T2 Two\n"
	utf16 := []byte("\xff\xfe")
	for _, c := range []byte(clean) {
		utf16 = append(utf16, c, 0)
	}
	for _, text := range []string{
		clean, "\uFEFF" + clean, strings.TrimSpace(clean), string(utf16),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "] ", "]\u00a0"),
	} {
		files := plantest.Files{"specs/a/tasks.md": text}
		id, source := read(t, files).Progress(plan.Hints{}).Next.Plan.ID, files.Source()
		source.Ticks = map[plan.ID]bool{id: true}
		ticked := plantest.Read(t, newFormat(&plan.Cache{}), source).Edits(plan.Progress{}, false)[0].Apply([]byte(text))
		at := bytes.LastIndexByte([]byte(text), '-')
		if want := text[:at] + "x" + text[at+1:]; string(ticked) != want || id.String() != "a/T2" {
			t.Errorf("%s ticked in %q gives %q", id, text, ticked)
		}
	}
}
