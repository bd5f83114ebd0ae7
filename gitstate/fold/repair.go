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
	// Backup is the path of a copy of the old content, or "" if the file was empty or missing.
	Backup string
}

// Repair mends a project's STATE.md and archive in the working tree, and writes the state as of head into them.
func (t *Turn) Repair(p project.Project, head *git.Commit) (repaired []Repaired, err error) {
	if err := t.Take(p.State()); err != nil {
		return nil, err
	}
	updates, err := state.Query(t.Repo, func(v state.View) ([]Update, error) { return repairs(v, p, head) })
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		file := Repaired{Path: u.Path}
		if len(u.Old) > 0 {
			file.Backup = filepath.Join(BackupDir(t.Git), time.Now().UTC().Format("20060102-150405.000000-")+path.Base(u.Path))
			if err := t.lock.Write(file.Backup, u.Old); err != nil {
				return nil, err
			}
		}
		repaired = append(repaired, file)
	}
	if err := t.Write(updates...); err != nil {
		return nil, err
	}
	return repaired, nil
}

// repairs returns the updates that mend a project's working STATE.md and archive.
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
		valid, err := lastValid(v, p, s.Commit)
		if err != nil {
			return nil, err
		}
		file, rows = statefile.Mend(valid)
	}
	mended := archive.Old
	if len(statefile.ArchiveErrors(mended)) > 0 {
		mended = statefile.MendArchive(mended)
	}

	// Keep rows that only the working files have, by treating those files as one more commit on top of head.
	own := history.Stored(rows, history.NewArchive("mended", func() []byte { return mended }, nil))
	joined := *s
	joined.Log = s.Log.Advance(history.Commit{InFiles: own, Time: s.Commit.Time}, s.Settings.Window)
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

// lastValid returns the newest STATE.md without errors that the index or a commit has. If
// there is none, it returns the text that `gsd-state init` starts with.
func lastValid(v state.View, p project.Project, head *git.Commit) ([]byte, error) {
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

// BackupDir returns the folder that keeps files as they were before a repair.
func BackupDir(repo *git.Repo) string { return filepath.Join(repo.PrivateDir(), "backups") }
