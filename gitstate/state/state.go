package state

import (
	"bytes"
	"cmp"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A State is a project as of one commit. Nothing changes it once it is derived.
type State struct {
	Project project.Project
	// Commit is never nil. In a repository with no commits it is an empty Commit.
	Commit   *git.Commit
	Settings project.Settings
	// Tracked is set if the state is kept in commits, not in working files alone.
	Tracked bool
	// Adopted is set if gsd-state has written to the project's STATE.md, in Commit or before.
	Adopted bool

	// File is STATE.md as it is stored. It is empty if that is missing or damaged.
	File *statefile.File
	// Plans count a box as ticked once a SUCCESS trailer names it, even if its file does
	// not show that yet.
	Plans    *plan.Tree
	Progress plan.Progress
	// Log is the whole history, with any rows that the stored files lack.
	Log history.Log

	// Completed are the plans that Commit completed. Unless Request.Made was set, the list may be
	// empty even if there are some.
	Completed []plan.Plan
	// Unnoted names the complete plans that the ledger does not list yet, if git does not track STATE.md. Whoever
	// writes the state adds them to the ledger, so that they get no second row.
	Unnoted []string
	// Notices are warnings and hints for the person at the terminal.
	Notices []notice.Notice

	// anchor is the phase of the latest work, if STATE.md does not show that yet.
	anchor   plan.Number
	activity activity
	files    *Files
}

// ProgressFor returns the progress that a staged or working copy of STATE.md should show. That can differ from
// s.Progress, since the copy may name another milestone or phase than the commit's file.
func (s *State) ProgressFor(file *statefile.File) plan.Progress {
	return s.Plans.Progress(s.hintsOf(file))
}

func (s *State) hintsOf(file *statefile.File) plan.Hints {
	hints := file.Hints()
	hints.Anchor, hints.Spelling = s.anchor, cmp.Or(s.Settings.Spelling, hints.Spelling)
	return hints
}

// Render returns the text of file, a STATE.md without errors, with the state written in. Rows that only this file
// has are kept.
func (s *State) Render(file *statefile.File) ([]byte, error) { return s.checked(s.render(file)) }

// RenderArchive returns a copy of the archive with the rows that it lacks.
func (s *State) RenderArchive(archive []byte) ([]byte, error) {
	return s.checked(s.Log.ArchiveFor(archive))
}

// RenderPlans returns the text of a roadmap or task list with an edit made, such as ticking a box.
func (s *State) RenderPlans(edit plan.Edit, content []byte) ([]byte, error) {
	return s.checked(edit.Apply(content))
}

// checked returns a file's new content, or an error if any read has failed, since the content may then lack rows
// or plans.
func (s *State) checked(content []byte) ([]byte, error) {
	if s.files.err != nil {
		return nil, s.files.err
	}
	return content, nil
}

func (s *State) render(file *statefile.File) []byte {
	update := statefile.State{Progress: s.Progress, Rows: s.Log.TableFor(file.Rows(), s.File.Rows()), Bar: s.Settings.Bar}
	if file != s.File || s.Progress.Hints.Checkout != nil {
		update.Progress = s.ProgressFor(file)
	}
	now := statefile.ActivityOf(update.Progress, update.Rows)
	update.From, update.To = s.activity.change(s.File.Activity(), file.Activity(), now)
	return file.Update(update)
}

// Corrected returns STATE.md with the state written in, for validation to compare with file. A squash or a merge
// reorders commits, which can change the current phase, Status and when rows are archived. So if file would be
// right for another order of the commits, it is returned unchanged.
func (s *State) Corrected(file *statefile.File) []byte {
	rendered := s.render(file)
	if bytes.Equal(rendered, file.Bytes()) || !s.Tracked {
		return rendered
	}
	lenient := *s
	lenient.anchor, lenient.activity = "", activity{}
	lenient.Progress = lenient.ProgressFor(s.File)
	if stored := s.files.Log(s.files.At(s.Commit.ID)); len(s.Log.Beyond(stored)) == 0 && stored.LooksFolded() {
		lenient.Log = stored
	}
	if bytes.Equal(lenient.render(file), file.Bytes()) {
		return file.Bytes()
	}
	return rendered
}

// DiffAt finds what an earlier commit did to the plans. It reads that commit with this state's
// plan format and task lists, whatever settings the commit holds.
func (s *State) DiffAt(id git.ID) (plan.Diff, error) {
	diff, err := s.Plans.Format.Diff(s.files.versionsAt(s.files.At(id), s.Plans.Source.Named))
	return diff, cmp.Or(err, s.files.err)
}
