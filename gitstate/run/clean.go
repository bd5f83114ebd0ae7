package run

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/migrate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Leftover is a branch or a folder that runs have left.
type Leftover struct {
	// Kind is "workspace", "branch" or "folder", and Name the branch or the path.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Holds describes what would be lost with the branch or folder, such as "commits that have not landed".
	Holds string `json:"holds,omitempty"`
}

// A Cleaning lists the branches and folders that Clean has removed, and those that it has kept.
type Cleaning struct {
	Removed []Leftover `json:"removed"`
	Kept    []Leftover `json:"kept"`
}

// trialDir is a temporary folder into which Clean copies a workspace's unsaved work, to see whether there is any.
const trialDir = "trial"

type cleaner struct {
	Cleaning
	repo   state.Repo
	git    git.Client
	home   Home
	origin *workspace.Origin
	force  bool
}

// Clean removes what runs have left. Without force it keeps what holds the only
// copy of something, and the last run's logs. It never removes work that has landed.
func Clean(repo state.Repo, force bool) (Cleaning, error) {
	k := &cleaner{
		Cleaning: Cleaning{Removed: []Leftover{}, Kept: []Leftover{}},
		repo:     repo, git: git.Client{Top: repo.Git.Top}, home: HomeOf(repo.Git), force: force,
	}
	err := k.cleanBetweenRuns()
	return k.Cleaning, err
}

func (k *cleaner) cleanBetweenRuns() error {
	lock, err := k.home.lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	if slices.ContainsFunc(k.home.others(), Home.isRunning) {
		return errors.New("a run is at work in another working tree of this clone; let it end first")
	}
	processes, err := k.home.supervise()
	if err != nil {
		return err
	}
	defer processes.Close()
	records, err := k.home.records()
	if err != nil {
		return err
	}
	if migrate.Pending(string(k.home)) || slices.ContainsFunc(records, func(rec *stepRecord) bool { return rec.Move != nil }) {
		return errors.New("a run was killed while it changed your checkout; start a run first, which finishes that")
	}
	if err := errors.Join(branch.UndoKilledUpdate(k.repo.Git, k.git), os.RemoveAll(k.home.path(trialDir))); err != nil {
		return err
	}
	if k.origin, err = workspace.NewOrigin(k.git); err != nil {
		return err
	}
	return k.clean(records)
}

func (k *cleaner) clean(records []*stepRecord) error {
	for _, rec := range records {
		if err := k.cleanWorkspace(rec); err != nil {
			return err
		}
	}
	if check, _ := k.origin.Open(k.origin.Dir(checkWorkspaceName)); ospath.Exists(check.Git.Top) {
		if _, err := k.remove(Leftover{Kind: "workspace", Name: check.Git.Top}, check.Remove); err != nil {
			return err
		}
	}
	if err := k.cleanBranches(); err != nil {
		return err
	}
	for _, rec := range records {
		if err := k.cleanRecord(rec); err != nil {
			return err
		}
	}
	return errors.Join(k.cleanOnto(), k.cleanLogs())
}

// remove deletes a branch or folder, and reports whether it did. Without force, one that holds unsaved work stays.
func (k *cleaner) remove(left Leftover, remove func() error) (bool, error) {
	if left.Holds != "" && !k.force {
		k.Kept = append(k.Kept, left)
		return false, nil
	}
	if err := remove(); err != nil {
		return false, fmt.Errorf("cannot remove the %s %s: %w", left.Kind, left.Name, err)
	}
	k.Removed = append(k.Removed, left)
	return true, nil
}

func (k *cleaner) cleanWorkspace(rec *stepRecord) error {
	if rec.Workspace == "" {
		return nil
	}
	w, _ := k.origin.Open(rec.Workspace)
	holds, err := k.onlyIn(rec, w)
	if err != nil {
		holds = "what cannot be read: " + err.Error()
	}
	isGone, err := k.remove(Leftover{"workspace", rec.Workspace, holds}, w.Remove)
	if !isGone {
		return err
	}
	rec.forgetWorkspace()
	// If the attempt has a plan claimed on the work board, it stays saved, so that the next run frees the plan.
	if rec.Attempt != nil && !rec.Attempt.Claims {
		rec.Attempt = nil
	}
	return k.home.save(rec)
}

