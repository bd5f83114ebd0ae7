package status

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status/resume"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Briefing is all that a fresh agent needs to go on.
type Briefing struct {
	Status
	// Done is set when nothing is left to do.
	Done bool `json:"done"`
	// Files are those of Next.Read, from the top of the working tree.
	Files []string `json:"files"`
	// Dirty are the paths with uncommitted changes.
	Dirty    []string         `json:"dirty"`
	Handoffs []resume.Handoff `json:"handoffs"`
	// Blockers are the open ones of STATE.md.
	Blockers []string `json:"blockers"`
	// Commits have been made for the next plan already, oldest first.
	Commits  []resume.Commit   `json:"commits"`
	Unmerged []resume.Unmerged `json:"unmerged"`
	// Memory is that of the agent that GSD_STATE_AGENT names, if any.
	Memory *board.Memory `json:"memory,omitempty"`
	// Waves is the active wave session, if there is one that can be read.
	Waves *wave.Summary `json:"waves,omitempty"`
}

// Briefing adds to a status what an agent needs for one step. The caller fills in Dirty.
// Agent is the agent's name, or "".
func (r Reader) Briefing(status Status, s *state.State, next plan.Step, agent string) Briefing {
	r.SetNext(&status, s, next)
	b := Briefing{
		Status: status, Done: next.Action == plan.Done, Files: []string{}, Blockers: r.blockers(s),
		Handoffs: []resume.Handoff{}, Commits: []resume.Commit{}, Unmerged: []resume.Unmerged{},
	}
	for _, name := range next.Files {
		b.Files = append(b.Files, s.Project.File(name))
	}
	b.Handoffs = append(b.Handoffs, resume.Handoffs(r.Disk, s)...)
	if b.Next.Plan != "" {
		commits, err := resume.CommitsFor(r.Repo, s, next.Plan, cmp.Or(r.WorkUntil, s.Commit.ID))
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
		} else if !b.hasLeft(session, waves.Phase) {
			b.Waves = &waves
		}
	}
	return b
}

// blockers prefers the working STATE.md, since a session that ends on a blocker
// may not get to commit it.
func (r Reader) blockers(s *state.State) []string {
	content, _ := r.Disk.Read(s.Project.State(), project.MaxState)
	text, _ := textfile.Decode(content)
	if len(text) == 0 {
		text = s.File.Bytes()
	}
	return append([]string{}, resume.Blockers(text)...)
}

// hasLeft reports whether a wave session is for a phase of this project in which nothing
// is left to do. A briefing leaves such a session out, since its tasks would contradict
// the next step.
func (s Status) hasLeft(session *wave.Session, phase string) bool {
	// The session may be the main working tree's, so only the path's end counts.
	if phase == "" || !strings.HasSuffix(filepath.ToSlash(session.Planning()), "/"+s.Project) {
		return false
	}
	isCurrent := s.Phase.ID == phase && s.Next.Action != string(plan.Done)
	hasOpenPlans := slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.ID == phase && p.Plans.Completed < p.Plans.Total })
	return !isCurrent && !hasOpenPlans
}

// Stuck reports whether what comes next has failed that many times in a row.
func (b Briefing) Stuck(failures int) bool {
	return failures > 0 && len(b.Next.Failures) >= failures && !b.Done
}
