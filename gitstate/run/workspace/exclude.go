package workspace

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// What a workspace knows of its copies is in these files of its git directory.
// The lists hold paths from the top, each ended by a NUL byte.
const (
	copiesList   = "copies"   // what Copy brought
	givenList    = "given"    // what was given to Exclude
	madeList     = "made"     // what the setup made
	replacedList = "replaced" // the folders that were left to a found setup
	readyMark    = "ready"
	stagedCopy   = "staged"
)

func (w *Workspace) ownFile(name string) string { return filepath.Join(w.GitDir(), "gsd-files", name) }

func (w *Workspace) writeOwnFile(name, text string) error {
	return writeText(w.ownFile(name), text, 0o600)
}

func (w *Workspace) readList(list string) ([]string, error) {
	text, err := os.ReadFile(w.ownFile(list))
	return git.Records(string(text)), unlessVanished(err)
}

func (w *Workspace) readSet(lists ...string) (pathSet, error) {
	var all []string
	for _, list := range lists {
		names, err := w.readList(list)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	return newPathSet(all), nil
}

func (w *Workspace) addToList(list string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return appendText(w.ownFile(list), strings.Join(names, "\x00")+"\x00")
}

// hide puts paths on a list, and has git ignore them whatever .gitignore leaves out.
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

// addToExcludeFile has git ignore just these paths. A pattern cannot hold a line break.
func addToExcludeFile(gitDir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")
	var patterns strings.Builder
	for _, name := range names {
		patterns.WriteString("\n/" + literal.Replace(name)) // the user's own may lack a last line break
	}
	return appendText(filepath.Join(gitDir, "info", "exclude"), patterns.String()+"\n")
}

// Exclude hides files or folders from "git add", and marks them as private copies.
// Of a folder that has tracked files too, it takes only the others that it has now.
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
		name := path.Clean(queue[0])
		switch {
		case name == ".git":
		case !holdsTracked[name]:
			untracked = append(untracked, name)
		case !ospath.IsLink(w.Path(name)):
			entries, _ := os.ReadDir(w.Path(name)) // it fails for a tracked file
			for _, entry := range entries {
				queue = append(queue, path.Join(name, entry.Name()))
			}
		}
	}
	return w.hide(givenList, untracked)
}

// ExcludeNewFiles hides from "git add" what a setup has made. It takes all
// untracked files for that, so it is for a workspace in which no agent has worked.
func (w *Workspace) ExcludeNewFiles() error {
	files, err := readLooseFiles(w.Git, true)
	if err != nil {
		return err
	}
	known, err := w.readSet(copiesList, givenList, madeList)
	if err != nil {
		return err
	}
	// Files are named one by one, so that work beside them stays in sight. Only
	// a folder of packages goes whole, since nobody works in there.
	made, seen := files.ignored, pathSet{".": true}
	for _, name := range files.untracked {
		made = append(made, name)
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if holdsPackages(w.Path(dir)) {
				made = append(made, dir)
			}
		}
	}
	return w.hide(madeList, slices.DeleteFunc(outermost(made), known.covers))
}

// Copied returns a test for whether a path is a private copy, or is within one.
func (w *Workspace) Copied() (func(path string) bool, error) {
	copies, err := w.readSet(copiesList, givenList)
	if err != nil {
		return nil, fmt.Errorf("reading the list of the workspace's private files: %w", err)
	}
	return copies.covers, nil
}
