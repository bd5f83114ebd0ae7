package markdownlist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

var (
	// taskHeading matches "Task 2: Title", and captures the id, the separator and the title.
	taskHeading = lazyregexp.New(`(?i)^(?:[^\pL\pN]|\[x\])*(?:task|iteration)\s+#?([\pL\pN]+(?:[.-][\pL\pN]+)*?)[*_\x60]*(\s*[:：—–]|[.)](?:\s|$)|\s+-+\s|\s|$)\s*(.*)`)
	// namesTask matches a box such as "- [ ] Task 2", in an overview of the tasks, and captures the id.
	namesTask = lazyregexp.New(`(?i)\] +\W*(?:task|iteration) +#?([\pL\pN]+(?:[.-]\pN+)*)`)
	// saysDone matches a heading or a line that calls its task finished.
	saysDone = lazyregexp.New(`[✅✔✓☑]|\[[xX]\]|\b(?:DONE|COMPLETED)\W*$|(?i:(?:[(\[—–]|\s-)[\s*]*(?:done|completed?)[\s*]*(?:$|[)\]:,]|\s\d))`)
	// statusLine captures the status that a task states, as in "**Status:** blocked".
	statusLine = lazyregexp.New(`(?i)^[\s*_>-]*status[\s*_]*:[\s*_]*(.+)`)
	// criteria matches a heading whose boxes only check the tasks' work, such as "Success criteria".
	criteria = lazyregexp.New(`(?i)criteria|checklist|verif|validat|review|acceptance|definition of done|post[ -]completion|(?:^|\n)(?:overview|context)$`)
)

// A task is a heading such as "### Task 2: Discounts", with the section below the heading.
type task struct {
	markdown.Heading
	id, title string
	// steps are the boxes that belong to the task, as indexes into all the file's boxes.
	steps []int
}

// A headedPlan is a Markdown file whose tasks are headings, such as "### Task 2", as the tools superpowers and
// ralphex write.
type headedPlan struct {
	doc   *markdown.Doc
	boxes *checkbox.List
	tasks []task
	// loose are the indexes of the boxes that belong to no task.
	loose []int
}

// readHeaded parses Markdown whose tasks are headings such as "### Task 2". For any other Markdown the result has
// no tasks.
func readHeaded(text []byte) headedPlan {
	// A plan often quotes a Markdown file that has code fences of its own, so fences may be nested.
	p := headedPlan{doc: markdown.ParseNested(text)}
	if p.tasks = findTasks(p.doc); len(p.tasks) == 0 {
		return p
	}
	p.boxes = checkbox.InDoc(p.doc, text)
	markPutOff(p.boxes)
	for i, b := range p.boxes.Boxes {
		if t := p.taskAt(b.Line); t != nil {
			t.steps = append(t.steps, i)
		} else {
			p.loose = append(p.loose, i)
		}
	}
	p.takeOverview()
	p.dropGroups()
	return p
}

// findTasks returns a task for each heading such as "Task 2", at any level but the title's. The tool superpowers
// does the same.
func findTasks(doc *markdown.Doc) (tasks []task) {
	commented, seen, hasNumber := checkbox.Commented(doc), map[string]bool{}, false
	for _, h := range doc.Headings {
		if commented[h.Line] {
			continue
		}
		t, isTask := asTask(h, seen)
		if last := len(tasks) - 1; last >= 0 && tasks[last].End > h.Line && (isTask || tasks[last].endsAt(h)) {
			tasks[last].End = h.Line
		}
		if isTask {
			t.End = len(doc.Lines)
			tasks = append(tasks, t)
			seen[t.id] = true
			hasNumber = hasNumber || isNumbered(t.id)
		}
	}
	if !hasNumber {
		return nil
	}
	return tasks
}

// isNumbered reports whether an id looks like 2, 2.1, 2a, T2 or B.
func isNumbered(id string) bool {
	return strings.ContainsAny(id, "0123456789") || len(id) == 1 && id == strings.ToUpper(id)
}

