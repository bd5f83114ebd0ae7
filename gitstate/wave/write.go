package wave

import (
	"time"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// emptyFile is the text that a new wave file starts from. It fixes the order of the keys.
const emptyFile = `{
  "agent": "gsd-state",
  "schema_version": "` + schemaVersion + `",
  "session_directory": null,
  "source": null,
  "status": null,
  "started_at": null,
  "last_updated": null,
  "compaction_summary": {
    "task": null,
    "progress": null,
    "next_action": null,
    "critical_context": []
  },
  "environment_checks": {
    "on_resume": [
      "Read the wave file",
      "Verify that the source of the tasks exists",
      "Check the sizes of the session's files",
      "Verify no incomplete script executions"
    ],
    "last_verified": null,
    "environment_healthy": true
  },
  "blocking_issue": null,
  "wave_status": {},
  "task_registry": {},
  "wave_dependencies": {},
  "recovery_instructions": {
    "on_compaction": "Run gsd-state wave resume. Change this file only through gsd-state wave.",
    "do_not_repeat": [],
    "verified_tasks": []
  },
  "metrics": {},
  "errors": []
}
`

// These types are written to the file as {} and [].
type (
	emptyObject struct{}
	emptyList   [0]struct{}
)

// A taskEntry is a task as it is first written to task_registry.
type taskEntry struct {
	Wave          int      `json:"wave"`
	Priority      string   `json:"priority"`
	Status        Status   `json:"status"`
	Description   string   `json:"description"`
	TargetSection string   `json:"target_section,omitempty"`
	OutputFile    string   `json:"output_file,omitempty"`
	DependsOn     []string `json:"depends_on,omitempty"`
	IsScript      bool     `json:"is_script_task"`
	*scriptEntry
	StartedAt   *string `json:"started_at"`
	CompletedAt *string `json:"completed_at"`
}

type scriptEntry struct {
	Path        *string   `json:"script_path"`
	Command     *string   `json:"script_command"`
	ExitCode    *int      `json:"script_exit_code"`
	OutputFiles emptyList `json:"script_output_files"`
	ExecutedAt  *string   `json:"script_executed_at"`
}

func newEntry(wave int, status Status) taskEntry {
	return taskEntry{Wave: wave, Priority: "MEDIUM", Status: status}
}

// add puts a task in task_registry, and at the end of a wave. Entry is a taskEntry, or a
// *jsondoc.Value from another file.
func (s *state) add(w *wave, id string, entry any) *task {
	t := s.register(s.root.Ensure("task_registry", emptyObject{}).Add(id, entry))
	t.wave = w
	w.tasks = append(w.tasks, t)
	return t
}

// An errorEntry is a member of the file's list of errors.
type errorEntry struct {
	Timestamp string `json:"timestamp"`
	TaskID    string `json:"task_id"`
	// Context is what reported the error, such as "verify" or "commit".
	Context string `json:"context"`
	Message string `json:"message"`
}

// derive visits each value in the wave file that is computed from the tasks: a count, a Status or a list of ids.
// Both saving and validating the file use it, so that they cannot disagree.
func (s *state) derive(visit func(object *jsondoc.Value, key string, value any)) {
	visit(s.root, "status", s.status())
	for _, w := range s.waves {
		if w.entry == nil {
			w.entry = s.root.Ensure("wave_status", emptyObject{}).Add(w.name(), emptyObject{})
		}
		visit(w.entry, "status", w.status())
		visit(w.entry, "tasks", idsOf(w.tasks))
	}
	recovery := s.root.Ensure("recovery_instructions", emptyObject{})
	visit(recovery, "do_not_repeat", s.ids((*task).done))
	visit(recovery, "verified_tasks", s.ids(hasStatus(Verified)))

	m, metrics := s.metrics(), s.root.Ensure("metrics", emptyObject{})
	visit(metrics, "total_tasks", m.TotalTasks)
	visit(metrics, "tasks_completed", m.TasksCompleted)
	visit(metrics, "tasks_verified", m.TasksVerified)
	visit(metrics, "tasks_failed", m.TasksFailed)
	visit(metrics, "waves_completed", m.WavesCompleted)
	visit(metrics, "current_wave", m.CurrentWave)
	visit(metrics, "scripts_executed", m.ScriptsExecuted)
	visit(metrics, "validation_checks_run", m.ValidationChecksRun)
}

// recompute rewrites everything in the file that follows from the tasks.
func (s *state) recompute(now time.Time) {
	s.orderWaves()
	s.root.Ensure("schema_version", schemaVersion)
	s.root.Ensure("started_at", timestamp(now))
	s.root.Ensure("errors", emptyList{})
	s.showFirstIssue()
	s.derive(func(object *jsondoc.Value, key string, value any) { object.Set(key, value) })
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
	s.recompute(now)
	s.root.Set("last_updated", timestamp(now))
	s.root.Get("metrics").Set("last_checkpoint", timestamp(now))
	return s.doc.Bytes()
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// orNull returns a pointer to text, or nil for "", which JSON then has as null.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
