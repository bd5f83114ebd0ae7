package wave

import (
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// Metrics are a session's counts, under the names that the file gives them.
type Metrics struct {
	TotalTasks int `json:"total_tasks"`
	// TasksCompleted includes those that are verified too.
	TasksCompleted      int `json:"tasks_completed"`
	TasksVerified       int `json:"tasks_verified"`
	TasksFailed         int `json:"tasks_failed"`
	WavesCompleted      int `json:"waves_completed"`
	CurrentWave         int `json:"current_wave"`
	ScriptsExecuted     int `json:"scripts_executed"`
	ValidationChecksRun int `json:"validation_checks_run"`

	// The file does not store these two.
	TasksSkipped    int `json:"tasks_skipped"`
	TasksPassedOver int `json:"tasks_passed_over"`
}

func (s *state) metrics() (m Metrics) {
	for _, w := range s.waves {
		m.TotalTasks += len(w.tasks)
		m.TasksCompleted += w.count(is(Completed, Verified))
		m.TasksVerified += w.count(is(Verified))
		m.TasksFailed += w.count(is(Failed))
		m.TasksSkipped += w.count(is(Skipped))
		m.TasksPassedOver += w.count(isPassedOver)
		m.ScriptsExecuted += w.count(func(t *task) bool { return t.text("script_exit_code") != "" })
		if w.status() == Completed {
			m.WavesCompleted++
		}
	}
	for _, t := range s.tasks() {
		for _, check := range t.entry.Get("validation_result").Get("checks").Members() {
			if !check.Get("passed").IsNull() {
				m.ValidationChecksRun++
			}
		}
	}
	if w := s.current(); w != nil {
		m.CurrentWave = w.number
	}
	return m
}

// A valueSink receives each value of the file that is computed from the tasks. One sink writes
// the values and the other checks them, so writing and validation cannot disagree.
type valueSink interface {
	count(in *jsondoc.Value, key string, n int)
	status(in *jsondoc.Value, status Status)
	ids(in *jsondoc.Value, key string, ids []string)
}

func (s *state) derive(to valueSink) {
	to.status(s.root, s.status())
	for _, w := range s.waves {
		if w.entry == nil {
			w.entry = s.root.Ensure("wave_status", emptyObject{}).Add(w.name(), emptyObject{})
		}
		to.status(w.entry, w.status())
		to.ids(w.entry, "tasks", idsOf(w.tasks, always))
	}
	recovery := s.root.Ensure("recovery_instructions", emptyObject{})
	to.ids(recovery, "do_not_repeat", s.ids((*task).done))
	to.ids(recovery, "verified_tasks", s.ids(is(Verified)))

	m, in := s.metrics(), s.root.Ensure("metrics", emptyObject{})
	to.count(in, "total_tasks", m.TotalTasks)
	to.count(in, "tasks_completed", m.TasksCompleted)
	to.count(in, "tasks_verified", m.TasksVerified)
	to.count(in, "tasks_failed", m.TasksFailed)
	to.count(in, "waves_completed", m.WavesCompleted)
	to.count(in, "current_wave", m.CurrentWave)
	to.count(in, "scripts_executed", m.ScriptsExecuted)
	to.count(in, "validation_checks_run", m.ValidationChecksRun)
}

// store is the valueSink that writes the values to the file.
type store struct{}

func (store) count(in *jsondoc.Value, key string, n int)      { in.Set(key, n) }
func (store) status(in *jsondoc.Value, status Status)         { in.Set("status", status) }
func (store) ids(in *jsondoc.Value, key string, ids []string) { in.Set(key, ids) }

// settle recomputes everything in the file that follows from the tasks.
func (s *state) settle(now time.Time) {
	s.link()
	s.root.Ensure("schema_version", schemaVersion)
	s.root.Ensure("started_at", timestamp(now))
	s.root.Ensure("errors", emptyList{})
	s.raiseIssue()
	s.derive(store{})
	for _, w := range s.waves {
		if w.status() == Completed {
			w.entry.Ensure("completed_at", timestamp(now))
		} else {
			w.entry.Set("completed_at", nil)
		}
	}
	summary := s.root.Ensure("compaction_summary", emptyObject{})
	summary.Set("progress", s.progress())
	summary.Set("next_action", s.next().String())
}

// save returns the file's new bytes after a change.
func (s *state) save(now time.Time) []byte {
	s.settle(now)
	s.root.Set("last_updated", timestamp(now))
	s.root.Get("metrics").Set("last_checkpoint", timestamp(now))
	return s.doc.Bytes()
}

func (s *state) progress() string {
	m := s.metrics()
	others := ""
	if m.TasksSkipped > 0 {
		others += fmt.Sprintf(", %d skipped", m.TasksSkipped)
	}
	if m.TasksPassedOver > 0 {
		others += fmt.Sprintf(", %d passed over", m.TasksPassedOver)
	}
	if len(s.ids((*task).open)) == 0 {
		return fmt.Sprintf("All waves complete, %d/%d tasks verified%s", m.TasksVerified, m.TotalTasks, others)
	}
	w := s.current()
	return fmt.Sprintf("Wave %d, %d/%d tasks complete, %d verified (%d/%d verified in all%s)",
		w.number, w.count(is(Completed, Verified)), len(w.tasks), w.count(is(Verified)), m.TasksVerified, m.TotalTasks, others)
}
