package gitstate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

// hasLeft reports whether a session holds the plans of a phase of this project
// that has no step left, so that its tasks would contradict what comes next.
func (s Status) hasLeft(session *wave.Session, phase string) bool {
	// The session may be the main working tree's, so only the path's end counts.
	if phase == "" || !strings.HasSuffix(filepath.ToSlash(session.Planning()), "/"+s.Project) {
		return false
	}
	isCurrent := s.Phase.ID == phase && s.Next.Action != string(plan.Done)
	hasOpenPlans := slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.ID == phase && p.Plans.Completed < p.Plans.Total })
	return !isCurrent && !hasOpenPlans
}
