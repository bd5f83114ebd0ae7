// Package tasks reads Markdown task lists: those of Spec Kit, OpenSpec, Kiro,
// cc-sdd and Conductor, and any checklist or plan of task headings that the
// settings name.
package tasks

import (
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

const remedy = "write each task as `- [ ] Title` or `- [x] Title`"

// Kind is that of Markdown lists.
var Kind = &lists.Kind{
	Extension: ".md", Parse: parse, Tick: (*box.List).Tick, Text: box.Text,
	Remedy: remedy, Named: named,
	Tools: []*lists.Tool{specKit, openSpec, kiro, conductor},
	Strays: plan.Globs{
		"tasks.md", "*/tasks.md", "specs/**/*task*.md", "specs/*/tasks/**/*.md", "openspec/changes/**/*task*.md", "openspec/changes/*/tasks/*.md",
		".kiro/specs/**/*task*.md",
		// A tool may have been set up in a part of the repository.
		"*/specs/*/tasks.md", "*/openspec/changes/*/tasks.md", "*/.kiro/specs/*/tasks.md", "*/conductor/tracks/*/plan.md",
		"*/*/specs/*/tasks.md", "*/*/openspec/changes/*/tasks.md", "*/*/.kiro/specs/*/tasks.md", "*/*/conductor/tracks/*/plan.md",
	},
}

// parse reads the boxes, and what their words say of how they are to be done.
func parse(text []byte) *box.List {
	list := box.Parse(text)
	markNeeds(list)
	markPutOff(list)
	markGroups(list)
	markWaves(list, text)
	return list
}
