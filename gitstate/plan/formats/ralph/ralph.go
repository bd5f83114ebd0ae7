// Package ralph reads prd.json, the task file of Ralph and similar agent loops. Each story in it is a plan, which
// is complete once it has "passes": true.
package ralph

import (
	"cmp"
	"errors"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Kind reads and ticks the stories of a prd.json.
var Kind = &lists.Kind{
	Extension: ".json", Parse: parse, Tick: tick, Refilled: true,
	Remedy: `write each story in "userStories", with "passes": true or false`,
	Tools: []*lists.Tool{{
		Lists: plan.Globs{"prd.json", "scripts/ralph/prd.json"}, Notes: []string{"progress.txt"},
		// If no story has "dependsOn", each story needs those with a lower priority number.
		InOrder: func(l *checkbox.List) bool {
			return !slices.ContainsFunc(l.Boxes, func(b checkbox.Box) bool { return len(b.Details) > 0 })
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

func parse(text []byte) *checkbox.List {
	doc, err := jsondoc.Parse(text)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		return checkbox.Faulty(syntax.Line, "it is not valid JSON ("+syntax.Cause+"); correct it")
	} else if err != nil {
		return checkbox.Faulty(0, err.Error())
	}
	stories, unknown := storiesOf(doc)
	boxes := seq.Map(stories, func(story *jsondoc.Value) checkbox.Box { return boxOf(story, text) })
	list := checkbox.New(boxes, func(i int) bool { return isTrue(stories[i].Get("passes")) })
	unknownIDs := map[string]bool{}
	for _, story := range unknown {
		list.Unknown = append(list.Unknown, cmp.Or(story.Get("passes"), story).Line()-1)
		unknownIDs[story.Get("id").Text()] = true
	}
	for i, b := range boxes {
		for _, id := range b.Details {
			// A dependency on an id that no story has counts as met, as in the tool ralph-tui.
			if need, found := list.Index(checkbox.AsID(id)); found && need != i {
				boxes[i].Needs = append(boxes[i].Needs, need)
			}
			if unknownIDs[id] {
				boxes[i].Person = "it depends on " + checkbox.AsID(id) + ", which may not have passed"
			}
		}
	}
	// Ralph starts a new list whenever branchName changes, so the list is named after it.
	if branch := doc.Root.Get("branchName").Text(); branch != "" {
		list.Name = checkbox.Slug(path.Base(branch))
	}
	return list
}

// boxOf returns a story as a box. The box's Details are the ids in the story's "dependsOn".
func boxOf(story *jsondoc.Value, text []byte) checkbox.Box {
	from, to := story.Span()
	b := checkbox.Box{
		ID: checkbox.AsID(story.Get("id").Text()), Title: plan.TidyTitle(cmp.Or(story.Get("title").Text(), story.Get("description").Text())),
		Details: needsOf(story), Line: story.Get("passes").Line() - 1, Parent: checkbox.None, Rank: rankOf(story), Section: string(text[from:to]),
	}
	b.OwnID = b.ID != ""
	if !b.OwnID {
		b.ID = cmp.Or(checkbox.Slug(b.Title), "story")
	}
	b.Person = cmp.Or(checkbox.WhyPerson(b.Title), checkbox.WhyPerson(story.Get("status").Text()))
	for _, key := range []string{"blocked", "skipped", "deferred"} {
		if isTrue(story.Get(key)) {
			b.Person = "it says " + key
		}
	}
	return b
}

// rankOf returns a story's priority times 1000, since an inserted story gets a priority such as 2.5. A story with
// no usable priority comes last.
func rankOf(story *jsondoc.Value) int {
	const scale = 1000
	priority, err := strconv.ParseFloat(strings.TrimLeft(story.Get("priority").Text(), "Pp"), 64)
	if err != nil {
		return math.MaxInt32
	}
	if math.Abs(priority*scale) < math.MaxInt32 {
		return int(priority * scale)
	}
	return math.MaxInt32
}

func needsOf(story *jsondoc.Value) []string {
	needs := cmp.Or(story.Get("dependsOn"), story.Get("depends_on"), story.Get("dependencies"))
	if id := needs.Text(); id != "" {
		return []string{id}
	}
	return needs.Texts()
}

func tick(_ *checkbox.List, file []byte, boxes []int) []byte {
	if len(boxes) == 0 {
		return file
	}
	return plan.Rewrite(file, func(text []byte) []byte {
		doc, err := jsondoc.Parse(text)
		if err != nil {
			return text
		}
		stories, _ := storiesOf(doc)
		for _, i := range boxes {
			stories[i].Get("passes").Replace(true)
		}
		return doc.Bytes()
	})
}
