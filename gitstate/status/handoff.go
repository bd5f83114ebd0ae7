package status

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
	// NextAction is what the file says to do first, or "".
	NextAction string `json:"next_action"`
}

// handoffs finds the files that GSD's pause-work has left in the working tree. Those files are
// often never deleted, so the handoffs of a phase that is over are left out.
func handoffs(disk project.Disk, s *state.State) []Handoff {
	found := []Handoff{}
	var open []string
	for _, phase := range s.Progress.Phases {
		if !phase.Over() && phase.Path != "" {
			open = append(open, s.Project.File(phase.Path))
		}
	}
	for _, dir := range append(open, dirsOutsidePhases(disk, s.Project)...) {
		entries, _ := disk.ReadDir(dir) // a task list's path is a file, and has no handoffs
		for _, entry := range entries {
			name, file := strings.ToLower(entry.Name()), path.Join(dir, entry.Name())
			switch {
			case strings.HasPrefix(name, ".continue-here") && strings.HasSuffix(name, ".md"):
				found = append(found, Handoff{file, nextActionOf(readText(disk, file, maxHandoff))})
			case strings.EqualFold(name, handoffFile) && dir == string(s.Project):
				if action, current := parseHandoff(readText(disk, file, maxHandoff), s.Progress); current {
					found = append(found, Handoff{file, action})
				}
			}
		}
	}
	return found
}

// dirsOutsidePhases lists the directories in which work that belongs to no phase can be paused.
func dirsOutsidePhases(disk project.Disk, p project.Project) []string {
	dirs := []string{".", string(p), p.File("sketches"), p.File("deliberations")}
	spikes, _ := disk.ReadDir(p.File("spikes")) // most projects have no such directory
	for _, spike := range spikes {
		dirs = append(dirs, p.File("spikes/"+spike.Name()))
	}
	return dirs
}

// readText returns a working file's text, or nil if the file cannot be read. A briefing can do
// without the text.
func readText(disk project.Disk, file string, limit int64) []byte {
	content, _ := disk.Read(file, limit)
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
	_ = json.Unmarshal(text, &handoff) // the briefing names a malformed file too, for the agent to read
	number, _ := plan.CutNumber(strings.Trim(string(handoff.Phase), `"`))
	over := slices.ContainsFunc(progress.Phases, func(p plan.Phase) bool { return p.Number == number && p.Over() })
	return markdown.OneLine(handoff.NextAction), !over
}
