package gitstate

import (
	"os"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/gitstate/status/resume"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Resume describes HEAD and the work in progress on top of it. If
// GSD_STATE_AGENT is set, the next step is that agent's own.
func (r *Repo) Resume() (status.Briefing, error) { return withState(r, "", r.briefing) }

func (r *Repo) briefing(s *state.State) (status.Briefing, error) {
	r.warnOfNoPlans(s)
	agent := strings.TrimSpace(os.Getenv(board.AgentVariable))
	next, unmerged := r.nextFor(agent, s)
	b := r.statusReader().Briefing(r.workingStatus(s), s, next, agent)
	b.Unmerged = append(b.Unmerged, unmerged...)
	var err error
	b.Dirty, err = r.git.Dirty()
	return b, err
}

// StatusFor is the Status of HEAD, with the next step that Resume gives this agent.
func (r *Repo) StatusFor(agent string) (status.Status, error) {
	return withState(r, "", func(s *state.State) (status.Status, error) {
		r.warnOfNoPlans(s)
		now := r.workingStatus(s)
		next, _ := r.nextFor(agent, s)
		r.statusReader().SetNext(&now, s, next)
		return now, nil
	})
}

// nextFor returns an agent's next step, and the plans that are finished in other
// worktrees.
func (r *Repo) nextFor(agent string, s *state.State) (plan.Step, []resume.Unmerged) {
	unmerged, err := resume.UnmergedPlans(r.reader, s)
	r.warn(err)
	if agent == "" {
		return s.Progress.Next, unmerged
	}
	claims, _ := board.Claims(r.git) // the status warns of a damaged board
	return resume.NextFor(agent, s, claims, unmerged), unmerged
}

func (r *Repo) warn(err error) {
	if err != nil {
		r.notify(notice.Warn(err.Error()))
	}
}
