package state

import (
	"cmp"
	"fmt"
	"iter"
	"maps"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// source says where a commit's plans are, without reading them.
func (f *Files) source(s Snapshot) plan.Source {
	return plan.Source{
		Planning: f.repo.Git.FS(s.Dir, project.MaxState), Root: f.repo.Git.FS(s.Tree, project.MaxState), Dir: string(f.project),
		Named: f.settingsAt(s).Tasks, Secondary: f.isSecondary, Past: f.past(s), Failed: f.fail,
	}
}

// versionsAt says where the plans are before and after a commit. Both versions take their task lists from the
// given file patterns, whatever the commit's own settings say.
func (f *Files) versionsAt(s Snapshot, named plan.Globs) plan.Versions {
	c := plan.Versions{Before: f.source(f.FirstParent(s)), After: f.source(s)}
	c.Before.Named, c.After.Named = named, named
	return c
}

// past returns a function that, given file patterns, yields the commits up to tip that changed a matching file,
// newest first.
func (f *Files) past(tip Snapshot) func(plan.Globs) iter.Seq2[plan.Revision, error] {
	if tip.ID == "" {
		return nil
	}
	return func(globs plan.Globs) iter.Seq2[plan.Revision, error] {
		return func(yield func(plan.Revision, error) bool) {
			for id, err := range f.repo.Git.CommitsChanging(tip.ID, globs) {
				s := f.At(id)
				r := plan.Revision{ID: string(id), Time: s.Time, Shallow: f.repo.Git.IsShallow(id), Versions: f.versionsAt(s, f.settingsAt(tip).Tasks)}
				if !yield(r, cmp.Or(err, f.err)) {
					return
				}
			}
		}
	}
}

// Plans returns a commit's plans as its files have them. It reuses the last result if no plan file differs, as is
// usual from one commit to the next.
func (f *Files) Plans(s Snapshot) *plan.Tree {
	// Compare the whole planning directory, not just a workstream's part, since the plans also depend on its
	// config.json.
	if f.lastPlans != nil && len(f.lastPlans.Source.Ticks) == 0 && !f.plansDiffer(f.lastPlansAt, s, f.project.Root()) {
		return f.lastPlans
	}
	return f.plansWith(s, nil)
}

// plansWith returns a commit's plans, with some boxes counted as ticked.
func (f *Files) plansWith(s Snapshot, ticks boxSet) *plan.Tree {
	if f.lastPlans == nil || f.lastPlansAt.ID != s.ID || !maps.Equal(f.lastPlans.Source.Ticks, ticks) {
		source := f.source(s)
		source.Ticks = ticks
		f.lastPlans, f.lastPlansAt = f.read(source), s
	}
	return f.lastPlans
}

// read parses the plans that source points to. After a failure it records the error and returns no plans.
func (f *Files) read(source plan.Source) *plan.Tree {
	tree, err := f.repo.cache.load().formats.Read(source)
	if err != nil {
		f.fail(fmt.Errorf("cannot read the plans of %s: %w", f.project, err))
		tree, _ = f.repo.cache.load().formats.Read(plan.Source{Planning: f.repo.Git.FS("", 0), Failed: f.fail}) // cannot fail, since there are no files to read
	}
	return tree
}

// Diff compares the plans of two commits.
func (f *Files) Diff(before, after Snapshot) plan.Diff {
	return f.diff(plan.Versions{Before: f.source(before), After: f.source(after)})
}

func (f *Files) diff(c plan.Versions) plan.Diff {
	diff, err := f.repo.cache.load().formats.Diff(c)
	if err != nil {
		f.fail(fmt.Errorf("cannot read the plans of %s: %w", f.project, err))
	}
	return diff
}

// plansDiffer reports whether two commits differ in dir, in the settings file, or in a task list of the later
// commit.
func (f *Files) plansDiffer(before, after Snapshot, dir string) bool {
	differ, err := f.repo.PlansDiffer(f.settingsAt(after), before.Commit, after.Commit, dir)
	f.fail(err)
	return differ
}

// PlansDiffer reports whether two commits differ in one of the planning directories dirs, in
// the settings file, or in a task list.
func (r Repo) PlansDiffer(settings project.Settings, before, after *git.Commit, dirs ...string) (bool, error) {
	if before.Tree == after.Tree {
		return false, nil
	}
	for _, dir := range dirs {
		old, oldErr := r.Git.Lookup(before.Tree, dir)
		now, nowErr := r.Git.Lookup(after.Tree, dir)
		if err := cmp.Or(oldErr, nowErr); err != nil {
			return false, err
		}
		if old.ID != now.ID {
			return true, nil
		}
	}
	watched := append(formats.All(nil).Watched(settings.Tasks), project.SettingsFile)
	return watched.Differ(r.Git.FS(before.Tree, 0), r.Git.FS(after.Tree, 0))
}
