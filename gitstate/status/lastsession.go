package status

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"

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

// A Handoff is a file in which a paused GSD session says where it stopped, such as .continue-here.md.
type Handoff struct {
	Path string `json:"path"`
	// NextAction is what the file says to do first, or "".
	NextAction string `json:"next_action"`
}

// handoffs finds the files, such as .continue-here.md, that GSD's pause-work command has left in the working tree.
// Often nobody deletes them, so those of a finished phase are left out.
func handoffs(disk project.Disk, s *state.State) []Handoff {
	found := []Handoff{}
	var open []string
	for _, phase := range s.Progress.Phases {
		if !phase.Over() && phase.Path != "" {
			open = append(open, s.Project.File(phase.Path))
		}
	}
	for _, dir := range append(open, dirsOutsidePhases(disk, s.Project)...) {
		entries, _ := disk.ReadDir(dir) // for a task list dir is a file, and so has no entries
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

// readText returns a working file's text, or nil if it cannot be read. Errors are dropped, since the text is
// optional.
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
	_ = json.Unmarshal(text, &handoff) // a malformed file is still listed, for the agent to read
	number, _ := plan.CutNumber(strings.Trim(string(handoff.Phase), `"`))
	over := slices.ContainsFunc(progress.Phases, func(p plan.Phase) bool { return p.Number == number && p.Over() })
	return markdown.OneLine(handoff.NextAction), !over
}

var (
	blockersHeading = lazyregexp.New(`(?i)\bblockers?\b`)
	listItem        = lazyregexp.New(`^ ?(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?(.*)`)
	// resolved matches a blocker that is marked as resolved. "RESOLVED" counts anywhere, but "resolved" only at
	// the start or after "(", since "must be resolved" is still open.
	resolved    = lazyregexp.New(`^(?i:\[x\]|~~|✅|\W*(?:none|no (?:\w+ )?blockers|resolved|fixed|closed)\b)|\b(?:RESOLVED|FIXED|CLOSED)\b|(?i:\(resolved)`)
	pastHeading = lazyregexp.New(`(?i)\b(?:resolved|closed|past)\b`)
)

// blockers returns the open blockers in STATE.md. It prefers the working file to the committed
// one, since a session that ends on a blocker may not get to commit.
func (r Reader) blockers(s *state.State) []string {
	text := readText(r.Disk, s.Project.State(), project.MaxState)
	if len(text) == 0 {
		text = s.File.Bytes()
	}
	return openBlockers(text)
}

// openBlockers returns the list items under STATE.md's headings about blockers, except those that
// are marked as resolved.
func openBlockers(text []byte) []string {
	open := []string{}
	doc := markdown.Parse(text)
	for i, heading := range doc.Headings {
		if !blockersHeading().MatchString(heading.Text) || pastHeading().MatchString(heading.Text) {
			continue
		}
		end := heading.End
		if i+1 < len(doc.Headings) {
			end = doc.Headings[i+1].Line
		}
		for _, line := range doc.Lines[heading.Body:end] {
			item := listItem().FindStringSubmatch(line.Text)
			if item != nil && !line.Literal && !resolved().MatchString(item[1]) {
				open = append(open, markdown.OneLine(strings.ReplaceAll(item[1], "**", "")))
			}
		}
	}
	return open
}
