package state

import (
	"cmp"
	"errors"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
)

// Files reads one project's files as commits hold them. After a failure to read, its
// answers are empty, and its View returns the error.
type Files struct {
	git     History
	memory  func() Memory
	project project.Project
	err     error
	// isSecondary is set if the repository's task lists belong to another project.
	isSecondary bool
	// settings has the parsed settings by the id of their file. For the commit tip,
	// tipSettings are used instead, since they may not be committed yet.
	settings    map[git.ID]project.Settings
	tip         git.ID
	tipSettings *project.Settings

	states   recent[*statefile.File]
	archives recent[*history.Archive]
	last     readPlans
}

// Files starts reading a project's files.
func (v View) Files(p project.Project) *Files {
	files := v.files(p)
	v.watch(files)
	return files
}

func (r Sources) files(p project.Project) *Files {
	return &Files{git: r.History, memory: r.Memory, project: p, isSecondary: p != r.Worktree.Default(), settings: map[git.ID]project.Settings{}}
}

func (f *Files) fail(err error) { f.err = cmp.Or(f.err, err) }

// recent remembers what was parsed from the last few objects. A walk needs only
// a commit's neighbours again, and must not hold every version of a file.
type recent[T any] map[git.ID]T

const maxRecent = 8

func (m *recent[T]) get(id git.ID, parse func() T) T {
	value, ok := (*m)[id]
	if !ok {
		if *m == nil || len(*m) == maxRecent {
			*m = recent[T]{}
		}
		value = parse()
		(*m)[id] = value
	}
	return value
}

// A Snapshot is the project in one commit.
type Snapshot struct {
	*git.Commit
	// Dir is the project's tree, and empty if the commit has none.
	Dir            git.ID
	State, Archive git.Entry
}

// At returns the project in a commit. The empty ID gives an empty Snapshot.
func (f *Files) At(id git.ID) Snapshot {
	if id == "" {
		return Snapshot{Commit: &git.Commit{}}
	}
	commit, err := f.git.Commit(id)
	if err != nil {
		f.fail(err)
		return f.At("")
	}
	s := Snapshot{Commit: commit}
	if dir := f.lookup(commit.Tree, string(f.project)); dir.IsDir() {
		s.Dir = dir.ID
		s.State = f.lookup(dir.ID, statefile.Name)
		s.Archive = f.lookup(dir.ID, history.ArchiveFile)
	}
	return s
}

// FirstParent returns the Snapshot before, which is empty at a root commit.
func (f *Files) FirstParent(s Snapshot) Snapshot {
	if len(s.Parents) == 0 {
		return f.At("")
	}
	return f.At(s.Parents[0])
}

func (f *Files) lookup(tree git.ID, path string) git.Entry {
	entry, err := f.git.Lookup(tree, path)
	f.fail(err)
	return entry
}

// StateFile returns a commit's STATE.md. One that is missing, damaged or too
// large is empty, since nothing in it can be trusted.
func (f *Files) StateFile(s Snapshot) *statefile.File {
	return f.states.get(s.State.ID, func() *statefile.File { return soundOrEmpty(f.stateBytes(s)) })
}

func soundOrEmpty(content []byte) *statefile.File {
	if file := statefile.Parse(content); len(file.Errors()) == 0 {
		return file
	}
	return statefile.Parse(nil)
}

func (f *Files) stateBytes(s Snapshot) []byte {
	content, err := project.Blob(f.git, f.project.State(), s.State, project.MaxState)
	if !errors.Is(err, git.ErrTooLarge) {
		f.fail(err)
	}
	return content
}

// IsAdopted reports whether a commit's STATE.md has the regions of gsd-state.
func (f *Files) IsAdopted(s Snapshot) bool {
	_, parsed := f.states[s.State.ID]
	return (parsed || statefile.MayHaveRegions(f.stateBytes(s))) && f.StateFile(s).Adopted()
}

// Archive returns the archive of a commit or of the index, without reading it yet.
func (f *Files) Archive(entry git.Entry) *history.Archive {
	if !entry.IsRegular() {
		return &history.Archive{}
	}
	return f.archives.get(entry.ID, func() *history.Archive {
		return history.NewArchive(string(entry.ID), func() []byte {
			content, err := project.Blob(f.git, f.project.Archive(), entry, project.MaxArchive)
			f.fail(err)
			return content
		}, f.memo)
	})
}

func (f *Files) memo(key string, compute func() string) string {
	value, _ := plan.Memo(f.memory().Cache, key, func() (string, error) {
		value := compute()
		return value, f.err
	})
	return value
}

// Log returns the history as a commit's files hold it.
func (f *Files) Log(s Snapshot) history.Log {
	return history.Stored(f.StateFile(s).Rows(), f.Archive(s.Archive))
}

// settingsAt gives a past commit with invalid settings the defaults, so that it
// cannot block the present.
func (f *Files) settingsAt(s Snapshot) project.Settings {
	if s.ID == f.tip && f.tipSettings != nil {
		return *f.tipSettings
	}
	file := f.lookup(s.Tree, project.SettingsFile).ID
	settings, known := f.settings[file]
	if !known {
		settings, _ = project.SettingsAt(f.git, s.Commit)
		f.settings[file] = settings
	}
	return settings
}
