package gitstate

import (
	"os"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/fold"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/resume"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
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
	Dirty    []string  `json:"dirty"`
	Handoffs []Handoff `json:"handoffs"`
	// Blockers are the open ones of STATE.md.
	Blockers []string `json:"blockers"`
	// Commits have been made for the next plan already, oldest first.
	Commits  []PlanCommit   `json:"commits"`
	Unmerged []UnmergedPlan `json:"unmerged"`
	// Memory is that of the agent that GSD_STATE_AGENT names, if any.
	Memory *board.Memory `json:"memory,omitempty"`
	// Waves is the active wave session, if there is one that can be read.
	Waves *wave.Summary `json:"waves,omitempty"`
}

// A Handoff is a file in which a paused session says where it stopped.
type Handoff struct {
	Path       string `json:"path"`
	NextAction string `json:"next_action"`
}

// A PlanCommit is a commit that names a plan.
type PlanCommit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
}

// An UnmergedPlan is finished on the branch of another worktree.
type UnmergedPlan struct {
	Plan   string `json:"plan"`
	Branch string `json:"branch"`
}

// Resume describes HEAD and the work in progress on top of it. If
// GSD_STATE_AGENT is set, the next step is that agent's own.
func (r *Repo) Resume() (Briefing, error) {
	s, err := r.state("")
	if err != nil {
		return Briefing{}, err
	}
	r.warnOfNoPlans(s)
	agent := strings.TrimSpace(os.Getenv(board.AgentVariable))
	next, unmerged := r.nextFor(agent, s)
	b, err := r.briefing(s, next, agent)
	for _, u := range unmerged {
		b.Unmerged = append(b.Unmerged, UnmergedPlan(u))
	}
	return b, err
}

// StatusFor is the Status of HEAD, with the next step that Resume gives this agent.
func (r *Repo) StatusFor(agent string) (Status, error) {
	s, err := r.state("")
	if err != nil {
		return Status{}, err
	}
	r.warnOfNoPlans(s)
	status := r.status(s, true)
	next, _ := r.nextFor(agent, s)
	r.aim(&status, s, next)
	return status, s.Err()
}

// nextFor also returns the plans that are finished in other worktrees.
func (r *Repo) nextFor(agent string, s *derive.State) (plan.Next, []resume.Unmerged) {
	unmerged, err := resume.UnmergedPlans(r.reader, s)
	r.warn(err)
	if agent == "" {
		return s.Progress.Next, unmerged
	}
	claims, _ := board.Claims(r.git) // the status warns of a damaged board
	return resume.NextFor(agent, s, claims, unmerged), unmerged
}

// briefing describes one step for an agent, which may have no name. What only
// adds to it costs a warning if it cannot be read.
func (r *Repo) briefing(s *derive.State, next plan.Next, agent string) (b Briefing, err error) {
	status := r.status(s, true)
	r.aim(&status, s, next)
	b = Briefing{
		Status: status, Done: next.Action == plan.Done, Files: []string{}, Blockers: r.blockers(s),
		Handoffs: []Handoff{}, Commits: []PlanCommit{}, Unmerged: []UnmergedPlan{},
	}
	for _, name := range next.Files {
		b.Files = append(b.Files, s.Project.File(name))
	}
	for _, h := range resume.Handoffs(r.projects.Disk, s) {
		b.Handoffs = append(b.Handoffs, Handoff(h))
	}
	if b.Next.Plan != "" {
		commits, err := resume.CommitsFor(r.reader, s, next.Plan)
		r.warn(err)
		for _, c := range commits {
			b.Commits = append(b.Commits, PlanCommit{c.ID.Short(), c.Subject})
		}
	}
	if agent != "" {
		memory, err := board.ReadMemory(r.git, agent)
		r.warn(err)
		memory.Agent = agent
		b.Memory = &memory
	}
	if session := fold.ActiveWaves(r.git); session != nil {
		waves, err := session.Summary()
		r.warn(err)
		if err == nil && !b.hasLeft(session, waves.Phase) {
			b.Waves = &waves
		}
	}
	if b.Dirty, err = r.git.Dirty(); err != nil {
		return Briefing{}, err
	}
	return b, s.Err()
}

// blockers prefers the working STATE.md, since a session that ends on a blocker
// may not get to commit it.
func (r *Repo) blockers(s *derive.State) []string {
	content, _ := r.projects.Disk.Read(s.Project.State(), project.MaxState)
	text, _ := textfile.Decode(content)
	if len(text) == 0 {
		text = s.File.Bytes()
	}
	return append([]string{}, resume.Blockers(text)...)
}

func (r *Repo) warn(err error) {
	if err != nil {
		r.notify(notice.Warn(err.Error()))
	}
}

// Stuck reports whether what comes next has failed that many times in a row.
func (b Briefing) Stuck(failures int) bool {
	return failures > 0 && len(b.Next.Failures) >= failures && !b.Done
}
