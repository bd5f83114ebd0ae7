// Package gate has the rules for work that is to land on the user's branch, and decides
// each attempt's outcome. It is pure: facts go in, and a verdict comes out.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/notice"
)

// A Change is all that landing an attempt would do to the user's branch.
type Change struct {
	// Step is the id of the step that the agent was given.
	Step string
	// GaveUp is the agent's reason, if the last outcome that it recorded for the step is a failure.
	GaveUp string
	Files  []File
	// Private are the committed files that are copies of the user's ignored files, such
	// as .env. Secrets name the secret variables whose values are committed.
	Private, Secrets []string
	Plans
	// IsIdle is set if the step is marked complete with no other change, and the agent has not said why.
	IsIdle bool
	// Flags are the warnings that "gsd-state report" would give about the work. They are set only under --strict.
	Flags []string
}

// A File is a file that landing the work would add, change or delete.
type File struct {
	Path  string
	IsNew bool
	// IsSettings is set for .gsd-state.yml, and IsProtected for a file that --protect names.
	IsSettings, IsProtected bool
	// IsDangling is set for a submodule whose commit the user's clone neither has nor can fetch.
	IsDangling bool
}

// Plans is what a change does to the plans, each of which is known by its id.
type Plans struct {
	Completed []Completion
	Reopened  []string
	// Removed are the plans that no longer count: deleted, archived, superseded or made optional.
	Removed []string
	// Unmarked are the open plans that were marked as needing a person, and no longer are.
	Unmarked []string
	// Replaced is set if new plans have taken the step's place.
	Replaced bool
	// Unreadable says why the plans can no longer be read.
	Unreadable string
}

// A Completion is a plan or a phase that a change completes.
type Completion struct {
	ID string
	// Person says why only a person may complete the plan or phase, or is "" if an agent may.
	Person     string
	OutOfScope bool
}

// Refuse returns all the reasons why a change must not land, or nil.
func Refuse(c Change) *Refusal {
	if c.GaveUp != "" {
		return &Refusal{Kind: GaveUp, Reason: c.GaveUp}
	}
	var reasons []string
	for _, rule := range rules {
		if names := rule.brokenBy(c); len(names) > 0 {
			reasons = append(reasons, fmt.Sprintf(rule.reason, notice.Abridge(names, notice.Few)))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return &Refusal{Kind: BrokenRule, Reason: strings.Join(reasons, "; ")}
}

// A rule is something that no agent's work may do. brokenBy names the offending files or plans, for %s in reason.
type rule struct {
	reason   string
	brokenBy func(Change) []string
}

var rules = []rule{
	{"it changes %s, which only a person may", files(func(f File) bool { return f.IsSettings })},
	{"it changes or deletes %s, which --protect names", files(func(f File) bool { return f.IsProtected && !f.IsNew })},
	{"it links %s to a commit of another repository that this clone does not have", files(func(f File) bool { return f.IsDangling })},
	{"it commits %s, which is a copy of a private file; take that out of git with `git rm --cached`", func(c Change) []string { return c.Private }},
	{"it commits the value of %s, which is a secret", func(c Change) []string { return c.Secrets }},
	{"it leaves the plans unreadable: %s", unreadable},
	{"it removes %s from the work, which only a person may", removed},
	{"it reopens %s, which only a person may", func(c Change) []string { return c.Reopened }},
	{"it takes %s from a person, which only a person may", func(c Change) []string { return c.Unmarked }},
	{"it completes what needs a person: %s", completedForPerson},
	{"it completes %s, outside --only", completedOutOfScope},
	{"it completes %s, but changes nothing except plans and state; commit the work, or if none was needed, finish with --trailer 'GSD-No-Change: WHY'", idle},
	{"--strict refuses it: %s", func(c Change) []string { return c.Flags }},
}

func idle(c Change) []string {
	if !c.IsIdle {
		return nil
	}
	return []string{c.Step}
}

// removed returns the plans that the change removes, except the agent's own step if new plans have replaced it.
func removed(c Change) []string {
	return slices.DeleteFunc(slices.Clone(c.Removed), func(id string) bool { return c.Replaced && id == c.Step })
}

func files(breaks func(File) bool) func(Change) []string {
	return func(c Change) (paths []string) {
		for _, f := range c.Files {
			if breaks(f) {
				paths = append(paths, f.Path)
			}
		}
		return paths
	}
}

func unreadable(c Change) []string {
	if c.Unreadable == "" {
		return nil
	}
	return []string{c.Unreadable}
}

func completedForPerson(c Change) (names []string) {
	for _, done := range c.Completed {
		if done.Person != "" {
			names = append(names, done.ID+" ("+done.Person+")")
		}
	}
	return names
}

func completedOutOfScope(c Change) (names []string) {
	for _, done := range c.Completed {
		if done.OutOfScope {
			names = append(names, done.ID)
		}
	}
	return names
}
