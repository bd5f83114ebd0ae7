package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// worktreesDir is in the working tree, which ignores it. In the git directory,
// agents would refuse to edit and tools to look.
const worktreesDir = ".gsd-worktrees"

// A step has these branches, below a prefix of its own.
const (
	// workName is the one that its attempts commit to, until it is merged.
	workName = "work"
	// shelfName and a number is what an agent left uncommitted.
	shelfName = "uncommitted-"
	// failedName and a number is work that had a conflict or failed a check.
	failedName = "failed-"
)

func (r *run) usesWorktree(step Step) bool { return r.Jobs > 1 && step.IsPlan }

func (a *attempt) workBranch() string { return a.Branches + workName }

// branchPrefix keeps apart the work that is meant for different branches.
func (r *run) branchPrefix(step Step) string {
	return "gsd-run/" + slug(cmp.Or(r.tree.Branch(), "detached")) + "/" + slug(path.Join(r.site.Workstream, step.ID)) + "/"
}

// keptBranches lists those with work on the step that the agent does not have.
func (r *run) keptBranches(a *attempt) []string {
	branches, _ := r.tree.Branches(r.branchPrefix(a.Step)) // only for show
	return slices.DeleteFunc(branches, func(name string) bool { return name == a.workBranch() })
}

// numbered returns the newest of a step's branches of one kind, or "", and the
// name for the next.
func (r *run) numbered(a *attempt, kind string) (newest, next string) {
	branches, _ := r.tree.Branches(a.Branches) // git refuses a name that is taken
	highest := 0
	for _, name := range branches {
		var n int
		if _, err := fmt.Sscanf(path.Base(name), kind+"%d", &n); err == nil && n > highest {
			newest, highest = name, n
		}
	}
	return newest, a.Branches + kind + strconv.Itoa(highest+1)
}

func (r *run) hasWorkBranch(a *attempt) bool {
	branches, _ := r.tree.Branches(a.Branches)
	return slices.Contains(branches, a.workBranch())
}

// claim saves the attempt first, so that no crash leaves a claim unknown.
func (r *run) claim(a *attempt) (refusal string, err error) {
	a.Worktree = filepath.Join(r.site.Top, worktreesDir, slug(a.Step.ID)+"-"+checksum(a.ID)[:6])
	a.Target, a.Branches = r.tree.Branch(), r.branchPrefix(a.Step)
	if err := r.site.Home.save(a); err != nil {
		return "", err
	}
	return r.project.Claim(a.Step, a.Agent)
}

// openWorktree gives an attempt its worktree, with the step's unfinished work
// in it. It reports whether that work is complete and only wants merging.
func (r *run) openWorktree(ctx context.Context, a *attempt) (complete bool, err error) {
	tree, continued := r.treeOf(a), r.hasWorkBranch(a)
	if err := r.addWorktree(a, continued); err != nil {
		return false, err
	}
	if continued {
		err := tree.CatchUp(a.Base, "Merge branch '"+cmp.Or(a.Target, "HEAD")+"' into "+a.workBranch())
		if _, refused := errors.AsType[*worktree.Refusal](err); refused {
			if err := r.removeWorktree(a, true); err != nil {
				return false, err
			}
			return r.openWorktree(ctx, a)
		} else if err != nil {
			return false, err
		}
	}
	if err := r.setUp(ctx, a); err != nil || ctx.Err() != nil {
		return false, err
	}
	start, err := tree.Head()
	if err != nil {
		return false, err
	}
	if continued {
		review, err := r.projectOf(a).Review(a.Step, start)
		if err != nil {
			return false, err
		}
		complete = review.Complete
	}
	shelf, _ := r.numbered(a, shelfName)
	restored := false
	if shelf != "" && !complete {
		if restored, err = tree.Unshelve(shelf); err != nil {
			return false, err
		}
	}
	// From here on, the worktree's files are shelved before it is removed.
	a.Start = start
	if err := r.site.Home.save(a); err != nil || !restored {
		return complete, err
	}
	return false, r.tree.DeleteBranch(shelf)
}

func (r *run) addWorktree(a *attempt, continued bool) error {
	r.worktreeTurn.Lock()
	defer r.worktreeTurn.Unlock()
	dir := filepath.Dir(a.Worktree)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is in the way of the worktrees; rename it", dir)
	}
	err := r.project.Edit(worktreesDir+"/.gitignore", func([]byte) ([]byte, error) { return []byte("*\n"), nil })
	if err != nil {
		return err
	}
	if continued {
		return r.tree.Add(a.Worktree, a.workBranch(), "")
	}
	return r.tree.Add(a.Worktree, a.workBranch(), a.Base)
}

