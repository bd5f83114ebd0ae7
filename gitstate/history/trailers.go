package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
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

// A Declaration is the trailers that together record one outcome, such as a GSD-Outcome and its
// GSD-Task. It has at most one trailer of each name.
type Declaration struct {
	// Outcome is empty if there is no GSD-Outcome, or if its value is unknown. Invalid then says
	// why.
	Outcome Outcome
	Invalid error
	// TaskID and TaskText are those of "GSD-Task: id: text".
	TaskID, TaskText string
	// Boundary is the phase in GSD-Phase-Complete, and Workstream the project in GSD-Workstream.
	Boundary   string
	Workstream string
	// Squashed is set if the trailers come from a commit that was squashed into this one. If the
	// files have a row for that commit, the row has that commit's date.
	Squashed bool
	// Earlier is set for a GSD-Attempt trailer, which records an earlier try and not this
	// commit's work.
	Earlier bool

	// subject and date are those of the commit that wrote the trailers, which may be a squashed
	// one. For a GSD-Attempt, date is the attempt's time. A zero date means the date of the
	// commit that is being read.
	subject string
	date    time.Time
	// written is the outcome and task as the message spells them, before InFull changes the id.
	written rowKey
}

// HasTrailers reports whether a line after a message's subject starts with "GSD-".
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

// ParseTrailers reads a commit's message. Git looks for trailers only in the last paragraph, but
// agents often put GSD- trailers in a paragraph of their own, so here any paragraph counts.
func ParseTrailers(message string) Trailers {
	if !HasTrailers(message) {
		return nil
	}
	var all Trailers
	for _, m := range partsOf(message) {
		all = append(all, m.declarations()...)
	}
	return all
}

// declarations groups a part's trailers. Trailers in the same paragraph are grouped first, and
// then what is left over across paragraphs. Each GSD-Attempt is a declaration of its own, and
// those come first.
func (m part) declarations() Trailers {
	var attempts, own Trailers
	for _, paragraph := range m.paragraphs {
		for _, d := range paragraph {
			if d.Earlier && d.Outcome != "" {
				attempts = append(attempts, d)
			}
		}
		own = append(own, paragraph.withoutAttempts().merged(Declaration.completes).merged(Declaration.corrects)...)
	}
	slices.SortStableFunc(attempts, func(a, b Declaration) int { return a.date.Compare(b.date) })
	list := slices.Concat(attempts, own.merged(Declaration.completes))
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
		d.written = d.writtenKey()
	}
	return list
}

func (t Trailers) withoutAttempts() Trailers {
	return slices.DeleteFunc(slices.Clone(t), func(d Declaration) bool { return d.Earlier })
}

// merged merges each declaration into the one before it, wherever the two belong together.
func (t Trailers) merged(belongs func(d, earlier Declaration) bool) (list Trailers) {
	for _, d := range t {
		if last := len(list) - 1; last >= 0 && belongs(d, list[last]) {
			list[last] = d.over(list[last])
		} else {
			list = append(list, d)
		}
	}
	return list
}

func (d Declaration) hasOutcome() bool { return d.Outcome != "" || d.Invalid != nil }

// completes reports whether two declarations have no trailer in common, as when one has only
// the outcome and the other only the task.
func (d Declaration) completes(earlier Declaration) bool {
	overlap := d.hasOutcome() && earlier.hasOutcome() ||
		d.TaskID != "" && earlier.TaskID != "" ||
		d.Workstream != "" && earlier.Workstream != ""
	return !overlap
}

// corrects reports whether a declaration replaces an earlier one, which it does unless it names
// another task. "git commit --amend --trailer" adds the new outcome and leaves the old in place.
func (d Declaration) corrects(earlier Declaration) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(plan.TaskKey(d.TaskID), plan.TaskKey(earlier.TaskID)) && agree(d.Workstream, earlier.Workstream)
}

// over returns d, with any trailer that d lacks taken from an earlier declaration.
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

// separators are the signs that may follow a trailer's name. Git writes the first sign of the
// setting trailer.separators, and a commit must read the same in a clone without that setting.
// Commas, full stops, quotes and brackets are left out, since they occur in prose.
const separators = ":=#%$@&|~^+>;!?*/"

// cutTrailer splits a line such as "Name: value" or "Name= value". For a line without a
// separator it returns the zero Trailer.
func cutTrailer(line string) Trailer {
	i := strings.IndexAny(line, separators)
	if i < 0 {
		return Trailer{}
	}
	return Trailer{strings.Trim(line[:i], blanks), strings.TrimSpace(line[i+1:])}
}

// is reports whether a trailer has a name, in any letter case. Comparing the lengths keeps out
// letters such as the Kelvin sign, which Unicode takes for a K.
func (t Trailer) is(name string) bool {
	return len(t.Name) == len(name) && strings.EqualFold(t.Name, name)
}

// declaration reads a trailer, and reports whether it is one that a Declaration has a field for.
func (t Trailer) declaration() (d Declaration, ok bool) {
	switch {
	case t.is(OutcomeTrailer):
		d.Outcome, d.Invalid = ParseOutcome(markdown.OneLine(t.Value))
	case t.is(TaskTrailer):
		d.TaskID, d.TaskText = SplitTask(t.Value)
	case t.is(BoundaryTrailer):
		d.Boundary = markdown.Shorten(markdown.OneLine(t.Value), maxPhase)
	case t.is(WorkstreamTrailer):
		d.Workstream = markdown.OneLine(t.Value)
	case t.is(AttemptTrailer):
		d = parseAttempt(t.Value)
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

// writtenKey is the same for two declarations that give the same row.
func (d Declaration) writtenKey() rowKey {
	id, text := d.Task()
	// A plan's row has the plan's title, and not the text of the commit's subject.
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
	if scope, text, ok := cutScope(d.subject); ok {
		return scope, text
	}
	return cmp.Or(d.subject, "(no subject)"), ""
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
	if trailers := ParseTrailers(message).withoutAttempts(); len(trailers) > 0 {
		return trailers
	}
	subject, _, _ := strings.Cut(message, "\n")
	return Trailers{{subject: markdown.OneLine(strings.TrimPrefix(subject, bullet))}}
}

func (t Trailers) taskIDs() []string {
	return seq.Distinct(seq.Map(t, func(d Declaration) string {
		id, _ := d.Task()
		return id
	}))
}

// cutScope splits a subject such as "feat(02-01): text" into "02-01" and "text".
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
