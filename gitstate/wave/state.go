// Package wave keeps the state of work that runs in waves, which are groups of tasks that may run side by side.
// The state is in a JSON "wave file", so that it survives the loss of an agent's context. An agent says what
// happened to a task, and all else in the file is derived from the tasks.
package wave

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Status is where a task, a wave or a whole session stands.
type Status string

// The statuses of a task. A wave or a session is never Verified, Failed or Skipped.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Verified   Status = "verified"
	Failed     Status = "failed"
	Blocked    Status = "blocked"
	Skipped    Status = "skipped"
)

// parseStatus reads a status however an agent spelled it, as in "In Progress". An unknown
// status counts as pending.
func parseStatus(text string) (status Status, known bool) {
	status = Status(strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(text))))
	switch status {
	case Pending, InProgress, Completed, Verified, Failed, Blocked, Skipped:
		return status, true
	}
	return Pending, false
}

// A state is a parsed wave file. Its waves and tasks point into the JSON document, and each
// change is made to both.
type state struct {
	path string // the wave file's name in messages
	doc  *jsondoc.Doc
	root *jsondoc.Value

	waves         []*wave // sorted by number
	wavesByNumber map[int]*wave
	tasksByKey    map[string]*task

	// warnings are the contradictions that have been found in the file so far.
	warnings []Problem
}

type wave struct {
	number int
	tasks  []*task
	// after are the waves that must be complete before this one starts.
	after []*wave
	// entry and gate are the wave's values under "wave_status" and "wave_dependencies" in the file, or nil where
	// it has none.
	entry, gate *jsondoc.Value
	// waitsFor is an unfinished wave that must come first, if there is one.
	waitsFor *wave
}

type task struct {
	id     string
	status Status
	wave   *wave
	entry  *jsondoc.Value // the task's object under "task_registry" in the file
	// listed is set if the task's id is in its wave's "tasks" list in the file.
	listed bool
	// unregistered is set if the file had the id in a wave's list, but not in task_registry.
	unregistered bool
	// passedOver is set if the task counts as done because, say, "do_not_repeat" lists it, although its own status
	// disagrees.
	passedOver bool
}

// taskKey is the same for all spellings of an id, such as "01-02" and "1-2".
func taskKey(id string) string { return plan.TaskKey(strings.TrimSpace(id)) }

func (s *state) find(id string) *task { return s.tasksByKey[taskKey(id)] }

// wave returns the wave with a number, and adds it if it is missing.
func (s *state) wave(number int) *wave {
	w := s.wavesByNumber[number]
	if w == nil {
		w = &wave{number: number}
		s.wavesByNumber[number] = w
		s.waves = append(s.waves, w)
	}
	return w
}

// tasks returns all tasks in the order in which they are to be done.
func (s *state) tasks() []*task {
	tasks := make([]*task, 0, len(s.tasksByKey))
	for _, w := range s.waves {
		tasks = append(tasks, w.tasks...)
	}
	return tasks
}

// ids returns the ids of the tasks for which test is true. The list is never nil.
func (s *state) ids(test func(*task) bool) []string { return idsOf(seq.Filter(s.tasks(), test)) }

func idsOf(tasks []*task) []string { return seq.Map(tasks, func(t *task) string { return t.id }) }

func hasStatus(statuses ...Status) func(*task) bool {
	return func(t *task) bool { return slices.Contains(statuses, t.status) }
}

func isPassedOver(t *task) bool { return t.passedOver }

func (t *task) text(key string) string { return t.entry.Get(key).Text() }

// checks returns the checks that are stored from the task's last validation.
func (t *task) checks() []*jsondoc.Value {
	return t.entry.Get("validation_result").Get("checks").Members()
}

func checkFailed(check *jsondoc.Value) bool { return check.Get("passed").Text() == "false" }

func (t *task) hasFailedCheck() bool { return slices.ContainsFunc(t.checks(), checkFailed) }

// verdict returns "true" if the task passed its validation, "false" if it failed, and "" if it has had none.
func (t *task) verdict() string { return t.entry.Get("validation_result").Get("passed").Text() }

// rejected reports whether the task is completed but failed its validation. gsd-state would mark
// the task as failed, so this happens only in a file that was edited by hand.
func (t *task) rejected() bool { return t.status == Completed && t.verdict() == "false" }

// done reports whether the task's work must not be repeated, although it may still need verifying.
func (t *task) done() bool { return t.closed() || t.status == Completed && !t.rejected() }

// closed reports whether the task needs nothing more, not even verifying, so that its wave may complete.
func (t *task) closed() bool { return t.status == Verified || t.status == Skipped || t.passedOver }

func (t *task) open() bool { return !t.closed() }

// passedValidation reports whether the task has passed its validation, but its status is still
// "completed".
func (t *task) passedValidation() bool {
	return t.status == Completed && t.verdict() == "true" && !t.hasFailedCheck()
}

// presumedVerified reports whether the task counts as verified though its entry says
// "completed", for example because verified_tasks lists it.
func (t *task) presumedVerified() bool {
	stored, _ := parseStatus(t.text("status"))
	return t.status == Verified && stored != Verified
}

// scriptUnfinished reports whether the task's script was started and has left no exit code.
func (t *task) scriptUnfinished() bool {
	return t.status == InProgress && t.open() && t.text("script_executed_at") != "" && t.text("script_exit_code") == ""
}

// statusInWords returns a phrase for messages, such as "pending and passed over".
func (t *task) statusInWords() string {
	words := strings.ReplaceAll(string(t.status), "_", " ")
	if t.rejected() {
		words += " with a failed validation"
	}
	if t.passedOver {
		words += " and passed over"
	}
	return words
}

func (w *wave) name() string { return "wave_" + strconv.Itoa(w.number) }

func (w *wave) count(test func(*task) bool) (n int) {
	for _, t := range w.tasks {
		if test(t) {
			n++
		}
	}
	return n
}

func (w *wave) status() Status {
	switch {
	case !slices.ContainsFunc(w.tasks, (*task).open):
		return Completed
	case slices.ContainsFunc(w.tasks, hasStatus(Blocked)):
		return Blocked
	case w.count(hasStatus(Pending)) == len(w.tasks):
		return Pending
	}
	return InProgress
}

// currentWave returns the first unfinished wave that waits for no other. If all are complete it
// returns the last, and nil if there are no waves.
func (s *state) currentWave() (last *wave) {
	for _, last = range s.waves {
		if last.waitsFor == nil && last.status() != Completed {
			break
		}
	}
	return last
}

func (s *state) status() Status {
	switch {
	case len(s.issues()) > 0:
		return Blocked
	case len(s.ids((*task).open)) == 0:
		return Completed
	}
	return InProgress
}
