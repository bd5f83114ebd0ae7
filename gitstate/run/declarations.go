package run

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// checkLaterTrailer is how an agent says that its step is meant to leave the checks red.
const checkLaterTrailer = "GSD-Check-Later"

// declarations are what the messages of a step's commits say.
type declarations struct {
	// isNew is set if this attempt has made any of them.
	isNew bool
	// successes are the tasks that they call complete. The step goes by its full id.
	successes []string
	// failure is the agent's last outcome for the step, if that is one, and
	// failedAt its commit. Its time is zero if an earlier attempt recorded it.
	failure  history.Attempt
	failedAt git.ID
	// notes are this attempt's questions, and question is the one about the step.
	notes    []history.Note
	question string
	// checkLater is the agent's reason for red checks.
	checkLater string
	remarks    history.Remarks
}

// readDeclarations takes the commits that the step had before the attempt as prior.
func readDeclarations(step Step, w work, prior []git.ID) (d declarations) {
	for _, commit := range w.commits {
		isNew := !slices.Contains(prior, commit.ID)
		if isNew && !d.isNew {
			d.isNew, d.failure, d.failedAt = true, history.Attempt{}, "" // an earlier failure stands only until an agent does more
		}
		d.readOutcomes(step, commit, isNew)
		if isNew {
			d.readNotes(step, commit)
		}
		for _, trailer := range history.SplitMessage(commit.Message).Trailers {
			if strings.EqualFold(trailer.Name, checkLaterTrailer) {
				d.checkLater = trailer.Value
			}
		}
	}
	d.remarks = history.RemarksIn(seq.Map(w.commits, func(commit *git.Commit) string { return commit.Message })...)
	return d
}

func (d *declarations) readOutcomes(step Step, commit *git.Commit, isNew bool) {
	for _, declared := range history.ParseTrailers(commit.Message) {
		task, why := declared.Task()
		isOwn := step.isCalled(task)
		if isOwn {
			task = step.ID
		}
		if declared.Outcome == history.Success && !slices.Contains(d.successes, task) {
			d.successes = append(d.successes, task)
		}
		switch {
		case isOwn && declared.Outcome == history.Success:
			d.failure, d.failedAt = history.Attempt{}, ""
		case isOwn && declared.Outcome.Failed():
			d.failure, d.failedAt = history.Attempt{Outcome: declared.Outcome, Why: why}, commit.ID
			if isNew {
				d.failure.Time = commit.Time
			}
		}
	}
}

func (d *declarations) readNotes(step Step, commit *git.Commit) {
	for _, note := range history.NotesIn(commit.Message) {
		d.notes = append(d.notes, note)
		if note.Kind == history.Question && note.IsAbout(step.ID) {
			d.question = note.Reason()
		}
	}
}

// isRecord reports whether a commit is one of "gsd-state record" or "ask", which change no file.
func isRecord(commit *git.Commit) bool {
	return strings.HasPrefix(commit.Message, history.RecordSubject)
}
