package fold

import (
	"fmt"
	"path"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/seq"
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
	updates, err := state.Query(r, func(v state.View) ([]Update, error) { return repairs(v, p, head) })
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

func repairs(v state.View, p project.Project, head *git.Commit) ([]Update, error) {
	s, err := v.State(v.AtHead(p, head))
	if err != nil {
		return nil, err
	}
	stateFile, archive := Update{Path: p.State()}, Update{Path: p.Archive()}
	if stateFile.Old, err = v.Projects.Disk.Read(stateFile.Path, project.MaxState); err != nil {
		return nil, err
	}
	if archive.Old, err = v.Projects.Disk.Read(archive.Path, project.MaxArchive); err != nil {
		return nil, err
	}
	file, rows := statefile.Mend(stateFile.Old)
	if file.IsBlank() {
		sound, err := lastSound(v, p, s.Commit)
		if err != nil {
			return nil, err
		}
		file, rows = statefile.Mend(sound)
	}
	mended := archive.Old
	if len(statefile.ArchiveErrors(mended)) > 0 {
		mended = statefile.MendArchive(mended)
	}

	// The rows of the working files join the history as those of one more commit would.
	own := history.Stored(rows, history.NewArchive("mended", func() []byte { return mended }, nil))
	joined := *s
	joined.Log = s.Log.Advance(history.Commit{Own: own, Time: s.Commit.Time}, s.Settings.Window)
	if stateFile.New, err = joined.Render(file); err != nil {
		return nil, err
	}
	if archive.New, err = joined.RenderArchive(mended); err != nil {
		return nil, err
	}
	if err := problem.In(stateFile.Path, statefile.Parse(stateFile.New).Errors()).Err(); err != nil {
		return nil, fmt.Errorf("cannot mend this by rule, so nothing was changed; correct it by hand:\n%w", err)
	}
	return seq.Filter([]Update{archive, stateFile}, Update.changes), nil
}

// lastSound returns the newest STATE.md without errors that git has, or else a
// starter.
func lastSound(v state.View, p project.Project, head *git.Commit) ([]byte, error) {
	index, err := v.Git.Staged(statefile.Name)
	if err != nil {
		return nil, err
	}
	files := v.Files(p)
	if entry := project.StagedAt(index, p.State()); !entry.Unmerged {
		if file := files.StateFile(state.Snapshot{State: entry.Entry}); !file.IsBlank() {
			return file.Bytes(), nil
		}
	}
	s := files.At(head.ID)
	for walked := 0; walked < state.MaxWalk && s.Dir != ""; walked++ {
		if file := files.StateFile(s); !file.IsBlank() {
			return file.Bytes(), nil
		}
		s = files.FirstParent(s)
	}
	return []byte(starterState), nil
}
