package markdownlist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

const open, done = "- [ ] 1.1 Do it\n", "- [x] 1.1 Do it\n"

// next is the step in a few words.
func next(p plan.Progress) string {
	text := strings.TrimSpace(string(p.Next.Action) + " " + p.Next.Plan.ID.Text)
	if p.Next.NeedsPerson {
		text += " by a person"
	}
	return text
}

func TestEachToolsOwnRules(t *testing.T) {
	type files = plantest.Files
	const feature, change, spec, track = "specs/001-a/tasks.md", "openspec/changes/a/tasks.md", ".kiro/specs/a/tasks.md", "conductor/tracks/a_1/plan.md"
	for want, project := range map[string]files{
		"execute 001-a/1.1: /speckit.implement":     {feature: open},
		"execute 001-a/1.1: /speckit-implement":     {feature: open, ".claude/skills/speckit-implement/SKILL.md": "x", ".gemini/commands/speckit.implement.toml": "x"},
		"execute 001-a/1.1: $speckit-implement":     {feature: open, ".specify/integration.json": `{"integration": "codex", "integration_settings": {"codex": {"invoke_separator": "-"}}}`},
		"execute web/001-a/1.1: /speckit.implement": {"specs/web/001-a/tasks.md": open},

		"execute a/1.1: /opsx:apply a":            {change: open},
		"execute a/1.1: /opsx-apply a":            {change: open, ".cursor/commands/opsx-apply.md": "x"},
		"execute a/1.1: /openspec:apply a":        {change: open, ".claude/commands/openspec/apply.md": "x"},
		"execute a/1.1: $openspec-apply-change a": {change: open, ".agents/skills/openspec-apply-change/SKILL.md": "x"},
		"execute a/server/1.1: /opsx:apply a":     {change: done, "openspec/changes/a/server/tasks.md": open},
		"done: /opsx:archive a":                   {change: done, "openspec/changes/archive/2026-01-01-b/server/tasks.md": open},
		"execute a/steps/1.1: /opsx:apply a": {
			"openspec/schemas/own/schema.yaml": "apply:\n  tracks: steps.md\n", "openspec/changes/a/steps.md": open, "openspec/changes/b/steps.md": "Prose.",
		},

		"execute a/1.1: gsd-state commit --outcome success --task a/1.1": {spec: open},
		"execute a/1.1: /kiro:spec-impl a 1.1":                           {spec: open, ".kiro/specs/a/spec.json": `{"approvals": {"tasks": {"approved": true}}}`, ".claude/commands/kiro/spec-impl.md": "x"},
		"execute a/1.1 by a person: /kiro-impl a 1.1":                    {spec: open, ".kiro/specs/a/spec.json": `{"approvals": {}}`, ".claude/skills/kiro-impl/SKILL.md": "x"},
		"execute a/api/1.1 by a person: /kiro-impl a 1.1":                {".kiro/specs/a/api/tasks.md": open, ".kiro/specs/a/spec.json": `{"approvals": {}}`, ".claude/skills/kiro-impl/SKILL.md": "x"},
		"execute a/1.1 by a person: $kiro-impl a 1.1":                    {spec: open, ".kiro/specs/a/spec.json": `{"approvals"`, ".agents/skills/kiro-impl/SKILL.md": "x"},

		"execute a_1/1.1: /conductor:implement a_1":             {track: open, "conductor/archive/b/plan.md": open},
		"execute a_1/1.1 by a person: /conductor:implement a_1": {track: open, "conductor/tracks/a_1/metadata.json": `{"status": "cancelled"}`},
		"done: /conductor:newTrack":                             {"conductor/tracks.md": "x", "conductor/archive/b/plan.md": done},
	} {
		if p := read(t, project).Progress(plan.Hints{}); next(p)+": "+p.Next.Command != want {
			t.Errorf("got %s: %s, want %s", next(p), p.Next.Command, want)
		}
	}
}

func TestAListThatIsNotFoundIsNoSilentDone(t *testing.T) {
	for file, want := range map[string]string{
		"specs/001-a/tasks-api.md":                  "plan by a person, 1 doubt",
		"docs/tasks.md":                             "plan by a person, 1 doubt",
		"packages/web/openspec/changes/b/tasks.md":  "plan by a person, 1 doubt",
		"api/specs/002-archive-orders/tasks.md":     "plan by a person, 1 doubt",
		"specs/002-b/spec.md":                       "done, 1 doubt",
		"specs/001-a/checklists/requirements.md":    "done, 0 doubt",
		"test/fixtures/openspec/changes/b/tasks.md": "done, 0 doubt",
		"specs/archives/b/tasks.md":                 "done, 0 doubt",
	} {
		p := read(t, plantest.Files{"specs/001-a/tasks.md": done, file: open}).Progress(plan.Hints{})
		if got := fmt.Sprintf("%s, %d doubt", next(p), len(p.Doubts)); got != want {
			t.Errorf("with %s: got %s, want %s", file, got, want)
		}
	}
	if p := read(t, plantest.Files{"TODO.md": done, "docs/tasks.md": open}, "TODO.md").Progress(plan.Hints{}); next(p) != "done" || len(p.Doubts) != 1 {
		t.Errorf("beside lists that the settings name: %s, %v", next(p), p.Doubts)
	}
}

func TestWhatATaskMeans(t *testing.T) {
	tree := read(t, plantest.Files{
		"specs/a/tasks.md":   "- [x] T1 Light it\n- [ ] T2 Stoke it\n- [x] Test\n- [ ] Test\n- [ ] Docs: translate\n- [ ] 2. Ship it",
		"specs/a/b/tasks.md": "- [ ] T1 Mix it\n- [ ] T2 Dip it\n- [x] T3 Dry it",
		"STATE.md":           "- [ ] T1 Not a list",
	}, "**/*.md")
	for task, want := range map[string]string{
		"t1": "[a/b/T1 a/T1]", "T2": "[a/T2 a/b/T2]", "T3": "[a/b/T3]", "T9": "[]", "test": "[a/test-2]", "a/test": "[a/test]", "a/T1": "[a/T1]",
		"a/b/T1": "[a/b/T1]", "specs/a/tasks.md/T2": "[a/T2]", "a/T2 and more": "[a/T2]", "docs: translate": "[a/docs-translate]",
		"2 Ship": "[a/2]", "2 typos fixed": "[]",
	} {
		if got := fmt.Sprint(plan.IDs(tree.Candidates(task))); got != want {
			t.Errorf("%q means %s, want %s", task, got, want)
		}
	}
}
