package gitstate

import (
	"cmp"
	"fmt"
	"os"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/runenv"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// Ask commits a question for a person, and nothing else. The step then waits for the answer. task is by default
// the step that a run gave this process, or else the next step. It returns the step's full id and the new commit.
func (r *Repo) Ask(task, question string) (step, final string, err error) {
	if question, err = history.NoteText(history.Question, question); err != nil {
		return "", "", err
	}
	final, err = r.recordInTurn(func(s *state.State) (_ history.Message, err error) {
		usual := cmp.Or(os.Getenv(runenv.Task), s.Progress.Next.TaskID())
		if step, err = s.FindStep(cmp.Or(task, usual), []string{usual}); err != nil {
			return history.Message{}, err
		}
		if !s.Awaits(step) {
			return history.Message{}, fmt.Errorf("%s is complete, so a question would hold up nothing; name an open task", step)
		}
		return messageOf(history.Note{Kind: history.Question, Task: step, Text: r.masked(question)})
	})
	return step, final, err
}

// Answer commits the answer to a step's questions, or a note for its next attempt, and resets its count of
// failures. It returns the step's full id and the new commit.
func (r *Repo) Answer(task, answer string) (step, final string, err error) {
	if answer, err = history.NoteText(history.Answer, answer); err != nil {
		return "", "", err
	}
	if err := r.undoKilledUpdate(); err != nil {
		return "", "", err
	}
	branch, step, err := r.locateTask(task, askedSteps)
	if err != nil {
		return "", "", err
	}
	if err := r.checkAnswerable(branch, step); err != nil {
		return "", "", err
	}
	final, err = r.commitNote(branch, history.Note{Kind: history.Answer, Task: step, Text: r.masked(answer)})
	if err != nil {
		return "", "", err
	}
	return step, final, r.takeUp(branch, step)
}

func askedSteps(s *state.State) []string {
	return seq.Map(s.AwaitedNotes().Unanswered(), func(n history.Note) string { return n.Task })
}

func (r *Repo) checkAnswerable(branch, step string) error {
	if step == os.Getenv(runenv.Task) {
		return fmt.Errorf("%s says that this is the agent at %s, and only a person answers for that; use `gsd-state ask`", runenv.Task, step)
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

// commitNote commits a question or answer on the branch target, or at HEAD for "".
func (r *Repo) commitNote(target string, note history.Note) (final string, err error) {
	if target == "" {
		return r.recordInTurn(func(*state.State) (history.Message, error) { return messageOf(note) })
	}
	writer, err := branch.OpenWriter(r.reader, target, r.notify)
	if err != nil {
		return "", err
	}
	id, err := writer.CommitNote(note)
	return string(id), err
}

// messageOf returns the commit message for a question or answer, or an error if its task's id is too long for a
// history row.
func messageOf(note history.Note) (history.Message, error) {
	if _, fits := history.NoteOf(history.Row{Outcome: history.Skipped, Task: note.TaskTrailer()}); !fits {
		return history.Message{}, fmt.Errorf("the id %.40q… is too long for a row of the history; give its list a shorter name", note.Task)
	}
	return note.Commit(), nil
}
