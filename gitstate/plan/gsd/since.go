package gsd

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// An aftermath is what became of a phase's plans after its verdict was last given.
type aftermath struct {
	// known is false where git does not have the verdict's history.
	known bool
	// cutShort is set if that is because the clone is shallow.
	cutShort         bool
	completed, added []plan.Plan
}

// since asks git, so it is asked only where the answer decides the next step.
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
	if err != nil || !found {
		return aftermath{}, err
	}
	d, err := g.Diff(plan.Change{Before: revision.After, After: g.source})
	// A PLAN file that is committed late is no later work.
	isEarlier := func(p plan.Plan) bool {
		_, err := fs.Stat(revision.After.Planning, p.Summary.Path)
		return p.ID.Phase != n || p.Was == plan.ID{} && err == nil
	}
	return aftermath{!revision.Shallow, revision.Shallow, slices.DeleteFunc(d.Completed, isEarlier), slices.DeleteFunc(d.Added, isEarlier)}, err
}

func (g *project) passing(n plan.Number) []verdict {
	return slices.DeleteFunc(slices.Clone(g.verdicts[n]), func(v verdict) bool { return v.says() != plan.Complete })
}

// unlessStale takes back a phase's pass if a plan was completed after each passing
// verdict. A shallow clone has STATE.md's word for that.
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
