package derive

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
)

// Plans returns a commit's plans.
func (f *Files) Plans(s Snapshot) *plan.Tree {
	// A workstream shares settings with the planning directory around it.
	key, lists := f.lookup(s.Tree, f.project.Root()).ID, f.listsAt(s)
	if lists != nil {
		key = s.Tree + git.ID(strings.Join(lists.Live(), "\x00"))
	}
	return f.plans.get(key, func() *plan.Tree {
		return f.loadPlans(f.git.FS(s.Dir, project.MaxState), f.git.FS(s.Tree, project.MaxState), lists)
	})
}

// listsAt returns where a commit's task lists would be, or nil if it leaves its
// plans to a roadmap.
func (f *Files) listsAt(s Snapshot) *plan.Lists {
	if !f.hasLists || s.ID == "" {
		return nil
	}
	entries, err := f.git.Entries(s.Dir)
	f.fail(err)
	named := f.settingsAt(s).Tasks
	if len(named) == 0 && slices.ContainsFunc(entries, func(e git.Entry) bool { return strings.EqualFold(e.Name, plan.RoadmapFile) }) {
		return nil
	}
	return plan.ListsAt(named)
}

// MayUseLists is false for most commits that do not, and reads no plan.
func (f *Files) MayUseLists(s Snapshot) bool { return f.listsAt(s) != nil }

func (f *Files) loadPlans(planning, root fs.FS, lists *plan.Lists) *plan.Tree {
	tree, err := plan.Read(plan.Source{Planning: planning, Root: root, Dir: string(f.project), Lists: lists}, f.cache())
	if err != nil {
		f.fail(fmt.Errorf("cannot read the plans of %s: %w", f.project, err))
		tree, _ = plan.Load(f.git.FS("", 0), f.cache())
	}
	return tree
}

// ListsDiffer reports whether a task list differs between two commits.
func ListsDiffer(repo *git.Repo, settings project.Settings, before, after *git.Commit) bool {
	return before.Tree != after.Tree && plan.ListsAt(settings.Tasks).Watched().Differ(repo.FS(before.Tree, 0), repo.FS(after.Tree, 0))
}

// lastChanged is that of a plan.Bearing. It asks git once for each commit.
func (f *Files) lastChanged(tip git.ID) func(files []string) []string {
	if tip == "" {
		return nil
	}
	return func(files []string) []string {
		return f.changed.get(tip+git.ID(strings.Join(files, "\x00")), func() []string {
			changed, err := f.git.LastChanged(tip, files)
			f.fail(err)
			return changed
		})
	}
}
