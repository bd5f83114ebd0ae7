package gitstate

import (
	"errors"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Sync brings the owned text of the working files up to HEAD, and returns the
// paths that it changed. It stages and commits nothing.
func (r *Repo) Sync() (changed []string, err error) {
	err = r.eachLocked(func(v *view) error {
		v.atTags()
		updates, err := v.pending()
		if err == nil {
			err = r.writeAll(updates)
		}
		if err != nil {
			return err
		}
		for _, u := range updates {
			changed = append(changed, u.path)
		}
		if !v.tracked {
			v.extendBaseline()
		}
		return nil
	})
	return changed, err
}

// Diff returns what Sync would change, as a unified diff. It leaves tags out
// of account, since a clone may lack them.
func (r *Repo) Diff() (diff string, err error) {
	err = r.each(func(p project, head *git.Commit) error {
		updates, err := r.viewOf(p, head).pending()
		for _, u := range updates {
			hunks, diffErr := git.Diff(u.path, u.old, u.new)
			diff, err = diff+hunks, errors.Join(err, diffErr)
		}
		return err
	})
	return diff, err
}

// pending returns the updates that the working files lack.
func (v *view) pending() ([]update, error) {
	switch {
	case v.err != nil:
		return nil, v.err
	case !v.onDisk(v.project.state()):
		return nil, fmt.Errorf("%s is not in the working tree; run `gsd-state repair` to restore it", v.project.state())
	}
	return v.workingUpdates(v.edits())
}

// each visits all projects of HEAD, of which there must be one at least.
func (r *Repo) each(visit func(p project, head *git.Commit) error) error {
	head, err := r.commitAt("")
	if err != nil {
		return err
	}
	projects := r.projects(head)
	if len(projects) == 0 {
		return errNoState(project(r.PlanningDirs()[0]))
	}
	for _, p := range projects {
		err = errors.Join(err, visit(p, head))
	}
	return err
}

// eachLocked is each for writing the working files.
func (r *Repo) eachLocked(visit func(*view) error) error {
	return r.locked(hookPatience, func() error {
		return r.each(func(p project, head *git.Commit) error {
			if r.onDisk(string(p)) {
				release, err := r.holdGSDLocks([]string{p.state()})
				if err != nil {
					return err
				}
				defer release()
			}
			return visit(r.viewOf(p, head))
		})
	})
}
