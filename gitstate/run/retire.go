package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// retire is removeWorkspace for work that has not landed. It tells of what was kept.
func (r *run) retire(rec *stepRecord, safe git.ID) {
	if dir, names := r.removeWorkspace(rec, safe); dir != "" {
		r.emit(runlog.Event{Kind: runlog.Note, Task: rec.Task, Title: rec.Title, Kept: dir, Message: keptMessage(dir, names)})
	}
}

func keptMessage(dir string, names []string) string {
	return fmt.Sprintf("what only its workspace had is kept in %s: %s", dir, notice.Abridge(names, notice.Few))
}

// removeWorkspace deletes a step's workspace, of whose commits one is safe elsewhere.
// What else it alone holds is kept beside the log, in the directory that it returns.
// A workspace that cannot be emptied or deleted stays, and costs a note.
func (r *run) removeWorkspace(rec *stepRecord, safe git.ID) (dir string, names []string) {
	if rec.Workspace == "" {
		return "", nil
	}
	w, _ := r.origin.Open(rec.Workspace)
	dir = filepath.Join(r.journal.Dir, fmt.Sprintf("%s.%d%s", slug(rec.Task), r.ids.Add(1), runlog.KeptSuffix))
	var err error
	if rec.Ready && ospath.IsDir(rec.Workspace) {
		names, err = r.keepLeftovers(rec, w, safe, dir)
	}
	if err == nil {
		err = w.Remove()
	}
	if err != nil {
		r.note(fmt.Sprintf("%s is left on disk: %v", rec.Workspace, err))
	}
	rec.Workspace, rec.Ready, rec.Plans = "", false, ""
	if len(names) == 0 {
		return "", nil
	}
	return dir, names
}

func (r *run) keepLeftovers(rec *stepRecord, w *workspace.Workspace, safe git.ID, dir string) ([]string, error) {
	earlier, err := r.earlierBranches(rec)
	if err != nil {
		return nil, err
	}
	commits := append(slices.Clone(rec.Bases), safe)
	for _, tip := range earlier {
		commits = append(commits, tip)
	}
	names, err := w.SaveWork(dir, seq.Filter(commits, func(id git.ID) bool { return id != "" }))
	if err != nil {
		return nil, err
	}
	if rec.Plans == "" {
		return names, nil
	}
	plans, err := git.Read(r.git, func(repo *git.Repo) ([]string, error) { return r.keepPlans(repo, rec, filepath.Join(dir, "plans")) })
	return append(names, plans...), err
}

// keepPlans saves the untracked plans of a workspace that differ from those it was given.
func (r *run) keepPlans(repo *git.Repo, rec *stepRecord, dir string) (names []string, err error) {
	tip, err := r.tip()
	if err != nil {
		return nil, err
	}
	tree, err := r.untrackedPlans(repo, rec.Workspace, tip)
	if err != nil {
		return nil, err
	}
	files, err := repo.Files(tree)
	if err != nil {
		return nil, err
	}
	given, _ := repo.Files(rec.Plans) // if git has pruned them, all are kept
	for _, file := range without(files, given) {
		content, err := contentAt(repo, tree, file.Name)
		if err != nil {
			return nil, err
		}
		name := filepath.Join(dir, filepath.FromSlash(file.Name))
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(name, content, 0o600); err != nil {
			return nil, err
		}
		names = append(names, file.Name)
	}
	return names, nil
}

// retireIfUnused deletes the workspace of a step at which agents have only asked or given up.
func (r *run) retireIfUnused(rec *stepRecord) error {
	if rec.Workspace == "" || rec.Attempt != nil {
		return nil
	}
	var recorded work
	if w, usable := r.origin.Open(rec.Workspace); usable && rec.Ready {
		used, err := r.isUsed(rec, w)
		if err != nil {
			return err
		}
		if used {
			return nil
		}
		if recorded, err = r.collect(rec, w); err != nil {
			return err
		}
		if slices.ContainsFunc(recorded.commits, isWork) {
			return nil
		}
	}
	// Its questions and failures are on the user's branch by now.
	r.retire(rec, recorded.tip())
	if len(r.branchesOf(Step{ID: rec.Task})) == 0 {
		rec.Bases = nil
	}
	return r.home.save(rec)
}

func (r *run) isUsed(rec *stepRecord, w *workspace.Workspace) (bool, error) {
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
	plans, err := git.Read(r.git, func(repo *git.Repo) (git.ID, error) {
		return r.untrackedPlans(repo, rec.Workspace, rec.Bases[len(rec.Bases)-1])
	})
	return plans != rec.Plans, err
}
