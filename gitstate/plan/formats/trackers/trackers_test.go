package trackers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/markdownlist"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats/ralph"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/gitstate/plan/plantest"
)

const (
	sprintFile = "_bmad-output/implementation-artifacts/sprint-status.yaml"
	tasksFile  = ".taskmaster/tasks/tasks.json"
)

func newFormat(cache *plan.Cache) plan.Format {
	return lists.New(cache, All(cache), markdownlist.Kind, ralph.Kind)
}

// cards numbers its tasks from 1. Each is a status, and any more lines of frontmatter.
func cards(statuses string, tasks ...string) plantest.Files {
	files := plantest.Files{"backlog/config.yml": "project_name: Shop\nstatuses: [" + statuses + "]\n"}
	for i, task := range tasks {
		files[cardAt("tasks", i+1)] = cardText(i+1, task)
	}
	return files
}

const usual = "To Do, In Progress, Done"

func cardAt(dir string, n int) string { return fmt.Sprintf("backlog/%s/task-%d - Part.md", dir, n) }

func cardText(n int, status string) string {
	return fmt.Sprintf("---\nid: TASK-%d\ntitle: verb%[1]d noun%[1]d\nstatus: %s\n---\n\n- [ ] #1 It works\n", n, status)
}

func sprint(lines ...string) plantest.Files {
	return plantest.Files{sprintFile: "development_status:\n  " + strings.Join(lines, "\n  ") + "\n"}
}

// tag has a task on each line, from the second.
func tag(tasks ...string) plantest.Files {
	return plantest.Files{tasksFile: `{"master": {"tasks": [` + "\n{" + strings.Join(tasks, "},\n{") + "}\n]}}\n"}
}

func TestConforms(t *testing.T) {
	pick := func(task plantest.Task, open, done string) string {
		return map[bool]string{false: open, true: done}[task.Done]
	}
	for name, write := range map[string]func([]plantest.Task) plantest.Files{
		"Backlog.md": func(tasks []plantest.Task) plantest.Files {
			files := cards(usual)
			for _, task := range tasks {
				files[cardAt("tasks", task.Number)] = cardText(task.Number, pick(task, "To Do", "Done"))
			}
			return files
		},
		"BMAD": func(tasks []plantest.Task) plantest.Files {
			lines := []string{"epic-1: in-progress"}
			for _, task := range tasks {
				lines = append(lines, fmt.Sprintf("1-%d-verb%[1]d-noun%[1]d: %s  # a note", task.Number, pick(task, "backlog", "done")))
			}
			return sprint(lines...)
		},
		"Taskmaster": func(tasks []plantest.Task) plantest.Files {
			var all []string
			for _, task := range tasks {
				all = append(all, fmt.Sprintf(`"id": %d, "title": %q, "status": %q`, task.Number, task.Title(), pick(task, "pending", "done")))
			}
			return tag(all...)
		},
	} {
		t.Run(name, func(t *testing.T) { plantest.Run(t, plantest.Subject{New: newFormat, Write: write}) })
	}
}

// answer gives the count, the steps with a ! for a person's, and the lines of the doubts.
func answer(t *testing.T, source plan.Source) string {
	tree := plantest.Read(t, newFormat(&plan.Cache{}), source)
	p := tree.Progress(plan.Hints{Whole: true})
	words := []string{fmt.Sprintf("%d/%d", p.Completed, p.Total)}
	if p.Next.Action != plan.Execute {
		words = append(words, string(p.Next.Action))
	}
	for _, step := range tree.Steps(p, nil) {
		if step.Action == plan.Execute {
			words = append(words, step.Plan.ID.Short()+map[bool]string{true: "!"}[step.NeedsPerson])
		}
	}
	for _, doubt := range p.Doubts {
		words = append(words, fmt.Sprint("?", doubt.Line))
	}
	return strings.Join(words, " ")
}

