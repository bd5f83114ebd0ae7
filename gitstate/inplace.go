package gitstate

import (
	"cmp"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// inPlace stands in the ledger for the conditions of a commit that does not
// hold the state. It never matches, since the plans may change unseen by git.
const inPlace = "in-place"

// viewInPlace returns the state of a project whose STATE.md git does not
// track, as its working files hold it.
func (c *chronicle) viewInPlace(s snapshot) *view {
	v := &view{chronicle: c, own: statefile.Parse(c.working(c.project.state(), maxState))}
	if len(v.own.Errors()) > 0 {
		v.own = statefile.Parse(nil)
	}
	archived := c.working(c.project.archive(), maxArchive)
	archive := history.NewArchive("working", func() []byte { return archived }, nil)
	v.truth = &truth{snapshot: s, log: history.Stored(v.own.Rows(), archive), adopted: v.own.Adopted()}

	disk := os.DirFS(c.git.Path(string(c.project)))
	if !c.onDisk(string(c.project)) {
		disk = c.git.FS("", 0)
	} else if c.lookup(s.dir, plan.PhasesDir).IsDir() {
		disk = trackedPhases{disk, c.git.FS(s.dir, maxState)}
	}
	v.tree = c.loadPlans(disk)
	return v
}

func (c *chronicle) working(path string, limit int64) []byte {
	content, err := lockedfile.Read(c.git.Path(path), limit)
	c.fail(err)
	return content
}

// trackedPhases is a planning directory on disk with a commit's phases.
type trackedPhases struct{ disk, commit fs.FS }

func (t trackedPhases) Open(name string) (fs.File, error) {
	if top, _, _ := strings.Cut(name, "/"); top == plan.PhasesDir {
		return t.commit.Open(name)
	}
	return t.disk.Open(name)
}

// advanceInPlace adds the rows of the commits since the last settled one, and
// of the plans that have become complete.
func (v *view) advanceInPlace(amends git.ID) {
	before := v.log
	if amends != "" && amends != v.ID {
		declared := func(s snapshot) []history.Event { return history.Events(s.Time, nil, v.trailersOf(s), v.tree) }
		v.log = v.log.Retract(declared(v.at(amends)), declared(v.snapshot))
	}
	own := v.log
	v.ticks = map[plan.ID]bool{}
	for _, s := range v.withMerged(v.unsettled(v.snapshot)) {
		trailers := v.trailersOf(s)
		earnTick(v.ticks, trailers, v.tree)
		var finished plan.Number
		if s.ID == v.ID {
			finished = v.findCompleted(v.tree.Ticked(v.ticks))
		}
		unrecorded := slices.DeleteFunc(slices.Clone(v.completed), func(p plan.Plan) bool {
			return slices.ContainsFunc(v.log.Table(), func(row history.Row) bool { return row.Outcome == history.Success && row.Task == p.Task() })
		})
		v.log = v.log.Advance(history.Commit{
			Own: own, Time: s.Time, Events: history.Events(s.Time, unrecorded, trailers, v.tree),
			Twins: func() int { return v.twins(s) }, Boundary: cmp.Or(trailers.Boundary(), string(finished)),
		}, v.settings.window)
	}
	v.tree = v.tree.Ticked(v.ticks)
	v.rewriteStatus = len(v.log.Since(before)) > 0
	v.rewriteLast = v.rewriteStatus
}

// withMerged puts before each merge the commits that it brings, whose worktree
// may have had another STATE.md or none.
func (c *chronicle) withMerged(mainline []snapshot) (commits []snapshot) {
	for _, s := range mainline {
		brought, err := c.git.BroughtBy(s.Commit, maxWalk)
		c.fail(err)
		for _, id := range brought {
			commits = append(commits, c.at(id))
		}
		commits = append(commits, s)
	}
	return commits
}

// unsettled returns a commit and those since the last settled one, oldest first.
func (c *chronicle) unsettled(head snapshot) []snapshot {
	commits := []snapshot{head}
	for s := c.firstParent(head); s.ID != "" && len(commits) < maxWalk; s = c.firstParent(s) {
		if _, settled := c.ledger.lookup(s.ID); settled {
			slices.Reverse(commits)
			return commits
		}
		commits = append(commits, s)
	}
	return commits[:1]
}

// findCompleted finds the plans that are complete and were not before, and
// returns the highest phase that they finish.
func (v *view) findCompleted(tree *plan.Tree) (finished plan.Number) {
	seen := v.seenComplete()
	for _, p := range tree.Plans() {
		if seen != nil && p.Complete && !seen[planName(p)] {
			v.completed, v.anchor = append(v.completed, p), p.ID.Phase
			if tree.Phase(p.ID.Phase).Finished() {
				finished = p.ID.Phase
			}
		}
	}
	return finished
}

// baseline lists the plans that were complete at any earlier run. Without it
// none counts as new, so losing it invents no rows.
func (v *view) baseline() lockedfile.Scratch {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(v.project))
	return lockedfile.Scratch(filepath.Join(v.git.PrivateDir(), "complete-"+strconv.FormatUint(uint64(sum.Sum32()), 16)+v.worktree()))
}

func planName(p plan.Plan) string { return p.Dir + "/" + cmp.Or(p.File, p.ID.String()) + "\n" }

func (v *view) seenComplete() map[string]bool {
	var seen map[string]bool
	for line := range strings.Lines(string(v.baseline().Read())) {
		if seen == nil {
			seen = map[string]bool{}
		}
		seen[line] = true
	}
	return seen
}

// extendBaseline starts the baseline, or adds the plans just completed.
func (v *view) extendBaseline() {
	plans, text := v.completed, ""
	if v.seenComplete() == nil {
		plans, text = v.tree.Plans(), "\n"
	}
	for _, p := range plans {
		if p.Complete {
			text += planName(p)
		}
	}
	if text != "" {
		v.baseline().Append([]byte(text))
	}
}

func (f *fold) updateInPlace(p project) error {
	release, err := f.holdGSDLocks([]string{p.state()})
	if err != nil {
		return err
	}
	defer release()
	c := f.chronicle(p)
	v := c.viewInPlace(c.at(f.head.ID))
	v.advanceInPlace(f.made.Replaces)
	if v.atTags(); v.err != nil {
		return v.err
	}
	updates, err := f.workingUpdates(v.edits())
	// Asked this late, the configuration costs an ordinary commit no process.
	if (len(updates) > 0 || len(v.completed) > 0) && f.isOffLimits() {
		f.partial = true
		return nil
	}
	if f.announce(v); p == f.waves.project {
		f.waves.complete(v.completed, v.snapshot, false)
	}
	if err == nil {
		err = f.writeAll(updates)
	}
	if err != nil {
		return err
	}
	if v.extendBaseline(); len(updates) > 0 {
		f.notify(summary([]*view{v}) + "; " + p.state() + " is updated, and not tracked")
	}
	return nil
}
