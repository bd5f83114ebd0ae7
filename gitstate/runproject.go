package gitstate

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/fold"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/runner"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/internal/gate"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A runProject is the runner's Project. It opens the repository for each call,
// since agents change it in between and a night's objects would fill memory.
type runProject struct {
	runner.Tools
	dir     string
	project project.Project
	// trailer names the project if the repository has several.
	trailer string
}

func (p runProject) with(tools runner.Tools) runner.Project {
	p.Tools = tools
	return p
}

func (p runProject) In(top string) runner.Project {
	p.dir = top
	return p
}

func (p runProject) open(work func(*Repo) error) error {
	r, err := Open(p.dir, func(message string) {
		// The run shows progress in its own way.
		if _, warning, ok := strings.Cut(message, "warning: "); ok || strings.Contains(message, "not updated") {
			p.Note(cmp.Or(warning, message))
		}
	})
	if err != nil {
		return err
	}
	defer r.Close()
	r.chosen = p.project
	return work(r)
}

func (p runProject) read(work func(*Repo, *derive.State) error) error {
	return p.open(func(r *Repo) error {
		s, err := r.state("")
		if err != nil {
			return err
		}
		return errors.Join(work(r, s), s.Err())
	})
}

func plansOf(s *derive.State) runner.Plans {
	return runner.Plans{Tree: s.Plans, Progress: s.Progress, Dir: string(s.Project)}
}

func (p runProject) Standing(passOver map[string]bool) (standing runner.Standing, err error) {
	err = p.read(func(r *Repo, s *derive.State) error {
		standing = plansOf(s).Standing(passOver, r.boardItems())
		return nil
	})
	return standing, err
}

func (p runProject) Brief(step runner.Step, agent string) (text string, err error) {
	err = p.read(func(r *Repo, s *derive.State) error {
		briefing, err := r.briefing(s, step.Next, agent)
		text = briefing.Text()
		return err
	})
	return text, err
}

func (p runProject) Review(step runner.Step, since git.ID) (review runner.Review, err error) {
	err = p.read(func(r *Repo, s *derive.State) error {
		var change plan.Change
		if s.Tracked && since != "" && since != s.Commit.ID {
			before, err := r.state(string(since))
			if err != nil {
				return err
			}
			if change, err = plan.Compare(before.Plans, s.Plans, false); err != nil {
				return err
			}
		}
		review = plansOf(s).Review(step, change.Completed)
		return nil
	})
	return review, err
}

func (p runProject) Fold() error { return p.open(func(r *Repo) error { return r.Fold(Made{}) }) }

func (p runProject) Record(row runner.Row) error {
	return p.open(func(r *Repo) error {
		return r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
			_, err := r.commitState(recordSubject(row.Outcome, row.Task), p.commitRun(row))
			return err
		})
	})
}

func (p runProject) commitRun(row runner.Row) git.CommitRun {
	run := git.CommitRun{Prepare: p.Shield, Trailers: []git.Trailer{
		{Name: history.OutcomeTrailer, Value: string(row.Outcome)},
		{Name: history.TaskTrailer, Value: strings.TrimSuffix(row.Task+": "+markdown.OneLine(row.Why), ": ")},
		{Name: runner.AttemptTrailer, Value: row.Attempt},
	}}
	if p.trailer != "" {
		run.Trailers = append(run.Trailers, git.Trailer{Name: history.WorkstreamTrailer, Value: p.trailer})
	}
	if !row.Time.IsZero() {
		run.Args = []string{"--date=" + row.Time.Format(time.RFC3339)}
	}
	return run
}

func (p runProject) TakeBack(steps []runner.Step, since git.ID, row runner.Row) error {
	return p.read(func(r *Repo, s *derive.State) error {
		tree := worktree.Tree{Top: r.git.Top, Prepare: p.Shield}
		edits, err := plansOf(s).Undo(steps, since, tree, p)
		if err != nil {
			return err
		}
		return tree.CommitEdits(edits, p, func(index ...string) error {
			run := p.commitRun(row)
			// The hooks would fold into that index, and not into the real one.
			run.Env = append([]string{"GSD_STATE=0"}, index...)
			run.Args = []string{"--no-only"}
			return r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
				_, err := r.commitState(history.TakeBackSubject+row.Task, run)
				return err
			})
		})
	})
}

func (p runProject) Edit(name string, change func(old []byte) ([]byte, error)) error {
	return p.open(func(r *Repo) error {
		disk := gate.Tree(r.git.Top)
		old, err := disk.Read(name, textfile.MaxSize)
		if err != nil {
			return err
		}
		edited, err := change(old)
		if err != nil || bytes.Equal(old, edited) && (old == nil) == (edited == nil) {
			return err
		}
		return r.git.Queue("run-files", time.Minute).With(func(lock *lockedfile.Lock) error {
			if edited == nil {
				return disk.Remove(lock, name)
			}
			return disk.Write(lock, name, edited)
		})
	})
}

func (p runProject) Claim(step runner.Step, agent string) (refusal string, err error) {
	remote, wanted := os.Getenv(board.RemoteVariable), board.Plan{ID: step.ID, Title: step.Title}
	err = p.open(func(r *Repo) error {
		usual, err := r.offer(remote, false)
		if err != nil {
			return err
		}
		undone := func(open board.Plan, item board.Item) bool {
			return slices.Contains(usual.Ready, open) && usual.Undone(open, item)
		}
		_, err = r.claimFirst(board.Offer{Project: usual.Project, Ready: []board.Plan{wanted}, Undone: undone}, agent, remote)
		return err
	})
	if refused, ok := errors.AsType[*board.Refusal](err); ok && refused.Reason == board.NotAvailable {
		return "the board has it as taken, or as completed on a branch that is not merged; see `gsd-state work list`", nil
	}
	return "", err
}

func (p runProject) Release(step runner.Step, agent string) error {
	return p.read(func(r *Repo, s *derive.State) error {
		b, err := board.Open(r.git, os.Getenv(board.RemoteVariable))
		if err != nil {
			return err
		}
		if done, _ := s.Plans.Find(step.ID); done.Complete {
			err = board.CompletePlans(r.git, string(p.project), []string{step.ID})
		}
		// On a remote board, this also sends the completion.
		if err := errors.Join(err, b.ReleasePlan(string(p.project), step.ID, agent)); err != nil {
			return err
		}
		// A commit in a worktree completes an item before the checks have spoken.
		for _, item := range plansOf(s).Unearned(r.boardItems(), agent) {
			if _, err := b.Apply(board.Change{Action: board.Add, Text: item.Description, Force: true}); err != nil {
				return err
			}
		}
		return nil
	})
}
