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

// Files reads one project's files as commits hold them. Its methods return no error: a file that
// cannot be read counts as empty, and Repo.View returns the error afterwards.
type Files struct {
	repo    Repo
	project project.Project
	err     error
	// isSecondary is set for every project but the repository's first. Task lists outside a planning directory
	// belong to the first alone.
	isSecondary bool
	// settings caches parsed .gsd-state.yml files by blob id. The commit whose id is in tip uses tipSettings
	// instead, which may come from the working tree.
	settings    map[git.ID]project.Settings
	tip         git.ID
	tipSettings *project.Settings

	states   smallCache[*statefile.File]
	archives smallCache[*history.Archive]
	// lastPlans are the plans that were read last, from the commit lastPlansAt.
	lastPlans   *plan.Tree
	lastPlansAt Snapshot
}

// Files returns a reader of a project's files in any commit.
func (v View) Files(p project.Project) *Files {
	files := v.files(p)
	v.watch(files)
	return files
}

func (r Repo) files(p project.Project) *Files {
	return &Files{repo: r, project: p, isSecondary: p != r.Projects.Default(), settings: map[git.ID]project.Settings{}}
}

func (f *Files) fail(err error) { f.err = cmp.Or(f.err, err) }

// A smallCache remembers what was parsed from the last few git objects. A walk needs only a
// commit's neighbours again, and must not keep every version of a file in memory.
type smallCache[T any] map[git.ID]T

const maxCached = 8

func (m *smallCache[T]) get(id git.ID, parse func() T) T {
	value, ok := (*m)[id]
	if !ok {
		if *m == nil || len(*m) == maxCached {
			*m = smallCache[T]{}
		}
		value = parse()
		(*m)[id] = value
	}
	return value
}

// A Snapshot is a commit, with the git objects of a project's directory, STATE.md and archive in it.
type Snapshot struct {
	*git.Commit
	// Dir is the id of the project directory's git tree, or empty if the commit has no such directory.
	Dir            git.ID
	State, Archive git.Entry
}

// At looks up the project's directory, STATE.md and archive in a commit. The empty ID gives an empty Snapshot.
func (f *Files) At(id git.ID) Snapshot {
	if id == "" {
		return Snapshot{Commit: &git.Commit{}}
	}
	commit, err := f.repo.Git.Commit(id)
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

// FirstParent looks up the project's files in the first parent of s. For a root commit it returns an empty
// Snapshot.
func (f *Files) FirstParent(s Snapshot) Snapshot {
	if len(s.Parents) == 0 {
		return f.At("")
	}
	return f.At(s.Parents[0])
}

func (f *Files) lookup(tree git.ID, path string) git.Entry {
	entry, err := f.repo.Git.Lookup(tree, path)
	f.fail(err)
	return entry
}

// StateFile returns a commit's STATE.md. A file that is missing, damaged or too large is returned
// as an empty file, since nothing in it can be trusted.
func (f *Files) StateFile(s Snapshot) *statefile.File {
	return f.states.get(s.State.ID, func() *statefile.File { return validOrEmpty(f.stateBytes(s)) })
}

func validOrEmpty(content []byte) *statefile.File {
	if file := statefile.Parse(content); len(file.Errors()) == 0 {
		return file
	}
	return statefile.Parse(nil)
}

func (f *Files) stateBytes(s Snapshot) []byte {
	content, err := project.Blob(f.repo.Git, f.project.State(), s.State, project.MaxState)
	if !errors.Is(err, git.ErrTooLarge) {
		f.fail(err)
	}
	return content
}

// IsAdopted reports whether gsd-state has written to a commit's STATE.md.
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
			content, err := project.Blob(f.repo.Git, f.project.Archive(), entry, project.MaxArchive)
			f.fail(err)
			return content
		}, f.memo)
	})
}

// memo keeps an archive's highest row number and latest time in the clone's cache file, and calls measure if they
// are not there.
func (f *Files) memo(key string, measure func() history.Reach) history.Reach {
	// Returning f.err keeps the result of a failed read out of the cache. Repo.View reports that error later.
	reach, _ := plan.Memo(f.repo.cache.load().values, key, func() (history.Reach, error) {
		reach := measure()
		return reach, f.err
	})
	return reach
}

// Log returns the history as a commit's files hold it.
func (f *Files) Log(s Snapshot) history.Log {
	return history.Stored(f.StateFile(s).Rows(), f.Archive(s.Archive))
}

// settingsAt returns a commit's settings. A past commit with invalid settings gets the defaults,
// so that an old mistake cannot stop today's commits.
func (f *Files) settingsAt(s Snapshot) project.Settings {
	if s.ID == f.tip && f.tipSettings != nil {
		return *f.tipSettings
	}
	file := f.lookup(s.Tree, project.SettingsFile).ID
	settings, known := f.settings[file]
	if !known {
		var err error
		if settings, err = project.SettingsAt(f.repo.Git, s.Commit); err != nil {
			settings = project.DefaultSettings()
		}
		f.settings[file] = settings
	}
	return settings
}
