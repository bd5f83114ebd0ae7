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

// A Report says what Init or Recover changed in the wave file.
type Report struct {
	Session *Session
	Summary Summary
	// Changed is false if the wave file was already as it should be.
	Changed bool
	// Added counts the new tasks, and Kept those that the wave file had already. Moved counts the tasks whose
	// status Recover changed to match an output file or a stored validation.
	Added, Kept, Moved int
	// Backup is the path of the file as it was, if Recover kept one.
	Backup string
	// Notes tell the user which lines of the dispatch file, and which output files, were ignored.
	Notes []string
}

// Init makes a wave file from a dispatch file or a phase's plans, or adds their new tasks to the existing wave
// file, whose tasks are not changed. If dir is empty, a dispatch file in DIR/qa-outputs means DIR. For any other
// source Init uses the session that Find returns, or makes a new one beside the source if there is none or its
// tasks came from elsewhere.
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

// hasOtherSource reports whether the session has a readable wave file whose tasks did not come from source.
func (s *Session) hasOtherSource(source Source) bool {
	st, err := s.load()
	if err != nil {
		return false
	}
	return s.sourceOf(st) != source
}

// saveIfChanged fills in the rest of report, and returns the wave file's new bytes, or old if only timestamps
// would change.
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

// merge adds to st the waves and tasks in planned that it lacks. The Report has only Added and Notes.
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
