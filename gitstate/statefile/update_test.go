package statefile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// sampleState is in phase 2 of 3, with 1 of its 3 plans and 2 of 4 in all complete.
func sampleState() State {
	current := plan.Phase{Number: "2", Name: "API: v2", Plans: []plan.Plan{{Complete: true}, {}, {}}}
	row := history.NewRow(time.Unix(0, 0), history.Success, "02-01: A")
	row.N = 1
	return State{Rows: []history.Row{row}, Progress: plan.Progress{
		Phases: []plan.Phase{{Number: "1"}, current, {Number: "3"}}, Current: current, Completed: 2, Written: 4, Total: 4,
		Next: plan.Step{Action: plan.Execute, Command: "/gsd:execute-phase 2", Description: "Go on"},
	}}
}

func TestFieldValues(t *testing.T) {
	for old, want := range map[string]string{
		"Phase: 02 — API":                  "Phase: 02 — API",
		"Phase: 2 of 3 (old name)":         "Phase: 2 of 3 (old name)",
		"Phase: 2 of 5":                    "Phase: 2 of 3 (API: v2)",
		"**Current Phase:** Not started":   "**Current Phase:** 2 of 3 (API: v2)",
		"| Phase | 2.1 |":                  "| Phase | 2 of 3 (API: v2) |",
		"plan: 02":                         "plan: 02",
		"Plan: 2/3 done":                   "Plan: 2/3 done",
		"Plan: 02-01":                      "Plan: 2 of 3 in current phase",
		"- **Plan**: 0 of TBD":             "- **Plan**: 2 of 3 in current phase",
		"Progress: [░░░░] 0%":              "Progress: [██░░] 50% (2/4 plans)",
		"Progress: [=====>....] 5 of 9":    "Progress: [=====.....] 50% (2/4 plans)",
		"Progress: v1 ██████ 100%":         "Progress: ███░░░ 50% (2/4 plans)",
		"Progress: [see below] going well": "Progress: [###############               ] 50% (2/4 plans)",
	} {
		updated := string(Parse([]byte("## Current Position\n" + old + "\n")).Update(sampleState()))
		if !slices.Contains(strings.Split(updated, "\n"), want) {
			t.Errorf("%q should become %q:\n%s", old, want, updated)
		}
	}
}

func TestNotesAroundTheFieldsStayWhole(t *testing.T) {
	for _, note := range []string{
		"- The importer\n  - Plan: rewrite it after the launch\n  - Progress: half of the tables\n",
		"Phase: 2 Plan: 2 Status: x Last activity: y Owner: Pat\n",
		"Status: a sentence that is\nwrapped, and\n(twice) at that\n",
	} {
		updated := string(checkUpdate(t, Parse([]byte("## Current Position\nPhase: 2\n\n"+note))))
		if !strings.Contains(updated, note) || !strings.Contains(updated, "\nPlan: 2 of 3") || !strings.Contains(updated, "\nProgress: [") {
			t.Errorf("got\n%s", updated)
		}
	}
}

func TestFieldsThatAFormatterJoinedGetTheirLinesBack(t *testing.T) {
	const want = "\nPhase: 2 of 3 (API: v2)\nPlan: 2 of 3 in current phase\nStatus: Paused for now\nLast activity: 2026-01-19 - Lunch\n\nProgress: ["
	for _, joined := range []string{
		"Phase: 1 of 3 (Core) Plan: 1 of 1 Status: Paused for now Last activity: 2026-01-19 - Lunch",
		"Phase: 1 of 3 (Core) Plan: 1 of 1\nStatus: Paused for now Last\nactivity: 2026-01-19 - Lunch",
		"List: TODO (0 of 3 done) Task: TODO/T1 Status: Paused for now Last activity:\n2026-01-19 - Lunch",
	} {
		file := Parse([]byte("## Current Position\n\n" + joined + "\n"))
		if got := file.Activity(); got != (Activity{"Paused for now", "2026-01-19 - Lunch"}) {
			t.Errorf("%q reads as %q", joined, got)
		}
		if updated := string(file.Update(sampleState())); !strings.Contains(updated, "Position\n"+want) {
			t.Errorf("%q becomes\n%s", joined, updated)
		}
	}
}

func TestFieldsInAnotherToolsRegionStayInTheirSection(t *testing.T) {
	checkUpdate(t, Parse(marked("## Current Position\n[A\nPhase: 1\n## Theirs\nA]\n")))
}

