package wave

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const outputsDir = "remediation-outputs"

// Recover rebuilds a lost or damaged wave file from its undamaged parts, its dispatch file or plans, and the
// tasks' output files. If the file is readable, it recomputes the counts and statuses. The old file is kept as a
// backup.
func (s *Session) Recover(source Source) (report Report, err error) {
	err = s.transform(func(lock *lockedfile.Lock, old []byte) ([]byte, error) {
		now := time.Now()
		st, err := s.rebuild(&report, old, source, now)
		if err != nil {
			return nil, err
		}
		content := s.saveIfChanged(&report, st, old, now)
		if !report.Changed || len(old) == 0 {
			return content, nil
		}
		backup := s.File() + ".bak"
		for n := 2; ospath.Exists(backup); n++ {
			backup = fmt.Sprintf("%s.%d.bak", s.File(), n)
		}
		report.Backup = shortPath(backup)
		return content, lock.Write(backup, old)
	})
	return report, err
}

// rebuild returns the recovered contents of a wave file, and fills in part of report. old is the file, or nil if
// it is lost.
func (s *Session) rebuild(report *Report, old []byte, source Source, now time.Time) (*state, error) {
	st, err := s.parse(old)
	if err != nil {
		if st, err = salvage(shortPath(s.File()), old); err != nil {
			return nil, err
		}
		if source == (Source{}) {
			if source, err = s.trustedSource(st); err != nil {
				return nil, err
			}
		}
	}
	if source != (Source{}) {
		planned, err := source.read()
		if err != nil {
			return nil, err
		}
		if *report, err = s.merge(st, planned, now); err != nil {
			return nil, err
		}
	}
	outputs, unread := s.readOutputs(st)
	report.Moved = st.followOutputs(outputs, now)
	report.Notes = append(report.Notes, unread...)
	st.orderWaves()
	return st, nil
}

// salvage returns what can be used of a damaged file: all that comes before the damage, and
// every intact task after it. It refuses only a file of an unknown schema version.
func salvage(path string, old []byte) (*state, error) {
	sides := conflictSides(reencoded(old))
	st, err := salvageStart(path, sides[0])
	if err != nil {
		return nil, err
	}
	const maxTaskDepth = 8 // an object that nests deeper than this is not taken for a task
	for _, side := range sides {
		for _, fragment := range jsondoc.Fragments(side, maxTaskDepth) {
			st.salvageTask(fragment)
		}
	}
	return st, nil
}

// reencoded returns a file as UTF-8 with plain spaces if it is UTF-16, or if only its no-break
// spaces keep it from being JSON. Any other file is returned as it is.
func reencoded(file []byte) []byte {
	text, err := textfile.Decode(file)
	if err != nil {
		return file
	}
	if isUTF16(file) || json.Valid(text) && !json.Valid(file) {
		return text
	}
	return file
}

// conflictSides returns both versions of a file that has git's conflict markers, or the one
// version of a file that has none.
func conflictSides(content []byte) [][]byte {
	var ours, theirs []byte
	inOurs, inTheirs := true, true
	for line := range bytes.Lines(content) {
		switch string(line[:min(len(line), 7)]) {
		case "<<<<<<<":
			inOurs, inTheirs = true, false
		case "|||||||":
			inOurs, inTheirs = false, false
		case "=======":
			inOurs, inTheirs = false, true
		case ">>>>>>>":
			inOurs, inTheirs = true, true
		default:
			if inOurs {
				ours = append(ours, line...)
			}
			if inTheirs {
				theirs = append(theirs, line...)
			}
		}
	}
	return slices.CompactFunc([][]byte{ours, theirs}, bytes.Equal)
}

