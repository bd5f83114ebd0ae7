package gitstate

import (
	"cmp"
	"fmt"
	"os"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// Ask commits a question that only a person can answer, and nothing else. The
// step needs a person until then. The task is by default the one that a run gave
// this process, or else what comes next. It returns the step and the final commit.
func (r *Repo) Ask(task, question string) (step, final string, err error) {
	return r.addNote(history.Question, question, func(s *state.State) (string, error) {
		usual := cmp.Or(os.Getenv(run.TaskVariable), s.Progress.Next.TaskID())
		step, err := s.FindStep(cmp.Or(task, usual), []string{usual})
		if err != nil {
			return "", err
		}
		if !s.Awaits(step) {
			return "", fmt.Errorf("%s is complete, so a question would hold up nothing; name an open task", step)
		}
		return step, nil
	})
}

// Answer commits the answer to a step's questions, or a note for its next
// attempt, and starts its count of failures anew. It returns what Ask does.
func (r *Repo) Answer(task, answer string) (step, final string, err error) {
	asked := func(s *state.State) []string {
		return seq.Map(s.AwaitedNotes().Unanswered(), func(n history.Note) string { return n.Task })
	}
	if err := r.undoKilledUpdate(); err != nil {
		return "", "", err
	}
	branch, step, err := r.locateTask(task, asked)
	if err != nil {
		return "", "", err
	}
	if err := r.checkAnswerable(branch, step); err != nil {
		return "", "", err
	}
	if branch == "" {
		_, final, err = r.addNote(history.Answer, answer, func(*state.State) (string, error) { return step, nil })
	} else {
		final, err = r.answerOn(branch, step, answer)
	}
	if err != nil {
		return "", "", err
	}
	return step, final, r.takeUp(branch, step)
}

func (r *Repo) checkAnswerable(branch, step string) error {
	if step == os.Getenv(run.TaskVariable) {
		return fmt.Errorf("%s says that this is the agent at %s, and only a person answers for that; use `gsd-state ask`", run.TaskVariable, step)
	}
	isComplete, err := withState(r, git.BranchRef(branch), func(s *state.State) (bool, error) {
		_, err := s.StepCalled(step, nil)
		p, _ := s.Plans.Find(step)
		return p.Complete, err
	})
	if err != nil {
		return err
	}
	if isComplete {
		r.notify(notice.Warn(step + " is complete, so no agent comes to it unless you reopen it\n" +
			"hint: `gsd-state reject " + shell.Word(step) + " -m WHY` has it done again"))
	}
	return nil
}

func (r *Repo) answerOn(target, step, answer string) (final string, err error) {
	if answer, err = history.NoteText(history.Answer, answer); err != nil {
		return "", err
	}
	writer, err := branch.OpenWriter(r.reader, target, r.notify)
	if err != nil {
		return "", err
	}
	id, err := writer.CommitNote(history.Note{Kind: history.Answer, Task: step, Text: r.masked(answer)})
	return string(id), err
}

func (r *Repo) addNote(kind history.NoteKind, text string, choose func(*state.State) (string, error)) (step, final string, err error) {
	if text, err = history.NoteText(kind, text); err != nil {
		return "", "", err
	}
	err = r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
		if step, err = withWritableState(r, choose); err != nil {
			return err
		}
		final, err = r.commitNote(history.Note{Kind: kind, Task: step, Text: text})
		return err
	})
	return step, final, err
}

// commitNote commits a note at HEAD. The caller has the turn.
func (r *Repo) commitNote(note history.Note) (final string, err error) {
	note.Text = r.masked(note.Text)
	if _, fits := history.NoteOf(history.Row{Outcome: history.Skipped, Task: note.TaskTrailer()}); !fits {
		return "", fmt.Errorf("the id %.40q… is too long for a row of the history; give its list a shorter name", note.Task)
	}
	return r.commitState(r.withWorkstream(note.Commit()), git.CommitRun{})
}
