package wave

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

const unresolved = "UNRESOLVED"

// noIssue is the value of the wave file's "blocking_issue" until a task is blocked.
const noIssue = `{"type": null, "task_id": null, "description": null, "resolution_status": null, "resolution_method": null, "workaround_applied": false}`

// An Issue is the reason why a task is blocked. The wave file has one top-level "blocking_issue", but several
// tasks can be blocked at once. So each blocked task stores its own, and the top-level key repeats one of them.
type Issue struct {
	// Task is the blocked task's id, or "" if the issue blocks all the work.
	Task        string `json:"task_id"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Resolution  string `json:"resolution_method"`
}

func isUnresolved(issue *jsondoc.Value) bool {
	return strings.EqualFold(issue.Get("resolution_status").Text(), unresolved)
}

func readIssue(id string, v *jsondoc.Value) Issue {
	return Issue{id, v.Get("type").Text(), v.Get("description").Text(), v.Get("resolution_method").Text()}
}

// writeIn stores the issue under the key "blocking_issue" of parent. Unknown keys within it are kept.
func (i Issue) writeIn(parent *jsondoc.Value) {
	if !parent.Get("blocking_issue").IsObject() {
		parent.Set("blocking_issue", json.RawMessage(noIssue))
	}
	v := parent.Get("blocking_issue")
	v.Set("type", orNull(i.Type))
	v.Set("task_id", i.Task)
	v.Set("description", orNull(i.Description))
	v.Set("resolution_status", unresolved)
	v.Set("resolution_method", orNull(i.Resolution))
	v.Set("workaround_applied", false)
}

// issues returns why work is blocked: the wave file's top-level "blocking_issue" if it is unresolved, and then the
// issues of the other blocked tasks.
func (s *state) issues() []Issue {
	issues := []Issue{}
	var shown *task
	if v := s.root.Get("blocking_issue"); isUnresolved(v) {
		issues = append(issues, readIssue(v.Get("task_id").Text(), v))
		shown = s.find(issues[0].Task)
	}
	for _, t := range s.tasks() {
		if t.status == Blocked && t != shown {
			issues = append(issues, readIssue(t.id, t.entry.Get("blocking_issue")))
		}
	}
	return issues
}

// showFirstIssue copies the first blocked task's reason to the wave file's top-level "blocking_issue", unless that
// is still unresolved.
func (s *state) showFirstIssue() {
	shown := s.root.Ensure("blocking_issue", json.RawMessage(noIssue))
	if issues := s.issues(); len(issues) > 0 && !isUnresolved(shown) {
		issues[0].writeIn(s.root)
	}
}

// showsIssueOf reports whether the wave file's top-level "blocking_issue" is unresolved and is about t, or about
// no task if t is nil.
func (s *state) showsIssueOf(t *task) bool {
	v := s.root.Get("blocking_issue")
	return isUnresolved(v) && s.find(v.Get("task_id").Text()) == t
}

// resolve marks a task's "blocking_issue" as resolved. A nil task means the issue that blocks all the work.
func (s *state) resolve(t *task, method string, workaround bool) {
	mark := func(v *jsondoc.Value) {
		v.Set("resolution_status", "RESOLVED")
		v.Set("resolution_method", orNull(cmp.Or(method, v.Get("resolution_method").Text())))
		v.Set("workaround_applied", workaround)
	}
	if s.showsIssueOf(t) {
		mark(s.root.Get("blocking_issue"))
	}
	if t != nil && isUnresolved(t.entry.Get("blocking_issue")) {
		mark(t.entry.Get("blocking_issue"))
	}
}
