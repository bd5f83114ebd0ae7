package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
)

// Hints are facts from outside the plans that help to choose the current phase and the
// next step.
type Hints struct {
	// Milestone is the `milestone` in STATE.md's frontmatter, which may limit which phases count.
	Milestone string
	// Anchor is the phase that the latest work was in; see Diff.Anchor.
	Anchor Number
	// Stated is the current phase according to the existing STATE.md.
	Stated Number
	// StatedOver is set if STATE.md says that its current phase is complete, or that work has abandoned it.
	StatedOver bool
	// StatedNext is the Description of the next step in STATE.md.
	StatedNext string
	// Spelling is the prefix of GSD's commands, such as "/gsd:", from the settings or STATE.md. If it is "", the
	// roadmap's prefix is used, or else Fallback.
	Spelling, Fallback Spelling

	// Whole also asks for details that STATE.md does not hold, such as every task list that work has abandoned.
	// Finding them may take a search of git's history.
	Whole bool
	// Checkout gives access to the working tree. It is nil when the result is for STATE.md, which must depend on
	// committed files alone.
	Checkout *Checkout
}

// A Checkout is a working tree with its branch and environment. Tools such as Spec Kit record there, uncommitted,
// which task list is current.
type Checkout struct {
	// Files is the working tree, and Top is its path on disk.
	Files  fs.FS
	Top    string
	Branch string
	Getenv func(name string) string
}

// A Doubt is something in the files that may make the answer wrong.
type Doubt struct {
	Place
	Message string
	// Unread is set if a file could not be read, or it is unclear which phase something belongs to. Then neither
	// the counts nor "done" can be trusted.
	Unread bool
	// HidesWork is set if the counts are right, but there may be more work that is not counted.
	HidesWork bool
}

// Progress is where a project stands.
type Progress struct {
	// Phases are the phases that count towards progress, in order.
	Phases Phases
	// Current is the phase being worked on. Its Number is "" if no phase counts.
	Current Phase

	Completed, Written, Total int
	// Unplanned counts the unfinished phases with no PLAN file and no plan listed in the roadmap.
	Unplanned int

	Next Step
	// LeftBehind are the incomplete plans that work has moved on from. Of each such task list, only the first open
	// task is included.
	LeftBehind []Plan
	Doubts     []Doubt
	// OfLists is set if the phases are task lists, and the plans their boxes.
	OfLists bool
	Nouns   Nouns

	// Hints are the hints that Tree.Progress was given.
	Hints Hints
	// HasPlans is set if any phase that counts has a plan. It can be set while Total is 0, since Total omits the
	// open plans of closed phases.
	HasPlans bool
	// Shipped are the phases of the last milestone, if it has shipped and no new milestone has begun.
	Shipped Phases
}

// Final returns the progress to write into STATE.md, and false if the counts are unreliable or there is nothing to
// count. Between two milestones it returns the progress of the milestone that shipped last.
func (p Progress) Final() (Progress, bool) {
	if len(p.Shipped) > 0 && p.Next.Action == Done {
		p.Phases, p.Shipped = p.Shipped, nil
		p.Current = p.Phases[len(p.Phases)-1]
		p.count()
	}
	nothingToCount := len(p.Phases) == 0 || p.Total == 0 && p.Next.Action == Done && !p.HasPlans
	return p, !p.Unread() && (p.OfLists || !nothingToCount)
}

// Progress computes where the project stands.
func (t *Tree) Progress(from Hints) Progress {
	p := t.Locate(from)
	p.Hints, p.OfLists, p.Nouns = from, t.OfLists(), t.Nouns
	p.Doubts = append(p.Doubts, t.passedOverDoubts(p.Next.Action == Done)...)
	p.count()
	return p
}

func (p *Progress) count() {
	for _, phase := range p.Phases {
		p.Completed += phase.Completed()
		p.Written += phase.Written()
		p.Total += phase.Written() + phase.Listed
		if phase.State == Unplanned && phase.Written()+phase.Listed == 0 && !p.OfLists {
			p.Unplanned++
		}
	}
}

// Share returns how much is complete, as a fraction. A phase with no plans yet counts as much as
// the average phase that has plans.
func (p Progress) Share() (part, whole int) {
	if p.Total == 0 && (len(p.Phases) > 0 || p.OfLists) && p.Next.Action == Done && !p.HasPlans {
		return 1, 1
	}
	phases := max(len(p.Phases), 1)
	return p.Completed * (phases - p.Unplanned), max(p.Total, 1) * phases
}

// Percent is rounded down, so 100 means that every plan is complete.
func (p Progress) Percent() int {
	part, whole := p.Share()
	return int(int64(part) * 100 / int64(whole))
}

// PhasesOver counts the phases that need no more work.
func (p Progress) PhasesOver() int {
	count := 0
	for _, phase := range p.Phases {
		if phase.Over() {
			count++
		}
	}
	return count
}

// Unread reports whether part of the project could not be read.
func (p Progress) Unread() bool {
	return slices.ContainsFunc(p.Doubts, func(d Doubt) bool { return d.Unread })
}

// Count returns "2/3 plans", and says how many phases are unplanned, if any.
func (p Progress) Count() string {
	count := fmt.Sprintf("%d/%d %ss", p.Completed, p.Total, cmp.Or(p.Nouns.Plan, "plan"))
	switch {
	case p.Unplanned == 1:
		return count + ", 1 phase unplanned"
	case p.Unplanned > 1:
		return fmt.Sprintf("%s, %d phases unplanned", count, p.Unplanned)
	}
	return count
}
