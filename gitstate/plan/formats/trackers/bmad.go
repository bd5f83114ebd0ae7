package trackers

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// bmad describes BMAD's sprint-status.yaml. Its rules follow that tool's sprint_plan.py.
var bmad = &oneFile{
	home: "_bmad/bmm", start: "/bmad-sprint-planning", listName: "sprint", parse: parseSprint,
	names: plan.Globs{"sprint-status.yaml", "sprint-status.yml"},
	places: plan.Globs{
		"_bmad-output/**/sprint-status.yaml", "docs/implementation-artifacts/sprint-status.yaml", "docs/sprint-artifacts/sprint-status.yaml",
		"docs/stories/sprint-status.yaml", "docs/sprint-status.yaml",
	},
	strays: plan.Globs{"sprint-status.yaml", "*/sprint-status.yaml", "*/*/sprint-status.yaml", "*/*/*/sprint-status.yaml"},
}

// bmadStatuses has the meaning of each status, and the order in which BMAD takes up stories. Older
// versions of BMAD wrote "contexted" and "drafted".
var bmadStatuses = map[string]struct {
	state state
	order float64
}{
	"in-progress": {ready, 0}, "contexted": {ready, 0}, "review": {needsPerson, 1}, "ready-for-dev": {ready, 2}, "drafted": {ready, 2},
	"backlog": {ready, 3}, "done": {done, 4},
}

var (
	storyKey = lazyregexp.New(`^(\d+)-(\d+)([a-z]?)-(.+)`)
	epicKey  = lazyregexp.New(`^epic-(\d+)$`)
)

func parseSprint(file string, text []byte) ([]*sheet, *fault) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		line, why := markdown.SplitYAMLError(err)
		return nil, &fault{line, "it is not valid YAML (" + why + "); correct it"}
	}
	s := &sheet{
		Tracked:  lists.Tracked{Name: "sprint", Path: file, Done: "done", InOrder: true, Notes: storyFiles(path.Dir(file))},
		statuses: []string{"backlog", "ready-for-dev", "in-progress", "review", "done"},
	}
	lines := lineStarts(text)
	for _, top := range root.Content {
		for pair := range slices.Chunk(mapping(top), 2) {
			switch key := pair[0]; {
			case key.Value == "development_status":
				s.addStories(mapping(pair[1]), text, lines)
			case storyKey().MatchString(key.Value):
				s.hiddenWork(file, key.Line, "this story is not counted; indent it below development_status")
			}
		}
	}
	if len(s.tasks)+len(s.Doubts) == 0 {
		s.hiddenWork(file, 1, "it has no story below development_status; run BMAD's sprint planning")
	}
	return []*sheet{s}, nil
}

// mapping returns a YAML mapping's keys and values in turn, and nothing for any other node.
func mapping(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	return node.Content
}

func (s *sheet) addStories(entries []*yaml.Node, text []byte, lines []int) {
	var openEpics []*yaml.Node
	hasStories := map[string]bool{}
	for pair := range slices.Chunk(entries, 2) {
		key, value := pair[0], pair[1]
		status := bmadStatuses[strings.ToLower(strings.TrimSpace(value.Value))]
		story := storyKey().FindStringSubmatch(key.Value)
		at, isPlain := spanOf(value, text, lines)
		switch {
		case story != nil && isPlain:
			hasStories["epic-"+story[1]] = true
			epic, _ := strconv.ParseFloat(story[1], 64) // the expression has matched digits
			number, _ := strconv.ParseFloat(story[2], 64)
			s.tasks = append(s.tasks, &task{
				id: key.Value, alias: story[1] + "-" + story[2] + story[3], title: plan.TidyTitle(strings.ReplaceAll(story[4], "-", " ")),
				status: value.Value, state: status.state, line: value.Line, value: at, order: []float64{status.order, epic, number, float64((story[3] + "\x00")[0])},
			})
		case story != nil:
			s.hiddenWork(s.Path, key.Line, "this story is not counted; give it one word as its status, such as backlog or done")
		case status.state == done:
		case epicKey().MatchString(key.Value):
			openEpics = append(openEpics, key)
		case !strings.HasPrefix(key.Value, "epic-") && !strings.Contains(key.Value, "retro"):
			s.hiddenWork(s.Path, key.Line, fmt.Sprintf("%.60q is not done, and is not counted; BMAD names a story as in 1-2-sign-in", key.Value))
		}
	}
	for _, epic := range openEpics {
		if !hasStories[epic.Value] {
			s.hiddenWork(s.Path, epic.Line, epic.Value+" is not done, and has no story to count; add its stories with BMAD's sprint planning")
		}
	}
}

// spanOf finds the bytes of a YAML value in the text, without any quotes. It reports false if the value is not
// written there literally, as with an escape or an alias.
func spanOf(value *yaml.Node, text []byte, lines []int) (at span, ok bool) {
	if value.Kind != yaml.ScalarNode || value.Value == "" || value.Line > len(lines) {
		return span{}, false
	}
	line := text[lines[value.Line-1]:]
	from := offsetOfRune(line[:min(len(line), 4*value.Column)], value.Column-1)
	if value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		from++
	}
	at = span{from: lines[value.Line-1] + from}
	at.to = at.from + len(value.Value)
	return at, at.to <= len(text) && string(text[at.from:at.to]) == value.Value
}

func lineStarts(text []byte) (starts []int) {
	offset := 0
	for line := range bytes.Lines(text) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return starts
}

// storyFiles returns a function that gives patterns for the file describing a BMAD story. A story that is ready
// has a file of its own; before that it is described in its epic's file.
func storyFiles(dir string) func(id string) plan.Globs {
	dir = plan.Literally(dir)
	return func(id string) plan.Globs {
		epic, _, _ := strings.Cut(id, "-")
		planning := path.Join(dir, "../planning-artifacts")
		return plan.Globs{
			path.Join(dir, "**", plan.Literally(id)+".md"), path.Join(dir, "spec-"+plan.Literally(id)+".md"),
			planning + "/**/epic-" + epic + "[-.]*md", planning + "/epics.md", "docs/epics/epic-" + epic + "[-.]*md", "docs/epics.md",
		}
	}
}