func TestOnlyExistingFrontmatterKeysChange(t *testing.T) {
	old := "---\ncurrent_phase: '1'\ncurrent_phase_name: core\nother:\n  percent: 1\nprogress:\n  percent: 1 # why\n---\n"
	want := "---\ncurrent_phase: '2'\ncurrent_phase_name: \"API: v2\"\nother:\n  percent: 1\nprogress:\n  percent: 50 # why\n---\n"
	if got := string(Parse([]byte(old)).Update(sampleState())); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestFrontmatterStatusFollowsTheNextStep(t *testing.T) {
	for _, c := range []struct {
		action    plan.Action
		old, want string
	}{
		{plan.Write, "executing", "planning"},
		{plan.Execute, "ready_to_plan", "executing"},
		{plan.Verify, "executing", "verifying"},
		{plan.Done, "verifying", "completed"},
		{plan.Execute, "in_progress", "in_progress"},
		{plan.Done, "paused", "paused"},
	} {
		state := sampleState()
		state.Progress.Next.Action = c.action
		got := string(Parse([]byte("---\nstatus: " + c.old + "\n---\n")).Update(state))
		if !strings.HasPrefix(got, "---\nstatus: "+c.want+"\n") {
			t.Errorf("before %s, %s should become %s:\n%s", c.action, c.old, c.want, got)
		}
	}
}

func TestNestedAndLongFrontmatterValuesStay(t *testing.T) {
	const others = "---\ncurrent_phase_name: >-\n  A long\n  name\ncurrent_plan:\n  id: 9\nprogress:\n  v1:\n    percent: 100\n"
	if got := string(Parse([]byte(others + "  percent: 1\n---\n")).Update(sampleState())); !strings.HasPrefix(got, others+"  percent: 50\n---\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestAFormattersChangesAreNoChange(t *testing.T) {
	updated := string(Parse([]byte("# State\n")).Update(sampleState()))
	formatted := strings.NewReplacer("-->\n", "-->\n\n", "| 1 |", "| 1   |", "|---|", "| --- |").Replace(updated)
	if got := string(Parse([]byte(formatted)).Update(sampleState())); got != formatted {
		t.Errorf("got\n%s", got)
	}
}

// document draws a STATE.md from prose, which must stay, and other lines.
func document(t *rapid.T, other ...string) (src string, prose []string) {
	kept := []string{
		"# Title", "## Current Position", "### Current Position", "## Next Action", "## Iteration History", "## Other", "### Sub",
		"Some prose.", "  indented", "- item", "---", "```\nPhase: 9\n<!-- NEXT_START -->\n```", "| a | b |", "<details>",
	}
	eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
	pieces := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(kept, other, []string{
		"", "Phase: 1", "**Plan:** 9 of 9", "Status: Mine", "Last activity:", "| Progress | 10% |", "Progress: [██░░]", "Command: x",
		"  - Phase: 7", "  - Plan: nested",
		"<!-- OTHER_START -->\n## Theirs\n<!-- OTHER_END -->",
	})), 1, 14).Draw(t, "pieces")
	for _, piece := range pieces {
		if slices.Contains(kept, piece) {
			prose = append(prose, strings.Split(piece, "\n")...)
		}
	}
	return strings.ReplaceAll(strings.Join(pieces, "\n")+rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end"), "\n", eol), prose
}

type fataler interface{ Fatalf(string, ...any) }

func checkProse(t fataler, prose []string, result []byte) {
	lines := strings.Split(strings.ReplaceAll(string(result), "\r\n", "\n"), "\n")
	for _, line := range prose {
		at := slices.Index(lines, line)
		if at < 0 {
			t.Fatalf("lost %q:\n%s", line, result)
		}
		lines = lines[at+1:]
	}
}

// checkUpdate checks that an update is sound, whole and final.
func checkUpdate(t fataler, f *File) []byte {
	once := f.Update(sampleState())
	again := Parse(once)
	if problems := again.Errors(); len(problems) > 0 || !again.hasNext() || len(again.Rows()) != 1 {
		t.Fatalf("the update is not sound: %v\n%s", problems, once)
	}
	if twice := again.Update(sampleState()); string(twice) != string(once) {
		t.Fatalf("a second update changes\n%s\nto\n%s", once, twice)
	}
	return once
}

func TestUpdateKeepsProseAndSettles(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		src, prose := document(t)
		if f := Parse([]byte(src)); len(f.Errors()) == 0 {
			checkProse(t, prose, checkUpdate(t, f))
		}
	})
}

func FuzzUpdate(f *testing.F) {
	f.Add(string(Parse([]byte("---\nprogress:\n  percent: 1\n---\n# State\n## Next Action\nRead: x\n```\n```\n")).Update(sampleState())))
	f.Add("## Current Position\n<!-- A_START -->\n| Progress | x |\n<!-- A_END -->\n## Iteration History\n")
	f.Fuzz(func(t *testing.T, src string) {
		file := Parse([]byte(src))
		file.Warnings()
		file.Hints()
		if Mend([]byte(src)); len(file.Errors()) == 0 {
			checkUpdate(t, file)
		}
	})
}
