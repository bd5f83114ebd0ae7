package gsd

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An aftermath is the plans that were completed or added in a phase after it was last
// verified.
type aftermath struct {
	// known is false where git does not have the verdict's history.
	known bool
	// cutShort is set if that is because the clone is shallow.
	cutShort         bool
	completed, added []plan.Plan
}

// since returns what has happened in a phase since a VERIFICATION or UAT file was written.
// It reads git's history, so call it only where the answer decides the next step.
func (g *project) since(v verdict, n plan.Number) aftermath {
	if a, asked := g.aftermaths[v.path]; asked || g.source.Past == nil || g.source.Committed != nil {
		return a
	}
	a, err := g.aftermathOf(v, n)
	if err != nil {
		g.source.Failed(err)
	}
	g.aftermaths[v.path] = a
	return a
}

func (g *project) aftermathOf(v verdict, n plan.Number) (aftermath, error) {
	revision, found, err := g.lastGiven(v)
	if err != nil {
		return aftermath{}, err
	}
	if !found {
		return aftermath{}, nil
	}
	d, err := g.Diff(plan.Versions{Before: revision.After, After: g.source})
	if err != nil {
		return aftermath{}, err
	}
	hadSummary := func(p plan.Plan) bool {
		_, err := fs.Stat(revision.After.Planning, p.Summary.Path)
		return err == nil
	}
	// A PLAN file that is committed after its summary is no new work.
	isLater := func(p plan.Plan) bool { return p.ID.Phase == n && (p.Was != plan.ID{} || !hadSummary(p)) }
	return aftermath{
		known: !revision.Shallow, cutShort: revision.Shallow,
		completed: seq.Filter(d.Completed, isLater), added: seq.Filter(d.Added, isLater),
	}, nil
}

func (g *project) passing(n plan.Number) []verdict {
	return slices.DeleteFunc(slices.Clone(g.verdicts[n]), func(v verdict) bool { return v.says() != plan.Complete })
}

// unlessStale makes a verified phase unverified again if a plan was completed after every
// passing verdict. A shallow clone may lack that history, and then follows STATE.md's next
// step.
func (g *project) unlessStale(phase plan.Phase, f finding, from plan.Hints) finding {
	passing := g.passing(phase.Number)
	isStated := strings.HasPrefix(from.StatedNext+" ", verifyWord+"phase "+string(phase.Number)+" ")
	holds := func(v verdict) bool {
		after := g.since(v, phase.Number)
		return len(after.completed) == 0 && (!after.cutShort || !isStated)
	}
	if f.state != plan.Complete || len(passing) == 0 || slices.ContainsFunc(passing, holds) {
		return f
	}
	if completed := g.since(passing[0], phase.Number).completed; len(completed) > 0 {
		return passing[0].finding(plan.Unverified, ", and plan "+completed[0].ID.Text+" was completed since")
	}
	return passing[0].finding(plan.Unverified, ", but STATE.md asks for a new verdict, and this shallow clone cannot tell which is later")
}

// passedWithout reports whether a phase passed when its open plans were there already.
func (g *project) passedWithout(phase plan.Phase) bool {
	return g.judge(phase).state == plan.Complete && slices.ContainsFunc(g.passing(phase.Number), func(v verdict) bool {
		after := g.since(v, phase.Number)
		return after.known && len(after.added)+len(after.completed) == 0
	})
}
