package wave

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An Action is what an agent says happened to a task.
type Action string

func (a Action) String() string { return string(a) }

// The actions, as the commands name them.
const (
	Start    Action = "start"
	Complete Action = "complete"
	Verify   Action = "verify"
	Fail     Action = "fail"
	Block    Action = "block"
	Unblock  Action = "unblock"
	Skip     Action = "skip"
	Reopen   Action = "reopen"
)

// Actions returns all the actions.
func Actions() []Action { return []Action{Start, Complete, Verify, Fail, Block, Unblock, Skip, Reopen} }

// A Step is one wave command about a task, such as "start W1-001", with its flags.
type Step struct {
	Action Action
	// Task is the task's id. It may be empty to Unblock an issue that names no task.
	Task string
	// Message says why a task failed or is blocked, skipped or reopened, or how it was unblocked.
	Message string

	// Checks are the results that a Verify stores. If a check did not pass, or Rejected is set, the task fails.
	Checks   []Check
	Rejected bool

	// IssueType and Resolution describe a Block: its kind, and how to end it.
	IssueType, Resolution string
	// Workaround is set in an Unblock if the cause of the block was avoided, and is still there.
	Workaround bool
}

// A Result is a task's status after a wave command, with the overall progress and what to do next.
type Result struct {
	// Task is the task's id, or "" after unblocking an issue that named no task.
	Task   string `json:"task"`
	Status Status `json:"status"`
	// Error is why the task failed, if it did.
	Error string `json:"error,omitempty"`
	// Output is the end of the output of the check that failed.
	Output   string   `json:"output,omitempty"`
	Progress string   `json:"progress"`
	Next     NextStep `json:"next"`
}

// Apply changes a task's status as step says. The error is a *Refusal if the step is not allowed, and Problems if
// the wave file is unusable. A failed verification is no error: the task becomes Failed.
func (s *Session) Apply(step Step) (Result, error) {
	return s.change(func(st *state, now time.Time) (*task, error) { return st.apply(step, now) })
}

// result returns the progress and next step, and the status of t, the task that was just changed, if not nil.
func (s *state) result(t *task) Result {
	result := Result{Status: s.status(), Progress: s.progress(), Next: s.next()}
	if t != nil {
		result.Task, result.Status = t.id, t.status
		if t.status == Failed {
			result.Error, result.Output = s.lastError(t), s.lastOutput(t)
		}
	}
	return result
}

// legalSteps returns the actions that are allowed on the task now, the usual one first.
func (t *task) legalSteps() []Action {
	switch {
	case t.passedOver && t.rejected():
		return []Action{Reopen, Verify, Skip}
	case t.passedOver && t.status != Completed:
		return []Action{Reopen, Skip}
	case t.status == Pending, t.status == Failed:
		return []Action{Start, Skip}
	case t.status == InProgress:
		return []Action{Complete, Fail, Block, Skip}
	case t.status == Blocked:
		return []Action{Unblock, Skip}
	case t.rejected():
		return []Action{Start, Verify, Skip}
	case t.status == Completed, t.presumedVerified():
		return []Action{Verify, Reopen}
	}
	return []Action{Reopen}
}

func (t *task) startable() bool { return slices.Contains(t.legalSteps(), Start) }

// allow returns the task with an id, or a *Refusal if the action is not allowed on it now. The task is nil for an
// Unblock of an issue that belongs to no task.
func (s *state) allow(action Action, id string) (*task, error) {
	t := s.find(id)
	switch {
	case !slices.Contains(Actions(), action):
		return nil, &Refusal{InvalidInput, fmt.Sprintf("%q is not a step", action), "the steps are " + joinActions(Actions())}
	case action == Unblock && s.showsIssueOf(t) && (t != nil || id == "" || id == s.issues()[0].Task):
		return t, nil
	case t == nil:
		return nil, s.errNoTask(action, id)
	case !slices.Contains(t.legalSteps(), action):
		return nil, errIllegalStep(action, t)
	case action == Start:
		return t, s.checkMayStart(t)
	}
	return t, nil
}

func (s *state) errNoTask(action Action, id string) error {
	r := &Refusal{Reason: NotFound, Message: fmt.Sprintf("there is no task %q", id), Hint: "`gsd-state wave status` lists the tasks"}
	if id == "" {
		r.Message = "name the task to " + string(action)
	}
	near := s.ids(func(t *task) bool { return id != "" && strings.Contains(strings.ToLower(t.id), strings.ToLower(id)) })
	if len(near) > 0 {
		r.Hint = "did you mean " + notice.Abridge(near, 8) + "?"
	} else if id == "" && action == Unblock && len(s.ids(hasStatus(Blocked))) > 0 {
		r.Hint = "blocked: " + notice.Abridge(s.ids(hasStatus(Blocked)), 8)
	}
	return r
}

func errIllegalStep(action Action, t *task) error {
	hint := "legal steps: " + joinActions(t.legalSteps())
	if t.startable() && t.wave.waitsFor != nil {
		hint += fmt.Sprintf("; it can start once wave %d is complete", t.wave.waitsFor.number)
	}
	return &Refusal{IllegalStep, fmt.Sprintf("cannot %s %s: it is %s", action, t.id, t.statusInWords()), hint}
}

func joinActions(actions []Action) string { return strings.Join(seq.Map(actions, Action.String), ", ") }

