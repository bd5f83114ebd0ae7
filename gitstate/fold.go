package gitstate

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// Fold brings the state up to HEAD, which must have just been made here. If HEAD's files
// are out of date it replaces HEAD by a commit that differs only in those, and makes the
// same edit in the index and the working tree. Where that is not safe it changes nothing,
// and a later commit catches up. In a run's workspace it does nothing, since the run
// updates the state when the work lands.
//
// After an error the commit is as its author made it.
func (r *Repo) Fold(made state.Made) error {
	if !made.Rebased && r.git.IsReplaying() {
		return nil
	}
	head, err := r.commitAt("")
	if err != nil {
		return err
	}
	if head.ID == "" || project.IsAttempt(r.git) {
		return nil
	}
	return r.writer.Fold(head, made)
}

// FoldFailed returns what to tell the author of a commit about an error of Fold.
func FoldFailed(err error) string {
	return "your commit stands, but the state was not updated: " + err.Error() + "\nhint: the next commit catches up"
}

// Init writes a starter STATE.md and ROADMAP.md where they are missing, and
// returns their paths. It commits nothing.
func (r *Repo) Init() (created []string, err error) {
	err = r.inTurn(fold.HookPatience, func(turn *fold.Turn, head *git.Commit) error {
		projects, err := r.projects.All(head)
		if err != nil {
			return err
		}
		first := r.projects.Default()
		if !slices.ContainsFunc(projects, func(p project.Project) bool { return p.Root() == string(first) }) {
			projects = append(projects, first)
		}
		for _, p := range projects {
			starters, err := withStateOnDisk(r, p, head, func(onDisk *state.State) ([]fold.Update, error) {
				if onDisk.Plans.Starter != nil {
					r.pointToOverlooked(onDisk)
				}
				return fold.Starters(r.reader, onDisk, head)
			})
			if err != nil {
				return err
			}
			if err := turn.Write(starters...); err != nil {
				return err
			}
			created = append(created, fold.Paths(starters)...)
		}
		return nil
	})
	return created, err
}

// AddTaskLists adds patterns for task lists to the settings. The patterns start at the
// directory that the Repo was opened in. With no pattern it adds the lists of a tool that
// was set up in that directory. It reports whether the settings changed.
func (r *Repo) AddTaskLists(patterns []string) (changed bool, err error) {
	fromTop := make([]string, len(patterns))
	for i, pattern := range patterns {
		fromTop[i] = filepath.ToSlash(pattern)
		if !path.IsAbs(fromTop[i]) {
			fromTop[i] = path.Join(r.git.Prefix, fromTop[i])
		}
	}
	var here plan.Globs
	if len(patterns) == 0 {
		head, err := r.commitAt("")
		if err != nil {
			return false, err
		}
		if here, err = r.listsHere(head); err != nil {
			return false, err
		}
	}
	settings := r.projects.Settings
	text, err := settings.WithTasks(slices.Concat(fromTop, here))
	if err != nil {
		return false, err
	}
	for _, pattern := range fromTop {
		exists, err := plan.Globs{pattern}.Exist(r.projects.Disk.FS("."))
		if err != nil {
			return false, err
		}
		if !exists {
			return false, fmt.Errorf("no file matches %q; write the list first, with a line such as `- [ ] Title` for each task", pattern)
		}
	}
	if bytes.Equal(text, settings.Text) {
		return false, nil
	}
	err = r.inTurn(fold.HookPatience, func(turn *fold.Turn, _ *git.Commit) error {
		return turn.Write(fold.Update{Path: project.SettingsFile, Old: settings.Text, New: text})
	})
	if err != nil {
		return false, err
	}
	return true, r.projects.Reload()
}

// Sync brings what gsd-state writes in the working files up to HEAD, and returns the paths
// that it changed. It stages and commits nothing.
func (r *Repo) Sync() (changed []string, err error) {
	err = r.inTurn(fold.HookPatience, func(turn *fold.Turn, head *git.Commit) error {
		return r.projects.Each(head, func(p project.Project) error {
			updates, err := turn.Sync(p, head)
			changed = append(changed, fold.Paths(updates)...)
			return err
		})
	})
	return changed, err
}

// Diff returns what Sync would change, as a unified diff. It leaves tags out
// of account, since a clone may lack them.
func (r *Repo) Diff() (diff string, err error) {
	err = r.eachState(func(s *state.State) error {
		updates, err := fold.Pending(r.git, r.projects.Disk, s)
		for _, u := range updates {
			hunks, diffErr := git.Diff(u.Path, u.Old, u.New)
			diff += hunks
			err = errors.Join(err, diffErr)
		}
		return err
	})
	return diff, err
}

// Repair mends what validation refuses in the working files, and brings them
// up to HEAD. It deletes no prose, and takes missing rows from git.
func (r *Repo) Repair() (repaired []fold.Repaired, err error) {
	err = r.inTurn(fold.HookPatience, func(turn *fold.Turn, head *git.Commit) error {
		return r.projects.Each(head, func(p project.Project) error {
			files, err := turn.Repair(p, head)
			repaired = append(repaired, files...)
			return err
		})
	})
	return repaired, err
}
