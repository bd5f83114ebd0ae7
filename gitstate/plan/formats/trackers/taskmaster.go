package trackers

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// taskmaster describes Taskmaster's tasks.json. Its rules follow that tool's find-next-task.js and
// task-status.js.
var taskmaster = &oneFile{
	home: ".taskmaster", start: "task-master parse-prd", listName: defaultTag, parse: parseTags,
	names:  plan.Globs{"tasks.json"},
	places: plan.Globs{".taskmaster/tasks/tasks.json"},
	// Older versions kept the file in tasks/. Other tools use that name too, so the file is read there
	// only if the settings name it.
	strays: plan.Globs{"tasks/tasks.json", "*/.taskmaster/tasks/tasks.json", "*/*/.taskmaster/tasks/tasks.json"},
}

// defaultTag is the name of Taskmaster's default task list; Taskmaster calls its lists tags. It also names the
// only list in a file from before there were tags.
const defaultTag = "master"

var (
	taskmasterStates = map[string]state{
		"": ready, "pending": ready, "in-progress": ready, "review": needsPerson, "deferred": needsPerson, "blocked": needsPerson,
		"done": done, "completed": done, "cancelled": dropped,
	}
	// Any other priority counts as medium, which is 0.
	taskmasterPriorities = map[string]float64{"critical": -2, "high": -1, "low": 1}
)

func parseTags(file string, text []byte) ([]*sheet, *fault) {
	isOwn := strings.Contains(strings.ToLower(file), ".taskmaster/")
	if !isOwn && (bytes.Contains(text, []byte(`"passes"`)) || !bytes.Contains(text, []byte(`"tasks"`))) {
		return nil, nil
	}
	doc, err := jsondoc.Parse(text)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return nil, &fault{syntax.Line, "it is not valid JSON (" + syntax.Cause + "); correct it"}
	}
	var sheets []*sheet
	for _, member := range doc.Root.Members() {
		switch tasks := member.Get("tasks"); {
		case member.Name == "tasks" && member.IsArray():
			sheets = append(sheets, tagSheet(file, defaultTag, member))
		case tasks.IsArray() && member.Name != "":
			sheets = append(sheets, tagSheet(file, member.Name, tasks))
		case tasks != nil:
			return nil, &fault{tasks.Line(), `Taskmaster keeps an array in "tasks"; correct it`}
		}
	}
	if len(sheets) == 0 {
		return nil, &fault{1, `Taskmaster keeps an array in "tasks", and there is none; correct it`}
	}
	return sheets, nil
}

func tagSheet(file, tag string, tasks *jsondoc.Value) *sheet {
	s := &sheet{
		Tracked:  lists.Tracked{Name: tag, Path: file, Done: "done", PointedAt: currentTag(file, tag)},
		statuses: []string{"pending", "in-progress", "review", "deferred", "cancelled", "done"},
		tasks:    make([]*task, 0, len(tasks.Members())),
	}
	var written []*jsondoc.Value
	s.Text = func(i int) (string, error) { return textOf(written[i], s.tasks[i].isSubtask), nil }
	add := func(t *task, v *jsondoc.Value) {
		s.tasks = append(s.tasks, t)
		written = append(written, v)
	}
	for _, v := range tasks.Members() {
		parent, subtasks := taskOf(v, "", 0)
		if parent.id == "" {
			s.hiddenWork(file, v.Line(), `this task is not counted; give it an "id"`)
			continue
		}
		own := parent.order
		// The subtasks of a task that is in progress come first, even if the task's dependencies are not
		// met.
		isBegun := strings.EqualFold(parent.status, "in-progress") && len(subtasks) > 0
		if isBegun {
			parent.needs = nil
		}
		parent.order = []float64{1, own[0], own[1], own[2]}
		add(parent, v)
		for _, v := range subtasks {
			switch sub, _ := taskOf(v, parent.id, own[0]); {
			case sub.id != "" && isBegun:
				sub.order = []float64{0, sub.order[0], sub.order[1], own[2], sub.order[2]}
				add(sub, v)
			case sub.id != "":
				sub.order = slices.Concat(parent.order, sub.order)
				add(sub, v)
			case parent.isOpen():
				s.hiddenWork(file, v.Line(), `this subtask is not counted; give it an "id"`)
			}
		}
	}
	return s
}

// taskOf reads a task, or a subtask of parent. Its sort key is its priority, then how many dependencies it has,
// then its id. A subtask with no priority has its parent's.
func taskOf(v *jsondoc.Value, parent string, priority float64) (t *task, subtasks []*jsondoc.Value) {
	t = &task{isSubtask: parent != ""}
	v.Visit(func(m jsondoc.Value) {
		switch from, to := m.Span(); m.Name {
		case "id":
			t.id = idOf(&m)
			if t.line == 0 { // no "status" seen yet: if there is none, a tick inserts it after the id
				t.line, t.value = m.Line(), span{to, to, `, "status": "`, `"`}
			}
		case "status":
			t.status, t.line = m.Text(), m.Line()
			t.value = span{from, to, `"`, `"`}
		case "title":
			t.title = plan.TidyTitle(m.Text())
		case "priority":
			if word := m.Text(); word != "" {
				priority = taskmasterPriorities[strings.ToLower(word)]
			}
		case "dependencies":
			needs := m
			t.needs, t.needsLine = nil, m.Line()
			needs.Visit(func(need jsondoc.Value) { t.needs = append(t.needs, idOf(&need)) })
		case "subtasks":
			all := m
			subtasks = all.Members()
		}
	})
	t.state = taskmasterStates[lower(t.status)]
	if t.state == ready {
		t.person = checkbox.WhyPerson(t.title)
	}
	own := t.id
	if t.isSubtask && own != "" {
		own = own[strings.LastIndex(own, ".")+1:]
		t.id = parent + "." + own
	}
	for i, need := range t.needs {
		if t.isSubtask && !strings.Contains(need, ".") {
			t.needs[i] = parent + "." + need
		}
	}
	number, _ := strconv.ParseUint(own, 10, 32) // ids that are no numbers stay in the order of the file
	t.order = []float64{priority, float64(len(t.needs)), float64(number)}
	return t, subtasks
}

// idOf returns an id as JavaScript would print it: the number 2.0 is "2", and the string "2.0"
// stays "2.0".
func idOf(v *jsondoc.Value) string {
	if from, to := v.Span(); to-from == len(v.Text()) {
		return strings.TrimSuffix(v.Text(), ".0")
	}
	return v.Text()
}

// textOf returns a task's description for an agent. For a subtask it adds the description of the
// parent.
func textOf(v *jsondoc.Value, isSubtask bool) string {
	var parts []string
	for _, key := range []string{"title", "description", "details", "testStrategy"} {
		if text := strings.TrimSpace(v.Get(key).Text()); text != "" {
			parts = append(parts, key+": "+text)
		}
	}
	if isSubtask {
		parts = append(parts, "", "It is one part of this task:", textOf(v.Parent().Parent(), false))
	}
	return strings.Join(parts, "\n")
}

// currentTag returns a function that gives the path of Taskmaster's state.json if that file makes this tag (task
// list) current, or else "".
func currentTag(file, tag string) func(*plan.Checkout) string {
	return func(checkout *plan.Checkout) string {
		stateFile := path.Join(path.Dir(file), "../state.json")
		// A file that cannot be read names no tag.
		state, _, _, _ := lists.ReadJSON[struct{ CurrentTag string }](checkout.Files, stateFile)
		if state.CurrentTag != tag {
			return ""
		}
		return stateFile
	}
}