// checkMayStart returns a *Refusal if a task has to wait for an earlier wave or task.
func (s *state) checkMayStart(t *task) error {
	var why string
	if w := t.wave.waitsFor; w != nil {
		open := idsOf(seq.Filter(w.tasks, (*task).open))
		why = fmt.Sprintf("wave %d waits for wave %d, which has yet to verify %s", t.wave.number, w.number, notice.Abridge(open, 5))
	} else if earlier := s.unfinishedDependency(t); earlier != nil {
		why = fmt.Sprintf("it waits for %s, which is %s", earlier.id, earlier.statusInWords())
	} else {
		return nil
	}
	return &Refusal{Waiting, "cannot start " + t.id + ": " + why, "a legal step is `" + s.next().Command + "`"}
}

// apply carries out a step, and returns the task that it changed.
func (s *state) apply(step Step, now time.Time) (*task, error) {
	t, err := s.allow(step.Action, step.Task)
	if err != nil {
		return nil, err
	}
	switch step.Action {
	case Start:
		t.start(now)
	case Complete:
		s.complete(t, now)
	case Verify:
		s.verify(t, step, now)
	case Fail:
		s.fail(t, string(Fail), cmp.Or(step.Message, "no reason given"), now)
	case Block:
		t.setStatus(Blocked)
		kind := strings.ToUpper(strings.ReplaceAll(step.IssueType, "-", "_"))
		Issue{t.id, kind, step.Message, step.Resolution}.writeIn(t.entry)
		s.logError(t, string(Block), cmp.Or(step.Message, "no reason given"), now)
	case Unblock:
		s.resolve(t, step.Message, step.Workaround)
		if t != nil && t.status == Blocked {
			t.setStatus(InProgress)
		}
	case Skip:
		t.setStatus(Skipped)
		t.entry.Set("skipped_at", timestamp(now))
		t.entry.Set("skip_reason", orNull(step.Message))
		s.resolve(t, "the task was skipped", false)
	case Reopen:
		t.resetTo(Pending)
		t.entry.Set("reopened_at", timestamp(now))
		t.entry.Set("reopen_reason", orNull(step.Message))
	}
	return t, nil
}

func (t *task) setStatus(status Status) {
	t.status, t.passedOver = status, false
	t.entry.Set("status", status)
}

func (t *task) start(now time.Time) {
	t.resetTo(InProgress)
	t.entry.Set("started_at", timestamp(now))
	if t.scriptUnfinished() {
		t.entry.Set("script_executed_at", nil) // stop reporting an earlier attempt's script as killed
	}
}

// resetTo sets the task's status, and clears the result of its last attempt.
func (t *task) resetTo(status Status) {
	t.setStatus(status)
	t.entry.Set("completed_at", nil)
	t.clearVerdict()
}

// clearVerdict clears the result of the task's last validation, which does not apply to new
// work.
func (t *task) clearVerdict() {
	if t.verdict() != "" {
		t.entry.Get("validation_result").Set("passed", nil)
	}
}

func (s *state) complete(t *task, now time.Time) {
	t.setStatus(Completed)
	t.entry.Ensure("started_at", timestamp(now))
	t.entry.Set("completed_at", timestamp(now))
	t.clearVerdict()
	s.resolve(t, "", false)
}

func (s *state) fail(t *task, context, why string, now time.Time) {
	t.setStatus(Failed)
	s.logError(t, context, why, now)
}

// verify stores a step's checks in the task's validation_result, and verifies or fails the task.
func (s *state) verify(t *task, step Step, now time.Time) {
	faults := []string{}
	for _, check := range step.Checks {
		if !check.Passed {
			faults = append(faults, fmt.Sprintf("%s: expected %s, got %s", check.Command, check.Expected, cmp.Or(check.Actual, "nothing")))
		}
	}
	if step.Rejected || len(faults) > 0 && step.Message != "" {
		faults = append(faults, cmp.Or(step.Message, "the work was rejected"))
	}
	if !t.entry.Get("validation_result").IsObject() {
		t.entry.Set("validation_result", emptyObject{})
	}
	result := t.entry.Get("validation_result")
	result.Set("passed", len(faults) == 0)
	for _, key := range []string{"checks", "errors"} {
		if !result.Get(key).IsArray() {
			result.Set(key, emptyList{})
		}
	}
	if len(step.Checks) > 0 {
		result.Set("checks", step.Checks)
	} else if len(faults) == 0 && t.hasFailedCheck() {
		result.Set("overruled_checks", result.Get("checks"))
		result.Set("checks", emptyList{})
	}
	if len(faults) > 0 || len(step.Checks) > 0 {
		result.Set("errors", faults)
	}
	if len(faults) > 0 {
		s.fail(t, string(Verify), strings.Join(faults, "; "), now)
		return
	}
	if step.Message != "" {
		result.Set("note", step.Message)
	}
	t.setStatus(Verified)
}

func (s *state) logError(t *task, context, message string, now time.Time) {
	s.root.Ensure("errors", emptyList{}).Append(errorEntry{timestamp(now), t.id, context, message})
}

func (s *state) newestError(t *task) *jsondoc.Value {
	for _, entry := range slices.Backward(s.root.Get("errors").Members()) {
		if entry.Get("task_id").Text() == t.id {
			return entry
		}
	}
	return nil
}

// lastError says why the task last failed.
func (s *state) lastError(t *task) string {
	return cmp.Or(s.newestError(t).Get("message").Text(), strings.Join(t.entry.Get("validation_result").Get("errors").Texts(), "; "))
}

// lastOutput returns the output of the checks that caused the task's last failure.
func (s *state) lastOutput(t *task) string {
	var outputs []string
	for _, check := range t.checks() {
		// The stored checks may be from an earlier attempt, so use only those that the last
		// error names.
		blamed := strings.Contains(s.lastError(t), check.Get("command").Text()+": expected ")
		if output := check.Get("output").Text(); output != "" && blamed {
			outputs = append(outputs, output)
		}
	}
	return lastLines(strings.Join(outputs, "\n"))
}
