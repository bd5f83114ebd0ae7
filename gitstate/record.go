package gitstate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxShownText is how many characters of a user's text a warning quotes.
const maxShownText = 200

// recordInTurn commits the message that compose makes from the state of HEAD, and nothing else.
// It waits for other writers first, and returns the final commit.
func (r *Repo) recordInTurn(compose func(*state.State) (history.Message, error)) (final string, err error) {
	err = r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
		message, err := withWritableState(r, compose)
		if err != nil {
			return err
		}
		final, err = r.commitEmpty(message)
		return err
	})
	return final, err
}

// commitEmpty makes an empty commit with a message, whatever is staged. It skips the hooks
// that check a commit's files.
func (r *Repo) commitEmpty(message history.Message) (final string, err error) {
	if operation := r.git.AwaitedCommit(); operation != "" {
		return "", fmt.Errorf("a %s is waiting for its commit, so nothing was recorded; commit it, or drop it with `git reset --merge`", operation)
	}
	head, err := r.git.Head()
	if err != nil {
		return "", err
	}
	message.Trailers = append(message.Trailers, r.workstreamTrailer()...)
	if signOff, wanted := r.git.SignOff(head); wanted {
		message.Trailers = append(message.Trailers, history.Trailer(signOff))
	}
	return r.commitAndFold(git.CommitRun{}, func(run git.CommitRun) error {
		var said strings.Builder
		run.Stdout, run.Stderr = &said, &said
		err := r.git.CommitMessage(message.String(), run)
		if err != nil {
			return fmt.Errorf("git commit failed, so nothing was recorded: %s", cmp.Or(strings.TrimSpace(said.String()), err.Error()))
		}
		if text := strings.TrimSpace(strings.TrimPrefix(said.String(), "gsd-state: ")); text != "" {
			r.notify(notice.Notice{Level: r.levelOfHooks(), Text: text})
		}
		return nil
	})
}

// levelOfHooks returns how to show what the git hooks printed in the last commit: as a failure if they tried in
// vain to update the state, and else as progress.
func (r *Repo) levelOfHooks() notice.Level {
	r.reader.Ledger.Reload()
	head, err := r.git.Head()
	if err != nil {
		return notice.Failure
	}
	if r.reader.Ledger.Attempted() == head && r.reader.Ledger.Settled(head) == "" {
		return notice.Failure
	}
	return notice.Progress
}

// Record commits an outcome and nothing else, and returns the commit. task is by default the next step.
func (r *Repo) Record(outcome, task, why string) (final string, err error) {
	parsed, err := history.ParseOutcome(outcome)
	if err != nil {
		return "", err
	}
	return r.recordInTurn(func(s *state.State) (history.Message, error) {
		named := cmp.Or(markdown.OneLine(task), s.Progress.Next.TaskID())
		id, text := history.SplitTask(named)
		// The user's text is usually "ID: reason", but it may be a task's title that contains a colon.
		if p, found := s.Plans.Find(named); found && text != "" && strings.EqualFold(p.Title, named) {
			id, text = p.ID.Text, ""
		}
		if _, isPlanned := s.Plans.Find(id); !isPlanned {
			id = r.masked(id)
		}
		return history.RecordMessage(parsed, id, r.masked(cmp.Or(strings.TrimSpace(why), text))), nil
	})
}

// masked returns a person's text with its secrets hidden, and warns if there were any.
func (r *Repo) masked(text string) string {
	public := secret.InCheckout(r.git.Top).Mask(text)
	if public != text {
		r.notify(notice.Warn("your text seems to hold a secret, so the commit has it masked: " + markdown.Shorten(markdown.OneLine(public), maxShownText)))
	}
	return public
}

// withWritableState calls use with the state of HEAD, for a command that commits. It fails if there is no
// STATE.md.
func withWritableState[T any](r *Repo, use func(*state.State) (T, error)) (T, error) {
	return withState(r, "", func(s *state.State) (result T, _ error) {
		exists, err := r.projects.HasState(s.Project, s.Commit)
		if err != nil {
			return result, err
		}
		if !exists {
			return result, s.Project.ErrNoState()
		}
		return use(s)
	})
}

// Tag marks the end of a phase: it moves old history rows to the archive, commits that if it changes anything, and
// makes an annotated tag, whose name it returns.
func (r *Repo) Tag(phase string) (name string, err error) {
	n, err := r.phaseNumber(phase)
	if err != nil {
		return "", err
	}
	name = "phase-" + string(n) + "-complete"
	return name, r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
		needsCommit, err := withWritableState(r, func(s *state.State) (bool, error) {
			taken, err := r.git.Refs("refs/tags/", func(tag string) bool { return tag == name })
			if err != nil {
				return false, err
			}
			if len(taken) > 0 {
				return false, fmt.Errorf("the tag %s exists; delete it first with `git tag -d %s`", name, name)
			}
			if p := s.Plans.Phase(n); !p.Finished() {
				r.notify(notice.Warn(fmt.Sprintf("phase %s has %d of %d plans complete", n, p.Completed(), p.Written()+p.Listed)))
			}
			return len(s.Log.Surplus(s.Settings.Window.Keep)) > 0 || fold.IsBehind(r.git, s), nil
		})
		if err != nil {
			return err
		}
		if needsCommit {
			message := history.Message{
				Subject:  history.Subject("chore: complete phase " + string(n)),
				Trailers: []history.Trailer{{Name: history.BoundaryTrailer, Value: string(n)}},
			}
			if _, err := r.commitEmpty(message); err != nil {
				return err
			}
		}
		return r.git.Tag(name, "Phase "+string(n)+" complete")
	})
}

// phaseNumber reads the number of a phase, or the name of a task list.
func (r *Repo) phaseNumber(phase string) (plan.Number, error) {
	// An error is ignored here, since Tag reads the state again and reports it.
	isList, _ := withState(r, "", func(s *state.State) (bool, error) {
		return s.Plans.OfLists() && s.Plans.Phase(plan.Number(phase)).Path != "", nil
	})
	if isList {
		return plan.Number(phase), nil
	}
	n, rest := plan.CutNumber(phase)
	if n == "" || rest != "" {
		return "", fmt.Errorf("%.40q is not a phase number; give one such as 2 or 2.1", phase)
	}
	return n, nil
}