func TestAnswers(t *testing.T) {
	type files = plantest.Files
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"begun, ordinal, priority, id":   {cards(usual, "To Do", "To Do\npriority: High", "To Do\nordinal: 5", "in progress", "To Do"), "0/5 TASK-4 TASK-3 TASK-2 TASK-1 TASK-5"},
		"ids as people write them":       {cards(usual, "To Do\ndependencies: [task-02, 3]", "done", "To Do"), "1/3 TASK-3"},
		"the last status completes":      {cards("Open, Done, Shipped", "Shipped", "Done", "Open"), "1/3 TASK-3 TASK-2!"},
		"columns behind the last":        {cards("To Do, Done, Won't Do, Blocked", "Done", "Won't Do", "Blocked"), "1/2 TASK-3!"},
		"any column behind Done":         {cards("To Do, Done, Wishes", "Done", "Wishes"), "1/2 TASK-2!"},
		"a last column of its own":       {cards("Todo, Building, Review", "Review", "Building"), "1/2 TASK-2"},
		"a column after the work":        {cards("To Do, Doing, Merged, Live, Cancelled", "Live", "Merged"), "1/2 TASK-2!"},
		"a status that the config lacks": {cards(usual, "Completed", "To Do\ndependencies: [TASK-1]"), "0/2 TASK-1! ?4"},
		"a missing dependency":           {cards(usual, "To Do\ndependencies: [TASK-9]"), "0/1 TASK-1! ?5"},
		"a cycle":                        {cards(usual, "To Do\ndependencies: [TASK-2]", "To Do\ndependencies: [TASK-1]", "To Do"), "0/3 TASK-3 TASK-1! TASK-2! ?5"},
		"parts before their whole":       {cards(usual, "To Do", "To Do\nparent_task_id: task-1"), "0/2 TASK-2"},
		"a part that needs its whole":    {cards(usual, "To Do", "To Do\nparent_task_id: task-1\ndependencies: [task-1]"), "0/2 TASK-1"},
		"an archived dependency":         {cards(usual, "To Do\ndependencies: [TASK-2]").With(files{cardAt("completed", 2): cardText(2, "Old")}), "0/1 TASK-1"},
		"all archived":                   {cards(usual).With(files{cardAt("completed", 1): cardText(1, "Done"), "backlog/tasks/readme.md": "- [ ] No task\n"}), "0/0 done"},
		"no task yet":                    {cards(usual), "0/0 plan"},
		"an assignee":                    {cards(usual, "Done\nassignee: @kim"), "1/1 done"},
		"a conflict":                     {cards(usual, "Done\n=======\nstatus: To Do"), "0/1 TASK-1! ?4 ?4"},
		"no frontmatter":                 {cards(usual, "Done").With(files{cardAt("tasks", 2): "# Part\n"}), "1/1 plan ?1"},
		"a folder of tasks":              {cards(usual, "Done").With(files{cardAt("tasks/epic", 2): cardText(2, "To Do")}), "1/1 plan ?0"},
		"a folder of its own":            {files{rootConfig: "project_name: A\nbacklog_directory: docs/work\n", "docs/work/tasks/task-1 - A.md": cardText(1, "To Do")}, "0/1 TASK-1"},

		"begun, ready, backlog": {sprint("1-1-a: backlog", "1-2-b: drafted", "2-1-c: contexted"), "0/3 2-1-c"},
		"by number":             {sprint("1-10-a: backlog", "1-2b-b: backlog", "1-2a-c: 'backlog'"), "0/3 1-2a-c"},
		"review":                {sprint("1-1-a: review", "1-2-b: backlog"), "0/2 1-2-b 1-1-a!"},
		"epics are no stories":  {sprint("epic-1: in-progress", "1-1-a: done", "epic-1-retrospective: optional"), "1/1 done"},
		"an epic with no story": {sprint("1-1-a: done", "epic-2: backlog"), "1/1 plan ?3"},
		"an odd key":            {sprint("1-1-a: done", "spike-a: backlog", "spike-b: done"), "1/1 plan ?3"},
		"an odd status":         {sprint("1-1-a: done", "1-2-b: shipped"), "1/2 1-2-b! ?3"},
		"no status":             {sprint("1-1-a: done", "1-2-b:"), "1/1 plan ?3"},
		"not YAML":              {sprint("1-1-a: done", "1-2-b: a: b"), "0/0 plan ?3"},
		"an older copy":         {sprint("1-1-a: backlog").With(files{"docs/sprint-status.yaml": "development_status:\n  1-1-a: backlog\n"}), "0/1 1-1-a"},

		"priority, dependencies, id": {tag(`"id": 1, "status": "done"`, `"id": 2, "dependencies": [1]`, `"id": 10`, `"id": 4, "priority": "high"`, `"id": 5`), "1/5 4 5 10 2"},
		"subtasks of a begun task":   {tag(`"id": 1, "priority": "high"`, `"id": 2, "status": "in-progress", "subtasks": [{"id": 1, "dependencies": [2]}, {"id": "2.2"}]`), "0/4 2.2 1"},
		"a parent's dependencies":    {tag(`"id": 1, "dependencies": ["2"], "subtasks": [{"id": 1}]`, `"id": 2`), "0/3 2"},
		"a parent speaks for them":   {tag(`"id": 1, "status": "done", "subtasks": [{"id": 1}]`, `"id": 2, "status": "cancelled", "subtasks": [{"id": 1, "status": "done"}]`), "2/2 done"},
		"a deferred parent":          {tag(`"id": 1, "status": "deferred", "subtasks": [{"id": 1}]`), "0/2 1!"},
		"a cancelled dependency":     {tag(`"id": 1, "status": "cancelled"`, `"id": 2, "dependencies": [1]`), "0/1 2! ?3"},
		"a cycle through a parent":   {tag(`"id": 1, "subtasks": [{"id": 1, "dependencies": ["2.1"]}]`, `"id": 2, "dependencies": [1], "subtasks": [{"id": 1}]`), "0/4 1! 2.1! ?2"},
		"numbers with a point":       {tag(`"id": 1.0, "status": "done"`, `"id": 2.0, "dependencies": [1.0]`), "1/2 2"},
		"twins":                      {tag(`"id": 1, "title": "A", "status": "done"`, `"id": 1, "title": "B"`), "1/2 1-2 ?3"},
		"before there were tags":     {files{tasksFile: `{"tasks": [{"id": 1}], "metadata": {}}`}, "0/1 1"},
		"an empty tag":               {files{tasksFile: `{"master": {"tasks": []}, "b": {"tasks": [{"id": 1, "status": "completed"}]}}`}, "1/1 done"},
		"not JSON":                   {tag(`"id": 1,`), "0/0 plan ?2"},
		"no tasks":                   {files{tasksFile: `{"master": {}}`}, "0/0 plan ?1"},
		"one that lies elsewhere":    {tag(`"id": 1, "status": "done"`).With(files{"api/" + tasksFile: `{"tasks": [{"id": 1}]}`}), "1/1 plan ?0"},
	} {
		if got := answer(t, c.files.Source()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestNamedFiles(t *testing.T) {
	for pattern, c := range map[string]struct {
		files plantest.Files
		want  string
	}{
		"backlog/**/*.md":        {cards(usual, "Done", "To Do").With(plantest.Files{cardAt("drafts", 3): cardText(3, "Draft")}), "1/2 TASK-2"},
		"api/backlog/tasks/*.md": {plantest.Files{"api/" + cardAt("tasks", 1): cardText(1, "To Do")}, "0/1 TASK-1"},
		"docs/tasks/*.md":        {plantest.Files{"docs/tasks/step-1 - A.md": "- [ ] T1 Box\n"}, "0/1 T1"},
		"tasks/tasks.json":       {plantest.Files{"tasks/tasks.json": `{"tasks": [{"id": 7}]}`}, "0/1 7"},
		"tasks.json":             {plantest.Files{"tasks.json": `{"userStories": [{"id": "US-1", "passes": false}]}`}, "0/1 US-1"},
		"a/sprint-status.yaml":   {plantest.Files{"a/sprint-status.yaml": "development_status: {1-1-a: done, 1-2-b: backlog}"}, "1/2 1-2-b"},
	} {
		if got := answer(t, c.files.Source(pattern)); got != c.want {
			t.Errorf("%s: got %s, want %s", pattern, got, c.want)
		}
	}
}

func TestASuccessChangesOnlyTheValue(t *testing.T) {
	for _, c := range []struct{ ids, file, before, was, is string }{
		{"TASK-1", cardAt("tasks", 1), "\uFEFF---\r\nid: TASK-1\r\nstatus:  '%s' # soon\r\n---\r\nstatus: To Do\r\n", "To Do", "Done"},
		{"1-2", sprintFile, "# café\u00a0noir\ndevelopment_status:\n  1-2-backlog-é:\u00a0\"%s\" # backlog\n", "backlog", "done"},
		{"1-2-b", sprintFile, "development_status:\r  1-2-b:\r    %s", "review", "done"},
		{"1", tasksFile, `{"tasks":[{"title":"a` + "\u00a0" + `b","id":1,"status":"%s","subtasks":[{"id":1,"status":"pending"}]}]}`, "pending", "done"},
		{"1", tasksFile, `{"tasks": [{"id": 1%s}]}`, "", `, "status": "done"`},
		{"a/1 b/1", tasksFile, `{"a": {"tasks": [{"id": 1, "status": "%s"}]}, "b": {"tasks": [{"id": 1, "status": "%[1]s"}]}}`, "pending", "done"},
	} {
		files := plantest.Files{c.file: fmt.Sprintf(c.before, c.was)}
		source := files.Source()
		before := plantest.Read(t, newFormat(&plan.Cache{}), source)
		source.Ticks = map[plan.ID]bool{}
		for id := range strings.FieldsSeq(c.ids) {
			task, _ := before.Find(id)
			source.Ticks[task.ID] = true
		}
		after := plantest.Read(t, before.Format, source)
		p := after.Progress(plan.Hints{})
		edits := after.Edits(p, false)
		if len(edits) != 1 || p.Next.Action != plan.Done {
			t.Fatalf("%q: %d edits, and next is %s", files[c.file], len(edits), p.Next.Description)
		}
		if got, want := string(edits[0].Apply([]byte(files[c.file]))), fmt.Sprintf(c.before, c.is); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestWhatACommitDid(t *testing.T) {
	archived := func(status string) plantest.Files {
		return cards(usual).With(plantest.Files{cardAt("completed", 1): cardText(1, status)})
	}
	twoTags := plantest.Files{tasksFile: `{"a": {"tasks": [{"id": 1, "status": "done"}]}, "b": {"tasks": [{"id": 1, "status": "done"}]}}`}
	for name, c := range map[string]struct {
		before, after plantest.Files
		want          string
	}{
		"archived":          {cards(usual, "Done"), archived("Done"), "done [] -[]"},
		"done and archived": {cards(usual, "To Do"), archived("Done"), "done [backlog/TASK-1] -[]"},
		"another config":    {cards(usual, "In Progress"), cards("To Do, In Progress", "In Progress"), "done [backlog/TASK-1] -[]"},
		"cancelled":         {tag(`"id": 1`), tag(`"id": 1, "status": "cancelled"`), "done [] -[master/1]"},
		"mended":            {plantest.Files{tasksFile: "{"}, twoTags, "done [] -[]"},
		"moved":             {plantest.Files{"docs/sprint-status.yaml": sprint("1-1-a: done")[sprintFile]}, sprint("1-1-a: done"), "done [] -[]"},
	} {
		d, err := newFormat(&plan.Cache{}).Diff(plan.Versions{Before: c.before.Source(), After: c.after.Source()})
		if got := fmt.Sprintf("done %v -%v", plan.IDs(d.Completed), plan.IDs(d.Removed)); got != c.want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestATagThatWorkHasLeft(t *testing.T) {
	tags := func(status string) plantest.Files {
		return plantest.Files{tasksFile: `{"a": {"tasks": [{"id": 1}]}, "b": {"tasks": [{"id": 1, "status": "` + status + `"}, {"id": 2}]}}`}
	}
	history := plantest.History{{Day: 0, Changes: tags("pending")}, {Day: 30, Changes: tags("done")}}
	if got := answer(t, history.Source()); got != "1/3 2 1!" {
		t.Errorf("got %s", got)
	}
	checkout := &plan.Checkout{Getenv: func(string) string { return "" }, Files: plantest.Files{".taskmaster/state.json": `{"currentTag": "a"}`}.Disk(".")}
	next := plantest.Read(t, newFormat(&plan.Cache{}), history.Source()).Progress(plan.Hints{Checkout: checkout}).Next
	if next.TaskID() != "a/1" || next.NeedsPerson {
		t.Errorf("with a current tag, next is %+v", next)
	}
}

func TestAlign(t *testing.T) {
	file := func(statuses string) []byte {
		var lines []string
		for i, status := range strings.Fields(statuses) {
			lines = append(lines, fmt.Sprintf("1-%d-part%[1]d: %s", i, status))
		}
		return []byte(sprint(lines...)[sprintFile])
	}
	base, ours, theirs := Align(sprintFile, file("backlog backlog backlog backlog"), file("done backlog in-progress done"), file("backlog review done dropped"))
	want := [][]byte{file("done review done backlog"), file("done review done done"), file("done review done dropped")}
	if got := [][]byte{base, ours, theirs}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %s", got)
	}
}

func FuzzOneFile(f *testing.F) {
	f.Add([]byte(sprint("1-1-a: 'review' # x", "epic-2: backlog")[sprintFile]))
	f.Add([]byte(tag(`"id": 1, "dependencies": [1], "subtasks": [{"id": 1, "status": null}]`)[tasksFile]))
	f.Fuzz(func(t *testing.T, content []byte) {
		for name, o := range map[string]*oneFile{sprintFile: bmad, tasksFile: taskmaster} {
			sheets, _ := o.sheets(name, content)
			if len(sheets) == 0 || len(sheets[0].tasks) == 0 {
				continue
			}
			ticked := o.tick(sheets[0], content, content, []int{0})
			if after, _ := o.sheets(name, ticked); len(after) != len(sheets) || len(after[0].tasks) != len(sheets[0].tasks) {
				t.Errorf("a success gives %q", ticked)
			}
		}
	})
}
