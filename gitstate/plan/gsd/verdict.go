package gsd

import (
	"cmp"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A verdict is a phase's VERIFICATION or UAT file.
type verdict struct {
	path string
	file
}

// verdicts returns the directory's UAT files and one VERIFICATION file. Of several of
// those it prefers a RE-VERIFICATION, then the one named after the phase alone, and then
// the last.
func (d *phaseDir) verdicts() []verdict {
	var verdicts []verdict
	var chosen *file
	rank := func(f *file) int {
		switch n, rest := plan.CutPhase(d.withoutCode(f.stem)); {
		case n == d.number && rest == "-re-":
			return 2
		case f.stem == "" || n == d.number && rest == "-":
			return 1
		}
		return 0
	}
	for i, f := range d.files {
		switch {
		case f.kind == uatFile:
			verdicts = append(verdicts, verdict{d.path + "/" + f.name, f})
		case f.kind == verificationFile && (chosen == nil || rank(&f) >= rank(chosen)):
			chosen = &d.files[i]
		}
	}
	if chosen != nil {
		verdicts = slices.Insert(verdicts, 0, verdict{d.path + "/" + chosen.name, *chosen})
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

// says returns the state that the verdict alone would give its phase.
func (v verdict) says() plan.State {
	unfinished := hasPrefix(v.status, "testing", "partial", "pending", "in_progress", "blocked", "draft", "awaiting", "incomplete", "empty")
	switch {
	case v.unreadable != "":
		return plan.Unverified
	case isPassing(v.status):
		return plan.Complete
	case findsGaps(v.status):
		return plan.Gaps
	case v.kind == verificationFile && (unfinished || v.status == ""):
		return plan.Unverified
	}
	return plan.Human
}

// precedes reports whether a plan that closes gaps came after the verdict. Files have no
// dates, but a repeated verification says that it is one, and names the plans that it has
// seen.
func (v verdict) precedes(gapPlans []plan.Plan) bool {
	if len(gapPlans) == 0 || !v.repeated {
		return len(gapPlans) > 0
	}
	isNamed := func(p plan.Plan) bool { return slices.Contains(v.names, p.ID.String()) }
	last := slices.MaxFunc(gapPlans, func(a, b plan.Plan) int { return plan.CompareNaturally(a.ID.Text, b.ID.Text) })
	return slices.ContainsFunc(gapPlans, isNamed) && !isNamed(last)
}

// A finding is a phase's state, with why and where.
type finding struct {
	state  plan.State
	reason string
	cause  plan.Place
}

func (v verdict) finding(state plan.State, more string) finding {
	reason := path.Base(v.path) + " has the status " + v.status + more
	switch {
	case v.unreadable != "":
		reason = path.Base(v.path) + " cannot be read"
	case v.status == "":
		reason = path.Base(v.path) + " has no status"
	case v.status == "empty":
		reason = path.Base(v.path) + " is empty"
	}
	return finding{state, reason, plan.Place{Path: v.path, Line: v.line}}
}

// judge returns the state of a phase whose plans are all complete.
func (g *project) judge(phase plan.Phase) finding {
	verdicts := g.verdicts[phase.Number]
	first := func(k kind, state plan.State) (verdict, bool) {
		i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.kind == k && v.says() == state })
		if i < 0 {
			return verdict{}, false
		}
		return verdicts[i], true
	}
	var gapPlans []plan.Plan
	for _, p := range phase.Plans {
		if g.closesGaps[p.Path()] {
			gapPlans = append(gapPlans, p)
		}
	}
	const closedSince = ", and gap plans were completed since"
	passed, hasPassed := first(verificationFile, plan.Complete)
	accepted, isAccepted := first(uatFile, plan.Complete)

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
		if g.verifies && (verdicts[0].kind != verificationFile || verdicts[0].precedes(gapPlans)) {
			return v.finding(plan.Unverified, closedSince)
		}
	}
	// A passing UAT settles what the verifier left to a person, but not what the verifier
	// rejected.
	if v, ok := first(verificationFile, plan.Human); ok && hasPrefix(v.status, "not_", "reject") {
		return v.finding(plan.Human, "")
	}
	if isAccepted {
		return accepted.finding(plan.Complete, "")
	}
	for _, k := range []kind{uatFile, verificationFile} {
		if v, ok := first(k, plan.Human); ok {
			return v.finding(plan.Human, "")
		}
	}
	if v, ok := first(verificationFile, plan.Unverified); ok {
		return v.finding(plan.Unverified, "")
	}
	if hasPassed {
		return passed.finding(plan.Complete, "")
	}
	last := phase.Plans[len(phase.Plans)-1]
	if g.verifies {
		return finding{plan.Unverified, "all its plans are complete, and it has no VERIFICATION file", plan.Place{Path: last.Dir}}
	}
	return finding{plan.Complete, "all its plans are complete", plan.Place{Path: cmp.Or(last.Summary.Path, RoadmapFile), Line: last.Line}}
}
