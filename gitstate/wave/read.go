package wave

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

const schemaVersion = "1.0"

// The advice that is printed after a Problem.
const (
	fixOrRecover = "mend it, or run `gsd-state wave recover`"
	fixRecompute = "`gsd-state wave recover` or the next step recomputes it"
	fixDuplicate = "rename or remove one"
	fixCycle     = "remove one of these dependencies"
)

// read parses a wave file. Path names the file in messages. If the file cannot be used, the
// error is Problems.
func read(path string, content []byte) (*state, error) {
	if isUTF16(content) {
		return nil, Problems{{path, 1, NotJSON, "the file is saved as UTF-16", "save it as UTF-8, or run `gsd-state wave recover`"}}
	}
	doc, err := jsondoc.Parse(content)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		what := fmt.Sprintf("not JSON at column %d: %s", syntax.Column, syntax.Cause)
		return nil, Problems{{path, syntax.Line, NotJSON, what, fixOrRecover}}
	}
	return readDoc(path, doc)
}

func isUTF16(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
}

// A reader parses a wave file into a state, and collects the errors that make the file unusable.
type reader struct {
	*state
	faults Problems
	// doNotRepeat and verifiedTasks are the wave file's lists "do_not_repeat" and "verified_tasks", by normalised
	// task id.
	doNotRepeat, verifiedTasks map[string]*jsondoc.Value
}

func readDoc(path string, doc *jsondoc.Doc) (*state, error) {
	recovery := doc.Root.Get("recovery_instructions")
	r := reader{
		state:         &state{path: path, doc: doc, root: doc.Root, wavesByNumber: map[int]*wave{}, tasksByKey: map[string]*task{}},
		doNotRepeat:   byTaskKey(recovery.Get("do_not_repeat")),
		verifiedTasks: byTaskKey(recovery.Get("verified_tasks")),
	}
	r.checkShape()
	if r.faults == nil {
		r.readRegistry()
		r.readWaveLists()
		r.placeUnlisted()
		r.readGates()
		r.passOverDoneTasks()
	}
	if r.faults == nil {
		r.faults = r.cycles()
	}
	if r.faults != nil {
		return nil, r.faults
	}
	return r.state, nil
}

func byTaskKey(ids *jsondoc.Value) map[string]*jsondoc.Value {
	members := map[string]*jsondoc.Value{}
	for _, id := range ids.Members() {
		members[taskKey(id.Text())] = id
	}
	return members
}

// refuse records an error that makes the wave file unusable, with advice on how to fix it.
func (r *reader) refuse(at *jsondoc.Value, fix, format string, args ...any) {
	r.faults = append(r.faults, Problem{r.path, at.Line(), Unusable, fmt.Sprintf(format, args...), fix})
}

// warn records a contradiction in the wave file, with its line and advice on fixing it. The file is still usable.
func (s *state) warn(at *jsondoc.Value, fix, format string, args ...any) {
	s.warnings = append(s.warnings, Problem{s.path, at.Line(), Contradiction, fmt.Sprintf(format, args...), fix})
}

// checkShape refuses an unknown schema version, and top-level keys of the wrong JSON type.
func (r *reader) checkShape() {
	if !r.checkObject(r.root) {
		return
	}
	if version := r.root.Get("schema_version"); !version.IsNull() && version.Text() != schemaVersion && version.Text() != "1" {
		r.refuse(version, "use a gsd-state that knows it", "unknown schema_version %q: this gsd-state reads %s", version.Text(), schemaVersion)
		r.faults[len(r.faults)-1].Kind = UnknownVersion
		return
	}
	if r.root.Get("task_registry") == nil && r.root.Get("wave_status") == nil {
		r.refuse(r.root, fixOrRecover, "there is neither a task_registry nor a wave_status")
	}
	for _, name := range []string{
		"compaction_summary", "environment_checks", "blocking_issue", "wave_status", "task_registry",
		"wave_dependencies", "recovery_instructions", "metrics",
	} {
		if part := r.root.Get(name); !part.IsNull() {
			r.checkObject(part)
		}
	}
	r.checkArray(r.root.Get("errors"))
}

func (r *reader) checkObject(v *jsondoc.Value) bool {
	if !v.IsObject() {
		r.refuse(v, fixOrRecover, "%s is not an object", cmp.Or(v.Path(), "the file"))
	} else if first, second := v.Repeated(); second != nil {
		r.refuse(second, fixDuplicate, "duplicate %s: it is on line %d too", second.Path(), first.Line())
	}
	return v.IsObject()
}

