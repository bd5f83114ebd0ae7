// Package markdownlist reads Markdown task lists: those of Spec Kit, OpenSpec, Kiro,
// cc-sdd and Conductor, and any checklist or plan of task headings that the
// settings name.
package markdownlist

import (
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const remedy = "write each task as `- [ ] Title` or `- [x] Title`"

// Kind reads and ticks Markdown lists.
var Kind = &lists.Kind{
	Extension: ".md", Parse: parse, Tick: (*checkbox.List).Tick,
	Remedy: remedy, Named: named,
	Tools: []*lists.Tool{specKit, openSpec, kiro, conductor},
	Strays: plan.Globs{
		"tasks.md", "*/tasks.md", "specs/**/*task*.md", "specs/*/tasks/**/*.md", "openspec/changes/**/*task*.md", "openspec/changes/*/tasks/*.md",
		".kiro/specs/**/*task*.md",
		// The tools' usual places, one or two folders down, as in a monorepo.
		"*/specs/*/tasks.md", "*/openspec/changes/*/tasks.md", "*/.kiro/specs/*/tasks.md", "*/conductor/tracks/*/plan.md",
		"*/*/specs/*/tasks.md", "*/*/openspec/changes/*/tasks.md", "*/*/.kiro/specs/*/tasks.md", "*/*/conductor/tracks/*/plan.md",
	},
}

// parse reads the boxes of a list, and what their words say about order, dependencies and who is to
// do them.
func parse(text []byte) *checkbox.List {
	list := checkbox.Parse(text)
	markNeeds(list)
	markPutOff(list)
	markGroups(list)
	markWaves(list, text)
	return list
}

// named is the Kind of a Markdown file that the settings name and that no tool keeps. If the file
// has headings such as "### Task 1", those are its tasks, and the boxes below them are their steps.
var named = &lists.Kind{Extension: ".md", Parse: parseNamed, Tick: tickNamed, Remedy: remedy}

// doneBox is the line added below a task's heading to mark it complete, if the task has no box to tick.
const doneBox = "- [x] Done"

func parseNamed(text []byte) *checkbox.List {
	if !plan.Mentions(string(text), "task", "iteration") {
		return parse(text)
	}
	p := readHeaded(text)
	if len(p.tasks) == 0 {
		return parse(text)
	}
	return p.list()
}

func tickNamed(list *checkbox.List, file []byte, boxes []int) []byte {
	if !list.Headed {
		return list.Tick(file, boxes)
	}
	return plan.Rewrite(file, func(text []byte) []byte {
		p, doc := readHeaded(textfile.Spaces(text)), markdown.Parse(text)
		edit := doc.Edit()
		for _, i := range boxes {
			t := p.tasks[i]
			open := p.openSteps(t)
			for _, step := range open {
				line := p.boxes.Boxes[step].Line
				edit.Replace(line, line+1, checkbox.WithMark(doc.Lines[line].Text, checkbox.Ticked))
			}
			if len(open) > 0 {
				continue
			}
			edit.Insert(t.Body, "", doneBox)
			if t.Body < len(doc.Lines) && !doc.Lines[t.Body].Blank() {
				edit.Insert(t.Body, "")
			}
		}
		return edit.Bytes()
	})
}