func asTask(h markdown.Heading, seen map[string]bool) (task, bool) {
	match := taskHeading().FindStringSubmatch(h.Text)
	if match == nil || h.Level == 1 {
		return task{}, false
	}
	id, separator, title := match[1], strings.TrimSpace(match[2]), match[3]
	t := task{Heading: h, id: id, title: cmp.Or(plan.TidyTitle(title), "Task "+id)}
	if !isNumbered(id) {
		return t, h.Level == 3 && separator == ":" && title != "" // the tool ralphex accepts any word as an id
	}
	// A second heading with a task's id and no separator, such as "Task 2 results", is no
	// new task.
	return t, separator != "" || title == "" || !seen[id]
}

// endsAt reports whether h ends the task's section. "### Notes" after "### Task 2" does not, as in the tool
// ralphex. "### Future work" does, so that completing the task does not tick the future work's boxes.
func (t task) endsAt(h markdown.Heading) bool {
	if h.Level != t.Level {
		return h.Level < t.Level
	}
	optional, putOff := checkbox.HeadingSays(h.Text)
	return h.Level == 2 || optional || putOff != ""
}

func (p *headedPlan) taskAt(line int) *task {
	next, _ := slices.BinarySearchFunc(p.tasks, line+1, func(t task, line int) int { return t.Line - line })
	if next == 0 || p.tasks[next-1].End <= line {
		return nil
	}
	return &p.tasks[next-1]
}

// takeOverview handles an overview with boxes such as "- [ ] Task 2". If task 2's own section has no box, the
// overview's box becomes its only step; otherwise that box is ignored.
func (p *headedPlan) takeOverview() {
	byID := map[string]*task{}
	for i := range slices.Backward(p.tasks) {
		byID[strings.ToLower(p.tasks[i].id)] = &p.tasks[i]
	}
	p.loose = slices.DeleteFunc(p.loose, func(i int) bool {
		t := byID[plan.FirstGroup(namesTask().FindStringSubmatch(p.doc.Lines[p.boxes.Boxes[i].Line].Text))]
		if t != nil && len(t.steps) == 0 {
			t.steps = []int{i}
		}
		return t != nil
	})
}

// dropGroups removes each task that has no steps and only groups subtasks, as "Task 2" above "Task
// 2.1" does.
func (p *headedPlan) dropGroups() {
	var kept []task
	for i, t := range p.tasks {
		groups := i+1 < len(p.tasks) && p.tasks[i+1].Line == t.End && p.tasks[i+1].Level > t.Level && strings.HasPrefix(p.tasks[i+1].id, t.id)
		if !groups || len(t.steps) > 0 {
			kept = append(kept, t)
		}
	}
	p.tasks = kept
}

func (p *headedPlan) openSteps(t task) []int { return seq.Filter(t.steps, p.boxes.IsOpen) }

func (p *headedPlan) isDone(t task) bool {
	return slices.ContainsFunc(t.steps, p.boxes.IsDone) && len(p.openSteps(t)) == 0
}

// list returns a List in which each task heading is one box, ticked if the task's steps are.
func (p *headedPlan) list() *checkbox.List {
	boxes, copies := make([]checkbox.Box, len(p.tasks)), p.boxes.Copies()
	above := headingsAbove{rest: p.doc.Headings}
	for i, t := range p.tasks {
		lines, headings := p.doc.Text(t.Line, t.End), above.at(t.Heading)
		optional, byHeading := judgeHeadings(headings, "")
		boxes[i] = checkbox.Box{
			ID: t.id, OwnID: true, Title: t.title, Headings: headings, Line: t.Line, Parent: checkbox.None, Optional: optional,
			Section: strings.TrimRight(strings.Join(lines, "\n"), "\n -"), Person: cmp.Or(p.whyPerson(t, copies), byHeading),
		}
	}
	list := checkbox.New(boxes, func(i int) bool { return p.isDone(p.tasks[i]) })
	list.Unknown = p.boxes.Unknown
	list.Headed = true
	list.Doubt = p.doubt()
	list.TickedSteps, _ = p.boxes.Count()
	return list
}

// headingsAbove tracks the headings that each task stands under, except the document's title.
type headingsAbove struct{ rest, open []markdown.Heading }

// at returns the headings above a task, one on a line. Call it for the tasks in the order of the
// file.
func (a *headingsAbove) at(task markdown.Heading) string {
	for ; a.rest[0].Line < task.Line; a.rest = a.rest[1:] {
		a.open = append(a.open, a.rest[0])
	}
	a.open = slices.DeleteFunc(a.open, func(h markdown.Heading) bool { return h.Level == 1 || h.End <= task.Line })
	return strings.Join(seq.Map(a.open, func(h markdown.Heading) string { return h.Text }), "\n")
}

