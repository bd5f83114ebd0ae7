// Package resume finds the work under way that a fresh agent must know of, and
// that the plans alone do not show.
package resume

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	handoffFile = "HANDOFF.json"
	maxHandoff  = 1 << 20
)

// A Handoff is a file in which a paused session says where it stopped.
type Handoff struct {
	Path string `json:"path"`
	// NextAction is what it says to do first, if it says.
	NextAction string `json:"next_action"`
}

// Handoffs finds those that GSD's pause-work has left in the working tree. They
// are often never deleted, so those of a phase that is over are left out.
func Handoffs(disk project.Disk, s *state.State) (found []Handoff) {
	dirs := []string{".", string(s.Project)}
	var open []string
	for _, phase := range s.Progress.Phases {
		if !phase.Over() && phase.Path != "" {
			open = append(open, s.Project.File(phase.Path))
		}
	}
	for _, dir := range slices.Concat(open, dirs, sideWork(disk, s.Project)) {
		entries, _ := disk.ReadDir(dir) // a list's path is no directory
		for _, entry := range entries {
			name, file := strings.ToLower(entry.Name()), path.Join(dir, entry.Name())
			switch {
			case strings.HasPrefix(name, ".continue-here") && strings.HasSuffix(name, ".md"):
				found = append(found, Handoff{file, nextActionOf(readText(disk, file))})
			case strings.EqualFold(name, handoffFile) && dir == string(s.Project):
				if h, current := parseHandoff(readText(disk, file), s.Progress); current {
					found = append(found, Handoff{file, h})
				}
			}
		}
	}
	return found
}

// sideWork lists the directories for work outside the phases that can be paused.
func sideWork(disk project.Disk, p project.Project) []string {
	dirs := []string{p.File("sketches"), p.File("deliberations")}
	spikes, _ := disk.ReadDir(p.File("spikes"))
	for _, spike := range spikes {
		dirs = append(dirs, p.File("spikes/"+spike.Name()))
	}
	return dirs
}

// readText returns a handoff's text, or nil if it cannot be read. The briefing names the
// file either way.
func readText(disk project.Disk, file string) []byte {
	content, _ := disk.Read(file, maxHandoff)
	text, _ := textfile.Decode(content)
	return text
}

func nextActionOf(text []byte) string {
	_, rest, _ := strings.Cut(string(text), "<next_action>")
	action, _, _ := strings.Cut(rest, "</next_action>")
	return markdown.OneLine(action)
}

// parseHandoff reads HANDOFF.json, and reports whether its phase still has work.
func parseHandoff(text []byte, progress plan.Progress) (nextAction string, current bool) {
	var handoff struct {
		Phase      json.RawMessage `json:"phase"` // a string or a number
		NextAction string          `json:"next_action"`
	}
	_ = json.Unmarshal(text, &handoff) // the agent can read what we cannot
	number, _ := plan.CutNumber(strings.Trim(string(handoff.Phase), `"`))
	over := slices.ContainsFunc(progress.Phases, func(p plan.Phase) bool { return p.Number == number && p.Over() })
	return markdown.OneLine(handoff.NextAction), !over
}
