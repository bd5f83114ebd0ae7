package fold

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

const wavesUpdated = "the waves are updated"

// WaveWork is an edit of remediation-wave-state.json, the file that tracks tasks that run in batches ("waves").
// The edit records what new commits say of those tasks.
type WaveWork struct {
	// Patches has the change to the committed remediation-wave-state.json. If it is empty, only the working file
	// is edited.
	Patches []Patch

	session *wave.Session
	edit    edit
}

// ActiveWaves returns the directory of the remediation-wave-state.json in use, or nil if there is no such file.
func ActiveWaves(repo *git.Repo) *wave.Session {
	if session := wave.Active(repo); session != nil && session.Exists() {
		return session
	}
	return nil
}

// WavePath returns the path of a session's remediation-wave-state.json: relative to the top of the working tree if
// it is inside, and else absolute.
func WavePath(repo *git.Repo, session *wave.Session) (path string, inTree bool) {
	if path, ok := ospath.Below(repo.Top, session.File()); ok {
		return path, true
	}
	return session.File(), false
}

// WaveProblems returns the problems of a remediation-wave-state.json as `gsd-state validate` shows them. Values
// that contradict each other give only a warning, since the file can still be used.
func WaveProblems(path string, found []wave.Problem) (problems problem.List) {
	for _, p := range found {
		problems = append(problems, problem.Problem{
			Path: path, Line: p.Line, What: markdown.OneLine(p.What), Fix: markdown.OneLine(p.Fix), Warning: p.Kind == wave.Contradiction,
		})
	}
	return problems
}

// waveWork returns the edit that records recent commits' outcomes in remediation-wave-state.json, or nil if those
// commits name no task.
func (f *fold) waveWork(v state.View, session *wave.Session, work []Work) (*WaveWork, error) {
	if session == nil {
		return nil, nil
	}
	owner := projectOf(session, v.Projects.Default(), work)
	recent, err := v.Recent(owner, f.head)
	if err != nil {
		return nil, err
	}
	var events []wave.Event
	for _, e := range recent {
		events = append(events, waveEvents(e, e.Commit != f.head.ID || f.made.Rebased)...)
	}
	for _, w := range work {
		if w.State.Project == owner && !w.State.Tracked {
			events = append(events, waveEvents(state.Event{Time: f.head.Time, Completed: w.State.Completed}, false)...)
		}
	}
	if len(events) == 0 {
		return nil, nil
	}
	path, inTree := WavePath(v.Git, session)
	waves := &WaveWork{session: session, edit: edit{path, wave.MaxFileSize, func(content []byte) ([]byte, error) {
		advanced, err := wave.Advance(content, events)
		if unusable, ok := errors.AsType[wave.Problems](err); ok {
			err = WaveProblems(path, unusable[:1]).Err()
		}
		return advanced, err
	}}}
	if inTree {
		waves.Patches = refuseFiltered(v.Git, patchCommit(v.Git, f.head, []edit{waves.edit}))
	}
	return waves, nil
}

// projectOf returns the project whose plans a remediation-wave-state.json tracks, or "". The file may lie in
// another worktree, so a project matches if the file's planning directory ends in the project's path.
func projectOf(session *wave.Session, defaultProject project.Project, work []Work) (owner project.Project) {
	candidates := []project.Project{defaultProject}
	for _, w := range work {
		candidates = append(candidates, w.State.Project)
	}
	for _, p := range candidates {
		if strings.HasSuffix(filepath.ToSlash(session.Planning()), "/"+string(p)) && len(p) > len(owner) {
			owner = p
		}
	}
	return owner
}

// waveEvents turns one commit's trailers and completed plans into updates for remediation-wave-state.json. late is
// set unless the commit has only just been made.
func waveEvents(e state.Event, late bool) (events []wave.Event) {
	for _, d := range e.Trailers {
		if d.Invalid == nil && (d.TaskID != "" || d.Outcome != "") {
			id, text := d.Task()
			events = append(events, wave.Event{Task: id, Outcome: string(d.Outcome), Text: text, Time: e.Time, Late: late})
		}
	}
	for _, p := range e.Completed {
		events = append(events, wave.Event{Task: p.ID.String(), Outcome: string(history.Success), Time: e.Time, Late: late})
	}
	return events
}

// addWaves adds the update of remediation-wave-state.json to the decision. A fault in that file gives only a
// warning, so that STATE.md is still updated.
func (d *Decision) addWaves(waves *WaveWork) {
	if waves == nil {
		return
	}
	if err := firstError(waves.Patches); err != nil {
		d.Notices = append(d.Notices, wavesNotUpdated(err))
		return
	}
	d.Waves = waves
	if len(waves.Patches) > 0 {
		d.Tracked = append(d.Tracked, waves.Patches...)
		d.Summary = append(d.Summary, wavesUpdated)
	}
}

func wavesNotUpdated(why error) notice.Notice {
	return notice.Warn("the waves were not updated: " + why.Error())
}

// applyWaves writes remediation-wave-state.json now if git does not track it. A tracked one is only locked here,
// to be written with STATE.md; if locking fails, its patch is dropped from the returned decision.
func (t *Turn) applyWaves(d Decision) Decision {
	if len(d.Waves.Patches) == 0 {
		t.writeUntrackedWaves(d.Waves)
		return d
	}
	lock, err := d.Waves.session.Queue().Acquire()
	if err != nil {
		t.Notify(wavesNotUpdated(err))
		d.Tracked = seq.Filter(d.Tracked, func(patch Patch) bool { return patch.Path != d.Waves.edit.path })
		d.Summary = seq.Filter(d.Summary, func(part string) bool { return part != wavesUpdated })
		return d
	}
	t.releases = append(t.releases, lock.Release)
	return d
}

func (w *Writer) writeUntrackedWaves(waves *WaveWork) {
	if err := waves.session.Queue().Transform(waves.session.File(), waves.edit.limit, waves.edit.apply); err != nil {
		w.Notify(wavesNotUpdated(err))
	}
}
