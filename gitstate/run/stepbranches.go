package run

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A step has these branches, below gsd-run/BRANCH/STEP/.
const (
	// workName is the branch with the step's commits that have not landed, for the user to read.
	workName = "work"
	// failedName plus a number is a branch with earlier work that was set aside, as after a conflict.
	failedName = "failed-"
	// editsName plus a suffix is a branch on which earlier releases saved the user's uncommitted edits.
	editsName = "your-edits-"
)

// branchPrefix returns gsd-run/BRANCH/STEP/. STEP names the project too, if there are several.
func (r *run) branchPrefix(task string) string {
	name := r.branch.Workstream
	if p := r.branch.Project; p.IsWorkstream() {
		name = p.Name()
	}
	return git.RunBranchPrefix + slug(cmp.Or(r.branch.Name, "detached")) + "/" + slug(path.Join(name, task)) + "/"
}

// BranchesOf returns the names of a step's branches, for the run's log.
func (r *run) BranchesOf(task string) []string {
	tips, _ := r.git.Branches(r.branchPrefix(task)) // better to log the event without branches than not at all
	return slices.Sorted(maps.Keys(tips))
}

// earlierBranches returns the step's branches with earlier work that its agent may read.
func (rec *stepRecord) earlierBranches(checkout git.Client) (map[string]git.ID, error) {
	tips, err := checkout.Branches(rec.Prefix)
	maps.DeleteFunc(tips, func(name string, _ git.ID) bool {
		return name == rec.workBranch() || strings.HasPrefix(name, rec.Prefix+editsName)
	})
	return tips, err
}

// publish points the step's work branch at a commit, or deletes the branch if the commit is "".
// It leaves the branch alone if the user has moved it or checked it out.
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

// keepAsFailed puts a commit on the step's next free failed-N branch.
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

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// plainName makes a task's id fit for the name of a file or a branch.
func plainName(id string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, id)
}

// slug makes an id fit for a file or branch name. If it must change the id, it adds a checksum to keep ids apart.
func slug(id string) string {
	plain := plainName(id)
	if plain == id && len(id) <= 60 {
		return id
	}
	return fmt.Sprintf("%.54s-%.6s", plain, checksum(id))
}
