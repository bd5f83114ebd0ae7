package run

import (
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Live returns the run that is under way in a working tree, or nil.
func (h Home) Live() *runlog.Live {
	if !isDir(h.path("lock")) || !h.queue().Busy() {
		return nil
	}
	live := &runlog.Live{Attempts: []runlog.LiveAttempt{}}
	attempts, _ := h.unfinished() // the run reports it
	for _, a := range attempts {
		if a.Step.ID != "" {
			live.Attempts = append(live.Attempts, runlog.LiveAttempt{
				Task: a.Step.ID, Title: a.Step.Title, Attempt: a.Number, Agent: a.Agent,
				Began: a.Began.UTC().Truncate(time.Millisecond), Log: a.Log, Stage: string(a.Stage),
			})
		}
	}
	return live
}

// Lender returns the user's branch and its commit while their checkout is lent to
// an attempt, also after a crash. It returns no commit otherwise. The branch is
// empty if they were on a detached HEAD.
func Lender(repo *git.Repo) (branch string, tip git.ID) {
	attempts, _ := HomeOf(repo).unfinished() // a run reports it
	for _, a := range attempts {
		if !a.isLent() {
			continue
		}
		now := repo.Branch()
		if _, existed := a.Tips[now]; existed && now != a.workBranch() {
			break
		}
		if a.Target == "" {
			return "", a.Base
		}
		tip, _ = repo.Resolve("refs/heads/" + a.Target) // the agent may have deleted it
		return a.Target, tip
	}
	return "", ""
}

// IsStepBranch reports whether a branch is one of a run's.
func IsStepBranch(name string) bool { return strings.HasPrefix(name, BranchPrefix) }
