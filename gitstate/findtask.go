package gitstate

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// locateTask returns the full id of the task that a person means, and the branch on which runs have worked at it,
// or "" for the checkout. likely, if set, returns the tasks to prefer when several task lists have the same id.
func (r *Repo) locateTask(task string, likely func(*state.State) []string) (branch, id string, err error) {
	task = markdown.OneLine(task)
	findAt := func(revision string) (string, error) {
		return withState(r, revision, func(s *state.State) (string, error) { return r.findTask(s, task, likely) })
	}
	// Look first on a branch that a run is using, or whose work waits to be merged. If there is none, try the last
	// run's branch, which the user may have abandoned.
	branch = r.Elsewhere()
	isActive := branch != ""
	if last := r.runs().LastBranch(); !isActive && r.tipOfOtherBranch(last) != "" {
		branch = last
	}
	if branch != "" {
		id, err = findAt(git.BranchRef(branch))
		_, isAmbiguous := errors.AsType[state.AmbiguousError](err)
		switch {
		case isAmbiguous && isActive:
			return "", "", err
		case err != nil: // the checkout may have the task
		case r.hasNewestWork(branch, id, isActive):
			r.tellOfBranch(branch)
			return branch, id, nil
		}
	}
	id, err = findAt("")
	return "", id, err
}

// hasNewestWork reports whether to look a task up on a run's branch rather than in the checkout. If the branch is
// in use or waits to be merged (isActive), it wins unless the checkout has completed the task meanwhile. Otherwise
// it wins only if it has work on the task, or a question about it, that the checkout has never had.
func (r *Repo) hasNewestWork(branch, id string, isActive bool) bool {
	answer, err := state.Query(r.reader, func(v state.View) (bool, error) {
		here, err := r.state(v, "")
		if err != nil {
			return false, err
		}
		there, err := r.state(v, git.BranchRef(branch))
		if err != nil {
			return false, err
		}
		mergeBase := r.git.MergeBase([]git.ID{here.Commit.ID, there.Commit.ID})
		p, _ := here.Plans.Find(id)
		notes := here.Log.Notes().About(id)
		switch {
		case isActive && p.Complete && there.Awaits(id):
			base, err := r.state(v, string(mergeBase))
			if err != nil {
				return false, err
			}
			return !base.Awaits(id), nil
		case isActive, p.Complete:
			return isActive, nil
		case there.Awaits(id):
			return len(there.Log.Notes().About(id)) > len(notes), nil
		}
		// A note on the task in the checkout may be a person's rejection of the branch's work, so then the
		// checkout wins.
		return len(notes) == 0 && mergeBase != there.Commit.ID, nil
	})
	if err != nil {
		return isActive // the calling command reports the error when it reads the same commit
	}
	return answer
}

// findTask returns the full id of a current or past task, given its id, one of its
// commits, or a part of its id or title.
func (r *Repo) findTask(s *state.State, task string, likely func(*state.State) []string) (string, error) {
	var preferred []string
	if likely != nil {
		preferred = likely(s)
	}
	if id, err := s.StepCalled(task, preferred); err == nil {
		return id, nil
	}
	commit, _ := r.git.Resolve(task) // most names are no commit, and give ""
	past, err := report.Compile(r.reader, s, report.Options{Focus: &report.Focus{Tasks: func(string) bool { return commit != "" }}})
	if err != nil {
		return "", err
	}
	known := seq.Map(s.Plans.Plans(), report.PlanOf)
	var pastIDs []string
	for _, t := range slices.Backward(past.Tasks) {
		known = append(known, t.Plan)
		pastIDs = append(pastIDs, t.ID)
	}
	called := slices.Concat(state.StepsCalled(task, pastIDs), plan.IDs(s.Plans.Candidates(task)))
	ofCommit := r.tasksOf(commit, past.Tasks, s)
	var alike []string
	for _, p := range known {
		if state.IsPartOf(task, p.ID, p.Title) {
			alike = append(alike, p.ID)
		}
	}
	// The user's word may match both a task's title and a branch, as "parser" might. The title wins, unless the
	// word is the start of a commit's hash.
	ways := [][]string{called, alike, ofCommit}
	if strings.HasPrefix(string(commit), strings.ToLower(task)) {
		ways = [][]string{called, ofCommit, alike}
	}
	for _, fits := range ways {
		fits = seq.Distinct(fits)
		if len(fits) == 1 {
			return fits[0], nil
		}
		if len(fits) > 1 {
			return "", s.ErrWhichTask(task, fits, nil)
		}
	}
	return "", s.ErrWhichTask(task, nil, slices.Concat(preferred, pastIDs))
}

// tasksOf returns the tasks that a commit is work on, or that its trailers name.
func (r *Repo) tasksOf(id git.ID, past []report.Task, s *state.State) (tasks []string) {
	if id == "" {
		return nil
	}
	for _, t := range past {
		if slices.Contains(t.Commits, string(id)) {
			tasks = append(tasks, t.ID)
		}
	}
	if tasks != nil {
		return tasks
	}
	commit, err := r.git.Commit(id)
	if err != nil {
		return nil
	}
	for _, declared := range history.ParseTrailers(commit.Message) {
		named, _ := declared.Task()
		if step, err := s.StepCalled(named, nil); err == nil {
			tasks = append(tasks, step)
		}
	}
	return tasks
}
