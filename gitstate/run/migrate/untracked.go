package migrate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// restorePlans undoes the attempt's changes to plans that git does not track, unless its work
// has landed. The commit m.Plans has the earlier plans, and its body lists their files and folders.
func (m migration) restorePlans() error {
	r := m.checkout
	if m.Plans == "" || m.Stage == opening || m.hasLanded() {
		return nil
	}
	if r.resolve(m.Plans+"^{tree}") == "" {
		m.say("git has pruned the copy of the untracked plans, so they stay as the attempt left them; see whether it marked the step as done")
		return nil
	}
	body, err := r.Run("log", "--max-count=1", "--no-show-signature", "--format=%b", m.Plans)
	if err != nil {
		return err
	}
	aside := filepath.Join(m.home, "kept", m.ID+".plans")
	for place := range strings.Lines(strings.TrimSpace(body)) {
		if err := m.restorePlace(strings.TrimSuffix(place, "\n"), aside); err != nil {
			return err
		}
	}
	if ospath.Exists(aside) {
		m.say("git does not track the plans, so the attempt's changes to them are set aside in %s", aside)
	}
	return nil
}

func (m migration) restorePlace(place, aside string) error {
	r := m.checkout
	listed, err := r.Run("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", m.Plans, "--", place)
	if err != nil {
		return err
	}
	tracked, err := r.Run("--literal-pathspecs", "ls-files", "-z", "--", place)
	if err != nil {
		return err
	}
	onDisk, err := planFiles(r.Top, place)
	if err != nil {
		return err
	}
	saved := git.Records(listed)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved, onDisk)))) {
		if slices.Contains(git.Records(tracked), name) {
			continue // the user has since added the file to git
		}
		if err := m.restorePlan(name, slices.Contains(saved, name), filepath.Join(aside, name)); err != nil {
			return err
		}
	}
	return nil
}

// planFiles lists the files at or below the path place that the old run would have saved as untracked plans.
func planFiles(top, place string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(top), place, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && info.Size() <= textfile.MaxSize && !strings.HasSuffix(name, ".lock") {
			names = append(names, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return names, nil
	}
	return names, err
}

func (m migration) restorePlan(name string, wasSaved bool, aside string) error {
	var before bytes.Buffer
	if wasSaved {
		if _, err := m.checkout.Call(git.Call{Stdout: &before}, "cat-file", "blob", m.Plans+":"+name); err != nil {
			return err
		}
	}
	file := m.checkout.path(name)
	now, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replaceFile(file, before.Bytes(), 0o666)
	case err != nil:
		return err
	case wasSaved && bytes.Equal(now, before.Bytes()):
		return nil
	case m.isWrittenAfterKill(file):
		m.say("%s has changed since the run was killed, and stays as it is; see whether the attempt marked its step as done there", name)
		return nil
	}
	if err := setAside(aside, now); err != nil {
		return err
	}
	if !wasSaved {
		return os.Remove(file)
	}
	return replaceFile(file, before.Bytes(), 0o666)
}

// restoreIgnored compares the user's ignored files with the copies that the old run made before the attempt. It
// restores deleted files. A changed file stays, and its old version goes to the folder "kept".
func (m migration) restoreIgnored() error {
	copies, aside := filepath.Join(m.home, "spares"), filepath.Join(m.home, "kept", m.ID)
	if m.Stage == opening || !ospath.Exists(copies) {
		return nil
	}
	var restored, changed []string
	err := fs.WalkDir(os.DirFS(copies), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		original, err := os.ReadFile(filepath.Join(copies, name))
		if err != nil {
			return err
		}
		file := m.checkout.path(name)
		if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
			restored = append(restored, name)
			return replaceFile(file, original, info.Mode().Perm())
		}
		if now, err := os.ReadFile(file); err == nil && bytes.Equal(now, original) {
			return nil
		}
		changed = append(changed, name)
		return setAside(filepath.Join(aside, name), original)
	})
	if len(restored) > 0 {
		m.say("these ignored files were deleted, and are back: %s", notice.Abridge(restored, notice.Few))
	}
	if len(changed) > 0 {
		m.say("git has no copy of %s, which changed; your earlier version is in %s", notice.Abridge(changed, notice.Few), aside)
	}
	return err
}

// setAside saves content in a file that only the user can read, adding "~" to the name while that is taken.
func setAside(file string, content []byte) error {
	for ospath.Exists(file) {
		if there, err := os.ReadFile(file); err == nil && bytes.Equal(there, content) {
			return nil
		}
		file += "~"
	}
	return replaceFile(file, content, 0o600)
}

// replaceFile writes a file atomically. An existing file keeps its permissions; a new one gets perm.
func replaceFile(file string, content []byte, perm fs.FileMode) error {
	if info, err := os.Stat(file); err == nil {
		perm = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	draft := file + ".gsd-state.lock"
	_ = os.Remove(draft) // a killed upgrade may have left this temporary file
	if err := os.WriteFile(draft, content, perm); err != nil {
		return err
	}
	return os.Rename(draft, file)
}