func (r *reader) checkArray(v *jsondoc.Value) bool {
	if !v.IsNull() && !v.IsArray() {
		r.refuse(v, fixOrRecover, "%s is not a list", v.Path())
	}
	return v.IsArray()
}

// waveNumber reads "3" or "wave_3".
func waveNumber(text string) (int, bool) {
	text = strings.ToLower(strings.TrimSuffix(text, ".0"))
	digits := strings.TrimLeft(strings.TrimPrefix(text, "wave"), "_ ")
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0, false
	}
	return n, n >= 0
}

// namedWave returns the wave that a text such as "wave_3" names. For any other text it records an error, and
// returns nil.
func (r *reader) namedWave(at *jsondoc.Value, text string) *wave {
	number, ok := waveNumber(text)
	if !ok {
		r.refuse(at, "a wave has a whole number, as in wave_3", "%s: %q is not a wave", at.Path(), text)
		return nil
	}
	return r.wave(number)
}

func (r *reader) readRegistry() {
	for _, entry := range r.root.Get("task_registry").Members() {
		if !r.checkObject(entry) {
			continue
		}
		if strings.TrimSpace(entry.Name) == "" {
			r.refuse(entry, fixOrRecover, "task_registry holds a task with no id")
			continue
		}
		if twin := r.find(entry.Name); twin != nil {
			r.refuse(entry, fixDuplicate, "duplicate task %s: it is on line %d too, as %s", entry.Name, twin.entry.Line(), twin.id)
			continue
		}
		t := r.register(entry)
		if _, known := parseStatus(t.text("status")); !known {
			r.warn(cmp.Or(entry.Get("status"), entry), "`gsd-state wave start "+t.id+"` replaces it",
				"%s has the unknown status %q, which counts as pending", t.id, t.text("status"))
		}
		if number := entry.Get("wave"); !number.IsNull() {
			t.wave = r.namedWave(number, number.Text())
		}
	}
}

// register returns a new task for an entry of the wave file's "task_registry", and indexes it by id.
func (s *state) register(entry *jsondoc.Value) *task {
	t := &task{id: entry.Name, entry: entry}
	t.status, _ = parseStatus(t.text("status"))
	s.tasksByKey[taskKey(t.id)] = t
	return t
}

// readWaveLists puts tasks in their waves, in the order in which wave_status lists them.
func (r *reader) readWaveLists() {
	listedAt := map[*task]*jsondoc.Value{}
	for _, entry := range r.root.Get("wave_status").Members() {
		w := r.namedWave(entry, entry.Name)
		if w == nil || !r.checkObject(entry) {
			continue
		}
		if w.entry != nil {
			r.refuse(entry, fixDuplicate, "duplicate %s: it is on line %d too", w.name(), w.entry.Line())
		}
		w.entry = entry
		if !r.checkArray(entry.Get("tasks")) {
			continue
		}
		for _, id := range entry.Get("tasks").Members() {
			switch t := r.find(id.Text()); {
			case strings.TrimSpace(id.Text()) == "":
				r.refuse(id, fixOrRecover, "%s holds something other than a task's id", id.Path())
			case t == nil:
				listedAt[r.addUnregistered(id, w)] = id
			case listedAt[t] != nil:
				r.refuse(id, "remove one", "duplicate task %s: it is listed on line %d too", t.id, listedAt[t].Line())
			default:
				listedAt[t] = id
				r.placeListed(t, w)
			}
		}
	}
}

// placeListed puts a task in the wave whose "tasks" list names it, unless the task's "wave" key names another.
func (r *reader) placeListed(t *task, w *wave) {
	if t.wave == nil {
		t.wave = w
		t.entry.Set("wave", w.number)
		r.warn(t.entry, fixRecompute, "%s names no wave, but %s lists it", t.id, w.name())
	}
	if t.wave == w {
		t.listed = true
		w.tasks = append(w.tasks, t)
	}
}

