package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/gitstate/status"
)

// A Correction is a number in STATE.md that the plans contradict. Its Message
// gives the old value, the new one and the reason.
type Correction = report.Doubt

// Corrections returns the author's numbers that Sync would change, and the
// doubts about the new ones.
func (r *Repo) Corrections() (corrections []Correction, doubts []report.Doubt, err error) {
	err = r.eachState(func(s *state.State) error {
		p := s.Project
		content, err := r.projects.Disk.Read(p.State(), project.MaxState)
		if err != nil {
			return err
		}
		file := statefile.Parse(content)
		progress := s.ProgressFor(file)
		for _, c := range file.Corrections(progress) {
			corrections = append(corrections, Correction{Path: p.State(), Line: c.Line, Message: c.Message})
		}
		doubts = append(doubts, status.DoubtsOf(p, progress)...)
		return nil
	})
	return corrections, doubts, err
}
