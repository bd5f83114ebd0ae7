package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/gitstate/status"
)

// Corrections returns the numbers in STATE.md that Sync would change, each with its old
// value, its new one and the reason. It also returns the doubts about the new numbers.
func (r *Repo) Corrections() (corrections, doubts []report.Doubt, err error) {
	err = r.eachState(func(s *state.State) error {
		p := s.Project
		content, err := r.projects.Disk.Read(p.State(), project.MaxState)
		if err != nil {
			return err
		}
		file := statefile.Parse(content)
		progress := s.ProgressFor(file)
		for _, c := range file.Corrections(progress) {
			corrections = append(corrections, report.Doubt{Path: p.State(), Line: c.Line, Message: c.Message})
		}
		doubts = append(doubts, status.DoubtsOf(p, progress)...)
		return nil
	})
	return corrections, doubts, err
}
