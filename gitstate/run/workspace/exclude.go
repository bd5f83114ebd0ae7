package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// These files, in a workspace's git directory, list paths in its working tree, each ended by a NUL byte.
const (
	copiedList      = "copies"   // what Copy has copied
	excludedList    = "given"    // what was passed to Exclude
	madeBySetupList = "made"     // what the setup has made
	leftToSetupList = "replaced" // the folders, such as node_modules, that are installed and not copied
)

// readyFile, in a workspace's git directory, has as its modification time when MarkReady was called.
const readyFile = "ready"

func (w *Workspace) readLists(lists ...string) (names []string, err error) {
	for _, list := range lists {
		text, err := os.ReadFile(w.privateFile(list))
		if ignoreMissing(err) != nil {
			return nil, fmt.Errorf("reading the list of the workspace's private files: %w", err)
		}
		names = append(names, git.Records(string(text))...)
	}
	return names, nil
}

func (w *Workspace) addToList(list string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return appendText(w.privateFile(list), strings.Join(names, "\x00")+"\x00")
}

// hide makes git ignore some paths through info/exclude, and records them in one of the list files, such as copiedList.
func (w *Workspace) hide(list string, names []string) error {
	if err := w.addToList(list, names); err != nil {
		return fmt.Errorf("noting the workspace's private files: %w", err)
	}
	byRepository := map[string][]string{}
	for _, name := range names {
		top := w.repositoryOf(name)
		byRepository[top] = append(byRepository[top], strings.TrimPrefix(name, top+"/"))
	}
	for top, names := range byRepository {
		if err := addToExcludeFile(gitDirOf(w.Path(top)), names); err != nil {
			return fmt.Errorf("hiding the workspace's private files from git: %w", err)
		}
	}
	return nil
}

// repositoryOf returns the submodule that holds a path, or ".".
func (w *Workspace) repositoryOf(name string) string {
	for _, dir := range upward(path.Dir(name)) {
		if dir != "." && ospath.Exists(w.Path(dir+"/.git")) && !w.hasLinkOn(dir) {
			return dir
		}
	}
	return "."
}

// addToExcludeFile makes git ignore exactly these paths. A pattern cannot hold a
// line break, so the wildcard "?" stands for one.
func addToExcludeFile(gitDir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	// Start with a line break, in case the file, which is a copy of the user's, does not end with one.
	return appendText(filepath.Join(gitDir, "info", "exclude"), "\n/"+strings.Join(seq.Map(names, literal.Replace), "\n/")+"\n")
}

// Exclude hides files or folders from "git add", and records them as private: no commit may contain them. In a
// folder that also has tracked files, it takes only the untracked entries that exist now.
func (w *Workspace) Exclude(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	out, err := w.Git.Run("ls-files", "-z")
	if err != nil {
		return fmt.Errorf("listing the workspace's files: %w", err)
	}
	holdsTracked := withFoldersAbove(git.Records(out))

	var untracked []string
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		switch name := path.Clean(queue[0]); {
		case name == ".git":
		case !holdsTracked[name]:
			untracked = append(untracked, name)
		case !ospath.IsLink(w.Path(name)):
			queue = append(queue, childrenOf(w.Git.Top, name)...)
		}
	}
	return w.hide(excludedList, untracked)
}

// ExcludeNewFiles hides from "git add" what a setup has made. It assumes that the setup
// made all untracked files, so call it before any agent has worked in the workspace.
func (w *Workspace) ExcludeNewFiles() error {
	files, err := readStatus(w.Git, "--ignored=matching")
	if err != nil {
		return err
	}
	known, err := w.readLists(copiedList, excludedList, madeBySetupList)
	if err != nil {
		return err
	}
	// Files are hidden one by one, so that git still sees an agent's new files in the same
	// folder. Only a folder of packages is hidden whole, since nobody works in there.
	made := slices.Concat(files.ignored, files.untracked)
	for dir := range withFoldersAbove(seq.Map(files.untracked, path.Dir)) {
		if dir != "." && holdsPackages(w.Path(dir)) {
			made = append(made, dir)
		}
	}
	return w.hide(madeBySetupList, slices.DeleteFunc(outermost(made), newPathSet(known).covers))
}

// Copied returns a function that tells whether a path is, or lies in, a copy of the user's untracked files.
func (w *Workspace) Copied() (func(path string) bool, error) {
	copies, err := w.readLists(copiedList, excludedList)
	return newPathSet(slices.Concat(copies, w.origin.user.hooks.untracked)).covers, err
}

// MarkReady notes that the copies and the setup are done, so that later changes are an agent's.
func (w *Workspace) MarkReady() error { return w.writePrivateFile(readyFile, "ready\n") }

// ChangedIgnored returns the ignored files and folders that were made or changed
// since MarkReady, other than caches and what was passed to Exclude.
func (w *Workspace) ChangedIgnored() ([]string, error) {
	ready, err := os.Stat(w.privateFile(readyFile))
	if err != nil {
		return nil, fmt.Errorf("finding when the workspace was ready: %w", err)
	}
	files, err := readStatusWithIgnored(w.Git)
	if err != nil {
		return nil, err
	}
	known, err := w.readLists(copiedList, excludedList, madeBySetupList)
	if err != nil {
		return nil, err
	}
	excluded, err := w.readLists(excludedList)
	if err != nil {
		return nil, err
	}
	isKnown, isExcluded := newPathSet(known).covers, newPathSet(excluded).covers
	// Git lists an ignored folder as one entry. The agent did not make a folder that holds a copied or installed file.
	holdsKnown := withFoldersAbove(slices.Concat(known, w.origin.user.hooks.untracked))
	return seq.Filter(files.ignored, func(name string) bool {
		isCache := isJunk(name) || path.Base(name) == ".cache" || isTaggedCache(w.Path(name)) && !isVenv(w.Path(name))
		if isCache || isNeverCopied(name) || isAgentSetting(name) || isExcluded(name) {
			return false
		}
		isNew := !isKnown(name) && !holdsKnown[name]
		return isNew || w.hasFileNewerThan(ready.ModTime(), name, isExcluded)
	}), nil
}

// hasFileNewerThan reports whether a file at or below name changed after t, other than caches and excluded ones.
func (w *Workspace) hasFileNewerThan(t time.Time, name string, isExcluded func(string) bool) (found bool) {
	_ = filepath.WalkDir(w.Path(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // skip an unreadable folder, which a check could not have read either
		}
		if below := relativePath(w.Git.Top, file); entry.IsDir() || isJunk(below) || isExcluded(below) {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(t) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
