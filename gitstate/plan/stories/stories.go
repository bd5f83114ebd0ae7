// Package stories reads the prd.json of Ralph and of the loops that are like it.
// A story is a plan, and its "passes" is its box.
package stories

import (
	"cmp"
	"errors"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Kind is that of lists of stories.
var Kind = &lists.Kind{
	Extension: ".json", Parse: parse, Tick: tick, Text: textOf, Refilled: true,
	Remedy: `write each story in "userStories", with "passes": true or false`,
	Tools: []*lists.Tool{{
		Lists: plan.Globs{"prd.json", "scripts/ralph/prd.json"}, Notes: []string{"progress.txt"},
		// If no story has dependsOn, each needs those with a higher priority.
		InOrder: func(l *box.List) bool {
			return !slices.ContainsFunc(l.Boxes, func(b box.Box) bool { return len(b.Details) > 0 })
		},
	}},
	Strays: plan.Globs{"*/prd.json", "*/*/prd.json"},
}

// storiesOf returns the stories whose "passes" is true or false, and separately the
// others.
func storiesOf(doc *jsondoc.Doc) (stories, unknown []*jsondoc.Value) {
	all := cmp.Or(doc.Root.Get("userStories"), doc.Root.Get("stories"), doc.Root)
	if !all.IsArray() {
		return nil, nil
	}
	for _, story := range all.Members() {
		if passes := story.Get("passes"); isTrue(passes) || is(passes, "false") {
			stories = append(stories, story)
		} else {
			unknown = append(unknown, story)
		}
	}
	return stories, unknown
}

func isTrue(v *jsondoc.Value) bool { return is(v, "true") }

// is reports whether a value is a JSON literal such as true, and not the string "true".
func is(v *jsondoc.Value, literal string) bool {
	if v == nil {
		return false
	}
	written, _ := v.MarshalJSON() // it cannot fail
	return string(written) == literal
}

func parse(text []byte) *box.List {
	doc, err := jsondoc.Parse(text)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return box.Faulty(syntax.Line, "it is not valid JSON ("+syntax.Cause+"); correct it")
	} else if err != nil {
		return box.Faulty(0, err.Error())
	}
	stories, unknown := storiesOf(doc)
	boxes, marks := make([]box.Box, len(stories)), make([]byte, len(stories))
	for i, story := range stories {
		boxes[i], marks[i] = boxOf(story), box.Open
		if isTrue(story.Get("passes")) {
			marks[i] = box.Ticked
		}
	}
	list, unknownIDs := box.New(boxes, marks), map[string]bool{}
	for _, story := range unknown {
		list.Unknown = append(list.Unknown, cmp.Or(story.Get("passes"), story).Line()-1)
		unknownIDs[story.Get("id").Text()] = true
	}
	for i, b := range boxes {
		for _, id := range b.Details {
			// A dependency on an id that no story has counts as met, as in ralph-tui.
			if need, found := list.Index(box.AsID(id)); found && need != i {
				boxes[i].Needs = append(boxes[i].Needs, need)
			}
			if unknownIDs[id] {
				boxes[i].Person = "it depends on " + box.AsID(id) + ", which may not have passed"
			}
		}
	}
	// Ralph starts a new list whenever branchName changes, so the list is named after it.
	if branch := doc.Root.Get("branchName").Text(); branch != "" {
		list.Name = box.Slug(path.Base(branch))
	}
	return list
}

// boxOf gives the ids of "dependsOn" as the box's Details.
func boxOf(story *jsondoc.Value) box.Box {
	b := box.Box{
		ID: box.AsID(story.Get("id").Text()), Title: plan.TidyTitle(cmp.Or(story.Get("title").Text(), story.Get("description").Text())),
		Details: needsOf(story), Line: story.Get("passes").Line() - 1, Parent: box.None, Rank: math.MaxInt32,
	}
	b.OwnID = b.ID != ""
	if !b.OwnID {
		b.ID = cmp.Or(box.Slug(b.Title), "story")
	}
	// A story that is put in between gets a priority such as 2.5.
	const steps = 1000
	if priority, err := strconv.ParseFloat(strings.TrimLeft(story.Get("priority").Text(), "Pp"), 64); err == nil && math.Abs(priority*steps) < math.MaxInt32 {
		b.Rank = int(priority * steps)
	}
	b.Person = cmp.Or(box.WhyPerson(b.Title), box.WhyPerson(story.Get("status").Text()))
	for _, key := range []string{"blocked", "skipped", "deferred"} {
		if isTrue(story.Get(key)) {
			b.Person = "it says " + key
		}
	}
	return b
}

func needsOf(story *jsondoc.Value) []string {
	needs := cmp.Or(story.Get("dependsOn"), story.Get("depends_on"), story.Get("dependencies"))
	if id := needs.Text(); id != "" {
		return []string{id}
	}
	return needs.Texts()
}

func tick(_ *box.List, file []byte, boxes []int) []byte {
	if len(boxes) == 0 {
		return file
	}
	ticked, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) {
		doc, err := jsondoc.Parse(text)
		if err != nil {
			return nil, err
		}
		stories, _ := storiesOf(doc)
		for _, i := range boxes {
			stories[i].Get("passes").Replace(true)
		}
		return doc.Bytes(), nil
	})
	if err != nil {
		return file // what could not be saved as it was stays as it is
	}
	return ticked
}

// textOf returns a story as it is written.
func textOf(text []byte, b box.Box) string {
	doc, err := jsondoc.Parse(text)
	if err != nil {
		return b.Title
	}
	stories, _ := storiesOf(doc)
	for _, story := range stories {
		if own := boxOf(story); own.Line == b.Line && own.Title == b.Title {
			from, to := story.Span()
			return string(text[from:to])
		}
	}
	return b.Title
}