// addUnregistered adds a task that a wave lists but task_registry lacks. The task's status is
// taken from the rest of the file.
func (r *reader) addUnregistered(id *jsondoc.Value, w *wave) *task {
	status := Pending
	if key := taskKey(id.Text()); r.verifiedTasks[key] != nil {
		status = Verified
	} else if r.doNotRepeat[key] != nil || w.markedCompleted() {
		status = Completed
	}
	t := r.add(w, id.Text(), newEntry(w.number, status))
	t.listed, t.unregistered = true, true
	r.warn(id, "`gsd-state wave init` registers it from the dispatch", "%s lists %s, which is not in task_registry", w.name(), t.id)
	return t
}

// markedCompleted reports whether the file calls the wave completed, whatever its tasks say.
func (w *wave) markedCompleted() bool {
	status, _ := parseStatus(w.entry.Get("status").Text())
	return status == Completed
}

// placeUnlisted appends each task to the wave that its "wave" key names, if that wave's "tasks" list omits it.
func (r *reader) placeUnlisted() {
	for _, entry := range r.root.Get("task_registry").Members() {
		switch t := r.find(entry.Name); {
		case t == nil || t.listed:
		case t.wave != nil:
			t.wave.tasks = append(t.wave.tasks, t)
		case entry.Get("wave").IsNull():
			r.refuse(entry, `give it a "wave"`, "%s is in no wave", t.id)
		}
	}
}

// readGates reads the wave file's "wave_dependencies": which waves each wave waits for.
func (r *reader) readGates() {
	known := len(r.waves)
	for _, gate := range r.root.Get("wave_dependencies").Members() {
		w := r.namedWave(gate, gate.Name)
		if w == nil {
			continue
		}
		w.gate = gate
		if !r.checkArray(gate) {
			continue
		}
		for _, name := range gate.Members() {
			if earlier := r.namedWave(name, name.Text()); earlier != nil {
				w.after = append(w.after, earlier)
			}
		}
	}
	for _, w := range r.waves[known:] {
		r.warn(r.root.Get("wave_dependencies"), "check the number; it counts as a wave with no tasks",
			"wave_dependencies names %s, which does not exist", w.name())
	}
}

// passOverDoneTasks sets passedOver on each task that "do_not_repeat", "verified_tasks" or a completed wave calls
// done, although the task's own status does not. That keeps a resumed agent from repeating the task. Its status is
// left alone, so the contradiction is reported until someone reopens, skips or verifies it. Blocked tasks are
// exempt.
func (r *reader) passOverDoneTasks() {
	for _, t := range r.tasks() {
		inVerifiedTasks := r.verifiedTasks[taskKey(t.id)]
		saysClosed := cmp.Or(completedWaveOf(t), inVerifiedTasks)
		saysDone := cmp.Or(r.doNotRepeat[taskKey(t.id)], saysClosed)
		switch {
		case saysDone == nil, t.closed(), t.status == Blocked:
		case t.passedValidation(), t.done() && !t.hasFailedCheck() && inVerifiedTasks != nil:
			t.status = Verified
			r.warn(t.entry.Get("status"), "`gsd-state wave verify "+t.id+"` stores that",
				"%s is completed, but counts as verified: its validation passed, or verified_tasks holds it", t.id)
		case !t.done():
			r.passOver(t, saysDone, Skip)
		case saysClosed != nil:
			r.passOver(t, saysClosed, Verify)
		}
	}
}

// completedWaveOf returns the JSON value by which the file calls a task's wave "completed", or nil. It is nil too
// if the wave's "tasks" list has only other tasks, since this task was then added later.
func completedWaveOf(t *task) *jsondoc.Value {
	addedLater := !t.listed && len(t.wave.entry.Get("tasks").Members()) > 0
	if addedLater || !t.wave.markedCompleted() {
		return nil
	}
	return t.wave.entry.Get("status")
}

// passOver treats a task as done although its own status disagrees, and warns of that. reason is the value in the
// file that calls the task done. The warning suggests the command in agree, skip or verify, to put the status
// right.
func (r *reader) passOver(t *task, reason *jsondoc.Value, agree Action) {
	holder := reason.Parent().Name
	if reason.Parent() == t.wave.entry {
		holder = "the completed " + t.wave.name()
	}
	r.warn(reason, "`gsd-state wave reopen "+t.id+"` has it done again, and `gsd-state wave "+string(agree)+" "+t.id+"` agrees",
		"%s holds %s, which is %s, so it is passed over", holder, t.id, t.statusInWords())
	t.passedOver = true
}
