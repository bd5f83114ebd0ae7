package wave

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Kind says how bad a Problem is.
type Kind string

// Only a file whose problems are all contradictions can be read and changed.
const (
	NotJSON        Kind = "not_json"
	UnknownVersion Kind = "unknown_version"
	// Unusable is JSON with a cycle, a duplicate id or a part of the wrong type.
	Unusable      Kind = "unusable"
	Contradiction Kind = "contradiction"
)

// A Problem is something wrong at a line of a wave file or a dispatch.
type Problem struct {
	// Path is empty if the content was validated without a file name.
	Path string `json:"path"`
	Line int    `json:"line"`
	Kind Kind   `json:"kind"`
	What string `json:"message"`
	Fix  string `json:"fix"`
}

func (p Problem) String() string {
	return markdown.OneLine(fmt.Sprintf("%s:%d: %s; %s", cmp.Or(p.Path, FileName), p.Line, p.What, p.Fix))
}

// Problems is the error for a file that cannot be used.
type Problems []Problem

func (ps Problems) Error() string {
	const most = 20
	var lines []string
	for _, p := range ps[:min(most, len(ps))] {
		lines = append(lines, p.String())
	}
	if len(ps) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-most))
	}
	return strings.Join(lines, "\n")
}

// inFile names the file in an error that is Problems.
func inFile(path string, err error) error {
	problems, _ := errors.AsType[Problems](err)
	for i := range problems {
		problems[i].Path = cmp.Or(problems[i].Path, path)
	}
	return err
}

// Validate returns all that is wrong in a wave file, in order of line.
func Validate(content []byte) []Problem {
	s, err := read(content)
	problems, unusable := errors.AsType[Problems](err)
	if !unusable {
		problems = s.contradictions()
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return a.Line - b.Line })
	return problems
}

// contradictions returns the places where the file disagrees with itself. It must be called
// only once, since it adds to s.oddities.
func (s *state) contradictions() []Problem {
	if s.root.Get("schema_version").IsNull() {
		s.odd(s.root, recompute, "schema_version is missing")
	}
	for _, t := range s.tasks() {
		s.auditTask(t)
	}
	for _, w := range s.waves {
		if at := w.entry.Get("completed_at"); !at.IsNull() && w.status() != Completed {
			s.odd(at, recompute, "%s has a completed_at, but not all its tasks are verified", w.name())
		}
	}
	s.auditIssue()
	s.derive(audit{s})
	return s.oddities
}

func (s *state) auditTask(t *task) {
	verify := "run `gsd-state wave verify " + t.id + "`"
	result := t.entry.Get("validation_result")
	switch verdict := t.verdict(); {
	case t.passedOver, t.status == Skipped:
	case t.rejected():
		s.odd(result, "start it again, or "+verify, "%s is completed, but its validation failed", t.id)
	case t.status == Verified && verdict == "false":
		s.odd(result, "correct one of them", "%s is verified, but its validation failed", t.id)
	case t.status != Verified && verdict == "true":
		s.odd(result, verify+" once it is completed", "%s passed its validation, but is %s", t.id, t.status)
	}
	for _, check := range result.Get("checks").Members() {
		if t.verdict() == "true" && check.Get("passed").Text() == "false" {
			s.odd(check, "correct one of them", "%s passed its validation with a check that failed", t.id)
		}
	}
	if at := t.entry.Get("completed_at"); !at.IsNull() && is(Pending, InProgress, Blocked)(t) {
		s.odd(at, "the task's next step replaces it", "%s has a completed_at, but is %s", t.id, t.status)
	}
	if priority := t.entry.Get("priority"); !priority.IsNull() && parsePriority(priority.Text()) == "" {
		s.odd(priority, "use CRITICAL, HIGH, MEDIUM or LOW", "%s has the unknown priority %q", t.id, priority.Text())
	}
	for _, id := range t.entry.Get("depends_on").Members() {
		if earlier := s.find(id.Text()); earlier == nil {
			s.odd(id, "correct the id", "%s depends on %s, which is not a task", t.id, id.Text())
		} else if earlier.wave.number > t.wave.number {
			s.odd(id, "move one of them", "%s depends on %s of the later %s", t.id, earlier.id, earlier.wave.name())
		}
	}
}

func (s *state) auditIssue() {
	issue := s.root.Get("blocking_issue")
	switch t := s.find(issue.Get("task_id").Text()); {
	case !isUnresolved(issue):
		if blocked := s.ids(is(Blocked)); len(blocked) > 0 {
			s.odd(cmp.Or(issue, s.root), recompute, "%s is blocked, but blocking_issue is not UNRESOLVED", blocked[0])
		}
	case t == nil && issue.Get("task_id").Text() != "":
		s.odd(issue, "run `gsd-state wave unblock`", "blocking_issue names %s, which is not a task", issue.Get("task_id").Text())
	case t != nil && t.status != Blocked:
		s.odd(issue, "run `gsd-state wave unblock "+t.id+"`", "blocking_issue is UNRESOLVED, but %s is %s", t.id, t.status)
	}
}

// audit is the valueSink that compares the values with those in the file.
type audit struct{ *state }

func (a audit) count(in *jsondoc.Value, key string, n int) { a.compare(in, key, strconv.Itoa(n)) }

func (a audit) status(in *jsondoc.Value, status Status) { a.compare(in, "status", string(status)) }

func (a audit) compare(in *jsondoc.Value, key, want string) {
	if stored := in.Get(key); !strings.EqualFold(stored.Text(), want) {
		a.odd(cmp.Or(stored, in), recompute, "%s is %s, but the tasks make it %s",
			strings.TrimPrefix(in.Path()+"."+key, "."), cmp.Or(stored.Text(), "missing"), want)
	}
}

func (a audit) ids(in *jsondoc.Value, key string, ids []string) {
	stored, seen := in.Get(key), map[*task]bool{}
	wanted := map[*task]bool{}
	for _, id := range ids {
		wanted[a.find(id)] = true
	}
	for _, id := range stored.Members() {
		t := a.find(id.Text())
		switch {
		case t == nil:
			a.odd(id, recompute, "%s holds %s, which is not a task", id.Path(), id.Text())
		case seen[t]:
			a.odd(id, recompute, "%s holds %s twice", id.Path(), t.id)
		case !wanted[t]:
			a.odd(id, recompute, "%s holds %s, which is %s in %s", id.Path(), t.id, t.standing(), t.wave.name())
		}
		seen[t] = true
	}
	for _, id := range ids {
		if t := a.find(id); !seen[t] {
			a.odd(cmp.Or(stored, in), recompute, "%s.%s lacks %s, which is %s in %s", in.Path(), key, id, t.standing(), t.wave.name())
		}
	}
}

// standing is the task's status in words.
func (t *task) standing() string {
	words := strings.ReplaceAll(string(t.status), "_", " ")
	if t.rejected() {
		words += " with a failed validation"
	}
	if t.passedOver {
		words += " and passed over"
	}
	return words
}
