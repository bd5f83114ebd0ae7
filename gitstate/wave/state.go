// Package wave keeps the state of work that runs in waves of tasks, so that it
// survives the loss of an agent's context. An agent says what happened to a
// task, and all else in the file is derived from the tasks.
package wave

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// A Status is where a task, a wave or a whole session stands.
type Status string

// A wave or a session is never Verified, Failed or Skipped.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Verified   Status = "verified"
	Failed     Status = "failed"
	Blocked    Status = "blocked"
	Skipped    Status = "skipped"
)

// parseStatus reads a task's status in any letter case. One that an agent
// made up counts as pending.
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
	doc  *jsondoc.Doc
	root *jsondoc.Value

	waves    []*wave // in order of number, once linked
	numbered map[int]*wave
	keyed    map[string]*task

	// oddities are the contradictions that were found in the file.
	oddities []Problem
}

type wave struct {
	number int
	tasks  []*task
	after  []*wave
	// entry is in wave_status and gate in wave_dependencies. Either may be nil.
	entry, gate *jsondoc.Value
	// waitsFor is an unfinished wave that must come first, if there is one.
	waitsFor *wave
}

type task struct {
	id     string
	status Status
	wave   *wave
	entry  *jsondoc.Value
	// unregistered is set if the file only listed the id.
	unregistered bool
	// passedOver is set if another part of the file says that the task is done, though its own
	// entry does not.
	passedOver bool
}

func (s *state) find(id string) *task { return s.keyed[plan.TaskKey(strings.TrimSpace(id))] }

// wave returns the wave of that number, which is added if need be.
func (s *state) wave(number int) *wave {
	w := s.numbered[number]
	if w == nil {
		w = &wave{number: number}
		s.numbered[number] = w
		s.waves = append(s.waves, w)
	}
	return w
}

// tasks returns all tasks in the order in which they are to be done.
func (s *state) tasks() []*task {
	tasks := make([]*task, 0, len(s.keyed))
	for _, w := range s.waves {
		tasks = append(tasks, w.tasks...)
	}
	return tasks
}

// ids returns the ids of the tasks that pass a test.
func (s *state) ids(test func(*task) bool) []string { return idsOf(s.tasks(), test) }

func idsOf(tasks []*task, test func(*task) bool) []string {
	ids := []string{}
	for _, t := range tasks {
		if test(t) {
			ids = append(ids, t.id)
		}
	}
	return ids
}

func is(statuses ...Status) func(*task) bool {
	return func(t *task) bool { return slices.Contains(statuses, t.status) }
}

func isPassedOver(t *task) bool { return t.passedOver }

func always(*task) bool { return true }

func (t *task) text(key string) string { return t.entry.Get(key).Text() }

// verdict is "true" or "false" once the task has been validated.
func (t *task) verdict() string { return t.entry.Get("validation_result").Get("passed").Text() }

// rejected reports whether the task is completed but failed its validation. Only a file that
// was edited by hand can say that.
func (t *task) rejected() bool { return t.status == Completed && t.verdict() == "false" }

// done reports whether the task's work must not be repeated.
func (t *task) done() bool { return t.closed() || t.status == Completed && !t.rejected() }

// closed reports whether the task needs no further step, so that its wave may complete.
func (t *task) closed() bool { return t.status == Verified || t.status == Skipped || t.passedOver }

func (t *task) open() bool { return !t.closed() }

// passed reports whether the task has passed its validation, but its status is still
// "completed".
func (t *task) passed() bool {
	return t.status == Completed && t.verdict() == "true" && !t.hasFailedCheck()
}

// presumedVerified reports whether the task counts as verified while its entry says completed.
func (t *task) presumedVerified() bool {
	stored, _ := parseStatus(t.text("status"))
	return t.status == Verified && stored != Verified
}

// launched reports whether the task's script was started and has left no exit code.
func (t *task) launched() bool {
	return t.status == InProgress && t.open() && t.text("script_executed_at") != "" && t.text("script_exit_code") == ""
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
	case w.count((*task).open) == 0:
		return Completed
	case w.count(is(Blocked)) > 0:
		return Blocked
	case w.count(is(Pending)) == len(w.tasks):
		return Pending
	}
	return InProgress
}

// link orders the waves and finds what each waits for. It returns a cycle
// among them, if there is one.
func (s *state) link() (cycle []*wave) {
	slices.SortFunc(s.waves, func(a, b *wave) int { return cmp.Compare(a.number, b.number) })
	order, cycle := sortAfter(s.waves, func(w *wave) []*wave { return w.after })
	// Waiting is transitive: a wave also waits for whatever its earlier waves wait for, even
	// if those are complete.
	obstacle := make(map[*wave]*wave, len(order))
	for _, w := range order {
		w.waitsFor = nil
		for _, earlier := range w.after {
			w.waitsFor = cmp.Or(w.waitsFor, obstacle[earlier])
		}
		obstacle[w] = w.waitsFor
		if w.waitsFor == nil && w.status() != Completed {
			obstacle[w] = w
		}
	}
	return cycle
}

// prerequisites returns the tasks that t depends on.
func (s *state) prerequisites(t *task) (tasks []*task) {
	for _, id := range t.entry.Get("depends_on").Members() {
		if earlier := s.find(id.Text()); earlier != nil {
			tasks = append(tasks, earlier)
		}
	}
	return tasks
}

// awaited returns a task that must be done before t can start, or nil.
func (s *state) awaited(t *task) *task {
	for _, earlier := range s.prerequisites(t) {
		if !earlier.done() {
			return earlier
		}
	}
	return nil
}

// current returns the first unfinished wave that waits for no other, else the
// last, and nil if there are none.
func (s *state) current() (last *wave) {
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

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// orNull stores the empty string as null.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
