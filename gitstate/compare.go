package gitstate

import (
	"cmp"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Comparison is what HEAD adds to an earlier commit, as a pull request does.
type Comparison struct {
	Before status.Status `json:"before"`
	After  status.Status `json:"after"`
	// Completed are the plans, and Outcomes the rows but for SUCCESS, oldest first.
	Completed []report.Plan `json:"completed"`
	Outcomes  []status.Row  `json:"outcomes"`
	// Tasks are the completed ones with their evidence, from these commits alone.
	Tasks []report.Task `json:"tasks"`
	// OtherNotes are those that agents left on work that completes none of them, such as planning.
	OtherNotes []string `json:"other_notes,omitempty"`
}

// Compare compares HEAD with the commit at which it left a revision. If HEAD adds
// nothing to that, and runs have work on another branch, it takes that for HEAD.
func (r *Repo) Compare(revision string) (Comparison, error) {
	base, err := r.commitAt(revision)
	if err != nil {
		return Comparison{}, err
	}
	after, err := r.state(r.comparedWith(base))
	if err != nil {
		return Comparison{}, err
	}
	// A shallow clone may not know where the two parted.
	if base, err = r.git.Commit(cmp.Or(r.git.MergeBase([]git.ID{base.ID, after.Commit.ID}), base.ID)); err != nil {
		return Comparison{}, err
	}
	request, err := r.reader.AtCommit(after.Project, base)
	if err != nil {
		return Comparison{}, err
	}
	before, err := r.reader.State(request)
	if err != nil {
		return Comparison{}, err
	}
	change, err := before.Plans.DiffTo(after.Plans)
	c := Comparison{Before: r.describer().Status(before), After: r.describer().Status(after), Completed: []report.Plan{}}
	for _, p := range change.Completed {
		c.Completed = append(c.Completed, report.Plan{ID: p.ID.String(), Title: p.Title})
	}
	rows := slices.DeleteFunc(after.Log.Beyond(before.Log), func(row history.Row) bool { return row.Outcome == history.Success })
	c.Outcomes = status.RowsOf(rows)
	if err := cmp.Or(err, before.Err(), after.Err()); err != nil {
		return Comparison{}, err
	}
	added, err := r.git.CommitsBetween(base.ID, after.Commit.ID)
	if err != nil {
		return Comparison{}, err
	}
	if c.Tasks, err = r.tasksIn(after.Commit.ID, added, c.Completed); err != nil {
		c.Tasks, c.After.Doubts = []report.Task{}, append(c.After.Doubts, report.Unjudged(err))
	}
	c.OtherNotes, err = r.notesBeside(c.Tasks, added)
	return c, err
}

func (r *Repo) comparedWith(base *git.Commit) (revision string) {
	branch := run.Elsewhere(r.reader)
	if head, _ := r.git.Head(); branch == "" || r.git.MergeBase([]git.ID{base.ID, head}) != head {
		return "HEAD"
	}
	r.notify(notice.Tell("this is about " + branch + ", where the run's work is"))
	return git.BranchRef(branch)
}

// notesBeside returns the notes in some commits that none of these tasks has.
func (r *Repo) notesBeside(tasks []report.Task, commits []git.ID) ([]string, error) {
	var messages []string
	for _, id := range commits {
		commit, err := r.git.Commit(id)
		if err != nil {
			return nil, err
		}
		messages = append(messages, commit.Message)
	}
	return seq.Filter(history.RemarksIn(messages...).Notes, func(note string) bool {
		return !slices.ContainsFunc(tasks, func(task report.Task) bool { return slices.Contains(task.AgentNotes, note) })
	}), nil
}

// tasksIn judges some completions by these commits alone.
func (r *Repo) tasksIn(tip git.ID, added []git.ID, completed []report.Plan) ([]report.Task, error) {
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
	compiled, err := r.report(string(tip), report.Options{}, focus)
	if err != nil {
		return nil, err
	}
	for _, task := range slices.Backward(compiled.Tasks) {
		if wanted[task.ID] && task.State == report.Complete {
			tasks, wanted[task.ID] = append(tasks, task), false
		}
	}
	slices.Reverse(tasks)
	return tasks, nil
}
