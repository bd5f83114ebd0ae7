package lists

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// Steps returns the steps that can be worked on now, from every open list, since lists do not wait for one
// another. Agents' steps come first, and among them the current list's.
func (p *project) Steps(progress plan.Progress, passOver map[string]bool) (steps []plan.Step) {
	if progress.Next.Action != plan.Execute {
		return slices.DeleteFunc([]plan.Step{progress.Next}, func(step plan.Step) bool { return step.Action == plan.Done || passOver[step.TaskID()] })
	}
	for _, l := range p.lists {
		if !l.isOpen() {
			continue
		}
		phase, _ := progress.Phases.Find(l.name)
		own := l.steps(passOver)
		for i, step := range own {
			own[i] = p.describe(l, leftBehind(step, phase), progress.Hints)
		}
		if l.name == progress.Current.Number {
			steps = append(own, steps...)
		} else {
			steps = append(steps, own...)
		}
	}
	slices.SortStableFunc(steps, func(a, b plan.Step) int { return urgency(a) - urgency(b) })
	return steps
}

// urgency returns a step's sort key: first the steps for an agent, then those for a person, and
// last those of lists that are left behind.
func urgency(step plan.Step) int {
	switch {
	case step.LeftBehind:
		return 2
	case step.NeedsPerson:
		return 1
	}
	return 0
}

// steps returns the boxes that are ready, and then those that need a person.
func (l *list) steps(passOver map[string]bool) []plan.Step {
	boxes, tool := l.boxes(), l.tool()
	sequential := boxes.Headed || l.tracked != nil && l.tracked.InOrder || tool != nil && (tool.InOrder == nil || tool.InOrder(boxes))
	h := hierarchyOf(boxes)
	ready, forPerson := h.work(sequential, func(i int) bool { return len(passOver) > 0 && passOver[l.idOf(boxes, i).Text] })
	indexes, hold := slices.Concat(ready, forPerson), l.hold()
	if open := h.inOrder(); len(indexes)+len(passOver) == 0 && len(open) > 0 {
		indexes, hold = open[:1], cmp.Or(hold, "its open boxes depend on one another")
	}
	var steps []plan.Step
	for k, p := range l.plans(boxes, indexes...) {
		step := plan.Step{Action: plan.Execute, Phase: l.name, Plan: p, Place: plan.Place{Path: p.Path(), Line: p.Line}}
		step.NeedsPerson = hold != "" || k >= len(ready)
		switch {
		case hold != "":
			step.Plan.Person = hold
			step.Reason = fmt.Sprintf("The list %s is not for an agent: %s.", l.name, hold)
		case p.Person != "":
			step.Reason = fmt.Sprintf("Task %s is not for an agent: %s.", p.ID, p.Person)
		case h.isDue(indexes[k]):
			step.Reason = fmt.Sprintf("Task %s was left open though all its parts are ticked; tick it, or add what it lacks.", p.ID)
		case h.isLeftOver(indexes[k]):
			step.Reason = fmt.Sprintf("Task %s was left open though its parent is ticked; tick it, or reopen the parent.", p.ID)
		case h.isCopied(indexes[k]):
			step.Reason = fmt.Sprintf("Task %s %s.", p.ID, hasCopy(boxes, h.copies()[indexes[k]]))
		case l.tracked != nil && k > 0:
			step.Reason = "It depends on no open task, so it can be done beside " + boxes.Boxes[indexes[0]].ID + "."
		case l.tracked != nil:
			step.Reason = fmt.Sprintf("It is the first ready task of %s.", l.name)
		case k > 0:
			step.Reason = "It is marked [P], so it can be done beside " + boxes.Boxes[indexes[0]].ID + "."
		case boxes.Headed:
			step.Reason = fmt.Sprintf("It is the first open task of %s%s.", l.name, whyFirst(h, indexes[0]))
		default:
			step.Reason = fmt.Sprintf("It is the first open box of %s%s.", l.name, whyFirst(h, indexes[0]))
		}
		steps = append(steps, step)
	}
	return steps
}

// whyFirst returns a qualifier for the message "It is the first open box of LIST" if an earlier box is open too,
// and otherwise "".
func whyFirst(h hierarchy, first int) string {
	for i := range first {
		if h.IsOpen(i) && !h.waits()[i] {
			return " that is ready for an agent"
		}
	}
	return ""
}

// hold returns why the list's tool bars agents from the whole list, such as a missing approval, or "".
func (l *list) hold() string {
	tool := l.tool()
	if tool == nil || tool.Hold == nil {
		return ""
	}
	for _, dir := range l.folders() {
		why, err := tool.Hold(l.project.source.Root, dir)
		l.project.failed(err)
		if why != "" {
			return why
		}
	}
	return ""
}

