package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	var copiers []*copier
	var names []string
	for _, name := range ig.wanted {
		if isWithinAny(name, found.replaces) || ospath.Exists(w.Path(name)) {
			continue
		}
		copiers = append(copiers, newCopier(w, ig, name))
		names = append(names, name)
	}
	// This comes first, so that no crash leaves a private file for "git add" to find.
	if err := w.hide(copiesList, names); err != nil {
		return nil, err
	}

	leftOut := slices.Clone(ig.leftOut)
	slices.SortStableFunc(copiers, func(a, b *copier) int { return cmp.Compare(a.size, b.size) })
	var settings []string
	for _, c := range copiers {
		if err := c.copy(budget); err != nil {
			leftOut = append(leftOut, LeftOut{c.name, err.Error()})
			continue
		}
		budget -= c.written
		if isEnvFile(c.name) || path.Base(c.name) == "go.work" {
			settings = append(settings, c.name)
		}
	}
	if err := w.redirectSettings(settings); err != nil {
		return nil, err
	}
	if err := w.adoptOuterGoWork(); err != nil {
		return nil, err
	}
	slices.SortFunc(leftOut, compareLeftOut)
	return leftOut, nil
}

// leaveToSetup notes the folders that a found setup will make. Without one, it
// removes those that it noted before.
func (w *Workspace) leaveToSetup(found Setup) error {
	if len(found.Steps) > 0 {
		// A folder that is there already may be tracked, and so must never be removed.
		fresh := slices.DeleteFunc(slices.Clone(found.replaces), func(name string) bool {
			return ospath.Exists(w.Path(name)) && !isTaggedCache(w.Path(name))
		})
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
		if err := removeCopy(w.Path(name)); err != nil {
			return fmt.Errorf("removing what the setup left: %w", err)
		}
	}
	return os.RemoveAll(w.ownFile(replacedList))
}

// hasLinkOn reports whether a path of the workspace, or a folder above it, is a link.
func (w *Workspace) hasLinkOn(name string) bool {
	return slices.ContainsFunc(upward(name), func(dir string) bool { return dir != "." && isLink(w.Path(dir)) })
}

func isLink(file string) bool {
	_, err := os.Readlink(file)
	return err == nil
}

// redirectSettings points the paths in copied settings at the workspace. It comes
// after all copies, since a path to what the workspace lacks stays as it is.
func (w *Workspace) redirectSettings(names []string) error {
	for _, name := range names {
		file := w.Path(name)
		if isLink(file) || !isRegularFile(file) {
			continue
		}
		old, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		text := w.redirectText(string(old))
		if path.Base(name) == "go.work" {
			text, _ = w.moveGoWork(string(old), filepath.Join(w.Checkout.Top, path.Dir(name)), filepath.Dir(file))
		}
		if text == string(old) {
			continue
		}
		if err := rewriteFile(file, text); err != nil {
			return fmt.Errorf("pointing %s at the workspace: %w", name, err)
		}
	}
	return nil
}

// rewriteFile keeps the mode, even one that forbids writing.
func rewriteFile(file, text string) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if err := os.Remove(file); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), info.Mode())
}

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
	known, err := w.readSet(copiesList, madeList)
	if err != nil {
		return nil, err
	}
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
		if !known.covers(name) || w.hasNewer(name, ready) {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// hasNewer reports whether a file within a path was written after another file.
func (w *Workspace) hasNewer(name string, than fs.FileInfo) (found bool) {
	_ = filepath.WalkDir(w.Path(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // an unreadable folder hides nothing that a check could have read
		}
		if below, _ := ospath.Below(w.Git.Top, file); entry.IsDir() || isNoise(below) {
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

// removeCopy removes a tree in which folders may be read-only.
func removeCopy(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700) // RemoveAll reports what stays in the way
		}
		return nil
	})
	return os.RemoveAll(root)
}
