package gitstate

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// A Repaired is a working file that Repair changed.
type Repaired struct {
	Path string
	// Backup is the file that has the old bytes, if there were any.
	Backup string
}

// Repair mends what validation refuses in the working files, and brings them
// up to HEAD. It deletes no prose, and takes missing rows from git.
func (r *Repo) Repair() (repaired []Repaired, err error) {
	err = r.eachLocked(func(v *view) error {
		updates, err := v.repairs()
		if err != nil {
			return err
		}
		var done []Repaired
		for _, u := range updates {
			file := Repaired{Path: u.path}
			if len(u.old) > 0 {
				file.Backup = filepath.Join(r.git.PrivateDir(), "backups", time.Now().UTC().Format("20060102-150405.000000-")+path.Base(u.path))
				if err := r.lock.Write(file.Backup, u.old); err != nil {
					return err
				}
			}
			done = append(done, file)
		}
		if err := r.writeAll(updates); err != nil {
			return err
		}
		repaired = append(repaired, done...)
		return nil
	})
	return repaired, err
}

func (v *view) repairs() ([]update, error) {
	state := update{path: v.project.state(), old: v.working(v.project.state(), maxState)}
	archive := update{path: v.project.archive(), old: v.working(v.project.archive(), maxArchive)}
	file, rows := statefile.Mend(state.old)
	if file.IsBlank() {
		if file = v.lastSound(); file.IsBlank() {
			file = statefile.Parse([]byte(starterState))
		}
		rows = file.Rows()
	}
	mended := archive.old
	if len(statefile.ArchiveErrors(mended)) > 0 {
		mended = statefile.MendArchive(mended)
	}
	// The working files are taken as one more commit, which did nothing.
	own := history.Stored(rows, history.NewArchive("mended", func() []byte { return mended }, nil))
	repaired := *v.truth
	repaired.log = v.log.Advance(history.Commit{Own: own, Time: v.Time}, v.settings.window)
	v.truth = &repaired
	state.new, archive.new = v.write(file, nil), v.log.ArchiveFor(mended)

	if problems := problemsIn(state.path, statefile.Parse(state.new).Errors()); len(problems) > 0 {
		return nil, fmt.Errorf("cannot mend this by rule, so nothing was changed; correct it by hand:\n%w", problems.Err())
	}
	return slices.DeleteFunc([]update{archive, state}, func(u update) bool { return bytes.Equal(u.old, u.new) }), v.err
}

// lastSound returns the newest STATE.md without errors that git has.
func (v *view) lastSound() *statefile.File {
	index, err := v.git.Staged(statefile.Name)
	v.fail(err)
	for _, entry := range index {
		if entry.Name == v.project.state() && !entry.Unmerged {
			if file := v.file(snapshot{state: entry.Entry}); !file.IsBlank() {
				return file
			}
		}
	}
	s := v.snapshot
	for i := 0; i < maxWalk && s.dir != "" && v.file(s).IsBlank(); i++ {
		s = v.firstParent(s)
	}
	return v.file(s)
}
