package gitstate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Comparison is what HEAD adds to an earlier commit, as a pull request does.
type Comparison struct {
	Before status.Status `json:"before"`
	After  status.Status `json:"after"`
	// Completed are the plans that the added commits complete. Outcomes are the history rows that those commits
	// add, apart from successes, oldest first.
	Completed []report.Plan `json:"completed"`
	Outcomes  []status.Row  `json:"outcomes"`
	// Tasks are the completed plans with their changed files, checks and warnings, from the added commits alone.
	Tasks []report.Task `json:"tasks"`
	// OtherNotes are the agents' notes on work that completes no task, such as planning.
	OtherNotes []string `json:"other_notes,omitempty"`
}

// Compare returns what HEAD has added since it forked from a revision. If HEAD has no commits of its own, and a
// run has put its work on another branch, it uses that branch in place of HEAD.
func (r *Repo) Compare(revision string) (Comparison, error) {
	base, err := r.commitAt(revision)
	if err != nil {
		return Comparison{}, err
	}
	return state.Query(r.reader, func(v state.View) (Comparison, error) {
		after, err := r.state(v, r.revisionToCompare(base))
		if err != nil {
			return Comparison{}, err
		}
		// A shallow clone may lack the merge base, so fall back on the commit that the user named.
		fork, err := r.git.Commit(cmp.Or(r.git.MergeBase([]git.ID{base.ID, after.Commit.ID}), base.ID))
		if err != nil {
			return Comparison{}, err
		}
		request, err := v.AtCommit(after.Project, fork)
		if err != nil {
			return Comparison{}, err
		}
		before, err := v.State(request)
		if err != nil {
			return Comparison{}, err
		}
		return r.compareStates(before, after)
	})
}

// revisionToCompare returns "HEAD", or if HEAD adds nothing to base, the branch on which a run has unmerged work.
func (r *Repo) revisionToCompare(base *git.Commit) string {
	branch := r.Elsewhere()
	head, _ := r.git.Head() // an error is reported later, when HEAD's state is read
	if branch == "" || r.git.MergeBase([]git.ID{base.ID, head}) != head {
		return "HEAD"
	}
	r.tellOfBranch(branch)
	return git.BranchRef(branch)
}

func (r *Repo) compareStates(before, after *state.State) (Comparison, error) {
	diff, err := before.Plans.DiffTo(after.Plans)
	if err != nil {
		return Comparison{}, err
	}
	added, err := r.git.CommitsBetween(before.Commit.ID, after.Commit.ID)
	if err != nil {
		return Comparison{}, err
	}
	outcomes := seq.Filter(after.Log.Beyond(before.Log), func(row history.Row) bool { return row.Outcome != history.Success })
	c := Comparison{
		Before:    r.statusReader().Status(before),
		After:     r.statusReader().Status(after),
		Completed: seq.Map(diff.Completed, report.PlanOf),
		Outcomes:  status.RowsOf(outcomes),
	}
	if c.Tasks, err = r.tasksIn(after, added, c.Completed); err != nil {
		c.Tasks = []report.Task{}
		c.After.Doubts = append(c.After.Doubts, report.FlagsMayBeMissing(err))
	}
	c.OtherNotes, err = r.notesBeside(c.Tasks, added)
	return c, err
}

// notesBeside returns the agents' notes in some commits that belong to none of the given tasks.
// It skips a commit that a later one reverts.
func (r *Repo) notesBeside(tasks []report.Task, commits []git.ID) ([]string, error) {
	var messages []string
	var reverts strings.Builder
	for _, id := range slices.Backward(commits) {
		if strings.Contains(reverts.String(), string(id)) {
			continue
		}
		commit, err := r.git.Commit(id)
		if err != nil {
			return nil, err
		}
		if commit.IsRevert() {
			reverts.WriteString(commit.Message)
		}
		messages = append(messages, commit.Message)
	}
	slices.Reverse(messages)
	return seq.Filter(history.RemarksIn(messages...).Notes, func(note string) bool {
		return !slices.ContainsFunc(tasks, func(task report.Task) bool { return slices.Contains(task.AgentNotes, note) })
	}), nil
}

// tasksIn returns the completed plans with their changed files, checks and warnings, from the added commits alone.
func (r *Repo) tasksIn(s *state.State, added []git.ID, completed []report.Plan) ([]report.Task, error) {
	tasks := []report.Task{}
	if len(completed) == 0 {
		return tasks, nil
	}
	wanted := map[string]bool{}
	for _, p := range completed {
		wanted[p.ID] = true
	}
	focus := &report.Focus{Tasks: func(id string) bool { return wanted[id] }, Commits: map[git.ID]bool{}}
	for _, id := range added {
		focus.Commits[id] = true
	}
	compiled, err := r.compile(s, report.Options{Focus: focus})
	if err != nil {
		return nil, err
	}
	for _, task := range slices.Backward(compiled.Tasks) {
		if wanted[task.ID] && task.State == report.Complete {
			tasks = append(tasks, task)
			delete(wanted, task.ID)
		}
	}
	slices.Reverse(tasks)
	return tasks, nil
}
