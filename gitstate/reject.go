package gitstate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

// Reject reverts a completed task's work in one commit, which reopens it and tells
// its next agent why. It returns the tasks that are open again, and the commit.
func (r *Repo) Reject(task, why string) (reopened []string, final string, err error) {
	if os.Getenv(runenv.Task) != "" {
		return nil, "", fmt.Errorf("%s says that this is an agent, and only a person rejects work; use `gsd-state ask`", runenv.Task)
	}
	if strings.TrimSpace(why) == "" {
		return nil, "", errors.New("the reason is empty; say what the next agent should do otherwise")
	}
	if err := r.undoKilledUpdate(); err != nil {
		return nil, "", err
	}
	target, id, err := r.locateTask(task, nil)
	if err != nil {
		return nil, "", err
	}
	var work report.Detail
	rejection, err := withState(r, git.BranchRef(target), func(s *state.State) (_ branch.Rejection, err error) {
		if work, err = r.detail(s, id); err != nil {
			return branch.Rejection{}, err
		}
		if err := whyNotRejectable(work); err != nil {
			return branch.Rejection{}, err
		}
		verdict, err := r.verdictOn(s, id)
		return branch.Rejection{Task: id, Why: r.masked(why), Spans: work.Spans, Commits: work.Commits, Verdict: verdict}, err
	})
	if err != nil {
		return nil, "", err
	}
	rejection.Earlier, _ = r.notesAt(work.Spans[0].From, id) // before the task's work, there may have been no project
	writer, err := branch.OpenWriter(r.reader, target, r.notify)
	if err != nil {
		return nil, "", err
	}
	commit, err := writer.Reject(rejection)
	if err != nil {
		return nil, "", err
	}
	reopened = slices.Concat([]string{id}, work.With)
	for _, step := range reopened {
		err = errors.Join(err, r.takeUp(target, step))
	}
	return reopened, string(commit), err
}

// verdictOn returns the commits that verified a plan's phase, so that they can be reverted
// with the plan. It returns none if they also changed code or completed other tasks.
func (r *Repo) verdictOn(s *state.State, task string) ([]git.Span, error) {
	p, isPlan := s.Plans.Find(task)
	phase, _ := s.Progress.Phases.Find(p.ID.Phase)
	if !isPlan || s.Progress.OfLists || !phase.Over() {
		return nil, nil
	}
	verdict, err := r.detail(s, plan.Step{Action: plan.Verify, Phase: phase.Number}.TaskID())
	if err != nil {
		return nil, err
	}
	if len(verdict.Files)+len(verdict.With) > 0 {
		return nil, nil
	}
	return verdict.Spans, nil
}

// notesAt returns the questions and answers that a task had at a commit, with their full texts.
func (r *Repo) notesAt(commit git.ID, task string) (history.Notes, error) {
	return withState(r, string(commit), func(s *state.State) (notes history.Notes, _ error) {
		for _, n := range r.statusReader().WholeNotes(s, s.Log.Notes().About(task)) {
			notes = append(notes, history.Note{Kind: history.NoteKind(n.Kind), Text: n.Text})
		}
		return notes, nil
	})
}

func whyNotRejectable(work report.Detail) error {
	switch {
	case work.State != report.Complete && work.State != report.Done:
		return fmt.Errorf("%s is open, so there is nothing to reject; leave a note with `gsd-state answer`", work.ID)
	case work.Partial:
		return errors.New("this clone is shallow, and may lack some of the work; run `git fetch --unshallow`")
	case len(work.Spans) == 0:
		return fmt.Errorf("no commit is known as the work on %s; reopen it by hand, and say why with `gsd-state answer`", work.ID)
	// Refuse to revert a commit that also completed other tasks, since it may be a squash of much unrelated work.
	// Tasks that a run landed together are safe to revert together.
	case len(work.With) > 0 && work.Agent == "":
		return fmt.Errorf("the commit that completed %s also completed %s, so nothing has changed; reopen it by hand, and say what to change with `gsd-state answer`",
			work.ID, notice.Abridge(work.With, notice.Few))
	}
	return nil
}
