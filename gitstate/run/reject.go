package run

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
	// Spans are its changes, and Commits those that make them. Both are oldest first.
	Spans   []git.Span
	Commits []string
	// Verdict is the verification of its phase, which says nothing of new work.
	Verdict []git.Span
	// Earlier are the notes that the rejected work's agent had.
	Earlier history.Notes
}

// Reject reverts a task's work in one commit on a branch, or on HEAD for "". The
// commit reopens the task, and has a note for its next agent. It is made outside any
// working tree, so after an error nothing has changed.
func Reject(c state.Repo, branch string, rejection Rejection, warn func(notice.Notice)) (git.ID, error) {
	u, err := openUserBranch(c, branch, warn)
	if err != nil {
		return "", err
	}
	if u.untracked != nil {
		return "", fmt.Errorf("git does not track the plans, so no commit can reopen %s; revert it as `gsd-state show` says, and reopen it by hand", rejection.Task)
	}
	message, err := rejection.message()
	if err != nil {
		return "", err
	}
	return u.commit(func(c state.View, s *state.State, tip *git.Commit) (git.ID, history.Message, error) {
		if s.Awaits(rejection.Task) {
			return "", message, fmt.Errorf("%s is open already; leave a note with `gsd-state answer`", rejection.Task)
		}
		tree, err := u.revert(c.Git, tip, slices.Concat(rejection.Spans, rejection.Verdict))
		if err != nil && len(rejection.Verdict) > 0 {
			if tree, err = u.revert(c.Git, tip, rejection.Spans); err == nil {
				warn(notice.Warn("the verification of its phase has changed since, so it stays; delete its file to have the phase verified again"))
			}
		}
		if err != nil {
			return "", message, err
		}
		return tree, message, u.requireReopened(c, tip, tree, message, rejection.Task)
	})
}

// rejectedWord starts the note of a rejection.
const rejectedWord = "Rejected: "

func isRejection(n history.Note) bool {
	return n.Kind == history.Answer && strings.HasPrefix(n.Text, rejectedWord)
}

// note starts with the reason, since a row has room for little more. A success has
// ended the task's earlier notes, so it repeats them, as far as they fit.
func (r Rejection) note() (string, error) {
	first, last := r.Spans[0].From.Short(), r.Spans[len(r.Spans)-1].To.Short()
	text := fmt.Sprintf("%s%s\nThat work is reverted; `git diff %s %s` shows it.", rejectedWord, r.Why, first, last)
	text, err := history.NoteText(history.Answer, text)
	if err != nil || len(r.Earlier) == 0 {
		return text, err
	}
	text += "\nIts agent was told:"
	for _, n := range r.Earlier {
		text += "\n- " + string(n.Kind) + ": " + markdown.OneLine(n.Text)
	}
	return markdown.Shorten(text, history.MaxNote), nil
}

func (r Rejection) message() (history.Message, error) {
	text, err := r.note()
	message := history.Note{Kind: history.Answer, Task: r.Task, Text: text}.Commit()
	lines := seq.Map(r.Commits, func(id string) string { return "This reverts commit " + id + "." })
	message.Body = strings.Join(lines, "\n") + "\n\n" + message.Body
	message.Subject = history.Subject(history.RejectSubject + r.Task)
	return message, err
}

// revert returns a tip's tree without the rejected changes.
func (u *userBranch) revert(repo *git.Repo, tip *git.Commit, spans []git.Span) (git.ID, error) {
	tree := tip.Tree
	for _, span := range slices.Backward(spans) {
		var err error
		tree, err = u.changed(repo, tree, git.Span{From: span.To, To: span.From})
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return "", u.errLaterWork(repo, git.Span{From: span.To, To: tip.ID}, conflict.Paths)
		} else if err != nil {
			return "", err
		}
	}
	return tree, nil
}

// errLaterWork names the tasks, or else the commits, that have changed some paths since.
func (u *userBranch) errLaterWork(repo *git.Repo, since git.Span, paths []string) error {
	if !slices.ContainsFunc(paths, func(path string) bool { return !u.isPlanFile(path) }) && repo.Config("merge.gsd-state.driver") == "" {
		return errors.New("reopening the task needs the merge driver, so nothing has changed; run `gsd-state install`")
	}
	revisions := string(since.From) + ".." + string(since.To)
	all, allErr := u.git.Run("rev-list", "--first-parent", revisions, "--")
	inTheWay, err := u.git.Run(append([]string{"--literal-pathspecs", "rev-list", "--first-parent", revisions, "--"}, paths...)...)
	if err := errors.Join(allErr, err); err != nil {
		return err
	}
	var names []string
	var landing history.Landing
	for id := range strings.FieldsSeq(all) {
		commit, err := repo.Commit(git.ID(id))
		if err != nil {
			return err
		}
		if own, isLanding := history.ParseLanding(commit.Message); isLanding {
			landing = own
		}
		name := fmt.Sprintf("%s (%s)", commit.ID.Short(), history.SplitMessage(commit.Message).Subject)
		if landing.Commits > 0 {
			name = landing.Step
			landing.Commits--
		}
		if strings.Contains(inTheWay, id) {
			names = append(names, name)
		}
	}
	return fmt.Errorf("later work has changed the same lines of %s, so nothing has changed: %s; reject that first, or add a task that says what to change",
		notice.Abridge(paths, notice.Few), notice.Abridge(seq.Distinct(names), notice.Few))
}

func (u *userBranch) requireReopened(c state.View, tip *git.Commit, tree git.ID, message history.Message, task string) error {
	id, err := commitWithPlans(c.Git, tree, "", message.String(), tip.ID)
	if err != nil {
		return err
	}
	after, err := u.derive(c, id, &state.Made{})
	if err != nil {
		return err
	}
	if !after.Awaits(task) {
		return fmt.Errorf("reverting its commits would not reopen %s, so nothing has changed; add a task that says what to change", task)
	}
	return nil
}
