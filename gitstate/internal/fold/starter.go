package fold

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/markdown"
)

const starterState = `# Project State

## Current Position

## Notes

Write what you like here. gsd-state keeps the position, the next action and the history.
`

const starterRoadmap = `# Roadmap

Each phase has a heading, and each plan a line. A plan is complete when its box is ticked.

## Phase 1: First steps

- [ ] 01-01: Write the roadmap
- [ ] 01-02: Build the first thing
`

// Starters returns a STATE.md and a ROADMAP.md for a project that lacks them
// both on disk and in head.
func Starters(r derive.Reader, p project.Project, head *git.Commit) ([]Update, error) {
	onDisk, err := r.State(derive.Request{Project: p, Commit: head, Source: derive.WorkingFiles, Settings: r.Projects.Settings})
	if err != nil {
		return nil, err
	}
	var starters []Update
	files := r.Files(p)
	if onDisk.Plans.LacksRoadmap() && files.Plans(files.At(head.ID)).LacksRoadmap() {
		starters = append(starters, Update{Path: p.File(plan.RoadmapFile), New: []byte(roadmapFor(onDisk.Progress))})
	}
	if !r.Projects.IsTracked(p, head) && !r.Projects.Disk.Has(p.State()) {
		starters = append(starters, Update{Path: p.State(), New: []byte(starterState)})
	}
	return starters, files.Err()
}

// roadmapFor lists the phases that there are, so that none drops out of scope.
func roadmapFor(p plan.Progress) string {
	if p.Written == 0 {
		return starterRoadmap
	}
	var text strings.Builder
	text.WriteString("# Roadmap\n")
	for _, phase := range p.Phases {
		text.WriteString("\n" + strings.TrimSuffix(fmt.Sprintf("## Phase %s: %s", phase.Number, markdown.Escape(phase.Name)), ": ") + "\n")
	}
	return text.String()
}
