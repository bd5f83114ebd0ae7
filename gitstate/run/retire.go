package run

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// retire deletes a step's workspace, and tells the user where any work that existed only there has been saved.
func (r *run) retire(rec *stepRecord, safe git.ID) {
	dir, names := r.removeWorkspace(rec, safe)
	if dir == "" {
		return
	}
	message := fmt.Sprintf("what only its workspace had is kept in %s: %s", dir, notice.Abridge(names, notice.Few))
	r.Emit(runlog.Event{Kind: runlog.Note, Task: rec.Task, Title: rec.Title, Kept: dir, Message: message})
}

// removeWorkspace deletes a step's workspace. It first saves the commits and files that exist only there to a
// folder among the run's logs, and returns that folder and their names. The commit safe needs no saving, since the
// user's clone has it on a branch. If saving fails, the workspace stays and the user is told.
func (r *run) removeWorkspace(rec *stepRecord, safe git.ID) (dir string, names []string) {
	if rec.Workspace == "" {
		return "", nil
	}
	w, _ := r.origin.Open(rec.Workspace)
	dir = filepath.Join(r.journal.Dir, fmt.Sprintf("%s.%d%s", slug(rec.Task), r.ids.Add(1), runlog.KeptSuffix))
	var err error
	if rec.hasReadyWorkspace() {
		names, err = r.saveLeftovers(rec, w, safe, dir)
	}
	if err == nil {
		err = w.Remove()
	}
	if err != nil {
		r.noteLeftOnDisk(rec.Workspace, err)
	}
	rec.forgetWorkspace()
	if len(names) == 0 {
		return "", nil
	}
	return dir, names
}

func (r *run) noteLeftOnDisk(dir string, why error) {
	r.note(fmt.Sprintf("%s is left on disk: %v", dir, why))
}

// saveLeftovers copies to dir the commits, files and changed untracked plans that exist only in a workspace.
func (r *run) saveLeftovers(rec *stepRecord, w *workspace.Workspace, safe git.ID, dir string) ([]string, error) {
	names, err := saveWork(r.git, rec, w, safe, dir)
	if err != nil {
		return nil, err
	}
	if rec.Plans == "" {
		return names, nil
	}
	tip, err := r.branch.Tip()
	if err != nil {
		return names, err
	}
	agents, err := r.branch.PlansIn(rec.Workspace, tip)
	if err != nil {
		return names, err
	}
	plans, err := r.branch.SaveChangedPlans(branch.PlanUpdate{From: rec.Plans, To: agents}, filepath.Join(dir, "plans"))
	return append(names, plans...), err
}

// saveWork copies to dir the commits and files that only a step's workspace has, and returns their names.
func saveWork(checkout git.Client, rec *stepRecord, w *workspace.Workspace, safe git.ID, dir string) ([]string, error) {
	earlier, err := rec.earlierBranches(checkout)
	if err != nil {
		return nil, err
	}
	elsewhere := slices.AppendSeq(slices.Clone(rec.Bases), maps.Values(earlier))
	if safe != "" {
		elsewhere = append(elsewhere, safe)
	}
	return w.SaveWork(dir, elsewhere)
}

// retireIfUnused deletes a step's workspace if its agents have only asked questions or given up.
func (r *run) retireIfUnused(rec *stepRecord) error {
	if rec.Workspace == "" || rec.Attempt != nil {
		return nil
	}
	var records work
	if w, usable := r.origin.Open(rec.Workspace); usable && rec.Ready {
		hasChanges, err := r.hasChanges(rec, w)
		if err != nil {
			return err
		}
		if hasChanges {
			return nil
		}
		if records, err = r.collect(rec, w); err != nil {
			return err
		}
		if !records.onlyRecords() {
			return nil
		}
	}
	// These commits only record questions and failures, which the user's branch has by now.
	r.retire(rec, records.tip())
	if len(r.BranchesOf(rec.Task)) == 0 {
		rec.Bases = nil
	}
	return r.home.save(rec)
}

// hasChanges reports whether a step has work on its branch, uncommitted changes, or changed untracked plans.
func (r *run) hasChanges(rec *stepRecord, w *workspace.Workspace) (bool, error) {
	if rec.Published != "" {
		return true, nil
	}
	changed, err := w.Git.Run("status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return false, err
	}
	if changed != "" || rec.Plans == "" {
		return changed != "", nil
	}
	plans, err := r.branch.PlansIn(rec.Workspace, rec.Bases[len(rec.Bases)-1])
	return plans != rec.Plans, err
}