// salvageStart reads a wave file up to where it is damaged, and gives the missing keys their initial values. If
// even that part is unusable, only its "source" key is kept.
func salvageStart(path string, content []byte) (*state, error) {
	fresh, _ := jsondoc.Parse([]byte(emptyFile)) // the constant is valid JSON
	doc := jsondoc.Salvage(content)
	if doc == nil || !doc.Root.IsObject() {
		return readDoc(path, fresh)
	}
	for _, part := range fresh.Root.Members() {
		if doc.Root.Get(part.Name) == nil {
			doc.Root.Add(part.Name, part)
		}
	}
	st, err := readDoc(path, doc)
	if problems, unusable := errors.AsType[Problems](err); !unusable || problems[0].Kind == UnknownVersion {
		return st, err
	}
	fresh.Root.Set("source", doc.Root.Get("source"))
	return readDoc(path, fresh)
}

// salvageTask adds a JSON object from a damaged wave file as a task, if it looks like a task. Of two versions of a
// task, the one reopened last wins, or else the one whose status is further along.
func (s *state) salvageTask(entry *jsondoc.Value) {
	number, numbered := waveNumber(entry.Get("wave").Text())
	if _, repeated := entry.Repeated(); !numbered || repeated != nil || entry.Get("status") == nil || strings.TrimSpace(entry.Name) == "" {
		return
	}
	status, _ := parseStatus(entry.Get("status").Text())
	reopened := entry.Get("reopened_at").Text()
	order := []Status{Pending, InProgress, Blocked, Failed, Skipped, Completed, Verified}
	switch t := s.find(entry.Name); {
	case t == nil:
		s.add(s.wave(number), entry.Name, entry)
	case reopened < t.text("reopened_at"):
	case t.unregistered, reopened > t.text("reopened_at"), slices.Index(order, status) > slices.Index(order, t.status):
		t.entry.Replace(entry)
		t.entry.Set("wave", t.wave.number)
		t.status, t.unregistered, t.passedOver = status, false, false
	}
}

// An output is a file in remediation-outputs that a task wrote, and the status that its STATUS line gives.
type output struct {
	name   string
	status Status
}

// readOutputs returns, for each task, the file in remediation-outputs that decides its status, and a note for each
// file that cannot be read.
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
			unread = append(unread, textfile.Visible(displayPath(s.path(name))+" is left out: "+err.Error()))
			continue
		}
		// Among a task's output files, a failure wins over a success, and both win over a file with no STATUS
		// line.
		if status, was := statedStatus(content), found[t].status; status != "" && was != Failed && (was != Verified || status == Failed) {
			found[t] = output{name, status}
		}
	}
	return found, unread
}

// followOutputs gives each unfinished task the status in its output file, and returns how many tasks it changed.
func (s *state) followOutputs(outputs map[*task]output, now time.Time) (moved int) {
	for _, t := range s.tasks() {
		switch out := outputs[t]; {
		case (t.passedValidation() || t.presumedVerified()) && out.status != Failed:
			t.setStatus(Verified)
		case out.status == Verified && hasStatus(Pending, InProgress, Completed)(t) && !t.rejected():
			if t.status != Completed {
				s.complete(t, now)
			}
			const success = "STATUS: SUCCESS"
			s.verify(t, Step{Checks: []Check{Compare("read "+out.name, success, success, "")}}, now)
		case t.passedOver:
			continue
		case out.status == Completed && t.status == Pending:
			s.complete(t, now)
		case out.status == Failed && t.status == Pending:
			s.fail(t, "recover", out.name+" does not report success", now)
		default:
			continue
		}
		moved++
	}
	return moved
}

// ownerOf returns the task with the longest id that a file's name starts with. So
// W3-001-CHECK-notes.md belongs to the task W3-001-CHECK, not to W3-001.
func (s *state) ownerOf(name string) *task {
	for end := len(name); end > 0; end = strings.LastIndexAny(name[:end], "-_. ") {
		if t := s.find(name[:end]); t != nil {
			return t
		}
	}
	return nil
}

// statedStatus returns the status that the first valid STATUS line of a task's output file gives. It returns
// Completed if there is no such line, and "" for an empty file.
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
