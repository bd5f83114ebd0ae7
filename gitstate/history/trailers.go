package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// RecordSubject starts the subject of a commit that only records an outcome.
const RecordSubject = "chore: record "

// TakeBackSubject starts the subject of a commit that undoes a completion whose check
// failed. Runs no longer make such commits, but old histories have them.
const TakeBackSubject = "chore: take back the completion of "

// CatchUpSubject is the subject of a commit by `gsd-state catch-up`, whose files record
// all commits before it.
const CatchUpSubject = "chore: catch up the state"

// The trailers, which count in any letter case.
const (
	OutcomeTrailer    = "GSD-Outcome"
	TaskTrailer       = "GSD-Task"
	BoundaryTrailer   = "GSD-Phase-Complete"
	WorkstreamTrailer = "GSD-Workstream"
	AttemptTrailer    = "GSD-Attempt"

	trailerPrefix = "GSD-"
	// maxPhase keeps the heading that a boundary gets in the archive short.
	maxPhase = 40
)

// Trailers is all that a commit's message declares, oldest first.
type Trailers []Declaration

// A Declaration is the trailers that belong together: at most one of each.
type Declaration struct {
	// Outcome is empty if there is none, or if Invalid says why it is unknown.
	Outcome Outcome
	Invalid error
	// TaskID and TaskText are those of "GSD-Task: id: text".
	TaskID, TaskText string
	// Boundary is the phase that it declares complete.
	Boundary   string
	Workstream string
	// Squashed is set if it comes from the message of an earlier commit. That
	// commit's row, if the files have one, bears the earlier date.
	Squashed bool
	// Earlier is set if it is a GSD-Attempt trailer, which records an earlier try and not
	// this commit's work.
	Earlier bool

	// subject and date are those of its own message, or the time of an Attempt.
	// The date may be unknown.
	subject string
	date    time.Time
	// written is its wording before a task's id was given in full.
	written rowKey
}

// HasTrailers reports whether a message has a line that may be one of ours.
func HasTrailers(message string) bool {
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		if mayBeTrailer(line) {
			return true
		}
	}
	return false
}

func mayBeTrailer(line string) bool {
	line = strings.TrimLeft(line, blanks)
	return len(line) > len(trailerPrefix) && strings.EqualFold(line[:len(trailerPrefix)], trailerPrefix)
}

// ParseTrailers reads a commit's message. Git wants its trailers in the last
// paragraph, but agents often give ours their own, so any paragraph counts.
func ParseTrailers(message string) Trailers {
	if !HasTrailers(message) {
		return nil
	}
	var all Trailers
	for _, m := range splitMessage(message) {
		all = append(all, m.declarations()...)
	}
	return all
}

// declarations groups a message's trailers. Those of one paragraph belong
// together before any that are further apart. Attempts stand alone, and come first.
func (m message) declarations() Trailers {
	var attempts, own Trailers
	for _, paragraph := range m.paragraphs {
		for _, d := range paragraph {
			if d.Earlier && d.Outcome != "" {
				attempts = append(attempts, d)
			}
		}
		own = append(own, paragraph.Own().joined().corrected()...)
	}
	slices.SortStableFunc(attempts, func(a, b Declaration) int { return a.date.Compare(b.date) })
	list := slices.Concat(attempts, own.joined())
	workstream := ""
	for _, d := range list {
		workstream = cmp.Or(d.Workstream, workstream)
	}
	for i := range list {
		d := &list[i]
		d.Workstream = cmp.Or(d.Workstream, workstream)
		d.Squashed, d.subject = m.squashed, m.subject
		if !d.Earlier {
			d.date = m.date
		}
		d.written = d.wording()
	}
	return list
}

// Own leaves out the attempts.
func (t Trailers) Own() Trailers {
	return slices.DeleteFunc(slices.Clone(t), func(d Declaration) bool { return d.Earlier })
}

// joined merges neighbouring declarations that have no trailer in common, such as an
// outcome and a task.
func (t Trailers) joined() Trailers {
	var list Trailers
	for _, d := range t {
		if len(list) == 0 || list[len(list)-1].overlaps(d) {
			list = append(list, d)
		} else {
			list[len(list)-1] = d.over(list[len(list)-1])
		}
	}
	return list
}

// corrected lets an outcome replace the one before it unless it names another
// task, because "git commit --amend --trailer" leaves the old trailers in place.
func (t Trailers) corrected() Trailers {
	var list Trailers
	for _, d := range t {
		if len(list) > 0 && d.corrects(list[len(list)-1]) {
			list[len(list)-1] = d.over(list[len(list)-1])
		} else {
			list = append(list, d)
		}
	}
	return list
}

func (d Declaration) hasOutcome() bool { return d.Outcome != "" || d.Invalid != nil }

func (d Declaration) overlaps(other Declaration) bool {
	return d.hasOutcome() && other.hasOutcome() ||
		d.TaskID != "" && other.TaskID != "" ||
		d.Workstream != "" && other.Workstream != ""
}

func (d Declaration) corrects(earlier Declaration) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(plan.TaskKey(d.TaskID), plan.TaskKey(earlier.TaskID)) && agree(d.Workstream, earlier.Workstream)
}

