package wave

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

const (
	schemaVersion = "1.0"

	mendOrRecover = "mend it, or run `gsd-state wave recover`"
	recompute     = "`gsd-state wave recover` or the next step recomputes it"
)

// read reads a wave file. Its error is Problems, none of them a Contradiction.
func read(content []byte) (*state, error) {
	if isUTF16(content) {
		return nil, Problems{{Line: 1, Kind: NotJSON, What: "the file is saved as UTF-16", Fix: "save it as UTF-8, or run `gsd-state wave recover`"}}
	}
	doc, err := jsondoc.Parse(content)
	if syntax, ok := errors.AsType[*jsondoc.SyntaxError](err); ok {
		what := fmt.Sprintf("not JSON at column %d: %s", syntax.Column, syntax.Cause)
		return nil, Problems{{Line: syntax.Line, Kind: NotJSON, What: what, Fix: mendOrRecover}}
	}
	return readDoc(doc)
}

func isUTF16(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
}

// A reader builds a state from a wave file, and collects the problems that make the file
// unusable.
type reader struct {
	*state
	faults Problems
}

func readDoc(doc *jsondoc.Doc) (*state, error) {
	r := reader{state: &state{doc: doc, root: doc.Root, numbered: map[int]*wave{}, keyed: map[string]*task{}}}
	r.checkShape()
	if r.faults == nil {
		r.readRegistry()
		r.readListings()
		r.placeUnlisted()
		r.readGates()
		r.honourDoneClaims()
	}
	if r.faults == nil {
		r.faults = r.cycles()
	}
	if r.faults != nil {
		return nil, r.faults
	}
	return r.state, nil
}

func (r *reader) fault(at *jsondoc.Value, fix, format string, args ...any) {
	r.faults = append(r.faults, Problem{Line: at.Line(), Kind: Unusable, What: fmt.Sprintf(format, args...), Fix: fix})
}

func (s *state) odd(at *jsondoc.Value, fix, format string, args ...any) {
	s.oddities = append(s.oddities, Problem{Line: at.Line(), Kind: Contradiction, What: fmt.Sprintf(format, args...), Fix: fix})
}

func (r *reader) checkShape() {
	if !r.checkObject(r.root) {
		return
	}
	if version := r.root.Get("schema_version"); !version.IsNull() && version.Text() != schemaVersion && version.Text() != "1" {
		r.fault(version, "use a gsd-state that knows it", "unknown schema_version %q: this gsd-state reads %s", version.Text(), schemaVersion)
		r.faults[len(r.faults)-1].Kind = UnknownVersion
		return
	}
	if r.root.Get("task_registry") == nil && r.root.Get("wave_status") == nil {
		r.fault(r.root, mendOrRecover, "there is neither a task_registry nor a wave_status")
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
		r.fault(v, mendOrRecover, "%s is not an object", cmp.Or(v.Path(), "the file"))
	} else if first, second := v.Repeated(); second != nil {
		r.fault(second, "rename or remove one", "duplicate %s: it is on line %d too", second.Path(), first.Line())
	}
	return v.IsObject()
}

func (r *reader) checkArray(v *jsondoc.Value) bool {
	if !v.IsNull() && !v.IsArray() {
		r.fault(v, mendOrRecover, "%s is not a list", v.Path())
	}
	return v.IsArray()
}

// waveNumber reads "3" or "wave_3".
func waveNumber(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimLeft(strings.TrimPrefix(strings.ToLower(strings.TrimSuffix(text, ".0")), "wave"), "_ "))
	return n, err == nil && n >= 0
}

// namedWave returns the wave that a text names, or nil after a fault.
func (r *reader) namedWave(at *jsondoc.Value, text string) *wave {
	number, ok := waveNumber(text)
	if !ok {
		r.fault(at, "a wave has a whole number, as in wave_3", "%s: %q is not a wave", at.Path(), text)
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
			r.fault(entry, mendOrRecover, "task_registry holds a task with no id")
			continue
		}
		if twin := r.find(entry.Name); twin != nil {
			r.fault(entry, "rename or remove one", "duplicate task %s: it is on line %d too, as %s", entry.Name, twin.entry.Line(), twin.id)
			continue
		}
		t := r.register(entry)
		if _, known := parseStatus(t.text("status")); !known {
			r.odd(cmp.Or(entry.Get("status"), entry), "`gsd-state wave start "+t.id+"` replaces it",
				"%s has the unknown status %q, which counts as pending", t.id, t.text("status"))
		}
		if number := entry.Get("wave"); !number.IsNull() {
			t.wave = r.namedWave(number, number.Text())
		}
	}
}