// setUp runs --setup. Its failure is no fault of the step's, and ends the run.
func (r *run) setUp(ctx context.Context, a *attempt) error {
	if r.Setup == "" {
		return nil
	}
	setup, log := check{r.Setup, r.site.Here}, r.logFile(a, ".setup")
	result, err := r.shell(ctx, a, runlog.Setup, setup, log)
	if err != nil || ctx.Err() != nil {
		return err
	}
	if result.Cut != nil || !result.OK {
		return fmt.Errorf("the setup %s failed (%s); see %s", setup, ending(result), log)
	}
	a.Prepared, err = r.treeOf(a).Dirty()
	return err
}

// tidy shelves what the agent left uncommitted: the checks must not see it, and
// it must outlive the worktree.
func (r *run) tidy(a *attempt, complete bool) (err error) {
	tree := r.treeOf(a)
	if a.Keep, err = tree.HasNestedWork(a.Start); err != nil {
		return err
	}
	if !a.Keep {
		_, shelf := r.numbered(a, shelfName)
		err = tree.Shelve(shelf, a.Prepared)
	}
	if err != nil || !complete {
		return err
	}
	if a.Tip, err = tree.Head(); err != nil {
		return err
	}
	return r.site.Home.save(a)
}

// land merges completed work, checks the result, and only then moves the user's
// branch to it. If a person has moved the branch meanwhile, it starts over.
func (r *run) land(ctx context.Context, a *attempt) (*objection, error) {
	r.branchTurn.Lock()
	defer r.branchTurn.Unlock()
	if a.recovered && r.tree.Holds(string(a.Tip)) {
		return nil, nil
	}
	for {
		base, err := r.tree.Head()
		if err != nil {
			return nil, err
		}
		merged, objected, err := r.mergeAndCheck(ctx, a, base)
		if objected != nil || err != nil {
			return objected, err
		}
		if r.tree.Branch() != a.Target {
			return &objection{kind: blocked, reason: fmt.Sprintf("the work is for the branch %q; switch back to that, and run again", a.Target)}, nil
		}
		if now, err := r.tree.Head(); err != nil || now != base {
			continue
		}
		r.headTurn.Lock()
		err = r.tree.Advance(base, merged, func(file string) bool { return isWithin(file, a.Step.State) }, r.project)
		refusal, refused := errors.AsType[*worktree.Refusal](err)
		if err == nil {
			r.fold(r.project) // where the state belongs to this branch alone
		}
		r.headTurn.Unlock()
		if !refused {
			return nil, err
		}
		if now, _ := r.tree.Head(); now == base {
			return &objection{kind: blocked, reason: refusal.Reason + "; make room, and the next run merges " + a.workBranch()}, nil
		}
	}
}

func (r *run) mergeAndCheck(ctx context.Context, a *attempt, base git.ID) (merged git.ID, objected *objection, err error) {
	tree, project := r.treeOf(a), r.projectOf(a)
	r.emit(a.event(runlog.Merge, a.workBranch()))
	err = tree.MergeOnto(base, a.Tip, "Merge branch '"+a.workBranch()+"'")
	if refusal, refused := errors.AsType[*worktree.Refusal](err); refused {
		return "", &objection{reason: "it does not merge: " + refusal.Reason}, nil
	} else if err != nil {
		return "", nil, err
	}
	r.fold(project)
	if merged, err = tree.Head(); err != nil {
		return "", nil, err
	}
	review, err := project.Review(a.Step, base)
	if err != nil {
		return "", nil, err
	}
	if !review.Complete {
		return "", &objection{reason: "it is not complete once merged"}, nil
	}
	objected, err = r.check(ctx, a, review.Plans)
	return merged, objected, err
}

// closeWorktree leaves of an attempt only the branches that hold unmerged work.
func (r *run) closeWorktree(a *attempt) error {
	if a.Verdict == nil && a.Start != "" && exists(a.Worktree) {
		if err := r.tidy(a, false); err != nil {
			return err
		}
	}
	if err := r.removeWorktree(a, a.Verdict != nil && a.Verdict.Rejected); err != nil {
		return err
	}
	return r.project.Release(a.Step, a.Agent)
}

// removeWorktree sets failed work aside, so that the next attempt starts afresh.
func (r *run) removeWorktree(a *attempt, failed bool) error {
	r.worktreeTurn.Lock()
	defer r.worktreeTurn.Unlock()
	if a.Keep {
		r.note(a.Worktree + " is kept, since a submodule or another repository in it has changes; remove it with `git worktree remove --force`")
		if err := r.treeOf(a).Detach(); err != nil {
			return err
		}
	} else if err := r.tree.Remove(a.Worktree); err != nil && exists(a.Worktree) {
		return err
	}
	dir := filepath.Dir(a.Worktree)
	if entries, _ := os.ReadDir(dir); len(entries) == 1 && entries[0].Name() == ".gitignore" && isDir(dir) {
		_ = os.RemoveAll(dir) // git ignores it if it stays
	}
	switch {
	case !r.hasWorkBranch(a):
		return nil
	case failed:
		_, name := r.numbered(a, failedName)
		return r.tree.RenameBranch(a.workBranch(), name)
	}
	return r.tree.DeleteIfMerged(a.workBranch())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
