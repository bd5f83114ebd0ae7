package lists

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

func (p *project) Locate(from plan.Hints) plan.Progress {
	progress := plan.Progress{Doubts: append(p.trackedDoubts(), p.foreignDoubts()...)}
	var open []*list
	for _, l := range p.lists {
		phase := l.phase()
		phase.State = plan.Complete
		phase.Cause = plan.Place{Path: phase.Path}
		phase.Reason = fmt.Sprintf("%d of its %d boxes are ticked", l.Done, l.Total)
		if l.hasTasks() {
			phase.Reason = fmt.Sprintf("%d of its %d tasks are done", l.Done, l.Total)
		}
		switch {
		case l.isOpen():
			phase.State = plan.Open
			open = append(open, l)
		case l.Total == 0 && (l.tracked == nil || l.Doubt.Unread):
			phase.State, phase.Reason = plan.Unplanned, "it has no box"
		}
		if doubt, ok := l.doubt(); ok {
			progress.Doubts = append(progress.Doubts, doubt)
		}
		progress.Phases = append(progress.Phases, phase)
	}
	if len(open) == 0 {
		return p.conclude(progress)
	}

	order := p.orderOf(open, from)
	for i, l := range p.lists {
		if why := order.leftBehind[l]; why != "" {
			progress.Phases[i].LeftBehind, progress.Phases[i].Reason = true, progress.Phases[i].Reason+", and "+why
		}
	}
	current, step := firstStep(order, progress.Phases)
	progress.Current, _ = progress.Phases.Find(current.name)
	if len(open) > 1 && !step.NeedsPerson && current == order.lists[0] {
		step.Reason = strings.TrimSuffix(step.Reason, ".") + fmt.Sprintf(", which of the %d open lists %s.", len(open), order.why)
	}
	progress.Next = p.describe(current, step, from)
	for _, l := range order.lists {
		if from.Whole && order.leftBehind[l] != "" {
			progress.LeftBehind = append(progress.LeftBehind, l.firstStep().Plan)
		}
	}
	return progress
}

// firstStep chooses the next step and its list from each open list's first step, preferring a step that an agent
// can do.
func firstStep(order order, phases plan.Phases) (current *list, best plan.Step) {
	for _, l := range order.lists {
		phase, _ := phases.Find(l.name)
		if current != nil && (phase.LeftBehind || urgency(best) == 0 || order.isPointedAt) {
			break
		}
		if step := leftBehind(l.firstStep(), phase); current == nil || urgency(step) < urgency(best) {
			current, best = l, step
		}
	}
	return current, best
}

func (l *list) firstStep() plan.Step {
	steps := l.steps(nil)
	if len(steps) == 0 {
		return plan.Step{Action: plan.Execute, Phase: l.name} // the file could not be read again, and that error has been reported
	}
	return steps[0]
}

// leftBehind marks a step as needing a person if work has moved on from the step's list.
func leftBehind(step plan.Step, phase plan.Phase) plan.Step {
	if phase.LeftBehind && !step.NeedsPerson {
		step.NeedsPerson, step.LeftBehind = true, true
		step.Reason = fmt.Sprintf("The list %s is left behind: %s. Take it up with `gsd-state run --only %s` or a tick, or archive it.",
			phase.Number, phase.Reason, shell.Word(string(phase.Number)))
	}
	return step
}

// conclude sets the next step and the current phase of a project with no open box, and adds doubts about uncounted
// work.
func (p *project) conclude(progress plan.Progress) plan.Progress {
	if len(progress.Phases) > 0 {
		progress.Current = progress.Phases[len(progress.Phases)-1]
	}
	progress.Doubts = append(progress.Doubts, p.strayDoubts()...)
	if next, ok := plan.WorkMayBeLeft(progress.Doubts); ok {
		file := p.source.FromTop(next.Path)
		next.Description = "Correct " + plan.TidyTitle(file) + ", so that all the work can be counted"
		if foreignOwner(file) != "" && !p.isTrackerFile(file) {
			next.Description = "Take " + plan.TidyTitle(file) + " out of `tasks` in .gsd-state.yml, and name a list that gsd-state reads"
		}
		progress.Next = p.withFiles(next, file)
		return progress
	}
	progress.Next = p.withFiles(p.lastStep())
	progress.Doubts = append(progress.Doubts, p.specDoubts()...)
	return progress
}

func (p *project) lastStep() plan.Step {
	if len(p.lists) > 0 {
		last := p.lists[len(p.lists)-1]
		reason := "Every box is ticked."
		if slices.ContainsFunc(p.lists, (*list).hasTasks) {
			reason = "Every task is done."
		}
		return plan.Step{Action: plan.Done, Reason: reason, Description: "All tasks are done", Command: last.command(p.commandsOf(last.tool()).Archive, plan.ID{})}
	}
	step := plan.Step{Action: plan.Write, Reason: "There is no task list yet.", Description: "No task is open; write the next list"}
	if p.hasArchive() {
		step.Action, step.Reason = plan.Done, "Every list is archived."
	}
	tools, err := inUse(p.source.Root, p.tools)
	p.failed(err)
	if len(tools) == 0 {
		step.Description += " as " + plan.TidyTitle(p.places.live[0])
	} else {
		step.Command = p.commandsOf(tools[0]).Write
	}
	return step
}

// OutOfScope returns the archived lists, and a phase for each tracker's archived tasks.
func (p *project) OutOfScope(plan.Progress) plan.Phases {
	lists, err := p.listsAt(p.find(p.places.archive, nil))
	p.failed(err)
	phases := seq.Map(lists, (*list).phase)
	for _, l := range p.tracked {
		boxes := l.tracked.Boxes
		if plans := l.plans(boxes, boxes.Where(func(i int) bool { return boxes.Boxes[i].Archived })...); len(plans) > 0 {
			phases = append(phases, plan.Phase{Number: l.name + "-completed", Path: plans[0].Dir, Plans: plans})
		}
	}
	for i := range phases {
		phases[i].State = plan.Archived
		phases[i].Reason = "it lies in an archive"
		phases[i].Cause = plan.Place{Path: phases[i].Path}
	}
	return phases
}
