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

// TakeBackSubject starts the subject of a commit that reopens a completed plan because its check failed. Runs no
// longer make such commits, but old histories have them.
const TakeBackSubject = "chore: take back the completion of "

// CatchUpSubject is the subject of a commit by `gsd-state catch-up`, which brings STATE.md and the archive up to
// date with all earlier commits.
const CatchUpSubject = "chore: catch up the state"

// The trailers that record outcomes. Their names are matched in any letter case.
const (
	OutcomeTrailer    = "GSD-Outcome"
	TaskTrailer       = "GSD-Task"
	BoundaryTrailer   = "GSD-Phase-Complete"
	WorkstreamTrailer = "GSD-Workstream"
	AttemptTrailer    = "GSD-Attempt"

	trailerPrefix = "GSD-"
	// maxPhase is the most characters kept of a GSD-Phase-Complete value, which becomes a heading in the archive.
	maxPhase = 40
)

// Trailers is the GSD- trailers of a commit's message, grouped by the outcome that they record, oldest first.
type Trailers []Declaration

// A Declaration is the trailers that together record one outcome, such as a GSD-Outcome and its
// GSD-Task. It has at most one trailer of each name.
type Declaration struct {
	// Outcome is empty if GSD-Outcome is missing or has an unknown value. For an unknown value, Invalid is the
	// error.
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
	// written is the outcome and task as the message gives them, before a short id such as "T1" is expanded to
	// "TODO/T1".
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

// declarations groups one commit's trailers by outcome, such as a GSD-Outcome with its GSD-Task: first within each
// paragraph, then across paragraphs. Each GSD-Attempt is a group of its own, and those come first.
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

// merged combines neighbouring groups of trailers into one wherever belongs(later, earlier) is true.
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

// completes reports whether two groups of trailers fill each other's gaps, as when one has only GSD-Outcome and
// the other only GSD-Task.
func (d Declaration) completes(earlier Declaration) bool {
	overlap := d.hasOutcome() && earlier.hasOutcome() ||
		d.TaskID != "" && earlier.TaskID != "" ||
		d.Workstream != "" && earlier.Workstream != ""
	return !overlap
}

// corrects reports whether d replaces an earlier outcome in the same message, as it does unless the two name
// different tasks or workstreams. "git commit --amend --trailer" adds a new outcome and leaves the old in place.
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

// separators are the characters accepted after a trailer's name. Git writes the first character of its setting
// trailer.separators, and a commit must read the same in a clone without that setting. Commas, full stops, quotes
// and brackets are left out, since they occur in prose.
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

// declaration parses a trailer that helps to record an outcome, such as GSD-Task. For any other, ok is false.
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

// TakesBack reports whether the trailers record a failure in a commit that reopens a completed plan.
func (d Declaration) TakesBack() bool {
	return d.Outcome.Failed() && strings.HasPrefix(d.subject, TakeBackSubject)
}

// writtenKey returns the outcome and task in a form that is equal for any trailers that give the same row.
func (d Declaration) writtenKey() rowKey {
	id, text := d.Task()
	// Ignore text from the commit's subject, since the row for a plan shows the plan's title instead.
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

// TasksWorkedOn returns the ids of the tasks that a commit's message is about. In a squash, it skips the commits
// that only record an outcome, a question or an answer.
func TasksWorkedOn(message string) []string {
	return slices.DeleteFunc(declaredOrImplied(message), func(d Declaration) bool {
		return d.Squashed && strings.HasPrefix(d.subject, RecordSubject)
	}).taskIDs()
}

// declaredOrImplied returns the trailers that record a message's own outcomes. If there are none, it returns a
// stand-in whose task comes from the subject.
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
