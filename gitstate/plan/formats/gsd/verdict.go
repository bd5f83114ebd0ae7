package gsd

import (
	"cmp"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A verdict is a file that records a check of a phase's work: a VERIFICATION, or a UAT (user acceptance test).
type verdict struct {
	path string
	file
}

// verdicts returns one VERIFICATION file of the directory, followed by its UAT files. Among several it prefers
// 02-RE-VERIFICATION.md, then 02-VERIFICATION.md, and then the last by name.
func (d *phaseDir) verdicts() []verdict {
	var verdicts []verdict
	var chosen *file
	rank := func(f *file) int {
		switch n, rest := plan.CutPhase(d.withoutCode(f.Stem)); {
		case n == d.number && rest == "-re-":
			return 2
		case f.Stem == "" || n == d.number && rest == "-":
			return 1
		}
		return 0
	}
	for i, f := range d.files {
		switch {
		case f.Kind == uatFile:
			verdicts = append(verdicts, verdict{d.pathOf(f.Name), f})
		case f.Kind == verificationFile && (chosen == nil || rank(&f) >= rank(chosen)):
			chosen = &d.files[i]
		}
	}
	if chosen != nil {
		verdicts = slices.Insert(verdicts, 0, verdict{d.pathOf(chosen.Name), *chosen})
	}
	return verdicts
}

// passingWords are the statuses that mean a phase has passed.
var passingWords = []string{"passed", "pass", "verified", "complete", "completed", "approved", "accepted", "resolved"}

// withIssues is the status that we give a finished UAT which found issues.
const withIssues = "complete, with issues"

func isPassing(status string) bool { return slices.Contains(passingWords, status) }

func findsGaps(status string) bool {
	return hasPrefix(status, "gaps_found", "diagnosed", "fail") || status == "gaps" || status == withIssues
}

// says returns the state, such as Complete or Gaps, that this file alone would give its phase.
func (v verdict) says() plan.State {
	unfinished := hasPrefix(v.Status, "testing", "partial", "pending", "in_progress", "blocked", "draft", "awaiting", "incomplete", "empty")
	switch {
	case v.Unreadable != "":
		return plan.Unverified
	case isPassing(v.Status):
		return plan.Complete
	case findsGaps(v.Status):
		return plan.Gaps
	case v.Kind == verificationFile && (unfinished || v.Status == ""):
		return plan.Unverified
	}
	return plan.Human
}

// precedes reports whether this check is older than gapPlans, the plans that fix the gaps found in the phase. A
// first verification always is. A re-verification is older if its text mentions some of those plans but not the
// last.
func (v verdict) precedes(gapPlans []plan.Plan) bool {
	if len(gapPlans) == 0 || !v.Repeated {
		return len(gapPlans) > 0
	}
	isNamed := func(p plan.Plan) bool { return slices.Contains(v.PlanIDs, p.ID.String()) }
	last := slices.MaxFunc(gapPlans, byID)
	return slices.ContainsFunc(gapPlans, isNamed) && !isNamed(last)
}

// A finding is a phase's state, with the reason for the state and the line that shows it.
type finding struct {
	state  plan.State
	reason string
	cause  plan.Place
}

func (v verdict) finding(state plan.State, more string) finding {
	reason := path.Base(v.path) + " has the status " + v.Status + more
	switch {
	case v.Unreadable != "":
		reason = path.Base(v.path) + " cannot be read"
	case v.Status == "":
		reason = path.Base(v.path) + " has no status"
	case v.Status == "empty":
		reason = path.Base(v.path) + " is empty"
	}
	return finding{state, reason, plan.Place{Path: v.path, Line: v.Line}}
}

// judgeVerdicts returns the state of a phase whose plans are all complete, going by its
// VERIFICATION and UAT files.
func (g *project) judgeVerdicts(phase plan.Phase) finding {
	verdicts := g.verdicts[phase.Number]
	first := func(k kind, state plan.State) (verdict, bool) {
		i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.Kind == k && v.says() == state })
		if i < 0 {
			return verdict{}, false
		}
		return verdicts[i], true
	}
	gapPlans := seq.Filter(phase.Plans, func(p plan.Plan) bool { return g.closesGaps[p.Path()] })
	const closedSince = ", and gap plans were completed since"

	if v, ok := first(verificationFile, plan.Gaps); ok {
		if v.precedes(gapPlans) {
			return v.finding(plan.Unverified, closedSince)
		}
		return v.finding(plan.Gaps, ", and no gap plan answers it")
	}
	if v, ok := first(uatFile, plan.Gaps); ok {
		if len(gapPlans) == 0 {
			return v.finding(plan.Gaps, ", and no gap plan answers it")
		}
		if g.verifies && (verdicts[0].Kind != verificationFile || verdicts[0].precedes(gapPlans)) {
			return v.finding(plan.Unverified, closedSince)
		}
	}
	// A passing UAT overrides a VERIFICATION that asks for a person's check, but not a VERIFICATION
	// that rejects the phase.
	if v, ok := first(verificationFile, plan.Human); ok && hasPrefix(v.Status, "not_", "reject") {
		return v.finding(plan.Human, "")
	}
	for _, rule := range []struct {
		kind  kind
		state plan.State
	}{
		{uatFile, plan.Complete}, {uatFile, plan.Human},
		{verificationFile, plan.Human}, {verificationFile, plan.Unverified}, {verificationFile, plan.Complete},
	} {
		if v, ok := first(rule.kind, rule.state); ok {
			return v.finding(rule.state, "")
		}
	}
	last := phase.Plans[len(phase.Plans)-1]
	if g.verifies {
		return finding{plan.Unverified, "all its plans are complete, and it has no VERIFICATION file", plan.Place{Path: last.Dir}}
	}
	return finding{plan.Complete, "all its plans are complete", plan.Place{Path: cmp.Or(last.Summary.Path, RoadmapFile), Line: last.Line}}
}
