package tasks

import (
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// named is the Kind of a file that no tool keeps. If it has headings such as
// "### Task 1", those are its tasks, and the boxes below them their steps.
var named = &lists.Kind{Extension: ".md", Parse: parseNamed, Tick: tickNamed, Text: box.Text, Remedy: remedy}

// doneBox is added to a task that has no step to tick.
const doneBox = "- [x] Done"

func parseNamed(text []byte) *box.List {
	if !plan.Mentions(string(text), "task", "iteration") {
		return parse(text)
	}
	p := readHeaded(text)
	if len(p.tasks) == 0 {
		return parse(text)
	}
	return p.list()
}

func tickNamed(list *box.List, file []byte, boxes []int) []byte {
	if !list.Headed {
		return list.Tick(file, boxes)
	}
	ticked, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) {
		p, doc := readHeaded(textfile.Spaces(text)), markdown.Parse(text)
		edit := doc.Edit()
		for _, i := range boxes {
			t := p.tasks[i]
			open := p.openSteps(t)
			for _, step := range open {
				line := p.boxes.Boxes[step].Line
				edit.Replace(line, line+1, box.WithMark(doc.Lines[line].Text, box.Ticked))
			}
			if len(open) > 0 {
				continue
			}
			edit.Insert(t.Body, "", doneBox)
			if t.Body < len(doc.Lines) && !doc.Lines[t.Body].Blank() {
				edit.Insert(t.Body, "")
			}
		}
		return edit.Bytes(), nil
	})
	if err != nil {
		return file // what could not be saved as it was stays as it is
	}
	return ticked
}
