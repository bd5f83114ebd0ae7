package plan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A roadmapReplay is the roadmap of a Replay that has met no PLAN file.
type roadmapReplay struct {
	content []byte
	lines   []planLine
	boxes   []int // the offset in content of each line's box
	titles  map[ID]string
	open    int
}

func (c *roadmapReplay) apply(changes []FileChange, read func(id string) ([]byte, error)) (Step, error) {
	step := Step{Checklist: true}
	for _, change := range changes {
		if !strings.EqualFold(change.Path, RoadmapFile) || change.New == "" {
			continue
		}
		content, err := read(change.New)
		if err != nil && whyUnreadable(err) == "" {
			return step, fmt.Errorf("%s: %w", change.Path, err)
		}
		content, _ = textfile.Decode(content)
		if content == nil {
			continue // what cannot be read changes nothing
		}
		if !c.retick(content, &step) {
			c.reparse(content, &step)
		}
	}
	step.Open = c.open
	return step, nil
}

// retick takes a roadmap that differs only in its ticks, as most do, without
// parsing it. It reports whether this is one; if not, reparse must follow.
func (c *roadmapReplay) retick(content []byte, step *Step) bool {
	if len(content) != len(c.content) {
		return false
	}
	var flipped []int
	for i, at := range c.boxes {
		if box := content[at]; (box == ' ') == c.lines[i].ticked && strings.IndexByte(" xX", box) >= 0 {
			c.content[at], flipped = box, append(flipped, i)
		}
	}
	if !bytes.Equal(c.content, content) {
		return false
	}
	for _, i := range flipped {
		line := &c.lines[i]
		if line.ticked = !line.ticked; line.ticked {
			step.Completed, c.open = append(step.Completed, line.plan()), c.open-1
		} else {
			step.Reopened, c.open = append(step.Reopened, line.plan()), c.open+1
		}
	}
	return true
}

func (c *roadmapReplay) reparse(content []byte, step *Step) {
	ticked, titled := make(map[ID]bool, len(c.lines)), make(map[string]bool, len(c.titles))
	for _, line := range c.lines {
		ticked[line.id] = line.ticked
	}
	for _, title := range c.titles {
		titled[title] = true
	}
	r := parseRoadmap(content)
	c.content = slices.Clone(content)
	c.lines, c.titles, c.boxes, c.open = r.lines, r.titles, c.boxes[:0], 0
	for _, line := range r.lines {
		c.boxes = append(c.boxes, r.doc.Lines[line.line].Offset()+line.box)
		wasTicked, known := ticked[line.id]
		if !known {
			step.Written = append(step.Written, line.plan())
		}
		switch {
		case !line.ticked:
			if c.open++; wasTicked {
				step.Reopened = append(step.Reopened, line.plan())
			}
		case known && !wasTicked, !known && !titled[line.title]:
			step.Completed = append(step.Completed, line.plan())
		}
	}
}

func (l planLine) plan() Plan {
	return Plan{ID: l.id, Line: l.line + 1, Title: l.title, Wave: 1, Complete: l.ticked}
}
