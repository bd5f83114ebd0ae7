package wave

import (
	"cmp"
	"os"
	"path"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const outputsDir = "remediation-outputs"

// An output is a task's output file, and the status that it states.
type output struct {
	name   string
	status Status
}

// readOutputs returns the output that decides each task's status, and a note for each file
// that it cannot read.
func (s *Session) readOutputs(st *state) (found map[*task]output, unread []string) {
	declared := map[string]*task{}
	for _, t := range st.tasks() {
		declared[path.Base(t.text("output_file"))] = t
	}
	dir, err := confine.Named(s.path(outputsDir))
	if err != nil {
		return nil, []string{"the outputs are left out: " + err.Error()}
	}
	found = map[*task]output{}
	entries, _ := os.ReadDir(dir) // a missing directory has no outputs
	for _, entry := range entries {
		t := cmp.Or(declared[entry.Name()], st.ownerOf(entry.Name()))
		if t == nil || entry.IsDir() || !strings.EqualFold(path.Ext(entry.Name()), ".md") {
			continue
		}
		name := outputsDir + "/" + entry.Name()
		content, err := readFile(s.path(name), textfile.MaxSize)
		if err == nil {
			content, err = textfile.Decode(content)
		}
		if err != nil {
			unread = append(unread, textfile.Visible(shown(s.path(name))+" is left out: "+err.Error()))
			continue
		}
		// If a task has several outputs, a failure wins over a success, and both win over one
		// with no STATUS line.
		if status, was := statedStatus(content), found[t].status; status != "" && was != Failed && (was != Verified || status == Failed) {
			found[t] = output{name, status}
		}
	}
	return found, unread
}

// followOutputs moves each unfinished task as its outputs say, and counts them.
func (s *state) followOutputs(found map[*task]output, now time.Time) (moved int) {
	for _, t := range s.tasks() {
		switch e := found[t]; {
		case (t.passed() || t.presumedVerified()) && e.status != Failed:
			t.become(Verified)
		case e.status == Verified && is(Pending, InProgress, Completed)(t) && !t.rejected():
			if t.status != Completed {
				s.complete(t, now)
			}
			const success = "STATUS: SUCCESS"
			s.verify(t, Step{Checks: []Check{{Command: "read " + e.name, Expected: success, Actual: success, Passed: true}}}, now)
		case t.passedOver:
			continue
		case e.status == Completed && t.status == Pending:
			s.complete(t, now)
		case e.status == Failed && t.status == Pending:
			s.fail(t, "recover", e.name+" does not report success", now)
		default:
			continue
		}
		moved++
	}
	return moved
}

// ownerOf returns the task with the longest id that a file's name starts with:
// W3-001-CHECK-notes.md is that of W3-001-CHECK, not of W3-001.
func (s *state) ownerOf(name string) *task {
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], "-_. ") {
		if t := s.find(name[:end]); t != nil {
			return t
		}
	}
	return nil
}

// statedStatus returns the status that an output's first valid STATUS line gives. It returns
// Completed if there is no such line, and "" for an empty output.
func statedStatus(content []byte) Status {
	if strings.TrimSpace(string(content)) == "" {
		return ""
	}
	for _, line := range markdown.Parse(content).Lines {
		field, ok := markdown.ParseField(strings.TrimLeft(line.Text, "#> "))
		if !ok || !strings.EqualFold(field.Name, "status") || strings.Contains(field.Value, "|") {
			continue
		}
		words := strings.FieldsFunc(strings.ToUpper(field.Value), func(r rune) bool { return r < 'A' || r > 'Z' })
		switch append(words, "")[0] {
		case "SUCCESS":
			return Verified
		case "FAILED", "FAILURE", "FAIL", "ERROR", "PARTIAL", "BLOCKED", "INCOMPLETE":
			return Failed
		}
	}
	return Completed
}
