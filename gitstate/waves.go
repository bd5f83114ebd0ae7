package gitstate

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

// A waveFold is the part of a fold that moves the active session's tasks.
type waveFold struct {
	session *wave.Session
	// project is the one whose plans the tasks are, if they are plans.
	project project
	events  []wave.Event
	// folded is set if the commit's copy of the file changes.
	folded bool
}

// activeWaves returns the active session if it has a wave file, or nil.
func (r *Repo) activeWaves() *wave.Session {
	if session := wave.Active(r.git); session != nil && session.Exists() {
		return session
	}
	return nil
}

// wavePath names a session's file from the top of the working tree, if it lies in it.
func (r *Repo) wavePath(session *wave.Session) (path string, inTree bool) {
	if path, err := filepath.Rel(r.git.Top, session.File()); err == nil && filepath.IsLocal(path) {
		return filepath.ToSlash(path), true
	}
	return session.File(), false
}

// considerWaves finds what the new commits say of the tasks, and what the
// commit's copy of the wave file lacks. No fault of that file holds up the state.
func (f *fold) considerWaves(projects []project) error {
	w := &f.waves
	if w.session == nil {
		return nil
	}
	// The session may be the main working tree's, so only the path's end counts.
	planning := filepath.ToSlash(w.session.Planning())
	for _, p := range append(slices.Clone(projects), project(f.PlanningDirs()[0])) {
		if strings.HasSuffix(planning, "/"+string(p)) && len(p) > len(w.project) {
			w.project = p
		}
	}
	c := f.chronicle(cmp.Or(w.project, planningDir))
	for _, s := range c.withMerged(c.unsettled(c.at(f.head.ID))) {
		w.hear(c, s, s.ID != f.head.ID || f.made.Rebased)
	}
	return c.err
}

func (w *waveFold) hear(c *chronicle, s snapshot, late bool) {
	trailers := history.ParseTrailers(s.Message)
	if w.project != "" {
		trailers = c.trailersOf(s)
	}
	for _, d := range trailers {
		if d.Invalid == nil && (d.TaskID != "" || d.Outcome != "") {
			id, text := d.Task()
			w.events = append(w.events, wave.Event{Task: id, Outcome: string(d.Outcome), Text: text, Time: s.Time, Late: late})
		}
	}
	// What a merge completes, its branch's commits have told.
	if parent := c.firstParent(s); w.project != "" && len(s.Parents) == 1 && s.dir != "" && s.dir != parent.dir {
		change, err := plan.Compare(c.plans(parent), c.plans(s), parent.dir == "")
		c.fail(err)
		w.complete(change.Completed, s, late)
	}
}

func (w *waveFold) complete(plans []plan.Plan, s snapshot, late bool) {
	for _, p := range plans {
		w.events = append(w.events, wave.Event{Task: p.ID.String(), Outcome: string(history.Success), Time: s.Time, Late: late})
	}
}

// moveWaves takes the wave file's turn, and adds the file to the changes if the
// commit holds it. Otherwise it updates the working file alone.
func (f *fold) moveWaves() (release func()) {
	w, release := &f.waves, func() {}
	if len(w.events) == 0 {
		return release
	}
	path, inTree := f.wavePath(w.session)
	advance := func(content []byte) ([]byte, error) {
		advanced, err := wave.Advance(content, w.events)
		if unusable, ok := errors.AsType[wave.Problems](err); ok {
			err = waveProblems(path, unusable[:1]).Err()
		}
		return advanced, err
	}
	var changes []*change
	var err error
	if inTree {
		changes, err = f.changesTo(f.head, []edit{{path, wave.MaxFileSize, advance}})
	}
	if err == nil && len(changes) == 0 {
		err = w.session.Queue().Transform(w.session.File(), wave.MaxFileSize, advance)
	} else if err == nil {
		var lock *lockedfile.Lock
		if lock, err = w.session.Queue().Acquire(); err == nil {
			release, w.folded, f.changes = lock.Release, true, append(f.changes, changes...)
		}
	}
	if err != nil {
		f.notify("warning: the waves were not updated: " + err.Error())
	}
	return release
}

// summary says in a few words what the fold brings up to date.
func (f *fold) summary() string {
	if !f.waves.folded {
		return summary(f.changed)
	}
	return strings.TrimPrefix(summary(f.changed)+"; the waves are updated", "; ")
}

// ProjectDir returns the directory of the plans that a command is about.
func (r *Repo) ProjectDir() (string, error) {
	head, err := r.commitAt("")
	if err != nil {
		return "", err
	}
	p, err := r.current(head)
	return r.git.Path(string(p)), err
}
