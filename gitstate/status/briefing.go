package status

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Briefing is all that an agent with no memory of the project needs to go on with the work.
type Briefing struct {
	Status
	// Done is set when nothing is left to do.
	Done bool `json:"done"`
	// Files are the files to read for the next step, as paths from the top of the working tree.
	Files []string `json:"files"`
	// Dirty are the paths with uncommitted changes.
	Dirty    []string  `json:"dirty"`
	Handoffs []Handoff `json:"handoffs"`
	// Blockers are the items under STATE.md's Blockers heading that are not marked as resolved.
	Blockers []string `json:"blockers"`
	// Commits are the commits that have been made for the next plan already, oldest first.
	Commits  []Commit       `json:"commits"`
	Unmerged []UnmergedPlan `json:"unmerged"`
	// Memory is the notes that the agent named in $GSD_STATE_AGENT, if any, has saved between sessions.
	Memory *board.Memory `json:"memory,omitempty"`
	// Waves sums up the remediation-wave-state.json in use, which tracks tasks in batches. It is nil if none can
	// be read.
	Waves *wave.Summary `json:"waves,omitempty"`
}

// Briefing adds to status what an agent needs to do the given next step, such as files to read and blockers. agent
// is the agent's name, or "". The caller fills in the uncommitted paths, Dirty.
func (r Reader) Briefing(status Status, s *state.State, next plan.Step, agent string) Briefing {
	r.SetNext(&status, s, next)
	b := Briefing{
		Status: status, Done: next.Action == plan.Done, Files: seq.Map(next.Files, s.Project.File),
		Blockers: r.blockers(s), Handoffs: handoffs(r.Disk, s), Commits: []Commit{}, Unmerged: []UnmergedPlan{},
	}
	if b.Next.Plan != "" {
		commits, err := r.commitsFor(s, next.Plan)
		r.warn(err)
		b.Commits = append(b.Commits, commits...)
	}
	if agent != "" {
		memory, err := board.ReadMemory(r.Git, agent)
		r.warn(err)
		memory.Agent = agent
		b.Memory = &memory
	}
	if session := fold.ActiveWaves(r.Git); session != nil {
		waves, err := session.Summary()
		if err != nil {
			r.warn(err)
		} else if !b.isPast(session, waves.Phase) {
			b.Waves = &waves
		}
	}
	return b
}

// isPast reports whether a remediation-wave-state.json is for a phase of this project that has nothing left to do.
// The briefing then omits that file's tasks, which would contradict the next step.
func (s Status) isPast(session *wave.Session, phase string) bool {
	// The session may lie in another worktree, so it is this project's if its planning directory ends in the
	// project's path.
	if phase == "" || !strings.HasSuffix(filepath.ToSlash(session.Planning()), "/"+s.Project) {
		return false
	}
	isCurrent := s.Phase.ID == phase && s.Next.Action != string(plan.Done)
	hasOpenPlans := slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.ID == phase && p.Plans.Completed < p.Plans.Total })
	return !isCurrent && !hasOpenPlans
}

// Stuck reports whether the next step has failed at least failures times in a row. It is always false if failures
// is 0.
func (b Briefing) Stuck(failures int) bool {
	return failures > 0 && len(b.Next.Failures) >= failures && !b.Done
}
