package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A Task is a plan that a test writes into a project. Number is unique, and gives the order.
type Task struct {
	Number int
	Done   bool
}

// Title returns a title that shares no word with any other task's.
func (t Task) Title() string { return fmt.Sprintf("verb%d noun%[1]d", t.Number) }

// Mark returns the character between the brackets of the task's box.
func (t Task) Mark() string {
	if t.Done {
		return "x"
	}
	return " "
}

// A Subject is the Format under test, with a function that writes a project in that format.
type Subject struct {
	New func(*plan.Cache) plan.Format
	// Write returns the files of a project with one phase, in which these tasks are the only work.
	Write func([]Task) Files
	// Named is the project's `tasks` setting, for a format whose files are not found without one.
	Named []string
}

// T is the part of testing.T and rapid.T that Read needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Read returns a project's plans as the format reads them, and fails the test on an error.
func Read(t T, format interface {
	Read(plan.Source) (*plan.Tree, error)
}, source plan.Source,
) *plan.Tree {
	t.Helper()
	tree, err := format.Read(source)
	if err != nil {
		t.Fatalf("cannot read: %v", err)
	}
	return tree
}

// Run checks the properties that the rest of gsd-state expects of every Format.
func Run(t *testing.T, s Subject) {
	for name, property := range map[string]func(*rapid.T){
		"counts and next":        s.countsAndNext,
		"passing over":           s.passingOver,
		"diff":                   s.diff,
		"ticks":                  s.ticks,
		"complete elsewhere":     s.completeElsewhere,
		"however it is saved":    s.howeverSaved,
		"damaged cache":          s.damagedCache,
		"damaged file":           s.damagedFile,
		"what it reads is known": s.watched,
	} {
		t.Run(name, func(t *testing.T) { testenv.Property(t, property) })
	}
}

// drawTasks returns random tasks. Task 1 is always among them, so that two draws look like two
// versions of one project.
func drawTasks(t *rapid.T, label string) (tasks []Task) {
	for n := 1; n <= 6; n++ {
		if n == 1 || rapid.IntRange(0, 3).Draw(t, label+" has") > 0 {
			tasks = append(tasks, Task{n, rapid.Bool().Draw(t, label+" done")})
		}
	}
	return tasks
}

func titles(tasks []Task, keep func(Task) bool) (titles []string) {
	for _, task := range tasks {
		if keep(task) {
			titles = append(titles, task.Title())
		}
	}
	return titles
}

func isOpen(t Task) bool { return !t.Done }

func expect(t *rapid.T, what string, plans []plan.Plan, want []string) {
	t.Helper()
	var got []string
	for _, p := range plans {
		got = append(got, p.Title)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s are %q, want %q", what, got, want)
	}
}

func (s Subject) read(t *rapid.T, source plan.Source) (*plan.Tree, plan.Progress) {
	tree := Read(t, s.New(&plan.Cache{}), source)
	return tree, tree.Progress(plan.Hints{Whole: true})
}

func (s Subject) countsAndNext(t *rapid.T) {
	tasks := drawTasks(t, "task")
	open := titles(tasks, isOpen)
	tree, p := s.read(t, s.Write(tasks).Source(s.Named...))
	if p.Total != len(tasks) || p.Completed != len(tasks)-len(open) || (p.Next.Action == plan.Done) != (len(open) == 0) || len(p.Doubts) > 0 {
		t.Fatalf("%s, next %s, doubts %v", p.Count(), p.Next.Description, p.Doubts)
	}
	for _, want := range tree.Plans() {
		if got, _ := tree.Find(want.ID.Text); got.Title != want.Title || tree.Phase(want.ID.Phase).Written() == 0 {
			t.Fatalf("the id %s finds %q", want.ID, got.Title)
		}
	}
	if len(open) == 0 {
		return
	}
	expect(t, "the first steps", []plan.Plan{p.Next.Plan, tree.Steps(p, nil)[0].Plan}, []string{open[0], open[0]})
	if finish := tree.Finish(p, p.Next); p.Next.Description == "" || len(p.Next.Files) == 0 || finish.Task == "" || tree.Nouns.Plan == "" {
		t.Fatalf("an agent is told too little: %+v, %+v", p.Next, finish)
	}
}

func (s Subject) passingOver(t *rapid.T) {
	tree, p := s.read(t, s.Write(drawTasks(t, "task")).Source(s.Named...))
	passOver := map[string]bool{}
	for steps := tree.Steps(p, passOver); len(steps) > 0; steps = tree.Steps(p, passOver) {
		if passOver[steps[0].TaskID()] || steps[0].Plan.Complete {
			t.Fatalf("%s is handed out again", steps[0].TaskID())
		}
		passOver[steps[0].TaskID()] = true
	}
}

func (s Subject) diff(t *rapid.T) {
	was, is := drawTasks(t, "before"), drawTasks(t, "after")
	lacks := func(tasks []Task) func(Task) bool {
		return func(task Task) bool {
			return !slices.ContainsFunc(tasks, func(t Task) bool { return t.Number == task.Number })
		}
	}
	// Avoid removing one ticked task while adding another, which a format may take for one reworded task.
	if slices.ContainsFunc(was, func(task Task) bool { return task.Done && lacks(is)(task) }) {
		is = slices.DeleteFunc(is, func(task Task) bool { return task.Done && lacks(was)(task) })
	}
	d, err := s.New(&plan.Cache{}).Diff(plan.Versions{Before: s.Write(was).Source(s.Named...), After: s.Write(is).Source(s.Named...)})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "completed", d.Completed, titles(is, func(task Task) bool { return task.Done && !slices.Contains(was, task) }))
	expect(t, "reopened", d.Reopened, titles(was, func(task Task) bool { return task.Done && slices.Contains(is, Task{Number: task.Number}) }))
	expect(t, "added", d.Added, titles(is, lacks(was)))
	expect(t, "removed", d.Removed, titles(was, lacks(is)))
	if finished := len(d.Completed) > 0 && !slices.ContainsFunc(is, isOpen); finished != (d.Finished != "") {
		t.Fatalf("it finished %q", d.Finished)
	}
}

