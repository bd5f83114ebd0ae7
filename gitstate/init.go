package gitstate

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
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

// Init writes a starter STATE.md and ROADMAP.md where they are missing, and
// returns their paths. It commits nothing.
func (r *Repo) Init() (created []string, err error) {
	err = r.locked(hookPatience, func() error {
		head, err := r.commitAt("")
		if err != nil {
			return err
		}
		projects := r.projects(head)
		if len(projects) == 0 {
			projects = []project{project(r.PlanningDirs()[0])}
		}
		for _, p := range projects {
			c := r.chronicle(p)
			v := c.viewInPlace(c.at(head.ID))
			var starters []update
			if v.tree.Roadmap == "" && c.plans(v.snapshot).Roadmap == "" {
				starters = append(starters, update{path: p.file(plan.RoadmapFile), new: []byte(roadmapFor(v.standing()))})
			}
			if v.state.ID == "" && !r.onDisk(p.state()) {
				starters = append(starters, update{path: p.state(), new: []byte(starterState)})
			}
			if c.err == nil {
				c.fail(r.writeAll(starters))
			}
			if c.err != nil {
				return c.err
			}
			for _, u := range starters {
				created = append(created, u.path)
			}
		}
		return nil
	})
	return created, err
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
