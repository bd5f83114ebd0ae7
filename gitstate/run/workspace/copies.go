package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// copyBudget is how many bytes a workspace gets where there are no reflinks.
const copyBudget = 2 << 30

var errOverBudget = errors.New("over the 2 GB that are copied in all")

// Copy gives the workspace its copies of the checkout's ignored files, but for
// those that a found setup will replace. It leaves alone what is there already.
//
// If that setup fails, Copy with the zero Setup puts the copies in place of what it left.
func (w *Workspace) Copy(ig *Ignored, found Setup) (leftOut []LeftOut, err error) {
	return w.copyUpTo(copyBudget, ig, found)
}

func (w *Workspace) copyUpTo(budget int64, ig *Ignored, found Setup) ([]LeftOut, error) {
	if err := w.leaveToSetup(found); err != nil {
		return nil, err
	}
	copied, err := w.readSet(copiesList)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(w.absent(ig, ig.wanted, copied), func(name string) bool { return isWithinAny(name, found.installs) })
	// This comes first, so that no crash leaves a private file for "git add" to find.
	if err := w.hide(copiesList, names); err != nil {
		return nil, err
	}

	leftOut := slices.Clone(ig.leftOut)
	var copiers []*copier
	for _, name := range names {
		copiers = append(copiers, newCopier(w, ig, name))
	}
	slices.SortStableFunc(copiers, func(a, b *copier) int { return cmp.Compare(a.size, b.size) })
	for _, c := range copiers {
		if err := c.copy(budget); err != nil {
			leftOut = append(leftOut, LeftOut{c.name, err.Error()})
			continue
		}
		budget -= c.written.Load()
	}
	if err := w.adoptOuterGoWork(); err != nil {
		return nil, err
	}
	slices.SortFunc(leftOut, func(a, b LeftOut) int { return cmp.Compare(a.Path, b.Path) })
	return leftOut, nil
}

// absent returns those of the paths that the workspace has not. It may have a part
// of a folder, such as the plans in it. The rest of that folder is then absent.
func (w *Workspace) absent(ig *Ignored, names []string, copied pathSet) (absent []string) {
	for _, name := range names {
		switch file := w.Path(name); {
		case ig.skips(name):
		case !ospath.Exists(file):
			absent = append(absent, name)
		case ospath.IsDir(file) && !copied[name] && !isTaggedCache(file) && !ospath.Exists(filepath.Join(ig.file(name), ".git")):
			entries, _ := os.ReadDir(ig.file(name)) // it fails if the checkout has a file there
			for _, entry := range entries {
				absent = append(absent, w.absent(ig, []string{path.Join(name, entry.Name())}, copied)...)
			}
		}
	}
	return absent
}

// leaveToSetup notes the folders that a found setup will make. Without one, it
// removes those that it noted before.
func (w *Workspace) leaveToSetup(found Setup) error {
	if len(found.Steps) > 0 {
		// A folder that is there already may be tracked, and so must never be removed.
		fresh := slices.DeleteFunc(slices.Concat(found.installs, found.builds), func(name string) bool { return ospath.Exists(w.Path(name)) })
		return w.addToList(replacedList, fresh)
	}
	replaced, err := w.readList(replacedList)
	if err != nil {
		return err
	}
	for _, name := range replaced {
		if w.hasLinkOn(path.Dir(name)) {
			continue
		}
		if err := deleteTree(w.Path(name)); err != nil {
			return fmt.Errorf("removing what the setup left: %w", err)
		}
	}
	return os.RemoveAll(w.ownFile(replacedList))
}

// hasLinkOn reports whether a path of the workspace, or a folder above it, is a link.
func (w *Workspace) hasLinkOn(name string) bool { return hasLinkOn(w.Git.Top, name) }

// ChangedIgnored returns the ignored files and folders that were made or changed
// since MarkReady, other than caches and what was given to Exclude.
func (w *Workspace) ChangedIgnored() ([]string, error) {
	ready, err := os.Stat(w.ownFile(readyMark))
	if err != nil {
		return nil, fmt.Errorf("finding when the workspace was ready: %w", err)
	}
	files, err := readLooseFilesDeep(w.Git)
	if err != nil {
		return nil, err
	}
	known, err := w.readSet(copiesList, givenList, madeList)
	if err != nil {
		return nil, err
	}
	// Git names a whole folder, of which the workspace may have been given only parts.
	above := withFoldersAbove(slices.AppendSeq(slices.Clone(w.origin.lender.hooks.untracked), maps.Keys(known)))
	given, err := w.readSet(givenList)
	if err != nil {
		return nil, err
	}
	var changed []string
	for _, name := range files.ignored {
		isCache := isNoise(name) || path.Base(name) == ".cache" || isTaggedCache(w.Path(name)) && !isVenv(w.Path(name))
		if isCache || isNeverCopied(name) || isAgentSetting(name) || given.covers(name) {
			continue
		}
		isNew := !known.covers(name) && !above[name]
		if isNew || w.hasNewer(name, ready, given) {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// hasNewer reports whether a file within a path was written after another
// file. It passes over caches, and the paths in except.
func (w *Workspace) hasNewer(name string, than fs.FileInfo, except pathSet) (found bool) {
	_ = filepath.WalkDir(w.Path(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // an unreadable folder hides nothing that a check could have read
		}
		if below, _ := ospath.Below(w.Git.Top, file); entry.IsDir() || isNoise(below) || except.covers(below) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(than.ModTime()) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// MarkReady notes the moment after the copies and the setup.
func (w *Workspace) MarkReady() error { return w.writeOwnFile(readyMark, "ready\n") }