// over returns d with the trailers that it lacks taken from an earlier one.
func (d Declaration) over(earlier Declaration) Declaration {
	if !d.hasOutcome() {
		d.Outcome, d.Invalid = earlier.Outcome, earlier.Invalid
	}
	if d.TaskID == "" {
		d.TaskID, d.TaskText = earlier.TaskID, earlier.TaskText
	}
	d.Boundary = cmp.Or(d.Boundary, earlier.Boundary)
	d.Workstream = cmp.Or(d.Workstream, earlier.Workstream)
	return d
}

// separators are the signs that may follow a trailer's name. Git writes the first
// of trailer.separators, and a commit must read the same in a clone without that
// setting. Commas, stops, quotes and brackets are left out, as part of a sentence.
const separators = ":=#%$@&|~^+>;!?*/"

// CutTrailer splits a line such as "Name: value" or "Name= value".
func CutTrailer(line string) (name, value string, found bool) {
	i := strings.IndexAny(line, separators)
	if i < 0 {
		return "", "", false
	}
	return strings.Trim(line[:i], blanks), strings.TrimSpace(line[i+1:]), true
}

// parseTrailer reads one trailer, and reports whether it is one of ours.
func parseTrailer(text string) (d Declaration, ok bool) {
	name, value, found := CutTrailer(text)
	is := func(trailer string) bool {
		return found && len(name) == len(trailer) && strings.EqualFold(name, trailer)
	}
	switch {
	case is(OutcomeTrailer):
		d.Outcome, d.Invalid = ParseOutcome(markdown.OneLine(value))
	case is(TaskTrailer):
		d.TaskID, d.TaskText = SplitTask(value)
	case is(BoundaryTrailer):
		d.Boundary = markdown.Shorten(markdown.OneLine(value), maxPhase)
	case is(WorkstreamTrailer):
		d.Workstream = markdown.OneLine(value)
	case is(AttemptTrailer):
		d = parseAttempt(value)
	default:
		return d, false
	}
	return d, true
}

// Boundary returns the last phase that is declared complete.
func (t Trailers) Boundary() (phase string) {
	for _, d := range t {
		phase = cmp.Or(d.Boundary, phase)
	}
	return phase
}

// TakesBack reports whether a declaration undoes an earlier success at its task.
func (d Declaration) TakesBack() bool {
	return d.Outcome.Failed() && strings.HasPrefix(d.subject, TakeBackSubject)
}

// wording is the same for two declarations that give the same row.
func (d Declaration) wording() rowKey {
	id, text := d.Task()
	// The subject's text is the row's only if its scope is no plan.
	if isPlanID(id) {
		text = d.TaskText
	}
	return rowKey{outcome: d.Outcome, task: joinTask(plan.TaskKey(id), text)}
}

// Task returns the task's id and text: the trailer's, or else the subject's.
func (d Declaration) Task() (id, text string) {
	if d.TaskID != "" {
		return d.TaskID, d.TaskText
	}
	return subjectTask(d.subject)
}

// TasksOf returns the ids of the tasks that a commit's message is about.
func TasksOf(message string) []string { return declaredOrImplied(message).taskIDs() }

// TasksWorkedOn is TasksOf without the tasks for which a squash holds only a recorded
// outcome or a note.
func TasksWorkedOn(message string) []string {
	return slices.DeleteFunc(declaredOrImplied(message), func(d Declaration) bool {
		return d.Squashed && strings.HasPrefix(d.subject, RecordSubject)
	}).taskIDs()
}

// declaredOrImplied returns a message's trailers. If it has none, it returns one
// declaration whose task comes from the subject.
func declaredOrImplied(message string) Trailers {
	if trailers := ParseTrailers(message).Own(); len(trailers) > 0 {
		return trailers
	}
	subject, _, _ := strings.Cut(message, "\n")
	return Trailers{{subject: markdown.OneLine(strings.TrimPrefix(subject, bullet))}}
}

func (t Trailers) taskIDs() (ids []string) {
	for _, d := range t {
		if id, _ := d.Task(); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// subjectTask returns a subject's scope and text, as in "feat(02-01): text",
// or else the whole subject.
func subjectTask(subject string) (id, text string) {
	if scope, text, ok := cutScope(subject); ok {
		return scope, text
	}
	return cmp.Or(subject, "(no subject)"), ""
}

func cutScope(subject string) (scope, text string, ok bool) {
	label, text, hasLabel := strings.Cut(subject, ":")
	kind, scope, _ := strings.Cut(strings.TrimSuffix(label, "!"), "(")
	scope, closed := strings.CutSuffix(scope, ")")
	scope = strings.TrimSpace(scope)
	return scope, strings.TrimSpace(text), hasLabel && closed && scope != "" && !strings.Contains(kind, " ")
}

// SplitTask reads "id: text". After a plan's id the colon may be left out.
func SplitTask(task string) (id, text string) {
	task = markdown.OneLine(task)
	if id, text, _ := strings.Cut(task, " "); isPlanID(id) {
		return id, strings.TrimLeft(text, " :-–—")
	}
	id, text, _ = strings.Cut(task+" ", ": ")
	return strings.TrimSpace(id), strings.TrimSpace(text)
}

func isPlanID(text string) bool {
	_, ok := plan.ParseID(text)
	return ok
}
