package wave

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const outputsDir = "remediation-outputs"

// inspectOutputs moves each unfinished task as its outputs say, and counts them.
func (s *Session) inspectOutputs(st *state, now time.Time) (moved int, err error) {
	declared := map[string]*task{}
	for _, t := range st.tasks() {
		declared[path.Base(t.text("output_file"))] = t
	}
	type evidence struct {
		name   string
		status Status
	}
	found := map[*task]evidence{}
	entries, _ := os.ReadDir(filepath.Join(s.Dir, outputsDir)) // without the directory there is no evidence
	for _, entry := range entries {
		t := declared[entry.Name()]
		if t == nil {
			t = st.ownerOf(entry.Name())
		}
		if t == nil || entry.IsDir() || !strings.EqualFold(path.Ext(entry.Name()), ".md") {
			continue
		}
		name := outputsDir + "/" + entry.Name()
		content, err := lockedfile.Read(s.path(name), MaxFileSize)
		if err != nil {
			return 0, err
		}
		// Among a task's outputs a failure outweighs a success, and both outweigh silence.
		if status, was := statedStatus(content), found[t].status; status != "" && was != Failed && (was != Verified || status == Failed) {
			found[t] = evidence{name, status}
		}
	}
	for _, t := range st.tasks() {
		switch e := found[t]; {
		case (t.passed() || t.presumedVerified()) && e.status != Failed:
			t.become(Verified)
		case e.status == Verified && is(Pending, InProgress, Completed)(t) && !t.rejected():
			if t.status != Completed {
				st.complete(t, now)
			}
			const success = "STATUS: SUCCESS"
			st.verify(t, Step{Checks: []Check{{Command: "read " + e.name, Expected: success, Actual: success, Passed: true}}}, now)
		case t.passedOver:
			continue
		case e.status == Completed && t.status == Pending:
			st.complete(t, now)
		case e.status == Failed && t.status == Pending:
			st.fail(t, "recover", e.name+" does not report success", now)
		default:
			continue
		}
		moved++
	}
	return moved, nil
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

// statedStatus reads an output's first STATUS line that gives a verdict. With
// none the work is Completed, and an empty output says nothing.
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
