package wave

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Report is what Init or Recover did.
type Report struct {
	Session *Session
	Summary Summary
	// Changed is false if the wave file was already as it should be.
	Changed bool
	// Added counts the tasks that came from the source, and Kept those that the file had.
	// Moved counts the tasks whose status Recover took from an output file or a validation.
	Added, Kept, Moved int
	// Backup is the path of the file as it was, if Recover kept one.
	Backup string
	// Notes tell the user which parts of the source and which outputs were left out.
	Notes []string
}

// Init makes a wave file from a source, or adds the source's new tasks to the existing one.
// Existing tasks are not changed. If dir is empty, the session is the one whose qa-outputs
// holds the dispatch. Failing that it is the active session, unless that has another source,
// in which case a new one is made beside the source.
func Init(dir string, source Source) (Report, error) {
	s, err := Find(dir)
	if source == (Source{}) {
		if err != nil {
			return Report{}, err
		}
		source = Source{Dispatch: s.usualDispatch()}
		if st, err := s.load(); err == nil { // a damaged wave file is reported below
			if source, err = s.trustedSource(st); err != nil {
				return Report{}, err
			}
		}
	}
	planned, err := source.read()
	if err != nil {
		return Report{}, err
	}
	source = planned.source
	if dir == "" && (s == nil || filepath.Base(filepath.Dir(source.Dispatch)) == stateDir || s.hasOtherSource(source)) {
		s = At(planned.home)
	}

	var report Report
	err = s.transform(func(_ *lockedfile.Lock, old []byte) ([]byte, error) {
		content := old
		if old == nil {
			content = []byte(emptyFile)
		}
		st, err := s.parse(content)
		if err != nil {
			return nil, err
		}
		if was := s.sourceOf(st); old != nil && was.Phase != source.Phase {
			message := fmt.Sprintf("%s holds the tasks of %s", displayPath(s.File()), was)
			return nil, &Refusal{InvalidInput, message, "give " + source.String() + " a directory of its own with --dir"}
		}
		now := time.Now()
		if report, err = s.merge(st, planned, now); err != nil {
			return nil, err
		}
		return s.saveIfChanged(&report, st, old, now), nil
	})
	return report, err
}

// hasOtherSource reports whether the session has a readable wave file whose tasks came from elsewhere.
func (s *Session) hasOtherSource(source Source) bool {
	st, err := s.load()
	if err != nil {
		return false
	}
	return s.sourceOf(st) != source
}

// saveIfChanged completes the report, and returns the file's new bytes. It returns the old bytes
// if only timestamps would change.
func (s *Session) saveIfChanged(report *Report, st *state, old []byte, now time.Time) []byte {
	st.recompute(now)
	report.Session, report.Summary = s, s.summarize(st)
	report.Kept = len(st.tasksByKey) - report.Added
	report.Changed = !bytes.Equal(st.doc.Bytes(), old)
	if !report.Changed {
		return old
	}
	return s.save(st, now)
}

// merge adds a schedule's waves and tasks to a state that lacks them. It begins the report.
func (s *Session) merge(st *state, planned schedule, now time.Time) (Report, error) {
	st.root.Ensure("session_directory", s.portableDir())
	if st.root.Get("source") != nil || s.sourceOf(st) != planned.source {
		st.root.Set("source", planned.source.withPath(s.storedName))
	}
	st.root.Ensure("compaction_summary", emptyObject{}).Ensure("task", strings.TrimSpace(planned.title))
	for _, number := range slices.Sorted(maps.Keys(planned.waves)) {
		if w := st.wave(number); w.gate == nil && len(planned.waves[number]) > 0 {
			w.after = seq.Map(planned.waves[number], st.wave)
			w.gate = st.root.Ensure("wave_dependencies", emptyObject{}).Add(w.name(), seq.Map(w.after, (*wave).name))
		}
	}
	report := Report{Notes: planned.notes}
	for _, p := range planned.tasks {
		switch t := st.find(p.id); {
		case t == nil:
			t = st.add(st.wave(p.Wave), p.id, p.taskEntry)
			if t.status == Completed {
				st.complete(t, now)
			}
			report.Added++
		case t.unregistered:
			p.Wave, p.Status = t.wave.number, t.status
			t.entry.Replace(p.taskEntry)
			report.Added++
		}
	}
	if cycles := st.cycles(); cycles != nil {
		return Report{}, fmt.Errorf("%s and %s together have a %s; %s", displayPath(s.File()), planned.source, cycles[0].What, cycles[0].Fix)
	}
	return report, nil
}

// portableDir returns the session directory relative to the top of the working tree, so that
// it is the same in every clone.
func (s *Session) portableDir() string {
	if relative, err := filepath.Rel(worktreeOf(s.Dir), s.Dir); err == nil {
		return filepath.ToSlash(relative)
	}
	return s.Dir
}