func (s Subject) ticks(t *rapid.T) {
	tasks := drawTasks(t, "task")
	files := s.Write(tasks)
	before, _ := s.read(t, files.Source(s.Named...))
	if !before.Boxes {
		return
	}
	i := rapid.IntRange(0, len(tasks)-1).Draw(t, "ticked")
	source := files.Source(s.Named...)
	source.Ticks = map[plan.ID]bool{before.Plans()[i].ID: true}
	after := Read(t, before.Format, source)
	d, err := before.DiffTo(after)
	if err != nil {
		t.Fatal(err)
	}
	if len(after.Unwritten) != len(d.Completed) {
		t.Fatalf("%v are unwritten", after.Unwritten)
	}
	expect(t, "completed", d.Completed, titles(tasks[i:i+1], isOpen))

	// Apply the tick to a project with other tasks, in which the box is on another line or missing.
	other := drawTasks(t, "copied")
	copied := s.Write(other)
	for _, edit := range after.Edits(after.Progress(plan.Hints{}), false) {
		name := source.FromTop(edit.Path)
		copied = copied.With(Files{name: string(edit.Apply(edit.Apply([]byte(copied[name]))))})
	}
	for j := range other {
		other[j].Done = other[j].Done || other[j].Number == tasks[i].Number && !tasks[i].Done
	}
	if !maps.Equal(copied, s.Write(other)) {
		t.Fatalf("after the tick of task %d the copy is %q", tasks[i].Number, copied)
	}
}

func (s Subject) completeElsewhere(t *rapid.T) {
	tasks := drawTasks(t, "task")
	tree, _ := s.read(t, s.Write(tasks).Source(s.Named...))
	open := titles(tasks, isOpen)
	for i := range tasks {
		tasks[i].Done = true
	}
	disk := s.Write(tasks)
	expect(t, "complete on disk", tree.CompleteOnlyIn(plan.Source{Planning: disk.Disk(Dir), Root: disk.Disk("."), Dir: Dir}), open)
}

// answer returns everything that gsd-state says about a project, as text to compare.
func answer(tree *plan.Tree) string {
	p := tree.Progress(plan.Hints{Whole: true})
	return fmt.Sprintf("%s %+v %+v %+v %+v", p.Count(), p.Next, p.Doubts, tree.Plans(), tree.Warnings)
}

func (s Subject) howeverSaved(t *rapid.T) {
	files := s.Write(drawTasks(t, "task"))
	dress := rapid.SampledFrom([]func(string) string{
		func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		func(text string) string { return "\uFEFF" + text },
		func(text string) string { return text + "\n\n" },
		strings.TrimSpace,
	}).Draw(t, "dress")
	dressed := Files{}
	for name, content := range files {
		dressed[name] = dress(content)
	}
	onDisk := dressed.Source(s.Named...)
	onDisk.Planning, onDisk.Root = dressed.Disk(Dir), dressed.Disk(".")
	want, _ := s.read(t, files.Source(s.Named...))
	if got, _ := s.read(t, onDisk); answer(got) != answer(want) {
		t.Fatalf("got  %s\nwant %s", answer(got), answer(want))
	}
}

func (s Subject) damagedCache(t *rapid.T) {
	var saved []byte
	for range 3 {
		source, cache := s.Write(drawTasks(t, "task")).Source(s.Named...), plan.NewCache(saved)
		want, _ := s.read(t, source)
		if got := Read(t, s.New(cache), source); answer(got) != answer(want) {
			t.Fatalf("got  %s\nwant %s", answer(got), answer(want))
		}
		added, _ := cache.Changes()
		saved = append(saved, added...)
		at := rapid.IntRange(0, len(saved)).Draw(t, "damage at")
		saved = slices.Delete(saved, at, min(len(saved), at+rapid.IntRange(0, 200).Draw(t, "damage")))
	}
}

func (s Subject) damagedFile(t *rapid.T) {
	files := s.Write([]Task{{1, true}, {2, true}})
	name := rapid.SampledFrom(slices.Sorted(maps.Keys(files))).Draw(t, "file")
	if _, p := s.read(t, files.With(Files{name: "\x00" + files[name]}).Source(s.Named...)); p.Next.Action == plan.Done || len(p.Doubts) == 0 {
		t.Fatalf("with %s damaged, next is %s, and the doubts are %v", name, p.Next.Action, p.Doubts)
	}
}

func (s Subject) watched(t *rapid.T) {
	format, files := s.New(&plan.Cache{}), s.Write(drawTasks(t, "task"))
	fit, _, err := format.Fit(files.Source(s.Named...))
	if err != nil {
		t.Fatal(err)
	}
	if fit <= plan.ByDefault {
		t.Fatalf("its own project has the fit %d", fit)
	}
	tree := Read(t, format, files.Source(s.Named...))
	for name := range files {
		if !tree.IsState(name) || !strings.HasPrefix(name, Dir+"/") && !format.Watched(s.Named).Match(name) {
			t.Fatalf("a commit that changes %s would pass for an ordinary one, or for work", name)
		}
	}
}
