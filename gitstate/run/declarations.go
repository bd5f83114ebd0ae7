package run

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
)

// checkLaterTrailer is how an agent says that its step is meant to leave the checks failing.
const checkLaterTrailer = "GSD-Check-Later"

// declarations are what the agents have stated in the trailers of a step's commits.
type declarations struct {
	// hasNewCommits is set if any of the step's commits is from this attempt, not from an earlier one.
	hasNewCommits bool
	// successes are the tasks with a SUCCESS trailer. The step itself is listed by its full id.
	successes []string
	// failure is the last outcome that an agent declared for the step, if it is a failure, and failedAt is the
	// commit that declares it. failure.Time is zero if that commit is from an earlier attempt.
	failure  history.Attempt
	failedAt git.ID
	// notes are this attempt's questions, and question is the text of the one about the step.
	notes    []history.Note
	question string
	// checkLater is the agent's reason for leaving the checks failing.
	checkLater string
	remarks    history.Remarks
}

// readDeclarations reads the trailers of w's commits. prior says which of the commits earlier attempts made.
func readDeclarations(step schedule.Step, w work, prior []git.ID) (d declarations) {
	for _, commit := range w.commits {
		isNew := !slices.Contains(prior, commit.ID)
		if isNew && !d.hasNewCommits {
			d.hasNewCommits = true
			d.failure, d.failedAt = history.Attempt{}, "" // an earlier attempt's failure counts only until an agent does more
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
	d.remarks = history.RemarksIn(messagesOf(w.commits)...)
	return d
}

func (d *declarations) readOutcomes(step schedule.Step, commit *git.Commit, isNew bool) {
	for _, declared := range history.ParseTrailers(commit.Message) {
		task, why := declared.Task()
		isOwn := namesStep(task, step)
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

func (d *declarations) readNotes(step schedule.Step, commit *git.Commit) {
	for _, note := range history.NotesIn(commit.Message) {
		d.notes = append(d.notes, note)
		if note.Kind == history.Question && note.IsAbout(step.ID) {
			d.question = note.Reason()
		}
	}
}

// isRecord reports whether a commit looks like one made by "gsd-state record" or "ask", which change no file.
func isRecord(commit *git.Commit) bool {
	return strings.HasPrefix(commit.Message, history.RecordSubject) && history.HasTrailers(commit.Message)
}
