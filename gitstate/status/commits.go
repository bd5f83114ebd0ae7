package status

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// maxCommits is how many recent commits are searched for earlier work on a plan.
const maxCommits = 500

// A Commit is a commit that was made for a plan.
type Commit struct {
	ShortID string `json:"commit"`
	Subject string `json:"subject"`
}

// commitsFor returns the recent commits whose messages name a plan, oldest first. It leaves out
// commits from before the plan's file was written, since an earlier milestone may have used the
// same id.
func (r Reader) commitsFor(s *state.State, p plan.Plan) ([]Commit, error) {
	ids, err := r.Git.LastCommits(cmp.Or(r.WorkUntil, s.Commit.ID), maxCommits)
	if err != nil {
		return nil, err
	}
	return state.Query(r.Repo, func(v state.View) (commits []Commit, _ error) {
		files := v.Files(s.Project)
		hasPlan := func(id git.ID) bool {
			earlier, found := files.Plans(files.At(id)).Find(p.ID.String())
			return found && earlier.Path() == p.Path()
		}
		// An id such as "T1" may have meant a box of another list when the commit was made.
		meantThisList := func(task string, before git.ID) bool {
			meant, found := files.Plans(files.At(before)).Find(task)
			return found && meant.ID.Phase == p.ID.Phase
		}
		tracked := hasPlan(s.Commit.ID)
		for _, id := range slices.Backward(ids) {
			commit, err := r.Git.Commit(id)
			if err != nil {
				return nil, err
			}
			subject, _, _ := strings.Cut(commit.Message, "\n")
			// Skip merges, and commits that only record an outcome, which the briefing lists as failures instead.
			if len(commit.Parents) != 1 || strings.HasPrefix(subject, history.RecordSubject) {
				continue
			}
			parent := commit.Parents[0]
			namesPlan := slices.ContainsFunc(history.TasksOf(commit.Message), func(task string) bool {
				return p.IsCalled(task) && (!p.InList || meantThisList(task, parent))
			})
			if namesPlan && (!tracked || hasPlan(parent)) {
				commits = append(commits, Commit{id.Short(), subject})
			}
		}
		return commits, nil
	})
}
