package lists

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Candidates takes LIST/ID, or an id alone for the open boxes that have it, or
// else the ticked ones. A title may stand for the id, and other words may follow it.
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
		// A bare number also starts sentences, such as "2 typos fixed".
		found = slices.DeleteFunc(p.search(word), func(box plan.Plan) bool {
			return plan.Number(word).IsWhole() && !strings.HasPrefix(strings.ToLower(box.Title), strings.ToLower(rest))
		})
	}
	p.resolved[task] = found
	return found
}

func (p *project) search(task string) []plan.Plan {
	// One list's name may start another's: kiln, and kiln/server.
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
			return append(open, p.justTicked(task, open)...)
		}
		if len(ticked) > 0 {
			break // the finished lists have no open box, and may be many
		}
	}
	return ticked
}

// justTicked returns the ticked box with the same id in the list that was worked on last.
// That makes the id ambiguous. People and agents often declare a success twice, and the
// second must not tick another list's box.
func (p *project) justTicked(task string, open []plan.Plan) (ticked []plan.Plan) {
	if len(open) > 1 || !p.mayHaveMovedOn() {
		return nil
	}
	last, err := p.lastMove()
	p.failed(err)
	own := p.lists[slices.IndexFunc(p.lists, func(l *list) bool { return l.name == open[0].ID.Phase })]
	for _, l := range last.moved {
		for _, found := range l.called(task) {
			// After a list is finished, the id of the next list's first step means that
			// step.
			isOver := !l.isOpen() || l.isArchived()
			wasLast := slices.ContainsFunc(last.Completed, func(done plan.Plan) bool { return done.ID == found.ID })
			if l.name != own.name && found.Complete && (!isOver || wasLast || own.firstStep().Plan.ID != open[0].ID) {
				ticked = append(ticked, found)
			}
		}
	}
	return ticked
}

// called returns the list's open boxes of an id or a title, or else the ticked ones.
func (l *list) called(task string) []plan.Plan {
	boxes := l.boxes()
	if i, found := boxes.Index(task); found && !boxes.IsDone(i) {
		return l.plans(boxes, i)
	}
	var all []int
	for i := range boxes.Boxes {
		if b := &boxes.Boxes[i]; strings.EqualFold(b.ID, task) || strings.EqualFold(b.Stem, task) || b.Alias != "" && strings.EqualFold(b.Alias, task) || strings.EqualFold(b.Title, task) {
			all = append(all, i)
		}
	}
	if open := slices.DeleteFunc(slices.Clone(all), boxes.IsDone); len(open) > 0 {
		return l.plans(boxes, open...)
	}
	return l.plans(boxes, all[:min(len(all), 1)]...)
}

// Edits ticks in each copy of a list the boxes that are the same tasks there.
func (p *project) Edits(plan.Progress, bool) (edits []plan.Edit) {
	for _, l := range slices.Concat(p.lists, p.putAway) {
		if len(l.unwritten) == 0 || l.tracked != nil {
			continue
		}
		edits = append(edits, plan.Edit{Path: l.path(), Apply: func(content []byte) []byte {
			stored, err := l.read()
			p.failed(err)
			copied := l.parseLike(stored, content)
			return l.kind.Tick(copied, content, stored.OpenIn(copied, l.unwritten))
		}})
	}
	return append(edits, p.trackedEdits()...)
}

// parseLike reads another copy of the list. One that is not text has no boxes.
func (l *list) parseLike(like *box.List, content []byte) *box.List {
	text, _ := textfile.Decode(content)
	if remarked := like.Remarked(text); remarked != nil {
		return remarked
	}
	return l.kind.Parse(text)
}

func (p *project) CompleteOnlyIn(other plan.Source) (complete []plan.Plan) {
	for _, l := range p.lists {
		if !l.isOpen() || other.Root == nil || l.tracked != nil {
			continue
		}
		content, err := fs.ReadFile(other.Root, l.file.Path)
		if err != nil {
			continue
		}
		here := l.boxes()
		there := l.parseLike(here, content)
		complete = append(complete, l.plans(there, box.Compare(here, there).Completed...)...)
	}
	return append(complete, p.trackedOnlyIn(other)...)
}
