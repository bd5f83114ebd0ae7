package wave

import (
	"errors"
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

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
