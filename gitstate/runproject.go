package gitstate

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/evidence"
	"github.com/gsd-state/gsd-state/gitstate/internal/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/internal/fold"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A runProject is the runner's Project. It opens the repository for each call,
// since agents change it in between and a night's objects would fill memory.
type runProject struct {
	runner.Tools
	dir     string
	project project.Project
	// trailer names the project if the repository has several.
	trailer string
	scope   *runScope
	// planChecks is set if the run wants the plans' own checks.
	planChecks bool
}

func (p runProject) with(tools runner.Tools) runner.Project {
	p.Tools = tools
	return p
}

func (p runProject) open(work func(*Repo) error) error {
	r, err := open(p.dir, func(n notice.Notice) {
		// The run shows progress in its own way.
		if n.Level >= notice.Warning {
			p.Note(n.Text)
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

// stateAt derives a commit's state. Plans that git does not track are read from disk.
func (p runProject) stateAt(r *Repo, id git.ID, adjust func(*derive.Request)) (*derive.State, error) {
	commit, err := r.git.Commit(id)
	if err != nil {
		return nil, err
	}
	request := r.shownAtHead(p.project, commit)
	if adjust != nil {
		adjust(&request)
	}
	return r.reader.State(request)
}

func (p runProject) Standing(at git.ID, passOver map[string]bool) (standing runner.Standing, err error) {
	err = p.open(func(r *Repo) error {
		s, err := p.stateAt(r, at, nil)
		if err != nil {
			return err
		}
		plans, progress := plansOf(s), s.Progress
		standing = runner.Standing{
			Plans: runlog.Plans{Completed: progress.Completed, Total: progress.Total, Percent: progress.Percent(), Lists: progress.OfLists},
			Done:  p.scope.isDone(plans), Scope: p.scope.describe(plans), Next: p.scope.next(plans), State: plans.statePaths(),
		}
		items, notes := r.boardItems(), s.Log.Notes()
		for _, next := range p.scope.steps(plans, passOver) {
			step := plans.step(next)
			if question, open := notes.Open(step.ID); open {
				step.Person = question.Reason()
			}
			for _, item := range items {
				if item.Status == board.InProgress && item.IsPlan(plans.Dir, step.ID) {
					step.Holder = item.ClaimedBy
				}
			}
			if step.Checks, err = p.checksOf(s, next.Plan); err != nil {
				return err
			}
			standing.Steps = append(standing.Steps, step)
		}
		return s.Err()
	})
	return standing, err
}

// checksOf returns a plan's own, as a state has them.
func (p runProject) checksOf(s *derive.State, pl plan.Plan) ([]string, error) {
	if !p.planChecks {
		return nil, nil
	}
	return s.Plans.Checks(pl)
}

func (p runProject) Brief(top string, step runner.Step, agent string) (text string, err error) {
	p.dir = top
	err = p.read(func(r *Repo, s *derive.State) error {
		next, _ := step.Next.(plan.Next)
		briefing, err := r.briefing(s, next, agent)
		briefing.HooksMissed = briefing.HooksMissed && !runner.IsStepBranch(r.git.Branch())
		text = briefing.Text()
		return err
	})
	return text, err
}

func (p runProject) Flags(step string, before, after git.ID, checks []string) (reasons []string, err error) {
	err = p.open(func(r *Repo) error {
		s, err := p.stateAt(r, before, nil)
		if err != nil {
			return err
		}
		change := evidence.Change{IsState: s.Plans.IsState, Checks: checks, Dir: r.git.Prefix}
		if asked, found := s.Plans.Find(step); !found {
			change.IsState = nil
		} else if asked.Line == 0 {
			planned, err := gather.Planned(r.git, before, s.Project.File(asked.Path()), s.Project.Owner(), change.IsState)
			if err != nil {
				return err
			}
			if planned.NoWork {
				change.IsState = nil
			}
		}
		flags, err := gather.Between(r.git, before, after, change)
		reasons = each(flags, evidence.Flag.String)
		return err
	})
	return reasons, err
}

func (p runProject) Fold() error { return p.open(func(r *Repo) error { return r.Fold(Made{}) }) }

func (p runProject) Record(row runner.Row) error {
	return p.open(func(r *Repo) error {
		return r.inTurn(fold.WrapperPatience, func(*fold.Turn, *git.Commit) error {
			message := history.RecordMessage(row.Outcome, row.Task, row.Why)
			if row.Note != nil {
				message = row.Note.Commit()
			}
			message.Trailers = append(message.Trailers, history.Trailer{Name: history.RunTrailer, Value: row.Attempt})
			if p.trailer != "" {
				message.Trailers = append(message.Trailers, history.Trailer{Name: history.WorkstreamTrailer, Value: p.trailer})
			}
			_, err := r.commitState(message, p.commitRun(row))
			return err
		})
	})
}

func (p runProject) commitRun(row runner.Row) git.CommitRun {
	// We fold it ourselves, which saves the hook a process.
	run := git.CommitRun{Prepare: p.Shield, Env: []string{"GSD_STATE=0"}}
	if !row.Time.IsZero() {
		run.Args = []string{"--date=" + row.Time.Format(time.RFC3339)}
	}
	return run
}

func (p runProject) Edit(name string, change func(old []byte) ([]byte, error)) error {
	return p.open(func(r *Repo) error {
		disk := confine.Tree(r.git.Top)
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

func (p runProject) CloseItems(plans []string) error {
	if len(plans) == 0 {
		return nil
	}
	return p.open(func(r *Repo) error { return board.CompletePlans(r.git, string(p.project), plans) })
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
		// An agent may complete its item before the gate has spoken.
		for _, item := range plansOf(s).Unearned(r.boardItems(), agent) {
			if _, err := b.Apply(board.Change{Action: board.Add, Text: item.Description, Force: true}); err != nil {
				return err
			}
		}
		return nil
	})
}
