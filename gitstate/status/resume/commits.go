package resume

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// maxCommits bounds the search for a plan's commits, which are recent.
const maxCommits = 500

// A Commit is one that was made for a plan.
type Commit struct {
	ShortID string `json:"commit"`
	Subject string `json:"subject"`
}

// CommitsFor returns the commits up to a tip that name a plan and changed files, oldest
// first. Those from before its file was written are another milestone's.
func CommitsFor(r state.Repo, s *state.State, p plan.Plan, tip git.ID) ([]Commit, error) {
	ids, err := r.Git.LastCommits(tip, maxCommits)
	if err != nil {
		return nil, err
	}
	return state.Query(r, func(v state.View) (commits []Commit, _ error) {
		files := v.Files(s.Project)
		hasPlan := func(id git.ID) bool {
			earlier, found := files.Plans(files.At(id)).Find(p.ID.String())
			return found && earlier.Path() == p.Path()
		}
		tracked := hasPlan(s.Commit.ID)
		for _, id := range slices.Backward(ids) {
			commit, err := r.Git.Commit(id)
			if err != nil {
				return nil, err
			}
			// An id without its list may have meant another list's box.
			namesPlan := func(task string) bool {
				return p.IsCalled(task) && (!p.InList || means(files.Plans(files.At(commit.Parents[0])), task, p))
			}
			if len(commit.Parents) != 1 || !slices.ContainsFunc(history.TasksOf(commit.Message), namesPlan) {
				continue
			}
			// A commit that only records an outcome is shown among the failures.
			subject, _, _ := strings.Cut(commit.Message, "\n")
			if !strings.HasPrefix(subject, history.RecordSubject) && (!tracked || hasPlan(commit.Parents[0])) {
				commits = append(commits, Commit{id.Short(), subject})
			}
		}
		return commits, nil
	})
}

// means reports whether a task's id names a box in the list of a plan.
func means(tree *plan.Tree, task string, p plan.Plan) bool {
	found, ok := tree.Find(task)
	return ok && found.ID.Phase == p.ID.Phase
}

// An Unmerged is a plan that another worktree has finished on its own branch.
type Unmerged struct {
	Plan string `json:"plan"`
	// Branch is the commit's short name if that worktree has no branch.
	Branch string `json:"branch"`
}

// UnmergedPlans returns the plans that are open here and only wait for a merge.
// With an error it returns those of the worktrees that it could read.
func UnmergedPlans(r state.Repo, s *state.State) ([]Unmerged, error) {
	if s.Commit.ID == "" {
		return nil, nil
	}
	worktrees, err := r.Git.Worktrees()
	if err != nil {
		return nil, err
	}
	var found []Unmerged
	err = r.View(func(v state.View) error {
		files := v.Files(s.Project)
		for _, w := range worktrees {
			if w.Head == "" || w.Head == s.Commit.ID {
				continue
			}
			base := files.At(r.Git.MergeBase([]git.ID{s.Commit.ID, w.Head}))
			if base.ID == "" || base.ID == w.Head {
				continue
			}
			for _, done := range files.Diff(base, files.At(w.Head)).Completed {
				if here, known := s.Plans.Find(done.ID.String()); known && !here.Complete {
					found = append(found, Unmerged{done.ID.String(), cmp.Or(w.Branch, w.Head.Short())})
				}
			}
		}
		return nil
	})
	return found, err
}
