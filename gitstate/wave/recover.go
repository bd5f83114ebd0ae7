package wave

import (
	"errors"
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// Recover rebuilds a lost or damaged wave file from its undamaged parts, its source and the
// tasks' outputs. If the file is readable, it recomputes the counts and statuses. The old file
// is kept as a backup.
func (s *Session) Recover(source Source) (report Report, err error) {
	err = s.transform(func(lock *lockedfile.Lock, old []byte) ([]byte, error) {
		now := time.Now()
		st, rebuilt, err := s.rebuild(old, source, now)
		if err != nil {
			return nil, err
		}
		report = rebuilt
		content := s.conclude(&report, st, old, now)
		if !report.Changed || len(old) == 0 {
			return content, nil
		}
		backup := s.File() + ".bak"
		for n := 2; ospath.Exists(backup); n++ {
			backup = fmt.Sprintf("%s.%d.bak", s.File(), n)
		}
		report.Backup = fromHere(backup)
		return content, lock.Write(backup, old)
	})
	return report, err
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
			if source, err = s.storedSource(st); err != nil {
				return nil, report, err
			}
		}
		planned, err := source.read()
		if err != nil {
			return nil, report, err
		}
		report.Added, err = s.merge(st, source.mapPaths(git.RealPath), planned, now)
		if err != nil {
			return nil, report, err
		}
		report.Notes = planned.notes
	}
	found, unread := s.readOutputs(st)
	report.Found = st.followOutputs(found, now)
	report.Notes = append(report.Notes, unread...)
	st.link()
	return st, report, nil
}
