package wave

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Summary is the overall progress and next step of the work in a wave file.
type Summary struct {
	Dir      string   `json:"session_directory"`
	Status   Status   `json:"status"`
	Progress string   `json:"progress"`
	Next     NextStep `json:"next"`
	// Phase is the number of the GSD phase from which the tasks were read, if any.
	Phase string `json:"phase,omitempty"`
}

// Summary returns the session's progress and next step. It never waits for a writer.
func (s *Session) Summary() (Summary, error) {
	st, err := s.load()
	if err != nil {
		return Summary{}, err
	}
	return s.summarize(st), nil
}

func (s *Session) summarize(st *state) Summary {
	return Summary{shortPath(s.Dir), st.status(), st.progress(), st.next(), s.sourceOf(st).Phase}
}

// An Overview is every wave and task of a session. Its counts and statuses are computed from
// the tasks, not read from the file's summaries.
type Overview struct {
	Summary
	Issues  []Issue `json:"blocking_issues"`
	Metrics Metrics `json:"metrics"`
	Waves   []Wave  `json:"waves"`
}

// A Wave is a group of tasks that may run side by side.
type Wave struct {
	Number    int    `json:"wave"`
	Status    Status `json:"status"`
	DependsOn []int  `json:"depends_on"`
	// WaitsFor is an unfinished wave that must come first, if there is one.
	WaitsFor *int `json:"waits_for"`
	Verified int  `json:"verified"`
	// Skipped also counts the tasks that have PassedOver set.
	Skipped int    `json:"skipped"`
	Tasks   []Task `json:"tasks"`
}

// A Task is one task of a wave, as "gsd-state wave status" shows it.
type Task struct {
	ID          string `json:"id"`
	Status      Status `json:"status"`
	Priority    string `json:"priority"`
	Description string `json:"description"`
	// PassedOver is set if the task counts as done because, say, "do_not_repeat" lists it, although its own status
	// disagrees.
	PassedOver bool `json:"passed_over,omitempty"`
}

// Overview returns the status of every wave and task. It never waits for a writer.
func (s *Session) Overview() (Overview, error) {
	st, err := s.load()
	if err != nil {
		return Overview{}, err
	}
	return Overview{s.summarize(st), st.issues(), st.metrics(), seq.Map(st.waves, (*wave).overview)}, nil
}

func (w *wave) overview() Wave {
	view := Wave{Number: w.number, Status: w.status(), Verified: w.count(hasStatus(Verified))}
	view.Skipped = w.count((*task).closed) - view.Verified
	view.DependsOn = seq.Map(w.after, func(earlier *wave) int { return earlier.number })
	view.Tasks = seq.Map(w.tasks, (*task).overview)
	if w.waitsFor != nil {
		view.WaitsFor = &w.waitsFor.number
	}
	return view
}

func (t *task) overview() Task {
	return Task{t.id, t.status, t.text("priority"), t.text("description"), t.passedOver}
}

// Metrics are the counts that the wave file stores under "metrics".
type Metrics struct {
	TotalTasks int `json:"total_tasks"`
	// TasksCompleted includes the verified tasks.
	TasksCompleted      int `json:"tasks_completed"`
	TasksVerified       int `json:"tasks_verified"`
	TasksFailed         int `json:"tasks_failed"`
	WavesCompleted      int `json:"waves_completed"`
	CurrentWave         int `json:"current_wave"`
	ScriptsExecuted     int `json:"scripts_executed"`
	ValidationChecksRun int `json:"validation_checks_run"`

	// The wave file does not store TasksSkipped and TasksPassedOver.
	TasksSkipped    int `json:"tasks_skipped"`
	TasksPassedOver int `json:"tasks_passed_over"`
}

func (s *state) metrics() (m Metrics) {
	for _, w := range s.waves {
		m.TotalTasks += len(w.tasks)
		m.TasksCompleted += w.count(hasStatus(Completed, Verified))
		m.TasksVerified += w.count(hasStatus(Verified))
		m.TasksFailed += w.count(hasStatus(Failed))
		m.TasksSkipped += w.count(hasStatus(Skipped))
		m.TasksPassedOver += w.count(isPassedOver)
		m.ScriptsExecuted += w.count(func(t *task) bool { return t.text("script_exit_code") != "" })
		if w.status() == Completed {
			m.WavesCompleted++
		}
	}
	for _, t := range s.tasks() {
		for _, check := range t.checks() {
			if !check.Get("passed").IsNull() {
				m.ValidationChecksRun++
			}
		}
	}
	if w := s.currentWave(); w != nil {
		m.CurrentWave = w.number
	}
	return m
}

