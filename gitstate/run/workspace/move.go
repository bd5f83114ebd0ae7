package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// replacedRefs holds an agent's commits that we took a branch or HEAD away from.
const replacedRefs = "refs/gsd-state/replaced/"

// MoveTo takes HEAD to branch at commit, and keeps uncommitted changes. It moves
// nothing if they are in the way, or if a merge or a rebase is stopped. In either
// case it sets the other branches, but for one that stays checked out, and the
// remote-tracking refs. Commit takes the place of the superseded one, if there is
// one. Any other commits that lose their branch stay for SaveWork to find.
func (w *Workspace) MoveTo(branch string, commit, superseded git.ID, others map[string]git.ID) (moved bool, err error) {
	moved, err = w.origin.lender.move(w.clone(), Spec{Branch: branch, Commit: commit, Others: others}, superseded)
	if err != nil {
		return moved, fmt.Errorf("cannot move the workspace %s: %w", w.Git.Top, err)
	}
	return moved, nil
}

func (l *lender) move(c clone, to Spec, superseded git.ID) (moved bool, err error) {
	if err := l.shareShallowEdge(c); err != nil {
		return false, err
	}
	current, _, err := c.listRefs(branchRefs, remoteRefs)
	if err != nil {
		return false, err
	}
	tips := []git.ID{current[branchRefs+to.Branch]}
	given := c.given()
	for name := range to.Others {
		if ref := branchRefs + name; current[ref] != given[ref] {
			tips = append(tips, current[ref])
		}
	}
	if head := c.head(); !strings.HasPrefix(head, "refs/") {
		tips = append(tips, git.ID(head))
	}
	tips = slices.DeleteFunc(tips, func(tip git.ID) bool { return tip == "" || tip == superseded || tip == to.Commit })
	if err := c.hold(tips, superseded); err != nil {
		return false, err
	}
	if moved, err = c.switchTo(to.Branch, to.Commit); err != nil {
		return false, err
	}
	if err := l.refreshRefs(c, current, to.Others); err != nil {
		return moved, err
	}
	if !moved {
		return false, nil
	}
	return true, l.updateSubmodules(c, to.Commit)
}

// head returns the ref that is checked out, or else the commit.
func (c clone) head() string {
	return strings.TrimPrefix(smallText(filepath.Join(c.dir, "HEAD")), "ref: ")
}

// hold gives a ref of its own to each of some commits, unless the superseded one leads to it.
func (c clone) hold(tips []git.ID, superseded git.ID) error {
	for _, tip := range tips {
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
	args, given := []string{"checkout", "--quiet", "--no-recurse-submodules", "--detach"}, refSet{"HEAD": commit}
	if branch != "" {
		args = []string{"checkout", "--quiet", "--no-recurse-submodules", "-B", branch}
		given[branchRefs+branch] = commit
	}
	_, err = c.Run(append(args, string(commit), "--")...)
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Status == 1 { // fatal errors have another
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, c.noteGiven(given)
}

// refreshRefs sets branches, and makes the remote-tracking refs those of the user.
func (l *lender) refreshRefs(c clone, current refSet, branches map[string]git.ID) error {
	wanted, _, err := l.repository().listRefs(remoteRefs)
	if err != nil {
		return err
	}
	set := refSet{}
	for branch, id := range branches {
		name := branchRefs + branch
		if name == c.head() { // its files would then look like an agent's changes
			continue
		}
		wanted[name], set[name] = id, id
	}
	var deletions, updates strings.Builder
	for name := range current {
		if strings.HasPrefix(name, remoteRefs) && wanted[name] == "" {
			fmt.Fprintf(&deletions, "delete %s\n", name)
		}
	}
	for name, id := range wanted {
		if current[name] != id {
			fmt.Fprintf(&updates, "update %s %s\n", name, id)
		}
	}
	// One transaction cannot replace origin/a with origin/a/b.
	for _, commands := range []string{deletions.String(), updates.String()} {
		if commands == "" {
			continue
		}
		if _, err := c.feed(commands, "update-ref", "--no-deref", "--stdin"); err != nil {
			return err
		}
	}
	return c.noteGiven(set)
}

// shareShallowEdge tells c of the commits whose parents the user's fetches have left out.
func (l *lender) shareShallowEdge(c clone) error {
	users := smallText(filepath.Join(l.commonDir, "shallow"))
	if users == "" {
		return nil
	}
	file := filepath.Join(c.dir, "shallow")
	edge := strings.Fields(users + "\n" + smallText(file))
	slices.Sort(edge)
	return os.WriteFile(file, []byte(strings.Join(slices.Compact(edge), "\n")+"\n"), 0o666)
}

// Modified returns the tracked files that differ from the commit at which the
// workspace was made, or to which it was last moved.
func (w *Workspace) Modified() ([]string, error) {
	c := w.clone()
	out, err := c.Run("-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff",
		"--ignore-submodules=untracked", string(c.given()["HEAD"]), "--")
	if err != nil {
		return nil, fmt.Errorf("cannot list the changed files of %s: %w", c.Top, err)
	}
	return git.Records(out), nil
}
