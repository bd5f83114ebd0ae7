package gitstate

import (
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/internal/fold"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

// A Briefing is all that a fresh agent needs to go on.
type Briefing struct {
	Status
	// Done is set when nothing is left to do.
	Done bool `json:"done"`
	// Files are those of Next.Read, from the top of the working tree.
	Files []string `json:"files"`
	// Dirty are the paths with uncommitted changes.
	Dirty []string `json:"dirty"`
	// Waves is the active wave session, if there is one that can be read.
	Waves *wave.Summary `json:"waves,omitempty"`
}

// Resume describes HEAD and the work in progress on top of it.
func (r *Repo) Resume() (Briefing, error) {
	s, err := r.state("")
	if err != nil {
		return Briefing{}, err
	}
	next := s.Progress.Next
	b := Briefing{Status: r.status(s, true), Done: next.Action == plan.Done, Files: slices.Clone(next.Read)}
	for i, name := range next.Read {
		if name == next.Plan.File {
			name = path.Join(next.Plan.Dir, name)
		}
		b.Files[i] = s.Project.File(name)
	}
	if b.Dirty, err = r.git.Dirty(); err != nil {
		return Briefing{}, err
	}
	if session := fold.ActiveWaves(r.git); session != nil {
		if waves, err := session.Summary(); err != nil {
			r.notify("warning: " + err.Error())
		} else if !b.hasLeft(session, waves.Phase) {
			b.Waves = &waves
		}
	}
	return b, s.Err()
}