// whyPerson returns why a task needs a person, or "". If only some of the open steps are for a
// person, the task still goes to an agent.
func (p *headedPlan) whyPerson(t task, copies map[int]int) string {
	status := p.statusOf(t)
	if why := cmp.Or(checkbox.WhyPerson(t.title), checkbox.WhyPerson(t.Text), checkbox.WhyPerson(status)); why != "" {
		return why
	}
	if !p.isDone(t) && (saysDone().MatchString(t.Text) || saysDone().MatchString("("+status)) {
		return "it is called done, but not ticked; tick it, or take that word out"
	}
	if slices.ContainsFunc(p.doc.Lines[t.Line:t.End], func(l markdown.Line) bool { return !l.Literal && checkbox.IsConflictMarker(l.Text) }) {
		return "it stands in a merge conflict"
	}
	why := ""
	for _, i := range p.openSteps(t) {
		switch _, isCopied := copies[i]; {
		case isCopied:
			why = "an open step of it has a ticked copy"
		case p.boxes.Boxes[i].Person == "":
			return ""
		default:
			why = "only steps for a person are left, and of the last " + p.boxes.Boxes[i].Person
		}
	}
	return why
}

// statusOf returns the status that a task states. It looks only above the first step,
// since the steps may mention statuses of the product.
func (p *headedPlan) statusOf(t task) string {
	const nearTop = 4
	for _, line := range p.doc.Lines[t.Body:min(t.End, t.Body+nearTop)] {
		if offset, _ := checkbox.Cut(line.Text, " xX"); offset >= 0 || line.Literal {
			break
		}
		if match := statusLine().FindStringSubmatch(line.Text); match != nil {
			return match[1]
		}
	}
	return ""
}

// doubt warns of uncounted work: a task's heading inside a code fence, or an open box that belongs to no task. An
// open acceptance criterion blocks nothing, and is reported only once all tasks are done.
func (p *headedPlan) doubt() plan.Doubt {
	if line, found := p.fencedTask(); found {
		return plan.Doubt{Place: plan.Place{Line: line + 1}, HidesWork: true, Message: "this task is not counted, since it lies in a code fence; close the fence above it"}
	}
	var mention plan.Doubt
	for _, i := range p.loose {
		b := &p.boxes.Boxes[i]
		_, headings, _ := strings.Cut(b.Headings, "\n") // the document's title is skipped, since it may have any word
		switch {
		case !p.boxes.IsOpen(i):
		case b.Person == "" && !criteria().MatchString(cmp.Or(headings, b.Headings)):
			return plan.Doubt{Place: plan.Place{Line: b.Line + 1}, HidesWork: true, Message: "this open box is not counted, since it is below no task's heading; move it there, or tick it"}
		case mention.Line == 0:
			mention = plan.Doubt{Place: plan.Place{Line: b.Line + 1}, Message: "the tasks are done, but this box outside them is open; check it, and tick it"}
		}
	}
	if slices.ContainsFunc(p.tasks, func(t task) bool { return !p.isDone(t) }) {
		return plan.Doubt{}
	}
	return mention
}

// fencedTask finds a task's heading that is hidden by a code fence which was never closed. Unlike a quoted
// example, it has the next unused number, as "Task 3" inside the section of Task 2.
func (p *headedPlan) fencedTask() (line int, found bool) {
	ids := map[string]bool{}
	for _, t := range p.tasks {
		ids[t.id] = true
	}
	for _, t := range p.tasks {
		number, err := strconv.Atoi(t.id)
		if err != nil {
			continue // the next id after one such as 2a cannot be guessed
		}
		if ids[strconv.Itoa(number+1)] {
			continue
		}
		next := fmt.Sprintf("%s Task %d:", strings.Repeat("#", t.Level), number+1)
		if i := slices.IndexFunc(p.doc.Lines[t.Line:t.End], func(l markdown.Line) bool { return l.Literal && strings.HasPrefix(l.Text, next) }); i >= 0 {
			return t.Line + i, true
		}
	}
	return 0, false
}
