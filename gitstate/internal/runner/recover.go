package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// remember notes how an attempt went, for the prompt of the next.
func (r *run) remember(e runlog.Event) {
	if e.Kind == runlog.Success {
		delete(r.last, e.Task)
	} else if e.Kind.IsOutcome() && e.Kind != runlog.Wait {
		r.last[e.Task] = e
	}
}

// recover finishes the attempts that a killed run left. They are no strikes.
func (r *run) recover(ctx context.Context) error {
	attempts, err := r.site.Home.unfinished()
	if err != nil {
		return err
	}
	for _, a := range attempts {
		r.note(fmt.Sprintf("finishing attempt %d at %s, which an earlier run left", a.Number, a.Step.ID))
		if err := r.recoverOne(ctx, a); err != nil {
			return fmt.Errorf("%w\nhint: to go on without that attempt, delete %s", err, r.site.Home.attemptFile(a))
		}
	}
	return r.releaseOthers()
}

func (r *run) recoverOne(ctx context.Context, a *attempt) error {
	unstarted := a.Start == ""
	gone := a.Worktree != "" && !exists(a.Worktree) && a.Verdict == nil
	elsewhere := a.Worktree == "" && !r.tree.Holds(string(a.Start))
	if unstarted || gone || elsewhere {
		return r.abandon(a)
	}
	event, err := r.conclude(ctx, a, facts{cut: errKilled})
	r.remember(event)
	return err
}

// releaseOthers ends the claims of killed runs in the clone's other working
// trees. The rest of their attempts is for the next run there.
func (r *run) releaseOthers() error {
	for _, home := range r.site.Home.others() {
		attempts, _ := home.unfinished() // that run reports it
		if home.queue().Busy() {
			continue
		}
		for _, a := range attempts {
			if a.Worktree == "" {
				continue
			}
			if err := r.project.Release(a.Step, a.Agent); err != nil {
				return err
			}
		}
	}
	return nil
}

// isRecorded reports whether the user's branch has the commit of an attempt's row.
func (r *run) isRecorded(a *attempt) bool {
	head, _ := r.tree.Head()
	commits, _ := r.tree.Commits(a.Base, head) // if git fails here, so does the commit
	return slices.ContainsFunc(commits, func(c *git.Commit) bool {
		return strings.Contains(c.Message, AttemptTrailer+": "+a.ID+"\n")
	})
}
