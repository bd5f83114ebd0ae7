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

// replacedRefs holds the tips of branches on which an agent had committed when we set them.
const replacedRefs = "refs/gsd-state/replaced/"

// MoveTo takes HEAD to branch at commit, and keeps uncommitted changes. It moves
// nothing if they are in the way, or if a merge or a rebase is stopped. In either
// case it sets the other branches, but for one that stays checked out, and the
// remote-tracking refs.
func (w *Workspace) MoveTo(branch string, commit git.ID, others map[string]git.ID) (moved bool, err error) {
	c, l := w.clone(), w.origin.lender
	if err := l.shareShallowEdge(c); err != nil {
		return false, err
	}
	if moved, err = c.switchTo(branch, commit); err != nil {
		return false, fmt.Errorf("cannot move the workspace %s: %w", c.Top, err)
	}
	if err := l.refreshRefs(c, others); err != nil {
		return moved, fmt.Errorf("cannot set the branches of the workspace %s: %w", c.Top, err)
	}
	if !moved {
		return false, nil
	}
	return true, l.updateSubmodules(c, commit)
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
func (l *lender) refreshRefs(c clone, branches map[string]git.ID) error {
	wanted, _, err := listRefs(l.Run, remoteRefs)
	if err != nil {
		return err
	}
	current, _, err := listRefs(c.Run, branchRefs, remoteRefs)
	if err != nil {
		return err
	}
	given, set := c.given(), refSet{}
	checkedOut := strings.TrimPrefix(smallText(filepath.Join(c.dir, "HEAD")), "ref: ")
	for branch, id := range branches {
		name := branchRefs + branch
		if name == checkedOut { // its files would then look like an agent's changes
			continue
		}
		if old := current[name]; old != "" && old != given[name] && old != id {
			wanted[replacedRefs+string(old)] = old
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
