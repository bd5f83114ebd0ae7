package gitstate

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/validate"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// A CommitRequest has the arguments of "gsd-state commit", which wraps "git commit".
type CommitRequest struct {
	// Outcome and Task become trailers, if set.
	Outcome, Task string
	// Args, Stdin, Stdout and Stderr go to git as they are.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A GitExit is the exit status of a "git commit" that failed and has printed why.
type GitExit int

func (e GitExit) Error() string { return fmt.Sprintf("git commit exited with status %d", int(e)) }

// Commit validates the state files, runs "git commit" and updates the state in the new commit, whether or not the
// hooks are installed. It waits for other writers first. It returns the commit's id after that update, or "" if
// git made none.
func (r *Repo) Commit(request CommitRequest) (final string, err error) {
	trailers, err := r.trailersFor(request.Outcome, request.Task)
	if err != nil {
		return "", err
	}
	err = r.inTurn(fold.WrapperPatience, func(_ *fold.Turn, head *git.Commit) error {
		if !git.ReadCommitOptions(request.Args).NoVerify {
			if err := validate.BeforeCommit(r.reader, head, request.Args); err != nil {
				return err
			}
		}
		run := git.CommitRun{Args: request.Args, Trailers: trailers, Stdin: request.Stdin, Stdout: request.Stdout, Stderr: request.Stderr}
		final, err = r.commitAndFold(run, r.git.RunCommit)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return GitExit(max(exit.ExitCode(), 1))
		}
		return err
	})
	return final, err
}

// trailersFor returns the trailers that "git commit" is to add, with long values wrapped.
func (r *Repo) trailersFor(outcome, task string) ([]git.Trailer, error) {
	var trailers []history.Trailer
	if outcome != "" {
		parsed, err := history.ParseOutcome(outcome)
		if err != nil {
			return nil, err
		}
		trailers = append(trailers, history.Trailer{Name: history.OutcomeTrailer, Value: string(parsed)})
	}
	if markdown.OneLine(task) != "" {
		trailers = append(trailers, history.Trailer{Name: history.TaskTrailer, Value: r.publicTask(task)})
	}
	if outcome != "" {
		trailers = append(trailers, r.workstreamTrailer()...)
	}
	return seq.Map(trailers, func(t history.Trailer) git.Trailer { return git.Trailer{Name: t.Name, Value: t.Folded()} }), nil
}

// publicTask returns the value for a GSD-Task trailer, with any secret masked. A masked title would match no task,
// so a title that seems to hold a secret is replaced by the task's id.
func (r *Repo) publicTask(task string) string {
	if secret.InCheckout(r.git.Top).Mask(task) == task {
		return task
	}
	// If the plans cannot be read, the text is masked like any other.
	p, _ := withState(r, "", func(s *state.State) (plan.Plan, error) {
		p, _ := s.Plans.Find(task)
		return p, nil
	})
	if strings.EqualFold(p.Title, task) {
		return p.ID.String()
	}
	return r.masked(task)
}

// workstreamTrailer returns the GSD-Workstream trailer if the current project is one of several. If the projects
// cannot be read it returns none, and leaves the error for the commit to report.
func (r *Repo) workstreamTrailer() []history.Trailer {
	p, head, err := r.current("")
	if err != nil {
		return nil
	}
	all, err := r.projects.All(head)
	if err != nil {
		return nil
	}
	if len(all) <= 1 || p.Name() == "" {
		return nil
	}
	return []history.Trailer{{Name: history.WorkstreamTrailer, Value: p.Name()}}
}

// commitAndFold calls commit to run git, and then updates the state in the commit that git
// made, unless the hooks have already tried to.
func (r *Repo) commitAndFold(run git.CommitRun, commit func(git.CommitRun) error) (final string, err error) {
	before, err := r.git.Head()
	if err != nil {
		return "", err
	}
	run.Env = append(run.Env, r.writer.Env())
	if err := commit(run); err != nil {
		return "", err
	}
	after, err := r.git.Head()
	if err != nil {
		return "", err
	}
	if after == before {
		return "", nil // a dry run, or an amend that changed nothing
	}
	if r.reader.Ledger.Attempted() == after {
		return string(after), nil
	}
	// The hooks may have updated the state or changed the working tree, so read both again.
	r.reader.Ledger.Reload()
	if err = r.projects.Reload(); err == nil {
		err = r.Fold(state.Made{})
	}
	if err != nil {
		r.notify(notice.Notice{Level: notice.Failure, Text: FoldFailed(err)})
	}
	head, err := r.git.Head()
	return string(head), err
}

// Fold updates STATE.md and the other derived files in HEAD, which must have just been committed here. If they are
// out of date, it replaces HEAD by a commit that differs only in them, and makes the same edit in the index and
// the working tree. Where that is not safe it changes nothing, and a later commit catches up. In an agent's clone
// in a run it does nothing, since the run updates the state when the work lands. After an error the commit is as
// its author made it.
func (r *Repo) Fold(made state.Made) error {
	if !made.Rebased && r.git.IsReplaying() {
		return nil
	}
	head, err := r.commitAt("")
	if err != nil {
		return err
	}
	if head.ID == "" || project.IsAttempt(r.git) {
		return nil
	}
	return r.writer.Fold(head, made)
}

// FoldFailed returns the message for the author of a commit in which the state could not be updated.
func FoldFailed(err error) string {
	return "your commit stands, but the state was not updated: " + err.Error() + "\nhint: the next commit catches up"
}
