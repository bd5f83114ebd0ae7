package plan

import (
	"io/fs"
	"maps"
)

// A Format is one way to keep plans in files. Each Tree has the one that read it.
type Format interface {
	// locate sets the Phases in scope with their states, Current, LeftBehind and
	// Doubts, and all of Next but its words. Tree.Progress adds the counts.
	locate(t *Tree, from Bearing) Progress
	// steps returns what Tree.Steps does, without the words.
	steps(t *Tree, p Progress, passOver map[string]bool) []Next
	// word gives a step its Command, Description and Read.
	word(t *Tree, p Progress, step Next) Next
	// resolve returns the plans that a task's id may mean.
	resolve(t *Tree, task string) []Plan
	// compare finds what a commit did. The earlier tree may be of another Format.
	compare(before, after *Tree, adopting bool) (Change, error)
	// tick returns the content of a file with the boxes of these plans ticked.
	tick(content []byte, ids map[ID]bool) []byte
	// completeIn returns plans that are complete in another copy of the project.
	// It may leave out those that are complete in t.
	completeIn(t *Tree, other Source) []Plan
}

// A Source is one version of a project's files.
type Source struct {
	// Planning is the planning directory.
	Planning fs.FS
	// Root is the whole repository, and Dir the planning directory's path in it.
	// Without them nothing outside the planning directory is read.
	Root fs.FS
	Dir  string
	// Lists says where in Root task lists may be. With nil there are none.
	Lists *Lists
}

// Read reads a project in the Format that it uses.
func Read(source Source, cache *Cache) (*Tree, error) {
	t, layout, err := loadGSD(source, cache)
	if err != nil {
		return nil, err
	}
	if source.Lists != nil && (source.Lists.named || t.Roadmap == "" && !layout.hasPlanFiles) {
		if lists, err := loadLists(source, cache, t.Roadmap); lists != nil || err != nil {
			return lists, err
		}
	}
	if !layout.hasPlanFiles {
		useChecklist(t, layout)
	}
	return t, nil
}

// Err reports a failure to read a task list, which happens only when its boxes
// are needed.
func (t *Tree) Err() error {
	if lists, ok := t.format.(*taskLists); ok {
		return lists.err
	}
	return nil
}

// Load reads the planning directory at the root of fsys, and nothing else.
func Load(fsys fs.FS, cache *Cache) (*Tree, error) { return Read(Source{Planning: fsys}, cache) }

// Candidates returns the plans that a task's id may mean.
func (t *Tree) Candidates(task string) []Plan { return t.format.resolve(t, task) }

// Find returns the plan that a task's id names, if it names just one. One that
// the roadmap lists and that has no PLAN file yet is found too.
func (t *Tree) Find(task string) (Plan, bool) {
	if plans := t.Candidates(task); len(plans) == 1 {
		return plans[0], true
	}
	return Plan{}, false
}

// Compare finds the change from one tree to the next. If adopting, plans that
// arrive already complete are the past, and not this commit's work.
func Compare(before, after *Tree, adopting bool) (Change, error) {
	return after.format.compare(before, after, adopting)
}

// FileOf returns the path of the file that has a plan's box.
func (t *Tree) FileOf(id ID) string {
	if t.Lists != nil {
		return t.Phase(id.Phase).Path
	}
	return t.Roadmap
}

// Tick returns the content of one of the tree's files with those of these boxes
// ticked that it has.
func (t *Tree) Tick(path string, content []byte, ids map[ID]bool) []byte {
	own := maps.Clone(ids)
	maps.DeleteFunc(own, func(id ID, _ bool) bool { return t.FileOf(id) != path })
	return t.format.tick(content, own)
}

// Steps returns all that could be worked on now, side by side, best first. It
// leaves out the steps whose TaskID is in passOver, and those that wait for
// them. A step that needs a person is returned, and marked so.
func (t *Tree) Steps(p Progress, passOver map[string]bool) []Next {
	steps := t.format.steps(t, p, passOver)
	for i, step := range steps {
		steps[i] = t.format.word(t, p, step)
	}
	return steps
}

// Ready returns the plans among the Steps.
func (t *Tree) Ready(p Progress) []Plan {
	var ready []Plan
	for _, step := range t.format.steps(t, p, nil) {
		if step.Action == Execute {
			ready = append(ready, step.Plan)
		}
	}
	return ready
}

// CompleteOnlyIn returns the plans that are complete in another copy of the
// project, and not in this one.
func (t *Tree) CompleteOnlyIn(other Source) []Plan {
	complete := t.format.completeIn(t, other)
	if len(complete) == 0 || t.Lists != nil {
		return complete
	}
	here := map[ID]bool{}
	for _, p := range t.Plans() {
		here[p.ID] = here[p.ID] || p.Complete
	}
	var only []Plan
	for _, p := range complete {
		if !here[p.ID] {
			only = append(only, p)
		}
	}
	return only
}
