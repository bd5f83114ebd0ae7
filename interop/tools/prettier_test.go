//go:build interop

package tools

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const oddWords = `a_b_ *c* __d__ [e] \f  g|h <i> 1. 漢字 ` + "`j" + ` and enough words to be longer than any line that a formatter likes`

const gsdState = `---
gsd_state_version: 1.0
current_phase: 1
current_phase_name: One
status: planning
progress:
  total_plans: 0
  percent: 0
---

# Project State

## Project Reference

- a list

## Current Position

| Field | Value |
|---|---|
| Phase | 1 of 2 |
| Plan | 1 of 1 |

## Accumulated Context

### Blockers/Concerns

None.
`

const gsdRoadmap = `# Roadmap

## Phase 1: One

- [ ] 01-01: first

## Phase 2: The "second" one

- [ ] 02-01: second

## Progress

| Phase | Plans Complete | Status | Note |
|---|:-:|---|--:|
| 1. One | 0/1 | Not started | 漢字 ✅ |
| 2. Two | TBD | 📋 Planned | - |
`

// prettierProjects are the files before init, and what init is given.
var prettierProjects = []struct {
	name  string
	files map[string]string
	init  []string
}{
	{"starters", map[string]string{"AGENTS.md": "- a list\n"}, nil},
	{"lists", map[string]string{
		"TODO.md": "- [ ] T1 Rename `__a__`\n- [ ] T2 Use `b*c`\n", "x.todo.md": "- [ ] Other\n",
		".claude/settings.json": `{"model":"opus"}`, ".mcp.json": `{"mcpServers":{"a":{"command":"a"}}}`,
	}, []string{"--tasks", "TODO.md", "--tasks", "*.todo.md"}},
	{"gsd", map[string]string{
		".planning/STATE.md": gsdState, ".planning/ROADMAP.md": gsdRoadmap,
		".planning/phases/01-one/01-01-PLAN.md": "# First\n", ".planning/phases/02-two/02-01-PLAN.md": "# Second\n",
	}, nil},
}

// What prettier passes, it would not change. So "prettier --write" can do no harm either.
func TestPrettierStillPasses(t *testing.T) {
	for style, config := range map[string]string{
		"default": "{}",
		"narrow":  `{"proseWrap":"always","printWidth":72,"useTabs":true,"singleQuote":true}`,
		"wide":    `{"proseWrap":"always","printWidth":120,"tabWidth":4}`,
	} {
		for _, project := range prettierProjects {
			t.Run(style+"/"+project.name, func(t *testing.T) {
				repo := testenv.NewRepo(t).WithPrograms()
				repo.Write(".prettierrc", config)
				repo.Write("package.json", "{\n\"name\":\"a\"}")
				repo.Write(".gsd-state.yml", "roadmap: true\nwindow: 1\ncap: 2\n")
				for path, content := range project.files {
					repo.Write(path, content)
				}
				prettier := fromNPM(t, "prettier")
				repo.Run(prettier, "--write", ".")
				commitAndCheck := func() {
					t.Helper()
					repo.Git("add", "-A")
					repo.Git("commit", "--allow-empty", "-qm", "Work")
					repo.Run(prettier, "--check", ".")
					repo.Run("gsd-state", "validate", "--strict")
				}

				repo.Run("gsd-state", append([]string{"init"}, project.init...)...)
				repo.Run("gsd-state", "setup", "agents")
				repo.Run("gsd-state", "setup", "claude")
				repo.Run(prettier, "--check", ".")
				commitAndCheck()
				for range 5 {
					repo.Run("gsd-state", "record", "failure", "-m", oddWords)
				}
				commitAndCheck()
				repo.Git("branch", "side")
				for _, branch := range []string{"side", "-"} {
					repo.Git("switch", "-q", branch)
					for range 3 {
						repo.Run("gsd-state", "record", "retry", "-m", "on "+branch+oddWords)
					}
				}
				repo.Git("merge", "-q", "--no-edit", "side")
				commitAndCheck()
				for _, summary := range []string{"01-one/01-01", "02-two/02-01"} {
					if project.name == "gsd" {
						repo.Write(".planning/phases/"+summary+"-SUMMARY.md", "# Done\n")
					} else {
						repo.Run("gsd-state", "record", "success", "-m", oddWords)
					}
					commitAndCheck()
				}
				repo.Write(".planning/STATE.md", strings.Replace(repo.Read(".planning/STATE.md"), "<!-- NEXT_END -->\n", "", 1))
				repo.Run("gsd-state", "repair")
				commitAndCheck()
			})
		}
	}
}
