package wave

// emptyFile gives a new file its keys, in the order of the schema.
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

// An object or a list with nothing in it, to give to Ensure.
type (
	emptyObject struct{}
	emptyList   [0]struct{}
)

// A taskEntry is a task as it is first written to the registry.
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

// add puts a task in the registry. The caller lists it in its wave.
func (s *state) add(id string, entry taskEntry) *task {
	t := s.register(s.root.Ensure("task_registry", emptyObject{}).Add(id, entry))
	t.wave = s.wave(entry.Wave)
	return t
}

type errorEntry struct {
	Timestamp string `json:"timestamp"`
	TaskID    string `json:"task_id"`
	// Context is the step or "commit".
	Context string `json:"context"`
	Message string `json:"message"`
}

type issueEntry struct {
	Type              *string `json:"type"`
	TaskID            *string `json:"task_id"`
	Description       *string `json:"description"`
	ResolutionStatus  *string `json:"resolution_status"`
	ResolutionMethod  *string `json:"resolution_method"`
	WorkaroundApplied bool    `json:"workaround_applied"`
}
