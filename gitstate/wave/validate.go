package wave

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Kind says which sort of Problem a file has.
type Kind string

// The kinds of Problem. A wave file can be used only if all its problems are of the kind Contradiction.
const (
	NotJSON        Kind = "not_json"
	UnknownVersion Kind = "unknown_version"
	// Unusable is JSON with a cycle, a duplicate id or a part of the wrong type.
	Unusable      Kind = "unusable"
	Contradiction Kind = "contradiction"
)

// A Problem is something wrong at a line of a wave file or a dispatch file.
type Problem struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Kind Kind   `json:"kind"`
	What string `json:"message"`
	Fix  string `json:"fix"`
}

func (p Problem) String() string {
	return markdown.OneLine(fmt.Sprintf("%s:%d: %s; %s", textfile.Visible(p.Path), p.Line, p.What, p.Fix))
}

// Problems is the error for a file that cannot be used.
type Problems []Problem

func (ps Problems) Error() string {
	const most = 20
	lines := seq.Map(ps[:min(most, len(ps))], Problem.String)
	if len(ps) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-most))
	}
	return strings.Join(lines, "\n")
}

// Validate returns all that is wrong in the bytes of a wave file, in order of line.
func Validate(content []byte) []Problem {
	problems, _ := problemsOf(read(FileName, content)) // read has no other error than Problems
	return problems
}

// Validate returns all that is wrong in the session's wave file, in order of line.
func (s *Session) Validate() ([]Problem, error) { return problemsOf(s.load()) }

// problemsOf takes the result of reading a wave file, and returns why the file is unusable, or else where it
// contradicts itself.
func problemsOf(s *state, err error) ([]Problem, error) {
	problems, unusable := errors.AsType[Problems](err)
	if !unusable {
		if err != nil {
			return nil, err
		}
		problems = s.contradictions()
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return a.Line - b.Line })
	return problems, nil
}

// contradictions returns the places where the file disagrees with itself. It must be called
// only once, since it adds to s.warnings.
func (s *state) contradictions() []Problem {
	if s.root.Get("schema_version").IsNull() {
		s.warn(s.root, fixRecompute, "schema_version is missing")
	}
	for _, t := range s.tasks() {
		s.validateTask(t)
	}
	for _, w := range s.waves {
		if at := w.entry.Get("completed_at"); !at.IsNull() && w.status() != Completed {
			s.warn(at, fixRecompute, "%s has a completed_at, but not all its tasks are verified", w.name())
		}
	}
	s.validateIssue()
	s.derive(s.validateDerived)
	return s.warnings
}

func (s *state) validateTask(t *task) {
	verify := "run `gsd-state wave verify " + t.id + "`"
	result := t.entry.Get("validation_result")
	switch verdict := t.verdict(); {
	case t.passedOver, t.status == Skipped:
	case t.rejected():
		s.warn(result, "start it again, or "+verify, "%s is completed, but its validation failed", t.id)
	case t.status == Verified && verdict == "false":
		s.warn(result, "correct one of them", "%s is verified, but its validation failed", t.id)
	case t.status != Verified && verdict == "true":
		s.warn(result, verify+" once it is completed", "%s passed its validation, but is %s", t.id, t.status)
	}
	for _, check := range t.checks() {
		if t.verdict() == "true" && checkFailed(check) {
			s.warn(check, "correct one of them", "%s passed its validation with a check that failed", t.id)
		}
	}
	if at := t.entry.Get("completed_at"); !at.IsNull() && hasStatus(Pending, InProgress, Blocked)(t) {
		s.warn(at, "the task's next step replaces it", "%s has a completed_at, but is %s", t.id, t.status)
	}
	if priority := t.entry.Get("priority"); !priority.IsNull() && parsePriority(priority.Text()) == "" {
		s.warn(priority, "use CRITICAL, HIGH, MEDIUM or LOW", "%s has the unknown priority %q", t.id, priority.Text())
	}
	for _, id := range t.entry.Get("depends_on").Members() {
		if earlier := s.find(id.Text()); earlier == nil {
			s.warn(id, "correct the id", "%s depends on %s, which is not a task", t.id, id.Text())
		} else if earlier.wave.number > t.wave.number {
			s.warn(id, "move one of them", "%s depends on %s of the later %s", t.id, earlier.id, earlier.wave.name())
		}
	}
}

func (s *state) validateIssue() {
	issue := s.root.Get("blocking_issue")
	switch t := s.find(issue.Get("task_id").Text()); {
	case !isUnresolved(issue):
		if blocked := s.ids(hasStatus(Blocked)); len(blocked) > 0 {
			s.warn(cmp.Or(issue, s.root), fixRecompute, "%s is blocked, but blocking_issue is not UNRESOLVED", blocked[0])
		}
	case t == nil && issue.Get("task_id").Text() != "":
		s.warn(issue, "run `gsd-state wave unblock`", "blocking_issue names %s, which is not a task", issue.Get("task_id").Text())
	case t != nil && t.status != Blocked:
		s.warn(issue, "run `gsd-state wave unblock "+t.id+"`", "blocking_issue is UNRESOLVED, but %s is %s", t.id, t.status)
	}
}

// validateDerived warns if object[key] in the wave file differs from value, which was computed from the tasks.
func (s *state) validateDerived(object *jsondoc.Value, key string, value any) {
	if ids, isList := value.([]string); isList {
		s.validateIDs(object, key, ids)
	} else if stored := object.Get(key); !strings.EqualFold(stored.Text(), fmt.Sprint(value)) {
		s.warn(cmp.Or(stored, object), fixRecompute, "%s is %s, but the tasks make it %v",
			strings.TrimPrefix(object.Path()+"."+key, "."), cmp.Or(stored.Text(), "missing"), value)
	}
}

// validateIDs warns of each difference between a stored list of tasks and the wanted ids.
func (s *state) validateIDs(object *jsondoc.Value, key string, ids []string) {
	stored, seen := object.Get(key), map[*task]bool{}
	wanted := map[*task]bool{}
	for _, id := range ids {
		wanted[s.find(id)] = true
	}
	for _, id := range stored.Members() {
		t := s.find(id.Text())
		switch {
		case t == nil:
			s.warn(id, fixRecompute, "%s holds %s, which is not a task", id.Path(), id.Text())
		case seen[t]:
			s.warn(id, fixRecompute, "%s holds %s twice", id.Path(), t.id)
		case !wanted[t]:
			s.warn(id, fixRecompute, "%s holds %s, which is %s in %s", id.Path(), t.id, t.statusInWords(), t.wave.name())
		}
		seen[t] = true
	}
	for _, id := range ids {
		if t := s.find(id); !seen[t] {
			s.warn(cmp.Or(stored, object), fixRecompute, "%s.%s lacks %s, which is %s in %s", object.Path(), key, id, t.statusInWords(), t.wave.name())
		}
	}
}
