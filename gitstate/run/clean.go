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
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/upgrade"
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
	// Holds says what it has the only copy of, if anything.
	Holds string `json:"holds,omitempty"`
}

// A Cleaning is what Clean has done.
type Cleaning struct {
	Removed []Leftover `json:"removed"`
	Kept    []Leftover `json:"kept"`
}

// trialDir is where a Home has, for a moment, what would be kept of a workspace.
const trialDir = "trial"

type cleaner struct {
	Cleaning
	*run
	repo  state.Repo
	force bool
}

// Clean removes what runs have left. Without force it keeps what holds the only
// copy of something, and the last run's logs. It never removes work that has landed.
func Clean(c state.Repo, force bool) (Cleaning, error) {
	r, err := newRun(c.Git.Top, Options{})
	if err != nil {
		return Cleaning{}, err
	}
	lock, err := r.home.lock()
	if err != nil {
		return Cleaning{}, err
	}
	defer lock.Release()
	if slices.ContainsFunc(r.home.others(), func(other Home) bool { return other.queue().Busy() }) {
		return Cleaning{}, errors.New("a run is at work in another working tree of this clone; let it end first")
	}
	// This ends the programs of a killed run, which could still be writing.
	if r.processes, err = process.Supervise(r.home.path("processes")); err != nil {
		return Cleaning{}, err
	}
	defer r.processes.Close()
	if r.origin, err = workspace.NewOrigin(r.git); err != nil {
		return Cleaning{}, err
	}
	records, err := r.home.records()
	if err != nil {
		return Cleaning{}, err
	}
	if upgrade.Pending(string(r.home)) || slices.ContainsFunc(records, func(rec *stepRecord) bool { return rec.Move != nil }) {
		return Cleaning{}, errors.New("a run was killed while it changed your checkout; start a run first, which finishes that")
	}
	if err := errors.Join(r.home.UndoKilledUpdate(r.git), os.RemoveAll(r.home.path(trialDir))); err != nil {
		return Cleaning{}, err
	}
	k := &cleaner{Cleaning: Cleaning{Removed: []Leftover{}, Kept: []Leftover{}}, run: r, repo: c, force: force}
	err = k.clean(records)
	return k.Cleaning, err
}

func (k *cleaner) clean(records []*stepRecord) error {
	for _, rec := range records {
		if err := k.cleanWorkspace(rec); err != nil {
			return err
		}
	}
	if check, _ := k.origin.Open(k.origin.Dir(checkName)); ospath.Exists(check.Git.Top) {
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

// remove reports whether the leftover is gone.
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
	rec.Workspace, rec.Ready, rec.Plans = "", false, ""
	if rec.Attempt != nil && rec.Attempt.Claims {
		return k.home.save(rec) // the next run releases its claim
	}
	rec.Attempt = nil
	return k.home.save(rec)
}

// onlyIn says what a workspace alone holds, by what would be kept of it.
func (k *cleaner) onlyIn(rec *stepRecord, w *workspace.Workspace) (string, error) {
	if !rec.Ready || !ospath.IsDir(rec.Workspace) {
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
	names, err := k.keepLeftovers(rec, w, published, trial)
	return notice.Abridge(names, notice.Few), errors.Join(err, os.RemoveAll(trial))
}

func (k *cleaner) cleanBranches() error {
	tips, err := k.git.Branches(BranchPrefix)
	if err != nil {
		return err
	}
	for _, branch := range slices.Sorted(maps.Keys(tips)) {
		own, err := k.git.Run("rev-list", "--count", string(tips[branch]), "--not", "--exclude="+BranchPrefix+"*", "--branches", "--tags", "--remotes")
		if err != nil {
			return err
		}
		left := Leftover{Kind: "branch", Name: branch}
		if own != "0" {
			left.Holds = "commits that have not landed"
		}
		if err := k.removeBranch(left); err != nil {
			return err
		}
	}
	return nil
}

// removeBranch leaves one that is checked out, force or not.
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

// cleanRecord forgets a step of which nothing is left. A question waits for the next run to commit it.
func (k *cleaner) cleanRecord(rec *stepRecord) error {
	tip, err := k.git.BranchTip(rec.workBranch())
	if err != nil || tip != "" || rec.Workspace != "" {
		return err
	}
	rec.Bases, rec.Published, rec.Squash, rec.FailedTrees = nil, "", false, nil
	return k.home.save(rec)
}

// cleanOnto removes the branches that runs have made for --onto, once their work is merged.
func (k *cleaner) cleanOnto() error {
	from := branchesWith(k.git, fromKey)
	for _, branch := range slices.Sorted(maps.Keys(branchesWith(k.git, madeKey))) {
		// A detached HEAD, or a branch for trying the work out, is no safe place for it.
		if from[branch] != k.repo.Git.Branch() {
			continue
		}
		tip, err := k.git.BranchTip(branch)
		if err != nil {
			return err
		}
		if tip == "" || !isFinished(k.repo, branch, tip) {
			continue
		}
		if err := k.removeBranch(Leftover{Kind: "branch", Name: branch}); err != nil {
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
	branches, _ := repo.Refs("refs/heads/", func(name string) bool { return strings.HasPrefix(name, BranchPrefix) })
	return len(branches)+len(home.files(recordsDir))+len(home.Runs(time.Time{})) > 0
}
