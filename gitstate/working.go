package gitstate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// workingUpdates applies edits to the working files alone, and returns those
// that bite. It reports the problems of all files at once.
func (r *Repo) workingUpdates(edits []edit) ([]update, error) {
	var updates []update
	var problems []error
	for _, e := range edits {
		u := update{path: e.path}
		var err error
		if u.old, err = lockedfile.Read(r.git.Path(e.path), e.limit); err == nil {
			u.new, err = e.apply(u.old)
		}
		if err != nil {
			problems = append(problems, err)
		} else if u.changes() {
			updates = append(updates, u)
		}
	}
	return updates, errors.Join(problems...)
}

// writeAll writes working files, all or none.
func (r *Repo) writeAll(updates []update) error {
	for i, u := range updates {
		if err := r.lock.Write(r.git.Path(u.path), u.new); err != nil {
			r.unwrite(updates[:i])
			return err
		}
	}
	return nil
}

// unwrite puts working files back. If it fails they are merely ahead of HEAD.
func (r *Repo) unwrite(updates []update) {
	for _, u := range slices.Backward(updates) {
		if u.old == nil {
			_ = r.lock.Delete(r.git.Path(u.path))
		} else {
			_ = r.lock.Write(r.git.Path(u.path), u.old)
		}
	}
}

// checkUntouched looks once more at working files, since editors take no lock
// and git may have kept us waiting.
func (r *Repo) checkUntouched(updates []update) error {
	for _, u := range updates {
		if now, err := lockedfile.Read(r.git.Path(u.path), maxArchive); err != nil || !bytes.Equal(now, u.old) {
			return cmp.Or(err, fmt.Errorf("%s has just changed", u.path))
		}
	}
	return nil
}

// holdGSDLocks keeps gsd-tools from writing any STATE.md among these files.
func (r *Repo) holdGSDLocks(files []string) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, undo := range releases {
			undo()
		}
	}
	for _, file := range files {
		if path.Base(file) != statefile.Name {
			continue
		}
		undo, err := r.queue(hookPatience).HoldPIDFile(r.git.Path(file) + lockedfile.PIDSuffix)
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, undo)
	}
	return release, nil
}
