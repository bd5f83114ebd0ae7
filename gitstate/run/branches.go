package run

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// BranchPrefix starts the name of each branch that a run makes.
const BranchPrefix = git.RunBranchPrefix

// A step has these branches, below a prefix of its own.
const (
	// workName has the commits that have not landed, for the user to read.
	workName = "work"
	// failedName, with a number, is earlier work that conflicts with the user's branch.
	failedName = "failed-"
	// editsName is what earlier releases called a copy of the user's uncommitted edits.
	editsName = "your-edits-"
)

// branchPrefix keeps apart the work that is meant for different branches and projects.
func (s site) branchPrefix(task string) string {
	name := s.workstream
	if s.project.IsWorkstream() {
		name = s.project.Name()
	}
	return BranchPrefix + slug(cmp.Or(s.branch, "detached")) + "/" + slug(path.Join(name, task)) + "/"
}

// branchesOf names a step's branches. It is only for show, so it has no error.
func (r *run) branchesOf(step Step) []string {
	tips, _ := r.git.Branches(r.branchPrefix(step.ID))
	return slices.Sorted(maps.Keys(tips))
}

// earlierBranches returns the step's other branches, which its agent may take from.
func (r *run) earlierBranches(rec *stepRecord) (map[string]git.ID, error) {
	tips, err := r.git.Branches(rec.Prefix)
	maps.DeleteFunc(tips, func(name string, _ git.ID) bool {
		return name == rec.workBranch() || strings.HasPrefix(name, rec.Prefix+editsName)
	})
	return tips, err
}

// publish puts a commit on the step's work branch, or deletes that for "". A
// branch that the user has moved or checked out is theirs, and stays.
func (r *run) publish(rec *stepRecord, commit git.ID) error {
	if commit == rec.Published {
		return nil
	}
	branch := rec.workBranch()
	now, err := r.git.BranchTip(branch)
	if err != nil {
		return err
	}
	checkout, err := r.git.CheckoutOf(branch)
	switch {
	case err != nil:
		return err
	case now != rec.Published && now != "", checkout.Top != "":
		return nil
	case commit != "":
		err = r.git.SetBranch(branch, commit, "gsd-state run: work on "+rec.Task)
	case now != "":
		err = r.git.DeleteBranch(branch, now)
	}
	if err != nil {
		return fmt.Errorf("cannot update %s: %w", branch, err)
	}
	rec.Published = commit
	return nil
}

// keepAsFailed puts a commit on the next free branch for work that conflicts.
func (r *run) keepAsFailed(rec *stepRecord, commit git.ID) error {
	tips, err := r.git.Branches(rec.Prefix)
	if err != nil {
		return err
	}
	for n := 1; ; n++ {
		name := rec.Prefix + failedName + strconv.Itoa(n)
		if tips[name] == "" || tips[name] == commit {
			return r.git.SetBranch(name, commit, "gsd-state run: earlier work on "+rec.Task)
		}
	}
}