// progress returns a line such as "Wave 2, 1/3 tasks complete, 0 verified (4/7 verified in all)".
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
	w := s.currentWave()
	return fmt.Sprintf("Wave %d, %d/%d tasks complete, %d verified (%d/%d verified in all%s)",
		w.number, w.count(hasStatus(Completed, Verified)), len(w.tasks), w.count(hasStatus(Verified)), m.TasksVerified, m.TotalTasks, others)
}

// A NextStep is the wave command that an agent should give next. Its Action is empty when all is done.
type NextStep struct {
	Action      Action `json:"action"`
	Task        string `json:"task"`
	Description string `json:"description"`
	Command     string `json:"command"`
	// LastError is why the task failed, if the step is a retry.
	LastError string `json:"last_error,omitempty"`
	// LastOutput is the end of the output of the check that failed.
	LastOutput string `json:"last_output,omitempty"`
	// Reopened is the reason that was given for reopening the task, if any.
	Reopened string `json:"reopened,omitempty"`
}

func (n NextStep) String() string {
	if n.Action == "" {
		return "Nothing: all tasks are verified or skipped"
	}
	text := strings.TrimSpace(strings.ToUpper(string(n.Action[:1])) + string(n.Action[1:]) + " " + n.Task)
	if n.Description != "" {
		text += ": " + n.Description
	}
	return markdown.OneLine(text)
}

// next picks the next step: unblock, or else finish a task in progress, verify, retry or start,
// in that order.
func (s *state) next() NextStep {
	if issues := s.issues(); len(issues) > 0 {
		return newNext(Unblock, issues[0].Task, issues[0].Description)
	}
	open := seq.Filter(s.tasks(), (*task).open)
	if len(open) == 0 {
		return NextStep{}
	}
	possible := seq.Filter(open, func(t *task) bool {
		return t.wave.waitsFor == nil && (t.status == InProgress || t.done() || s.unfinishedDependency(t) == nil)
	})
	if len(possible) == 0 {
		// No open task can start, since one depends on a task in a later wave. "wave validate" explains that.
		return NextStep{Action: Start, Task: open[0].id, Description: "it cannot, because of its depends_on", Command: "gsd-state wave validate"}
	}
	t := slices.MinFunc(possible, func(a, b *task) int { return a.rank() - b.rank() })
	next := newNext(t.legalSteps()[0], t.id, t.text("description"))
	if t.status == Failed || t.rejected() {
		next.LastError = shortLine(s.lastError(t))
		next.LastOutput = s.lastOutput(t)
	}
	if t.status == Pending {
		next.Reopened = shortLine(t.text("reopen_reason"))
	}
	if !t.done() && t.text("is_script_task") == "true" {
		next.Command = "gsd-state wave run " + shell.Word(t.id) + " -- " + markdown.OneLine(t.scriptCommand())
	}
	return next
}

// scriptCommand returns the command to suggest for a task's script: the last that was run, or else the script that
// the dispatch file names.
func (t *task) scriptCommand() string {
	words := strings.Fields(t.text("script_path"))
	if len(words) > 0 && scriptName().MatchString(words[0]) && !strings.Contains(words[0], "/") {
		words[0] = "./" + words[0] // or the shell would look for the script on PATH
	}
	// The words come from an untrusted file, so they are quoted to keep a shell from running commands in them.
	return cmp.Or(t.text("script_command"), commandLine(words), "COMMAND")
}

// rank orders open tasks for choosing the next: in progress, then to verify, then to retry, then pending.
func (t *task) rank() int {
	switch {
	case t.status == InProgress:
		return 0
	case t.done():
		return 1
	case t.status == Pending:
		return 3
	}
	return 2
}

func newNext(action Action, id, description string) NextStep {
	command := "gsd-state wave " + string(action)
	if id != "" {
		command += " " + shell.Word(id)
	}
	return NextStep{Action: action, Task: id, Description: shortLine(description), Command: command}
}

func shortLine(text string) string { return markdown.Shorten(markdown.OneLine(text), 160) }
