package branch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Rejection asks for a completed task to be done again.
type Rejection struct {
	Task, Why string
	// Spans are the commit ranges with the task's work, and Commits the ids of its commits. Both are oldest first.
	Spans   []git.Span
	Commits []string
	// Verdict are the commit ranges that recorded the verification of the task's phase. They are reverted too,
	// since nobody has verified the work that will replace the task's.
	Verdict []git.Span
	// Earlier are the questions and answers that the agent of the rejected work was given.
	Earlier history.Notes
}

// Reject reverts a task's work in one commit, which reopens the task and has a note for its
// next agent. It returns that commit. After an error nothing has changed.
func (w *Writer) Reject(rejection Rejection) (git.ID, error) {
	if w.Untracked != nil {
		return "", fmt.Errorf("git does not track the plans, so no commit can reopen %s; revert it as `gsd-state show` says, and reopen it by hand", rejection.Task)
	}
	return w.commitForPerson(func(tip git.ID) (built Built, err error) {
		err = w.Read(func(v state.View) error {
			built, err = w.buildRejection(v, tip, rejection)
			return err
		})
		return built, err
	})
}

func (w *Writer) buildRejection(v state.View, tip git.ID, r Rejection) (Built, error) {
	message, err := r.message()
	if err != nil {
		return Built{}, err
	}
	message = w.inWorkstream(message)
	before, err := w.StateAt(v, tip)
	if err != nil {
		return Built{}, err
	}
	if before.Awaits(r.Task) {
		return Built{}, fmt.Errorf("%s is open already; leave a note with `gsd-state answer`", r.Task)
	}
	tree, err := w.revertWithVerdict(v.Git, before.Commit, r)
	if err != nil {
		return Built{}, err
	}
	after, err := w.StateAfter(v, tip, tree, "", message)
	if err != nil {
		return Built{}, err
	}
	if !after.Awaits(r.Task) {
		return Built{}, fmt.Errorf("reverting its commits would not reopen %s, so nothing has changed; add a task that says what to change", r.Task)
	}
	return w.Build(v, git.NewCommit{Tree: tree, Parent: tip}, message)
}

// rejectedWord starts the note of a rejection.
const rejectedWord = "Rejected: "

// IsRejection reports whether a note was left by "reject".
func IsRejection(n history.Note) bool {
	return n.Kind == history.Answer && strings.HasPrefix(n.Text, rejectedWord)
}

// message returns the commit message of a rejection, which holds a note for the task's next agent. The reason
// comes first, since a history row has room for little more. Earlier questions and answers follow, as far as they
// fit, because the task's success had closed them.
func (r Rejection) message() (history.Message, error) {
	first, last := r.Spans[0].From.Short(), r.Spans[len(r.Spans)-1].To.Short()
	text := fmt.Sprintf("%s%s\nThat work is reverted; `git diff %s %s` shows it.", rejectedWord, r.Why, first, last)
	text, err := history.NoteText(history.Answer, text)
	if err != nil {
		return history.Message{}, err
	}
	if len(r.Earlier) > 0 {
		text += "\nIts agent was told:"
		for _, n := range r.Earlier {
			text += "\n- " + string(n.Kind) + ": " + markdown.OneLine(n.Text)
		}
		text = markdown.Shorten(text, history.MaxNote)
	}
	message := history.Note{Kind: history.Answer, Task: r.Task, Text: text}.Commit()
	reverts := seq.Map(r.Commits, func(id string) string { return "This reverts commit " + id + "." })
	message.Body = strings.Join(reverts, "\n") + "\n\n" + message.Body
	message.Subject = history.Subject(history.RejectSubject + r.Task)
	return message, nil
}

// revertWithVerdict returns tip's tree with the task's work and its phase's verification reverted. If the
// verification cannot be reverted, it stays, and the user is warned.
func (w *Writer) revertWithVerdict(repo *git.Repo, tip *git.Commit, r Rejection) (git.ID, error) {
	if len(r.Verdict) == 0 {
		return w.revert(repo, tip, r.Spans)
	}
	if tree, err := w.revert(repo, tip, slices.Concat(r.Spans, r.Verdict)); err == nil {
		return tree, nil
	}
	tree, err := w.revert(repo, tip, r.Spans)
	if err != nil {
		return "", err
	}
	w.warn(notice.Warn("the verification of its phase has changed since, so it stays; delete its file to have the phase verified again"))
	return tree, nil
}

// revert returns tip's tree with the given commit ranges reverted.
func (b *Branch) revert(repo *git.Repo, tip *git.Commit, changes []git.Span) (tree git.ID, err error) {
	tree = tip.Tree
	for _, change := range slices.Backward(changes) {
		tree, err = b.applyWithoutState(repo, tree, git.Span{From: change.To, To: change.From})
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return "", b.errLaterWork(repo, git.Span{From: change.To, To: tip.ID}, conflict.Paths)
		} else if err != nil {
			return "", err
		}
	}
	return tree, nil
}

// errLaterWork is the error for a revert that conflicts. It names the later tasks, or else
// commits, that have changed the same files.
func (b *Branch) errLaterWork(repo *git.Repo, since git.Span, paths []string) error {
	onlyPlans := !slices.ContainsFunc(paths, func(path string) bool { return !b.IsPlanFile(path) })
	if onlyPlans && repo.Config("merge.gsd-state.driver") == "" {
		return errors.New("reopening the task needs the merge driver, so nothing has changed; run `gsd-state install`")
	}
	later, err := firstParents(repo, since)
	if err != nil {
		return err
	}
	args := []string{"--literal-pathspecs", "rev-list", "--first-parent", string(since.From) + ".." + string(since.To), "--"}
	inTheWay, err := b.Git.Run(append(args, paths...)...)
	if err != nil {
		return err
	}
	var names []string
	// The last commit of each landed step has trailers that name the step, and say how many commits it has.
	var landing history.Landing
	for _, commit := range slices.Backward(later) {
		if own, isLanding := history.ParseLanding(commit.Message); isLanding {
			landing = own
		}
		name := fmt.Sprintf("%s (%s)", commit.ID.Short(), history.SplitMessage(commit.Message).Subject)
		if landing.Commits > 0 {
			name = landing.Step
			landing.Commits--
		}
		if strings.Contains(inTheWay, string(commit.ID)) {
			names = append(names, name)
		}
	}
	return fmt.Errorf("later work has changed the same lines of %s, so nothing has changed: %s; reject that first, or add a task that says what to change",
		notice.Abridge(paths, notice.Few), notice.Abridge(seq.Distinct(names), notice.Few))
}
