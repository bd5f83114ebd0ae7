package fold

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// A Repaired is a working file that Repair changed.
type Repaired struct {
	Path string
	// Backup is the file that has the old bytes, if there were any.
	Backup string
}

// Repair mends a project's working files, and brings them up to head.
func (t *Turn) Repair(r state.Repo, p project.Project, head *git.Commit) (repaired []Repaired, err error) {
	if err := t.Take(p.State()); err != nil {
		return nil, err
	}
	s, err := r.State(r.AtHead(p, head))
	if err != nil {
		return nil, err
	}
	updates, err := repairs(r, *s)
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		file := Repaired{Path: u.Path}
		if len(u.Old) > 0 {
			file.Backup = filepath.Join(r.Git.PrivateDir(), "backups", time.Now().UTC().Format("20060102-150405.000000-")+path.Base(u.Path))
			if err := t.writer.lock.Write(file.Backup, u.Old); err != nil {
				return nil, err
			}
		}
		repaired = append(repaired, file)
	}
	if _, err := t.Apply(Decision{Working: updates}); err != nil {
		return nil, err
	}
	return repaired, nil
}

func repairs(r state.Repo, s state.State) ([]Update, error) {
	state, archive := Update{Path: s.Project.State()}, Update{Path: s.Project.Archive()}
	var stateErr, archiveErr error
	state.Old, stateErr = r.Projects.Disk.Read(state.Path, project.MaxState)
	archive.Old, archiveErr = r.Projects.Disk.Read(archive.Path, project.MaxArchive)
	if err := errors.Join(stateErr, archiveErr); err != nil {
		return nil, err
	}
	file, rows := statefile.Mend(state.Old)
	if file.IsBlank() {
		sound, err := lastSound(r, s.Project, s.Commit)
		if err != nil {
			return nil, err
		}
		file, rows = statefile.Mend(sound)
	}
	mended := archive.Old
	if len(statefile.ArchiveErrors(mended)) > 0 {
		mended = statefile.MendArchive(mended)
	}
	// The working files are taken as one more commit, which did nothing.
	own := history.Stored(rows, history.NewArchive("mended", func() []byte { return mended }, nil))
	s.Log = s.Log.Advance(history.Commit{Own: own, Time: s.Commit.Time}, s.Settings.Window)
	state.New, archive.New = s.Render(file), s.Log.ArchiveFor(mended)

	if err := problem.In(state.Path, statefile.Parse(state.New).Errors()).Err(); err != nil {
		return nil, fmt.Errorf("cannot mend this by rule, so nothing was changed; correct it by hand:\n%w", err)
	}
	return slices.DeleteFunc([]Update{archive, state}, func(u Update) bool { return !u.changes() }), s.Err()
}

// lastSound returns the newest STATE.md without errors that git has, or else a
// starter.
func lastSound(r state.Repo, p project.Project, head *git.Commit) ([]byte, error) {
	index, err := r.Git.Staged(statefile.Name)
	if err != nil {
		return nil, err
	}
	files := r.Files(p)
	if entry := project.StagedAt(index, p.State()); !entry.Unmerged {
		if file := files.StateFile(state.Snapshot{State: entry.Entry}); !file.IsBlank() {
			return file.Bytes(), files.Err()
		}
	}
	for i, s := 0, files.At(head.ID); i < state.MaxWalk && s.Dir != ""; i, s = i+1, files.FirstParent(s) {
		if file := files.StateFile(s); !file.IsBlank() {
			return file.Bytes(), files.Err()
		}
	}
	return []byte(starterState), files.Err()
}
