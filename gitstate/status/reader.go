package status

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A Reader turns states into the Status and Briefing that users and agents see.
type Reader struct {
	state.Repo
	// Disk is the working tree in which to look for blockers and paused sessions' notes. In a run it is the
	// agent's clone.
	Disk project.Disk
	// WorkUntil is the newest commit to search for earlier work on the next plan. If it is empty, the state's
	// commit is used.
	WorkUntil git.ID
	// Notify is called with a warning whenever something optional, such as the agents' claims, cannot be read.
	Notify func(notice.Notice)
}

func (r Reader) warn(err error) {
	if err != nil {
		r.Notify(notice.Warn(err.Error()))
	}
}

// Status returns a project's progress and next step, for display. It leaves empty the fields that depend on the
// working tree, such as the uncommitted plans.
func (r Reader) Status(s *state.State) Status {
	p := s.Progress
	inProject := func(phase plan.Phase) Phase { return phaseOf(s.Project, phase) }
	status := Status{
		Project: string(s.Project), Commit: string(s.Commit.ID), Lists: p.OfLists, Adopted: s.Adopted,
		Plans: report.Counts{Completed: p.Completed, Written: p.Written, Total: p.Total}, Percent: p.Percent(),
		Phase: inProject(p.Current), Phases: seq.Map(p.Phases, inProject), OutOfScope: seq.Map(s.Plans.OutOfScope(p), inProject),
		Uncommitted: []string{}, LeftBehind: plan.IDs(p.LeftBehind), Claims: []board.Item{}, Doubts: report.DoubtsOf(s.Project, p),
		Questions: r.WholeNotes(s, s.AwaitedNotes().Unanswered()),
	}
	r.SetNext(&status, s, p.Next)
	return status
}

// Uncommitted returns the plans that are complete in the working tree, but not in the state's
// commit.
func (r Reader) Uncommitted(s *state.State) []string {
	onDisk := plan.Source{Planning: r.Disk.FS(string(s.Project)), Root: r.Disk.FS(".")}
	return plan.IDs(s.Plans.CompleteOnlyIn(onDisk))
}

// Claims returns the items of shared work that agents have claimed and not finished.
func (r Reader) Claims() []board.Item {
	claims, err := board.Claims(r.Git)
	r.warn(err)
	return append([]board.Item{}, claims...)
}

// SetNext stores next in status as the step to do next, with that step's failures, questions and answers.
func (r Reader) SetNext(status *Status, s *state.State, next plan.Step) {
	notes := s.AwaitedNotes().About(next.TaskID())
	if len(notes.Unanswered()) > 0 {
		next.NeedsPerson, next.Reason = true, "A question awaits `gsd-state answer "+shell.Word(next.TaskID())+" -m TEXT`."
	}
	status.Notes = r.WholeNotes(s, notes)
	status.Next = Next{
		Action: string(next.Action), Plan: next.Plan.ID.String(), Command: next.Command, Description: next.Description, Read: next.Read,
		Reason: next.Reason, Place: placeOf(s.Project, next.Place), DoneStatus: next.Plan.DoneStatus, NeedsPerson: next.NeedsPerson,
		Failures: RowsOf(history.Failures(s.Log.Table(), next.TaskID())),
	}
}

func phaseOf(in project.Project, p plan.Phase) Phase {
	return Phase{
		ID: string(p.Number), Name: p.Name, Plans: report.Counts{Completed: p.Completed(), Written: p.Written(), Total: p.Written() + p.Listed},
		Path: placeOf(in, plan.Place{Path: p.Path}).Path, State: string(p.State), Reason: p.Reason, Cause: placeOf(in, p.Cause),
	}
}

func placeOf(in project.Project, place plan.Place) Place {
	if place.Path == "" {
		return Place{}
	}
	return Place{in.File(place.Path), place.Line}
}

// RowsOf returns rows of the history in the form that JSON shows.
func RowsOf(rows []history.Row) []Row {
	return seq.Map(rows, func(row history.Row) Row { return Row{row.N, row.Time, string(row.Outcome), row.Task} })
}

// WholeNotes returns questions and answers with their full texts, which are in their
// commits' messages. Where a commit is missing, as in a shallow clone, the note keeps the
// shortened text of its row.
func (r Reader) WholeNotes(s *state.State, notes history.Notes) []report.Note {
	if len(notes) == 0 {
		return []report.Note{}
	}
	// The search starts a day before the oldest note, since clocks differ.
	oldest := slices.MinFunc(notes, func(a, b history.Note) int { return a.Time.Compare(b.Time) })
	commits, err := r.Git.Mentioning(s.Commit.ID, oldest.Time.Add(-24*time.Hour), history.NoteSubject, history.RejectSubject)
	r.warn(err)
	var whole history.Notes
	for _, commit := range commits {
		for _, n := range history.NotesIn(commit.Message) {
			n.Time = commit.Time
			whole = append(whole, n)
		}
	}
	return seq.Map(notes.InFull(whole), func(n history.Note) report.Note {
		p, _ := s.Plans.Find(n.Task)
		return report.Note{Kind: string(n.Kind), Task: n.Task, Title: p.Title, Text: n.Text, Time: n.Time}
	})
}