// register makes a task of an entry of the registry.
func (s *state) register(entry *jsondoc.Value) *task {
	t := &task{id: entry.Name, entry: entry}
	t.status, _ = parseStatus(t.text("status"))
	s.keyed[plan.TaskKey(strings.TrimSpace(t.id))] = t
	return t
}

// readListings puts tasks in their waves, in the order of wave_status.
func (r *reader) readListings() {
	claimed := r.claimedStatuses()
	listed := map[*task]*jsondoc.Value{}
	for _, entry := range r.root.Get("wave_status").Members() {
		w := r.namedWave(entry, entry.Name)
		if w == nil || !r.checkObject(entry) {
			continue
		}
		if w.entry != nil {
			r.fault(entry, "rename or remove one", "duplicate %s: it is on line %d too", w.name(), w.entry.Line())
		}
		w.entry = entry
		if !r.checkArray(entry.Get("tasks")) {
			continue
		}
		for _, id := range entry.Get("tasks").Members() {
			t := r.find(id.Text())
			switch {
			case strings.TrimSpace(id.Text()) == "":
				r.fault(id, mendOrRecover, "%s holds something other than a task's id", id.Path())
				continue
			case listed[t] != nil:
				r.fault(id, "remove one", "duplicate task %s: it is listed on line %d too", t.id, listed[t].Line())
				continue
			case t == nil:
				t = r.adopt(id, w, claimed[plan.TaskKey(id.Text())])
			}
			if t.wave == nil {
				t.wave = w
				t.entry.Set("wave", w.number)
				r.odd(t.entry, recompute, "%s names no wave, but %s lists it", t.id, w.name())
			}
			listed[t] = id
			if t.wave == w {
				w.tasks = append(w.tasks, t)
			}
		}
	}
}

// claimedStatuses returns what the recovery instructions say of tasks.
func (r *reader) claimedStatuses() map[string]Status {
	claimed := map[string]Status{}
	for _, id := range r.root.Get("recovery_instructions").Get("do_not_repeat").Texts() {
		claimed[plan.TaskKey(id)] = Completed
	}
	for _, id := range r.root.Get("recovery_instructions").Get("verified_tasks").Texts() {
		claimed[plan.TaskKey(id)] = Verified
	}
	return claimed
}

// adopt adds a task that a wave lists but task_registry lacks. Its status is taken from the
// rest of the file.
func (r *reader) adopt(id *jsondoc.Value, w *wave, claimed Status) *task {
	if status, _ := parseStatus(w.entry.Get("status").Text()); status == Completed {
		claimed = cmp.Or(claimed, Completed)
	}
	t := r.add(id.Text(), newEntry(w.number, cmp.Or(claimed, Pending)))
	t.unregistered = true
	r.odd(id, "`gsd-state wave init` registers it from the dispatch", "%s lists %s, which is not in task_registry", w.name(), t.id)
	return t
}

// placeUnlisted puts the tasks that their wave does not list at its end.
func (r *reader) placeUnlisted() {
	placed := map[*task]bool{}
	for _, t := range r.tasks() {
		placed[t] = true
	}
	for _, entry := range r.root.Get("task_registry").Members() {
		switch t := r.find(entry.Name); {
		case t == nil || placed[t]:
		case t.wave != nil:
			t.wave.tasks = append(t.wave.tasks, t)
			placed[t] = true
		case entry.Get("wave").IsNull():
			r.fault(entry, `give it a "wave"`, "%s is in no wave", t.id)
		}
	}
}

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
		r.odd(r.root.Get("wave_dependencies"), "check the number; it counts as a wave with no tasks",
			"wave_dependencies names %s, which does not exist", w.name())
	}
}

// cycles links the waves, and returns a problem if waves or tasks depend on each other in a
// circle.
func (s *state) cycles() Problems {
	const fix = "remove one of these dependencies"
	if cycle := s.link(); cycle != nil {
		return Problems{{Line: cycle[0].gate.Line(), Kind: Unusable, What: describeCycle(cycle, (*wave).name), Fix: fix}}
	}
	if _, cycle := sortAfter(s.tasks(), s.prerequisites); cycle != nil {
		what := describeCycle(cycle, func(t *task) string { return t.id })
		return Problems{{Line: cycle[0].entry.Get("depends_on").Line(), Kind: Unusable, What: what, Fix: fix}}
	}
	return nil
}
