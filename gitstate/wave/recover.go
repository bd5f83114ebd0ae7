package wave

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/jsondoc"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const outputsDir = "remediation-outputs"

// Recover rebuilds a lost or damaged wave file from what is whole of it, the
// source and the tasks' outputs. In a file that can be read it recomputes what
// is derived. The old bytes are kept in a backup.
func (s *Session) Recover(source Source) (Report, error) {
	lock, err := s.Queue().Acquire()
	if err != nil {
		return Report{}, err
	}
	defer lock.Release()
	old, err := lockedfile.Read(s.File(), MaxFileSize)
	if err != nil {
		return Report{}, err
	}
	now := time.Now()
	st, report, err := s.rebuild(old, source, now)
	if err != nil {
		return Report{}, err
	}
	content := s.conclude(&report, st, old, now)
	if !report.Changed {
		return report, nil
	}
	if len(old) > 0 {
		backup := s.File() + ".bak"
		for n := 2; exists(backup); n++ {
			backup = fmt.Sprintf("%s.%d.bak", s.File(), n)
		}
		if err := lock.Write(backup, old); err != nil {
			return Report{}, err
		}
		report.Backup = shown(backup)
	}
	return report, lock.Write(s.File(), content)
}

func (s *Session) rebuild(old []byte, source Source, now time.Time) (*state, Report, error) {
	report := Report{Session: s}
	st, err := s.parse(old)
	if problems, ok := errors.AsType[Problems](err); ok && problems[0].Kind == UnknownVersion {
		return nil, report, err
	}
	damaged := err != nil
	if damaged {
		if st, err = s.salvage(old); err != nil {
			return nil, report, err
		}
	}
	if damaged || source != (Source{}) {
		if source == (Source{}) {
			source = s.sourceOf(st)
		}
		planned, err := source.read()
		if err == nil {
			report.Added, err = s.merge(st, source.mapPaths(git.RealPath), planned, now)
		}
		if err != nil {
			return nil, report, err
		}
		report.Notes = planned.notes
	}
	report.Found, err = s.inspectOutputs(st, now)
	st.link()
	return st, report, err
}

// salvage returns what can be used of a damaged file, which may be nothing.
func (s *Session) salvage(old []byte) (*state, error) {
	fresh, _ := jsondoc.Parse([]byte(emptyFile))
	doc := jsondoc.Salvage(old)
	if doc == nil || !doc.Root.IsObject() {
		return readDoc(fresh)
	}
	for _, part := range fresh.Root.Members() {
		if doc.Root.Get(part.Name) == nil {
			doc.Root.Add(part.Name, part)
		}
	}
	st, err := readDoc(doc)
	problems, unusable := errors.AsType[Problems](err)
	if !unusable || problems[0].Kind == UnknownVersion {
		return st, inFile(shown(s.File()), err)
	}
	// The waves come anew from the source, and each task that is sound stays.
	fresh.Root.Set("source", doc.Root.Get("source"))
	st, _ = readDoc(fresh)
	for _, entry := range doc.Root.Get("task_registry").Members() {
		number, numbered := waveNumber(entry.Get("wave").Text())
		if _, repeated := entry.Repeated(); numbered && repeated == nil && entry.Name != "" && st.find(entry.Name) == nil {
			t := st.register(st.root.Get("task_registry").Add(entry.Name, entry))
			t.wave = st.wave(number)
			t.wave.tasks = append(t.wave.tasks, t)
		}
	}
	return st, nil
}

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
		case t.status == Completed && t.verdict() == "true" && !t.hasFailedCheck() && e.status != Failed:
			t.become(Verified) // an agent recorded the validation, and not the status
		case e.status == Verified && is(Pending, InProgress, Completed)(t) && !t.rejected():
			if t.status != Completed {
				st.complete(t, now)
			}
			const success = "STATUS: SUCCESS"
			st.verify(t, Step{Checks: []Check{{"read " + e.name, success, success, true}}}, now)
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
