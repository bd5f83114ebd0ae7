package gitstate

import (
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// listsHere looks for a tool, such as Spec Kit, that was set up in the user's directory or
// a parent of it below the top. It returns patterns for that tool's lists, if the project
// lacks them. Init writes them into the settings, since the state must not depend on the
// directory in which someone commits.
func (r *Repo) listsHere(head *git.Commit) (patterns plan.Globs, err error) {
	for dir := r.git.Prefix; dir != "." && len(patterns) == 0; dir = path.Dir(dir) {
		if patterns, err = formats.PatternsIn(r.projects.Disk.FS("."), dir); err != nil {
			return nil, fmt.Errorf("cannot look for task lists in %s: %w", dir, err)
		}
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	return withStateOnDisk(r, r.projects.Default(), head, func(s *state.State) (plan.Globs, error) {
		if !s.Plans.OfLists() && s.Plans.Starter == nil {
			return nil, nil // the project has a roadmap, which lists in the settings would override
		}
		return slices.DeleteFunc(patterns, func(pattern string) bool { return slices.Contains(s.Plans.Lists, pattern) }), nil
	})
}
