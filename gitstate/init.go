package gitstate

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
)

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

// AddTaskLists adds glob patterns for task lists to .gsd-state.yml, and reports whether that changed. The patterns
// are relative to the directory that the Repo was opened in. With no pattern it adds the lists of a tool, such as
// Spec Kit, that was set up there.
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

// TaskLists returns the patterns for the project's task lists. It returns none if the
// project has a roadmap instead, or cannot be read.
func (r *Repo) TaskLists() []string {
	head, err := r.commitAt("")
	if err != nil {
		return nil
	}
	lists, _ := withStateOnDisk(r, r.projects.Default(), head, func(s *state.State) (plan.Globs, error) { return s.Plans.Lists, nil })
	return lists
}

// listsHere looks for a tool, such as Spec Kit, that was set up in a subdirectory: the user's own, or one above
// it. It returns the globs for that tool's task lists that the project lacks. Init saves them in the settings,
// since the state must not depend on the directory in which someone commits.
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
			return nil, nil // the project has a roadmap, which would be ignored if the settings named task lists
		}
		return slices.DeleteFunc(patterns, func(pattern string) bool { return slices.Contains(s.Plans.Lists, pattern) }), nil
	})
}

// Corrections returns the numbers in STATE.md that Sync would change, each with its old
// value, its new one and the reason. It also returns the doubts about the new numbers.
func (r *Repo) Corrections() (corrections, doubts []report.Doubt, err error) {
	err = r.eachState(func(s *state.State) error {
		p := s.Project
		content, err := r.projects.Disk.Read(p.State(), project.MaxState)
		if err != nil {
			return err
		}
		file := statefile.Parse(content)
		progress := s.ProgressFor(file)
		for _, c := range file.Corrections(progress) {
			corrections = append(corrections, report.Doubt{Path: p.State(), Line: c.Line, Message: c.Message})
		}
		doubts = append(doubts, report.DoubtsOf(p, progress)...)
		return nil
	})
	return corrections, doubts, err
}
