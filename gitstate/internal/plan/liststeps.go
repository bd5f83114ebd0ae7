package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// steps takes the current list first. Lists do not wait for one another.
func (*taskLists) steps(_ *Tree, p Progress, passOver map[string]bool) []Next {
	if p.Next.Action != Execute {
		return slices.DeleteFunc([]Next{p.Next}, func(step Next) bool { return step.Action == Done || passOver[step.TaskID()] })
	}
	steps := p.Current.list.steps(passOver)
	for _, phase := range p.Phases {
		if phase.State == Open && phase.Number != p.Current.Number {
			steps = append(steps, phase.list.steps(passOver)...)
		}
	}
	return steps
}

// steps returns the first open box and, if that is marked [P], the [P] boxes
// that follow it under the same heading. The tools write their lists in the
// order of need, so there a box that is passed over holds up the rest.
func (l *list) steps(passOver map[string]bool) (steps []Next) {
	open, waits := workOrder(l.text().boxes)
	if toolOf(l.file) == nil {
		open = slices.DeleteFunc(open, func(b box) bool { return waits[b.id] || passOver[l.idOf(b).String()] })
	}
	for i, b := range open {
		if first := open[0]; i > 0 && (!first.parallel || !b.parallel || b.section != first.section || waits[b.id]) {
			break
		}
		p := l.plan(b)
		step := Next{Action: Execute, Phase: l.name, Plan: p, Place: Place{l.path, p.Line}, Reason: fmt.Sprintf("It is the first open box of %s.", l.name)}
		if i > 0 {
			step.Reason = "It is marked [P], so it can be done beside " + open[0].id + "."
		}
		if !passOver[step.TaskID()] {
			steps = append(steps, step)
		}
	}
	return steps
}

func (f *taskLists) word(t *Tree, p Progress, step Next) Next {
	step.Read, step.paths = []string{}, []string{}
	switch {
	case step.Action == Execute:
		l := t.phases[step.Phase].list
		step.Description = titled("Do task "+step.Plan.ID.String(), step.Plan.Title)
		step.Command, step.Read = "gsd-state commit --outcome success --task "+shellWord(step.Plan.ID.String()), []string{l.file}
		if tool := toolOf(l.file); tool != nil {
			step.Command = cmp.Or(commandFor(tool.work, l), step.Command)
			for _, note := range tool.notes {
				if note = path.Join(path.Dir(l.file), note); exists(f.root, note) {
					step.Read = append(step.Read, note)
				}
			}
		}
	case step.Action == Done && len(p.Phases) > 0:
		step.Description = "All tasks are done"
		if tool := toolOf(p.Current.list.file); tool != nil {
			step.Command = commandFor(tool.archive, p.Current.list)
		}
	case step.NeedsPerson:
		file := strings.TrimPrefix(step.Path, f.up)
		step.Description, step.Read = "Correct "+tidyTitle(file)+", so that all the work can be counted", []string{file}
	default:
		step.Description = "No task is open; write the next list"
		if tool := f.toolInUse(); tool != nil {
			step.Command = tool.write
		} else {
			step.Description += " as " + tidyTitle(f.places.live[0])
		}
	}
	for _, file := range step.Read {
		step.paths = append(step.paths, f.up+file)
	}
	return step
}

func commandFor(command string, l *list) string {
	return strings.ReplaceAll(command, "NAME", shellWord(path.Base(path.Dir(l.file))))
}
