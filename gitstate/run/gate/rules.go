// Package gate says whether an attempt's work may reach the user's branch. It is
// pure, and knows no format of plans and no agent.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/notice"
)

// A Change is all that landing an attempt would do to the user's branch.
type Change struct {
	// Step is what the agent was asked for.
	Step string
	// GaveUp is the agent's reason, if its own last outcome for the step is a failure.
	GaveUp string
	Files  []File
	// Private are the copies of the user's own files that it commits, and Secrets
	// name the variables whose values it does.
	Private, Secrets []string
	Plans
	// IsIdle is set if it completes the step with no work, and the agent has not said why.
	IsIdle bool
	// Flags are the reasons to doubt the work, for a run that refuses those.
	Flags []string
}

// A File is one that the change adds, changes or deletes.
type File struct {
	Path  string
	IsNew bool
	// IsSettings is set for the file that says how the state is kept, and
	// IsProtected for one that the user has named.
	IsSettings, IsProtected bool
	// IsDangling is set for a link to a commit of another repository, which the
	// user's clone neither has nor can fetch.
	IsDangling bool
}

// Plans is what a change does to the plans, each of which is known by its id.
type Plans struct {
	Completed []Completion
	Reopened  []string
	// Removed are those that no longer count: deleted, made optional or put away.
	Removed []string
	// Unmarked are the open ones that needed a person, and now do not.
	Unmarked []string
	// Replaced is set if new plans have taken the step's place.
	Replaced bool
	// Unreadable says why the plans can no longer be read.
	Unreadable string
}

// A Completion is a plan or a phase that a change completes.
type Completion struct {
	ID string
	// Person says why it needs one.
	Person     string
	OutOfScope bool
}

// Refusal returns all the reasons why a change must not land, or "".
func Refusal(c Change) string {
	if c.GaveUp != "" {
		return c.GaveUp
	}
	var reasons []string
	for _, rule := range rules {
		if names := rule.brokenBy(c); len(names) > 0 {
			reasons = append(reasons, fmt.Sprintf(rule.reason, notice.Abridge(names, notice.Few)))
		}
	}
	return strings.Join(reasons, "; ")
}

// A rule returns the names of what breaks it, for its reason to hold.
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
	{"it leaves the plans unreadable: %s", func(c Change) []string { return unlessEmpty(c.Unreadable) }},
	{"it removes %s from the work, which only a person may", removed},
	{"it reopens %s, which only a person may", func(c Change) []string { return c.Reopened }},
	{"it takes %s from a person, which only a person may", func(c Change) []string { return c.Unmarked }},
	{"it completes what needs a person: %s", completions(func(done Completion) string {
		if done.Person == "" {
			return ""
		}
		return done.ID + " (" + done.Person + ")"
	})},
	{"it completes %s, outside --only", completions(func(done Completion) string {
		if !done.OutOfScope {
			return ""
		}
		return done.ID
	})},
	{"it completes %s, but changes nothing except plans and state; commit the work, or if none was needed, finish with --trailer 'GSD-No-Change: WHY'", idle},
	{"--strict refuses it: %s", func(c Change) []string { return c.Flags }},
}

func idle(c Change) []string {
	if !c.IsIdle {
		return nil
	}
	return []string{c.Step}
}

// removed lets a step be reworded or split.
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

func completions(name func(Completion) string) func(Change) []string {
	return func(c Change) (names []string) {
		for _, done := range c.Completed {
			names = append(names, unlessEmpty(name(done))...)
		}
		return names
	}
}

func unlessEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}