// folders returns the list's folder, and its parents up to the feature's folder, such as
// specs/001-auth.
func (l *list) folders() []string {
	_, below := l.project.toolOf(l.file.Path)
	dirs := []string{path.Dir(l.file.Path)}
	for len(dirs) < strings.Count(below, "/") {
		dirs = append(dirs, path.Dir(dirs[len(dirs)-1]))
	}
	return dirs
}

func (p *project) commandsOf(tool *Tool) Commands {
	commands, known := p.commands[tool]
	if !known && tool != nil && tool.Commands != nil {
		var err error
		commands, err = tool.Commands(tool.files(p.source.Root))
		p.failed(err)
		p.commands[tool] = commands
	}
	return commands
}

// command fills in the {name}, {id} and {dir} of one of a tool's commands.
func (l *list) command(pattern string, id plan.ID) string {
	tool, below := l.project.toolOf(l.file.Path)
	folder, _, _ := strings.Cut(below, "/")
	dir := path.Dir(l.file.Path)
	if tool != nil {
		dir = strings.TrimPrefix(dir, tool.Dir+"/")
	}
	return strings.NewReplacer("{name}", shell.Word(asWord(folder)), "{id}", shell.Word(id.Short()), "{dir}", shell.Word(asWord(dir))).Replace(pattern)
}

// describe fills in the Command, the Description and the files to read for the step of doing one box.
func (p *project) describe(l *list, step plan.Step, from plan.Hints) plan.Step {
	tool := l.tool()
	step.Description = plan.Titled("Do task "+step.Plan.ID.Text, step.Plan.Title)
	step.Command = plan.SuccessCommand(step.Plan)
	read := []string{l.file.Path}
	if l.tracked != nil {
		read = []string{p.source.FromTop(step.Plan.Path())}
		if note := l.noteOf(step.Plan.ID); note.Path != "" {
			read = append(read, note.Path)
		}
	} else if tool != nil {
		if work := p.commandsOf(tool).Work; work != "" {
			if dir, _ := p.pointerOf(tool, from.Checkout); dir != "" && !isWithin(l.file.Path, dir) {
				work += tool.Redirect
			}
			step.Command = l.command(work, step.Plan.ID)
		}
		read = append(read, p.notesOf(l, tool)...)
	}
	return p.withFiles(step, read...)
}

// notesOf returns the files to read with a list, such as its spec.md. Each is taken from the nearest
// of the list's folders that has it.
func (p *project) notesOf(l *list, tool *Tool) (notes []string) {
	for _, note := range tool.Notes {
		dirs, err := existing(p.source.Root, l.folders(), func(dir string) string { return path.Join(dir, note) })
		p.failed(err)
		if len(dirs) > 0 {
			notes = append(notes, path.Join(dirs[0], note))
		}
	}
	return notes
}

// withFiles sets the files to read before a step. Their paths are given from the top of the repository.
func (p *project) withFiles(step plan.Step, files ...string) plan.Step {
	step.Read = append([]string{}, files...)
	step.Files = seq.Map(files, p.source.FromPlanning)
	return step
}

func (p *project) Finish(_ plan.Progress, step plan.Step) plan.Finish {
	if step.Action != plan.Execute {
		return plan.Finish{Task: step.Description + "."}
	}
	file := p.source.FromTop(step.Plan.Path())
	finish := plan.Finish{Task: step.Description + ".", State: []string{p.source.Dir, file}}
	l := named(p.lists, step.Phase)
	if l == nil {
		return finish
	}
	text, err := l.textOf(step.Plan.ID)
	p.failed(err)
	if text != "" {
		finish.Task = fmt.Sprintf("Do task %s. %s", step.Plan.ID.Text, plan.Quote(text))
	}
	if l.boxes().Headed {
		finish.Task += "\nRead what the plan says above its first task, since that holds for each. Leave a step that only a person can do, and name it in a note."
	}
	if l.tracked != nil {
		finish.State = append(finish.State, l.tracked.Paths...)
	}
	return finish
}

// textOf returns a task's whole text, for the instructions to an agent.
func (l *list) textOf(id plan.ID) (string, error) {
	root, boxes := l.project.source.Root, l.boxes()
	i, found := boxes.Index(id.Short())
	switch {
	case !found:
		return "", nil
	case l.tracked == nil:
		text, _, err := l.file.Text(root)
		return checkbox.Text(text, boxes.Boxes[i]), err
	case l.tracked.Text != nil:
		return l.tracked.Text(i)
	}
	// Quote the task's description file only if it is named after the task. Any other, such as an epic's, covers
	// more tasks.
	note := l.noteOf(id)
	if !strings.Contains(note.Path, id.Short()) {
		return "", nil
	}
	text, _, err := note.Text(root)
	return string(text), err
}

// Checks returns no commands, since a task list has no place for commands that check the work.
func (*project) Checks(plan.Plan) ([]string, error) { return nil, nil }
