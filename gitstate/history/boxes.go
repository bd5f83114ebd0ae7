package history

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// InFull returns the trailers with each box's id written out, as "TODO/T1" for "T1". If several boxes could be
// "T1", one that the commit ticked or archived wins. If the commit renumbered the boxes, "T1" means the box that
// had that id before, since that is what the author saw.
func (t Trailers) InFull(diff plan.Diff, tree *plan.Tree) Trailers {
	full := slices.Clone(t)
	archivedOpen := seq.Filter(diff.Removed, func(p plan.Plan) bool { return !p.Complete && tree.Phase(p.ID.Phase).Written() == 0 })
	touched := slices.Concat(diff.Completed, archivedOpen)
	for i, d := range full {
		task, _ := d.Task()
		// "GSD-Task: Fix: the parser" may name a box by a title that has a colon in it.
		if whole := d.TaskID + ": " + d.TaskText; d.TaskText != "" && isTitleOfBox(whole, diff.Completed, tree) {
			task, full[i].TaskText = whole, ""
		}
		if j := slices.IndexFunc(touched, func(p plan.Plan) bool { return p.IsCalled(task) }); j >= 0 {
			full[i].TaskID = touched[j].ID.String()
		} else if p, ok := tree.Find(task); ok {
			full[i].TaskID = p.ID.String()
			if now, renumbered := diff.Renumbered[p.ID]; renumbered && !strings.EqualFold(task, p.Title) {
				full[i].TaskID = now.String()
			}
		}
	}
	return full
}

func isTitleOfBox(title string, ticked []plan.Plan, tree *plan.Tree) bool {
	has := func(p plan.Plan) bool { return strings.EqualFold(p.Title, title) }
	return slices.ContainsFunc(ticked, has) || slices.ContainsFunc(tree.Candidates(title), has)
}

func (t Trailers) names(p plan.Plan) bool {
	return slices.ContainsFunc(t, func(d Declaration) bool { return d.TaskID == p.ID.String() })
}

// shareRows joins neighbouring events that tick boxes of the same task list into one event, so that they get one
// row.
func shareRows(completions []Event) (shared []Event) {
	for _, e := range completions {
		last := len(shared) - 1
		if last >= 0 && e.boxes != nil && shared[last].boxes != nil && shared[last].boxes[0].ID.Phase == e.boxes[0].ID.Phase {
			shared[last].boxes = append(shared[last].boxes, e.boxes...)
		} else {
			shared = append(shared, e)
		}
	}
	for i, e := range shared {
		if len(e.boxes) > 1 || e.Outcome == "" {
			shared[i] = e.withBoxes(e.boxes)
		}
	}
	return shared
}

// withBoxes returns the event of completing some boxes of one list, whose row reads "TODO/T1 and
// 2 more: T2, T3".
func (e Event) withBoxes(boxes []plan.Plan) Event {
	task := boxes[0].Task()
	if others := boxes[1:]; len(others) > 0 {
		ids := plan.IDs(others[:min(len(others), maxTask)])
		task = fmt.Sprintf("%s and %d more: %s", boxes[0].ID, len(others), strings.ReplaceAll(strings.Join(ids, ", "), string(boxes[0].ID.Phase)+"/", ""))
	}
	return Event{Row: NewRow(e.Time, Success, task), boxes: boxes}
}

// Tasks returns the ids that a row names, and how many tasks the row stands for. A row such as
// "TODO/T1 and 40 more: T2, T3…" has room for only the first few ids.
func (r Row) Tasks() (ids []string, count int) {
	label, others, _ := strings.Cut(r.Task, ": ")
	first, rest, _ := strings.Cut(label, " and ")
	if !strings.Contains(first, "/") {
		return []string{label}, 1
	}
	more, err := strconv.Atoi(strings.TrimSuffix(rest, " more"))
	if err != nil {
		return []string{label}, 1
	}
	ids = []string{first}
	for id := range strings.SplitSeq(others, ", ") {
		if !strings.HasSuffix(id, "…") {
			ids = append(ids, listOf(first)+id)
		}
	}
	return ids, 1 + more
}

// listOf returns the start of a box's id that names its list: "TODO/" for "TODO/T1".
func listOf(id string) string { return id[:strings.LastIndex(id, "/")+1] }

// A boxTally is the boxes that SUCCESS rows record already. A merge or a squash ticks boxes for which the merged
// branch has rows, and those boxes must not get a second row.
type boxTally struct {
	named map[string]bool
	// unnamed counts, for each task list, the boxes that a row such as "TODO/T1 and 40 more: T2, T3…" has no room
	// to name.
	unnamed map[string]int
}

func tallyBoxes(rows []Row) boxTally {
	tally := boxTally{map[string]bool{}, map[string]int{}}
	for _, row := range rows {
		if row.Outcome != Success {
			continue
		}
		ids, count := row.Tasks()
		for _, id := range ids {
			tally.named[id] = true
		}
		tally.unnamed[listOf(ids[0])] += count - len(ids)
	}
	return tally
}

// withoutRecorded returns an event without the boxes that have a row already, and reports whether
// any box is left.
func (t boxTally) withoutRecorded(e Event) (Event, bool) {
	if len(t.named) == 0 {
		return e, true
	}
	left := slices.DeleteFunc(slices.Clone(e.boxes), func(p plan.Plan) bool { return t.named[p.ID.String()] })
	list := listOf(e.boxes[0].ID.String())
	counted := min(len(left), t.unnamed[list])
	t.unnamed[list] -= counted
	left = left[counted:]
	switch len(left) {
	case 0:
		return e, false
	case len(e.boxes):
		return e, true
	}
	return e.withBoxes(left), true
}