// onlyIn names the commits and files that would be lost with a workspace, or returns "".
func (k *cleaner) onlyIn(rec *stepRecord, w *workspace.Workspace) (string, error) {
	if !rec.hasReadyWorkspace() {
		return "", nil
	}
	if rec.Plans != "" {
		return "a copy of the untracked plans, which the agent may have changed", nil
	}
	published, err := k.git.BranchTip(rec.workBranch())
	if err != nil {
		return "", err
	}
	trial := k.home.path(trialDir)
	names, err := saveWork(k.git, rec, w, published, trial)
	return notice.Abridge(names, notice.Few), errors.Join(err, os.RemoveAll(trial))
}

func (k *cleaner) cleanBranches() error {
	tips, err := k.git.Branches(git.RunBranchPrefix)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		own, err := k.git.Run("rev-list", "--count", string(tips[name]), "--not", "--exclude="+git.RunBranchPrefix+"*", "--branches", "--tags", "--remotes")
		if err != nil {
			return err
		}
		left := Leftover{Kind: "branch", Name: name}
		if own != "0" {
			left.Holds = "commits that have not landed"
		}
		if err := k.removeBranch(left); err != nil {
			return err
		}
	}
	return nil
}

// removeBranch deletes a leftover branch. It never deletes one that is checked out, even with force.
func (k *cleaner) removeBranch(left Leftover) error {
	holder, err := k.git.CheckoutOf(left.Name)
	if err != nil {
		return err
	}
	if holder.Top != "" {
		left.Holds = "what is checked out in " + holder.Top
		k.Kept = append(k.Kept, left)
		return nil
	}
	_, err = k.remove(left, func() error {
		_, err := k.git.Run("branch", "--delete", "--force", "--", left.Name)
		return err
	})
	return err
}

// cleanRecord forgets the work of a step that has neither a workspace nor a branch left. Its
// failures and questions stay, for the next run to commit.
func (k *cleaner) cleanRecord(rec *stepRecord) error {
	tip, err := k.git.BranchTip(rec.workBranch())
	if err != nil {
		return err
	}
	if tip != "" || rec.Workspace != "" {
		return nil
	}
	rec.forgetWork()
	return k.home.save(rec)
}

// cleanOnto removes the branches that runs have made for --onto, once their work is merged.
func (k *cleaner) cleanOnto() error {
	merged, err := branch.MergedOnto(k.repo)
	if err != nil {
		return err
	}
	for _, name := range merged {
		if err := k.removeBranch(Leftover{Kind: "branch", Name: name}); err != nil {
			return err
		}
	}
	return nil
}

func (k *cleaner) cleanLogs() error {
	store := runlog.Store(k.home)
	for _, folder := range append(store.KeptFolders(), k.home.path("kept")) {
		if !ospath.IsDir(folder) {
			continue
		}
		left := Leftover{"folder", folder, "files or commits of a deleted workspace"}
		if _, err := k.remove(left, func() error { return os.RemoveAll(folder) }); err != nil {
			return err
		}
	}
	if k.force {
		store.Prune(0)
	} else {
		store.Prune(1)
	}
	return nil
}

// HasLeftovers reports whether Clean would find a branch or a workspace, or the logs of a run.
func HasLeftovers(repo *git.Repo) bool {
	home := HomeOf(repo)
	branches, _ := repo.Refs("refs/heads/", func(name string) bool { return strings.HasPrefix(name, git.RunBranchPrefix) })
	return len(branches)+len(home.jsonFiles(recordsDir))+len(home.Runs(time.Time{})) > 0
}
