package gitstate

import (
	"errors"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// Sync updates STATE.md and the other derived files in the working tree to match HEAD, and returns the paths that
// it changed. It stages and commits nothing.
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

// Diff returns what Sync would change, as a unified diff. It ignores git tags, since a clone may lack them.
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

// Repair fixes the errors that Validate finds in the working files, and updates the files to match HEAD. It
// deletes no prose, and takes missing history rows from git.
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
