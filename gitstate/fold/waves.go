package fold

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/markdown"
)

const wavesUpdated = "the waves are updated"

// WaveWork is what new commits say of the tasks of the active wave session.
type WaveWork struct {
	// Patches has the commit's copy of the wave file, if it holds one that
	// changes. Otherwise the working file alone is edited.
	Patches []Patch

	session *wave.Session
	edit    edit
}

// ActiveWaves returns the active session if it has a wave file, or nil.
func ActiveWaves(repo *git.Repo) *wave.Session {
	if session := wave.Active(repo); session != nil && session.Exists() {
		return session
	}
	return nil
}

// WavePath names a session's file from the top of the working tree, if it lies in it.
func WavePath(repo *git.Repo, session *wave.Session) (path string, inTree bool) {
	if path, ok := ospath.Below(repo.Top, session.File()); ok {
		return path, true
	}
	return session.File(), false
}

// WaveProblems converts a wave file's problems. A contradiction is only a warning, since
// the file can still be used.
func WaveProblems(path string, found []wave.Problem) (problems problem.List) {
	for _, p := range found {
		problems = append(problems, problem.Problem{
			Path: path, Line: p.Line, What: markdown.OneLine(p.What), Fix: markdown.OneLine(p.Fix), Warning: p.Kind == wave.Contradiction,
		})
	}
	return problems
}

// waveWork returns the edit that recent commits make to a session's wave file, or nil if
// they name no task.
func (f fold) waveWork(session *wave.Session, work []Work) (*WaveWork, error) {
	if session == nil {
		return nil, nil
	}
	owner := f.projectOf(session, work)
	recent, err := f.view.Recent(owner, f.head)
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
	path, inTree := WavePath(f.view.Git, session)
	waves := &WaveWork{session: session, edit: edit{path, wave.MaxFileSize, func(content []byte) ([]byte, error) {
		advanced, err := wave.Advance(content, events)
		if unusable, ok := errors.AsType[wave.Problems](err); ok {
			err = WaveProblems(path, unusable[:1]).Err()
		}
		return advanced, err
	}}}
	if inTree {
		waves.Patches = tryOnCommit(f.view.Git, f.head, []edit{waves.edit})
	}
	return waves, nil
}

// projectOf returns the project whose plans a session's tasks are, or "". The
// session may be the main working tree's, so only the end of its path counts.
func (f fold) projectOf(session *wave.Session, work []Work) (owner project.Project) {
	candidates := []project.Project{f.view.Projects.Default()}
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

// considerWaves adds the wave file. No fault of that file holds up the state.
func (d *Decision) considerWaves(waves *WaveWork, facts Facts) {
	if waves == nil {
		return
	}
	if err := whyNot(waves.Patches, facts); err != nil {
		d.Remarks = append(d.Remarks, wavesNotUpdated(err))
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

// applyWaves edits a wave file that git does not track. A tracked one is written later
// with the other files, so it only takes that file's lock. If it cannot, it returns the
// decision without the wave file.
func (t *Turn) applyWaves(d Decision) Decision {
	session, e := d.Waves.session, d.Waves.edit
	if len(d.Waves.Patches) == 0 {
		if err := session.Queue().Transform(session.File(), e.limit, e.apply); err != nil {
			t.writer.Notify(wavesNotUpdated(err))
		}
		return d
	}
	lock, err := session.Queue().Acquire()
	if err != nil {
		t.writer.Notify(wavesNotUpdated(err))
		d.Tracked = slices.DeleteFunc(slices.Clone(d.Tracked), func(patch Patch) bool { return patch.Path == e.path })
		d.Summary = slices.DeleteFunc(slices.Clone(d.Summary), func(part string) bool { return part == wavesUpdated })
		return d
	}
	t.releases = append(t.releases, lock.Release)
	return d
}
