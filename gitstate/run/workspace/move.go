package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// replacedRefs starts the refs that keep an agent's commits reachable after MoveTo has moved their branch.
const replacedRefs = "refs/gsd-state/replaced/"

// MoveTo checks out branch at commit, and keeps uncommitted changes. HEAD stays where it
// is if those changes are in the way, or if a merge or a rebase is unfinished. Either
// way, MoveTo updates the remote-tracking refs and those of the other branches that
// are not checked out.
//
// Superseded, unless it is "", is an agent's commit whose changes the new commit has.
// Any other commit that loses its branch gets a ref, so that SaveWork finds it.
func (w *Workspace) MoveTo(branch string, commit, superseded git.ID, others map[string]git.ID) (moved bool, err error) {
	moved, err = w.clone().moveTo(Spec{Branch: branch, Commit: commit, Others: others}, superseded)
	if err != nil {
		return moved, fmt.Errorf("cannot move the workspace %s: %w", w.Git.Top, err)
	}
	return moved, nil
}

func (c clone) moveTo(to Spec, superseded git.ID) (moved bool, err error) {
	if err := c.updateShallowFile(); err != nil {
		return false, err
	}
	current, _, err := c.listRefs(branchRefs, remoteRefs)
	if err != nil {
		return false, err
	}
	if err := c.protectOldTips(current, to, superseded); err != nil {
		return false, err
	}
	if moved, err = c.switchTo(to.Branch, to.Commit); err != nil {
		return false, err
	}
	if err := c.refreshRefs(current, to.Others); err != nil {
		return moved, err
	}
	if !moved {
		return false, nil
	}
	return true, c.updateSubmodules(to.Commit)
}

// head returns the full name of the branch that is checked out, or the commit if HEAD is detached.
func (c clone) head() string {
	return strings.TrimPrefix(readText(filepath.Join(c.dir, "HEAD")), "ref: ")
}

// protectOldTips adds a ref below replacedRefs for each commit that the coming checkout would leave on no branch.
// The superseded commit and its ancestors need none, since the new commit has their changes.
func (c clone) protectOldTips(current refSet, to Spec, superseded git.ID) error {
	tips := []git.ID{current[branchRefs+to.Branch]}
	given := c.givenRefs()
	for name := range to.Others {
		if ref := branchRefs + name; current[ref] != given[ref] {
			tips = append(tips, current[ref])
		}
	}
	if head := c.head(); !strings.HasPrefix(head, "refs/") {
		tips = append(tips, git.ID(head))
	}
	for _, tip := range tips {
		if tip == "" || tip == superseded || tip == to.Commit {
			continue
		}
		if _, err := c.Run("merge-base", "--is-ancestor", string(tip), string(superseded)); err == nil {
			continue
		}
		if _, err := c.Run("update-ref", replacedRefs+string(tip), string(tip)); err != nil {
			return err
		}
	}
	return nil
}

func (c clone) switchTo(branch string, commit git.ID) (moved bool, err error) {
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer"} {
		if ospath.Exists(filepath.Join(c.dir, name)) {
			return false, nil
		}
	}
	how, given := "--detach", refSet{"HEAD": commit}
	if branch != "" {
		how = "-B" + branch
		given[branchRefs+branch] = commit
	}
	_, err = c.Run("checkout", "--quiet", "--no-recurse-submodules", how, string(commit), "--")
	// Git exits with 1 if files are in the way, and with 128 at a fatal error.
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Status == 1 {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, c.addGivenRefs(given)
}

// refreshRefs sets some branches, and makes the remote-tracking refs equal to the user's.
func (c clone) refreshRefs(current refSet, branches map[string]git.ID) error {
	wanted, _, err := c.user.listRefs(remoteRefs)
	if err != nil {
		return err
	}
	given := refSet{}
	for branch, id := range branches {
		// Moving the branch that is checked out would make its files look like an agent's changes.
		if name := branchRefs + branch; name != c.head() {
			wanted[name], given[name] = id, id
		}
	}
	var deletions, updates []string
	for name := range current {
		if strings.HasPrefix(name, remoteRefs) && wanted[name] == "" {
			deletions = append(deletions, "delete "+name)
		}
	}
	for name, id := range wanted {
		if current[name] != id {
			updates = append(updates, "update "+name+" "+string(id))
		}
	}
	// Git cannot replace origin/a with origin/a/b in one transaction, so deletions go first.
	if err := c.updateRefs(deletions); err != nil {
		return err
	}
	if err := c.updateRefs(updates); err != nil {
		return err
	}
	return c.addGivenRefs(given)
}

// updateShallowFile adds the commits at which the user's shallow history ends. The user may
// have fetched with --depth since the clone was made, and git would look for the missing parents.
func (c clone) updateShallowFile() error {
	users := readText(filepath.Join(c.user.commonDir, "shallow"))
	if users == "" {
		return nil
	}
	file := filepath.Join(c.dir, "shallow")
	commits := seq.Distinct(strings.Fields(users + "\n" + readText(file)))
	return writeText(file, strings.Join(commits, "\n")+"\n", 0o666)
}

// Modified returns the tracked files that differ from the commit at which the
// workspace was made, or to which it was last moved.
func (w *Workspace) Modified() ([]string, error) {
	c := w.clone()
	out, err := c.Run("-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff",
		"--ignore-submodules=untracked", string(c.givenRefs()["HEAD"]), "--")
	if err != nil {
		return nil, fmt.Errorf("cannot list the changed files of %s: %w", c.Top, err)
	}
	return git.Records(out), nil
}
