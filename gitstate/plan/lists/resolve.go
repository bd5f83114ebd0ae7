package lists

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// Candidates returns the boxes that task, the value of a GSD-Task trailer, may mean. task is LIST/ID, or a bare
// ID, which means the open boxes with that id or else the ticked ones. A title may replace the ID, and other words
// may follow the ID.
func (p *project) Candidates(task string) []plan.Plan {
	found, known := p.resolved[task]
	if known {
		return found
	}
	found = p.search(task)
	if word, id, _ := strings.Cut(task, " "); len(found) == 0 && id != "" && (strings.EqualFold(word, "task") || strings.EqualFold(word, "iteration")) {
		found = p.Candidates(id)
	}
	if word, rest, more := strings.Cut(task, " "); more && len(found) == 0 && strings.ContainsAny(word, "/0123456789") {
		// A bare number may just start a sentence, such as "2 typos fixed". So the words after the number
		// must start the box's title.
		found = slices.DeleteFunc(p.search(word), func(b plan.Plan) bool {
			return plan.Number(word).IsWhole() && !strings.HasPrefix(strings.ToLower(b.Title), strings.ToLower(rest))
		})
	}
	p.resolved[task] = found
	return found
}

func (p *project) search(task string) []plan.Plan {
	// A list's name may be the start of another's, as with kiln and kiln/server, so every list is
	// tried.
	for _, l := range p.lists {
		for _, name := range []string{string(l.name), l.file.Path} {
			if len(task) <= len(name) || !strings.EqualFold(task[:len(name)+1], name+"/") {
				continue
			}
			boxes, id := l.boxes(), task[len(name)+1:]
			if i, found := boxes.Index(id); found {
				return l.plans(boxes, i)
			}
			if found := l.called(id); len(found) > 0 {
				return found
			}
		}
	}
	var open, ticked []plan.Plan
	for _, wantOpen := range []bool{true, false} {
		for _, l := range p.lists {
			if l.isOpen() != wantOpen {
				continue
			}
			for _, found := range l.called(task) {
				if found.Complete {
					ticked = append(ticked, found)
				} else {
					open = append(open, found)
				}
			}
		}
		if len(open) > 0 {
			return append(open, p.tickedInLastList(task, open)...)
		}
		if len(ticked) > 0 {
			break // no need to search the finished lists, which may be many
		}
	}
	return ticked
}

// tickedInLastList returns the ticked boxes with the id task in the list that was worked on last, so that the id
// counts as ambiguous. T1's success is often reported twice, and the repeat must not tick another list's open T1.
func (p *project) tickedInLastList(task string, open []plan.Plan) (ticked []plan.Plan) {
	if len(open) > 1 || !p.mayHaveMovedOn() {
		return nil
	}
	last, err := p.lastMove()
	p.failed(err)
	own := named(p.lists, open[0].ID.Phase)
	for _, l := range last.moved {
		for _, found := range l.called(task) {
			// A ticked box in a finished list does not compete with another list's first step of the same id,
			// unless it is the box that was ticked last.
			wasLast := slices.ContainsFunc(last.Completed, func(done plan.Plan) bool { return done.ID == found.ID })
			if l.name != own.name && found.Complete && (!l.isOver() || wasLast || own.firstStep().Plan.ID != open[0].ID) {
				ticked = append(ticked, found)
			}
		}
	}
	return ticked
}

// called returns the list's open boxes whose id, alias or title is task. If none is open, it returns the first
// such ticked box.
func (l *list) called(task string) []plan.Plan {
	boxes := l.boxes()
	if i, found := boxes.Index(task); found && !boxes.IsDone(i) {
		return l.plans(boxes, i)
	}
	all := boxes.Where(func(i int) bool {
		b := &boxes.Boxes[i]
		return strings.EqualFold(b.ID, task) || strings.EqualFold(b.Stem, task) || b.Alias != "" && strings.EqualFold(b.Alias, task) || strings.EqualFold(b.Title, task)
	})
	if open := slices.DeleteFunc(slices.Clone(all), boxes.IsDone); len(open) > 0 {
		return l.plans(boxes, open...)
	}
	return l.plans(boxes, all[:min(len(all), 1)]...)
}
