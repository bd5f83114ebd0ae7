package gitstate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// locateTask returns the full id of the task that a person means, and the branch
// on which runs have worked at it, or "" for the checkout. Likely, if set, says
// which tasks are meant when an id is in several lists.
func (r *Repo) locateTask(task string, likely func(*state.State) []string) (branch, id string, err error) {
	task = markdown.OneLine(task)
	current := run.Elsewhere(r.reader)
	if branch = cmp.Or(current, r.leftBranch()); branch != "" {
		id, err = r.findTask(git.BranchRef(branch), task, likely)
		_, isAmbiguous := errors.AsType[state.AmbiguousError](err)
		switch {
		case isAmbiguous && current != "":
			return "", "", err
		case err != nil: // the checkout may have the task
		case r.isCompleteOnlyHere(branch, id):
		case current != "" || r.isAhead(branch, id):
			r.notify(notice.Tell("this is about " + branch + ", where the run's work is"))
			return branch, id, nil
		}
	}
	id, err = r.findTask("", task, likely)
	return "", id, err
}

// leftBranch returns the branch of the last run, if the user has gone to another.
func (r *Repo) leftBranch() string {
	branch := run.HomeOf(r.git).LastBranch()
	if tip, _ := (git.Client{Top: r.git.Top}).BranchTip(branch); tip == "" || branch == r.git.Branch() {
		return ""
	}
	return branch
}

// isAhead reports whether a branch has work on a task, or a question about it, that the checkout has never had.
func (r *Repo) isAhead(branch, id string) bool {
	// If a state cannot be read, the answer is false.
	isAhead, _ := state.Query(r.reader, func(v state.View) (bool, error) {
		here, hereErr := r.state(v, "")
		there, thereErr := r.state(v, git.BranchRef(branch))
		if err := errors.Join(hereErr, thereErr); err != nil {
			return false, err
		}
		if p, _ := here.Plans.Find(id); p.Complete {
			return false, nil
		}
		notes := here.Log.Notes().About(id)
		if there.Awaits(id) {
			return len(there.Log.Notes().About(id)) > len(notes), nil
		}
		// If the checkout has a note on the task, that may be the rejection of the
		// branch's work.
		return len(notes) == 0 && r.git.MergeBase([]git.ID{here.Commit.ID, there.Commit.ID}) != there.Commit.ID, nil
	})
	return isAhead
}

// isCompleteOnlyHere reports whether the checkout has completed a task since its merge
// base with a branch, while the branch still has it open.
func (r *Repo) isCompleteOnlyHere(branch, id string) bool {
	// If a state cannot be read, the answer is false.
	isComplete, _ := state.Query(r.reader, func(v state.View) (bool, error) {
		here, err := r.state(v, "")
		if err != nil {
			return false, err
		}
		there, err := r.state(v, git.BranchRef(branch))
		if err != nil {
			return false, err
		}
		if here.Awaits(id) || !there.Awaits(id) {
			return false, nil
		}
		base, err := r.state(v, string(r.git.MergeBase([]git.ID{here.Commit.ID, there.Commit.ID})))
		if err != nil {
			return false, err
		}
		_, isKnown := here.Plans.Find(id)
		return isKnown && base.Awaits(id), nil
	})
	return isComplete
}

// findTask returns the full id of a current or past task, given its id, one of its
// commits, or a part of its id or title.
func (r *Repo) findTask(revision, task string, likely func(*state.State) []string) (string, error) {
	return withState(r, revision, func(s *state.State) (string, error) { return r.findTaskIn(s, revision, task, likely) })
}

func (r *Repo) findTaskIn(s *state.State, revision, task string, likely func(*state.State) []string) (string, error) {
	var preferred []string
	if likely != nil {
		preferred = likely(s)
	}
	if id, err := s.StepCalled(task, preferred); err == nil {
		return id, nil
	}
	commit, _ := r.git.Resolve(task) // most names are none
	past, err := r.report(revision, report.Options{}, &report.Focus{Tasks: func(string) bool { return commit != "" }})
	if err != nil {
		return "", err
	}
	known := seq.Map(s.Plans.Plans(), func(p plan.Plan) report.Plan { return report.Plan{ID: p.ID.String(), Title: p.Title} })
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
	// A word such as "parser" may name a branch too, so commits come before titles only if
	// the task looks like a hash.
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
		if t.Evidence != nil && slices.Contains(t.Commits, string(id)) {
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
