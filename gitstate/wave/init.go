package wave

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// A Report is what Init or Recover did.
type Report struct {
	Session *Session
	Summary Summary
	// Changed is false if the wave file was already as it should be.
	Changed bool
	// Added counts the tasks that came from the source, Kept those that the
	// file had, and Found those that moved because of their outputs.
	Added, Kept, Found int
	// Backup is the path of the file as it was, if Recover kept one.
	Backup string
	// Notes say what of the source was left out.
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
		if st, err := s.load(); err == nil {
			if source, err = s.storedSource(st); err != nil {
				return Report{}, err
			}
		}
	}
	planned, err := source.read()
	if err != nil {
		return Report{}, err
	}
	source = source.mapPaths(git.RealPath)
	if dir == "" && (s == nil || filepath.Base(filepath.Dir(source.Dispatch)) == stateDir || s.hasOtherSource(source)) {
		s = At(planned.home)
	}

	report := Report{Session: s, Notes: planned.notes}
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
			return nil, &Refusal{
				Reason: InvalidInput, Message: fmt.Sprintf("%s holds the tasks of %s", shown(s.File()), was),
				Hint: "give " + source.String() + " a directory of its own with --dir",
			}
		}
		now := time.Now()
		if report.Added, err = s.merge(st, source, planned, now); err != nil {
			return nil, err
		}
		return s.conclude(&report, st, old, now), nil
	})
	return report, err
}

func (s *Session) hasOtherSource(source Source) bool {
	st, err := s.load()
	return err == nil && s.sourceOf(st) != source
}

// conclude fills in the report, and returns the file's new bytes. It returns the old bytes if
// only timestamps would change.
func (s *Session) conclude(report *Report, st *state, old []byte, now time.Time) []byte {
	st.settle(now)
	report.Summary = s.summarize(st)
	report.Kept = len(st.keyed) - report.Added
	report.Changed = !bytes.Equal(st.doc.Bytes(), old)
	if !report.Changed {
		return old
	}
	return s.save(st, now)
}

// merge adds the waves and tasks that the state lacks, and counts the tasks.
func (s *Session) merge(st *state, source Source, planned schedule, now time.Time) (added int, err error) {
	if st.root.Get("session_directory").IsNull() {
		st.root.Set("session_directory", s.portableDir())
	}
	if st.root.Get("source") != nil || s.sourceOf(st) != source {
		st.root.Set("source", source.mapPaths(s.name))
	}
	st.root.Ensure("compaction_summary", emptyObject{}).Ensure("task", strings.TrimSpace(planned.title))
	for _, p := range planned.waves {
		if w := st.wave(p.number); w.gate == nil && len(p.after) > 0 {
			w.gate = st.root.Ensure("wave_dependencies", emptyObject{}).Add(w.name(), emptyList{})
			for _, number := range p.after {
				w.after = append(w.after, st.wave(number))
				w.gate.Append(st.wave(number).name())
			}
		}
	}
	for _, p := range planned.tasks {
		switch t := st.find(p.id); {
		case t == nil:
			t = st.add(p.id, p.taskEntry)
			t.wave.tasks = append(t.wave.tasks, t)
			if t.status == Completed {
				st.complete(t, now)
			}
		case t.unregistered:
			p.Wave, p.Status = t.wave.number, t.status
			t.entry.Replace(p.taskEntry)
		default:
			continue
		}
		added++
	}
	if cycles := st.cycles(); cycles != nil {
		return 0, fmt.Errorf("%s and %s together have a %s; %s", shown(s.File()), source, cycles[0].What, cycles[0].Fix)
	}
	return added, nil
}

// portableDir returns the session directory relative to the top of the working tree, so that
// it is the same in every clone.
func (s *Session) portableDir() string {
	if relative, err := filepath.Rel(worktreeOf(s.Dir), s.Dir); err == nil {
		return filepath.ToSlash(relative)
	}
	return s.Dir
}
