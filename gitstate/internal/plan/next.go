package plan

import (
	"cmp"
	"fmt"
	"strings"
)

// An Action is the kind of thing to do next.
type Action string

// The actions, as status --json names them.
const (
	Execute Action = "execute"
	Write   Action = "plan"
	Verify  Action = "verify"
	Done    Action = "done"
)

// Next is what to do next.
type Next struct {
	Action Action
	// Plan is set if the action is Execute.
	Plan Plan
	// Command is empty if there is nothing to run.
	Command     string
	Description string
	Read        []string

	phase Number
}

// TaskID returns the id under which the history knows attempts at this.
func (n Next) TaskID() string {
	switch {
	case n.Action == Execute:
		return n.Plan.ID.String()
	case n.Action == Done:
		return "milestone"
	case n.phase == "":
		return string(n.Action)
	}
	return string(n.Action) + "-phase-" + string(n.phase)
}

// A Spelling is how GSD's commands start.
type Spelling string

// GSD has had two spellings.
const (
	Colon  Spelling = "/gsd:"
	Hyphen Spelling = "/gsd-"
)

// SpellingOf returns the spelling that a text mostly uses, or "".
func SpellingOf(text string) Spelling {
	colons, hyphens := Colon.count(text), Hyphen.count(text)
	switch {
	case hyphens > colons:
		return Hyphen
	case colons > 0:
		return Colon
	}
	return ""
}

// count leaves out paths such as bin/gsd-tools.
func (s Spelling) count(text string) int {
	count := 0
	for {
		before, after, found := strings.Cut(text, string(s))
		if !found {
			return count
		}
		if (before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n`(*\"'")) && startsWithLetter(after) {
			count++
		}
		text = after
	}
}

const planLineExample = "a line such as `- [ ] 01-01: Title` for each plan"

func (t *Tree) next(p Progress, unverified bool, spelling Spelling) Next {
	next := Next{Read: []string{cmp.Or(t.Roadmap, RoadmapFile)}, phase: p.Current.Number}
	phase := strings.TrimSuffix(fmt.Sprintf("phase %s (%s)", p.Current.Number, p.Current.Name), " ()")
	open := incomplete(p.Current)
	if p.Current.Finished() && !unverified {
		open = p.LeftBehind
	}
	var gsdCommand string
	switch {
	case p.Current.Number == "" && t.Roadmap == "" && t.Checklist:
		next.Action, gsdCommand, next.Read = Write, "new-project", []string{}
		next.Description = "Write " + RoadmapFile + ", with " + planLineExample
	case p.Current.Number == "":
		next.Action, gsdCommand = Done, "new-milestone"
		next.Description = "No phase is open; add the next ones to the roadmap"
		if t.Checklist && !t.usesGSD {
			next.Description += ", with " + planLineExample
		}
	case unverified:
		next.Action, gsdCommand = Verify, "verify-work "+string(p.Current.Number)
		next.Description = "Verify " + phase
	case len(p.Current.Plans) == 0, t.Checklist && t.usesGSD && len(open) > 0:
		next.Action, gsdCommand = Write, "plan-phase "+string(p.Current.Number)
		next.Description = "Plan " + phase
	case len(open) > 0:
		next.Action, next.Plan = Execute, t.pick(open)
		gsdCommand = "execute-phase " + string(next.Plan.ID.Phase)
		next.Description = strings.TrimSuffix(fmt.Sprintf("Execute plan %s (%s)", next.Plan.ID, next.Plan.Title), " ()")
	default:
		next.Action, gsdCommand = Done, "complete-milestone"
		next.Description = "All plans are complete"
	}
	if next.Plan.File != "" {
		next.Read = append(next.Read, next.Plan.File)
	}
	if !t.Checklist || t.usesGSD {
		next.Command = string(spelling) + gsdCommand
	} else if next.Action == Execute {
		next.Command = "gsd-state commit --outcome success --task " + next.Plan.ID.String()
	}
	return next
}
