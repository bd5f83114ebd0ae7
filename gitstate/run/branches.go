package run

import (
	"cmp"
	"fmt"
	"path"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// BranchPrefix starts the name of each branch that a run makes.
const BranchPrefix = "gsd-run/"

// A step has these branches, below a prefix of its own. All but the first end in a number.
const (
	// workName is the one that its attempts commit to, until that lands.
	workName = "work"
	// uncommittedName is what an agent left uncommitted, for the next to go on from.
	uncommittedName = "uncommitted-"
	// failedName is earlier work that conflicts with the user's.
	failedName = "failed-"
	// rescuedName is what an agent left where no branch held it.
	rescuedName = "rescued-"
	// editsName is a copy of the user's uncommitted edits.
	editsName = "your-edits-"
)

func (a *attempt) workBranch() string { return a.Branches + workName }

// branchPrefix keeps apart the work that is meant for different branches.
func (r *run) branchPrefix(target string, step Step) string {
	return BranchPrefix + slug(cmp.Or(target, "detached")) + "/" + slug(path.Join(r.site.Workstream, step.ID)) + "/"
}

func (r *run) branchesBelow(prefix string) []string {
	tips, _ := r.tree.Tips(prefix) // only for show
	return tips.Names()
}

func (r *run) branchesOf(step Step) []string { return r.branchesBelow(r.branchPrefix(r.target, step)) }

// numbered returns the newest of a step's branches of one kind, or "", and the
// name for the next.
func (r *run) numbered(a *attempt, kind string) (newest, next string, err error) {
	tips, err := r.tree.Tips(a.Branches)
	highest := 0
	for name := range tips {
		var n int
		if _, err := fmt.Sscanf(path.Base(name), kind+"%d", &n); err == nil && n > highest {
			newest, highest = name, n
		}
	}
	return newest, a.Branches + kind + strconv.Itoa(highest+1), err
}

// keep puts a commit on a new branch of the step, and returns its name.
func (r *run) keep(a *attempt, kind string, commit git.ID) (string, error) {
	_, name, err := r.numbered(a, kind)
	if err != nil {
		return "", err
	}
	return name, r.tree.SetBranch(name, commit)
}

// userTip returns the commit of the user's branch.
func (r *run) userTip(a *attempt) (git.ID, error) {
	switch {
	case a.Target == "" && a.isLent():
		return cmp.Or(a.Landed, a.Base), nil // HEAD is lent, and nothing else holds it
	case a.Target == "":
		return r.tree.Head()
	}
	tip, err := r.tree.Tip(a.Target)
	if err == nil && tip == "" {
		err = fmt.Errorf("the branch %s is gone; make it again with `git branch %[1]s %s`", a.Target, a.Base.Short())
	}
	return tip, err
}
