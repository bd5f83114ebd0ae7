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
	"github.com/gsd-state/gsd-state/gitstate/validate"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/markdown"
)

// A CommitRequest is a run of "git commit".
type CommitRequest struct {
	// Outcome and Task become trailers, if set.
	Outcome, Task string
	// Args go to git as they are, and so do the streams.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A GitExit is the status of a "git commit" that failed and has said why.
type GitExit int

func (e GitExit) Error() string { return fmt.Sprintf("git commit exited with status %d", int(e)) }

// Commit validates the files, runs "git commit" and updates the state in the new commit,
// whether or not the hooks are installed. It waits for other writers first. It returns the
// final commit, or "" if git made none.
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
func (r *Repo) trailersFor(outcome, task string) (trailers []git.Trailer, err error) {
	var m history.Message
	if outcome != "" {
		parsed, err := history.ParseOutcome(outcome)
		if err != nil {
			return nil, err
		}
		m.Trailers = append(m.Trailers, history.Trailer{Name: history.OutcomeTrailer, Value: string(parsed)})
	}
	if markdown.OneLine(task) != "" {
		m.Trailers = append(m.Trailers, history.Trailer{Name: history.TaskTrailer, Value: r.publicTask(task)})
	}
	if outcome != "" {
		m = r.withWorkstream(m)
	}
	for _, t := range m.Trailers {
		trailers = append(trailers, git.Trailer{Name: t.Name, Value: t.Folded()})
	}
	return trailers, nil
}

// publicTask returns a task's text with any secret masked. A masked title would match no
// task, so a title that seems to hold a secret is replaced by the task's id.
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

// withWorkstream adds the GSD-Workstream trailer to a message, if the repository has
// several projects.
func (r *Repo) withWorkstream(m history.Message) history.Message {
	head, err := r.commitAt("")
	if err != nil {
		return m // the commit fails as well
	}
	if name := r.chosenWorkstream(head); name != "" {
		m.Trailers = append(m.Trailers, history.Trailer{Name: history.WorkstreamTrailer, Value: name})
	}
	return m
}

// chosenWorkstream names the current project if it is one of several. It returns ""
// if the projects cannot be read, since the commit then reports that.
func (r *Repo) chosenWorkstream(head *git.Commit) string {
	all, err := r.projects.All(head)
	if err != nil {
		return ""
	}
	if len(all) <= 1 {
		return ""
	}
	p, err := r.projects.Current(head)
	if err != nil {
		return ""
	}
	return p.Name()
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
	// The hooks may have done the work, or changed the working tree.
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
