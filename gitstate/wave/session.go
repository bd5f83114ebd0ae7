package wave

import (
	"cmp"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// FileName is the base name of the wave file, the JSON file that has the status of every wave and task.
	FileName = "remediation-wave-state.json"
	// DirKey is the git config key that names the directory which wave commands use by default.
	DirKey = "gsd-state.waveDir"
	// MaxFileSize is the most bytes that a wave file may have.
	MaxFileSize = 64 << 20

	stateDir     = "qa-outputs"
	dispatchName = "remediation-dispatch.md"
)

// A Reason tells a program why a request was refused.
type Reason string

// The reasons why a wave command is refused.
const (
	NoSession    Reason = "no_session"
	NotFound     Reason = "not_found"
	IllegalStep  Reason = "illegal_step"
	Waiting      Reason = "waiting"
	Running      Reason = "running"
	InvalidInput Reason = "invalid_input"
)

// A Refusal is the error for a wave command that is not allowed, and so changed nothing.
type Refusal struct {
	Reason        Reason
	Message, Hint string
}

func (r *Refusal) Error() string {
	return markdown.OneLine(r.Message) + "\nhint: " + markdown.OneLine(r.Hint)
}

// A Session is one body of work in waves: a directory with a wave file in its qa-outputs. The file need not exist
// yet.
type Session struct {
	// Dir is the directory's absolute path.
	Dir string
	// Queue returns the lock for the wave file.
	Queue func() lockedfile.Queue
}

// At returns the session in a directory.
func At(dir string) *Session {
	resolved, err := confine.Named(dir)
	if err != nil {
		resolved, _ = filepath.Abs(dir) // the path has an untrusted symbolic link: leave it unresolved, so that every access fails
	}
	s := &Session{Dir: resolved}
	s.Queue = sync.OnceValue(func() lockedfile.Queue { return git.FileQueue(s.File()) })
	return s
}

// Active returns the session whose directory is in git config as gsd-state.waveDir, or nil. A relative path starts
// at the top of the working tree. If there is no wave file there, a linked worktree uses the main worktree's, and
// an agent's clone in a run uses that of the user's checkout.
func Active(repo *git.Repo) *Session {
	dir := repo.CloneConfig(DirKey)
	if dir == "" {
		return nil
	}
	if filepath.IsAbs(dir) {
		return At(dir)
	}
	s := At(repo.Path(dir))
	if users := repo.UsersClone(); users != repo && !s.Exists() {
		if shared := Active(users); shared != nil && shared.Exists() {
			return shared
		}
	}
	if repo.IsLinked() && !s.Exists() {
		if shared := At(filepath.Join(cmp.Or(repo.MainWorktree(), repo.Top), dir)); shared.Exists() {
			return shared
		}
	}
	return s
}

// Find returns the session in dir. If dir is empty, it returns the session in the working directory, or else the
// one that git config names.
func Find(dir string) (*Session, error) {
	if dir != "" {
		return At(dir), nil
	}
	if here := At("."); ospath.Exists(here.File()) || ospath.Exists(here.usualDispatch()) {
		return here, nil
	}
	if repo, err := git.Open("."); err == nil {
		defer repo.Close()
		if s := Active(repo); s != nil {
			return s, nil
		}
	}
	return nil, &Refusal{
		Reason: NoSession, Message: "no session directory is active",
		Hint: "run `gsd-state wave init`, pass --dir SESSION_DIR, or set " + DirKey + " in git config",
	}
}

// Activate stores s.Dir in git config, as the default for wave commands, and reports whether that was a change.
// Outside a repository it does nothing.
func (s *Session) Activate() (bool, error) {
	repo, err := git.Open(s.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer repo.Close()
	if active := Active(repo); active != nil && active.Dir == s.Dir {
		return false, nil
	}
	return repo.SetConfig(DirKey, repo.Prefix)
}

// File returns the absolute path of the session's wave file.
func (s *Session) File() string { return filepath.Join(s.Dir, stateDir, FileName) }

// Exists reports whether the session has a wave file. A file outside the working tree does not
// count if a tracked symbolic link leads to it.
func (s *Session) Exists() bool {
	file, err := confine.Named(s.File())
	if err != nil {
		return false
	}
	return ospath.Exists(file)
}

// Planning returns the planning directory from which the tasks were read. It returns "" if they come from a
// dispatch file, or the wave file cannot be read.
func (s *Session) Planning() string {
	st, err := s.load()
	if err != nil {
		return ""
	}
	return s.sourceOf(st).Planning
}

// usualDispatch returns the path of the Markdown file from which tasks are read by default.
func (s *Session) usualDispatch() string { return filepath.Join(s.Dir, stateDir, dispatchName) }

// transform edits the wave file's bytes under its lock.
func (s *Session) transform(edit func(lock *lockedfile.Lock, old []byte) ([]byte, error)) error {
	file, err := confine.Named(s.File())
	if err != nil {
		return err
	}
	return s.Queue().With(func(lock *lockedfile.Lock) error {
		return lock.Transform(file, MaxFileSize, func(old []byte) ([]byte, error) { return edit(lock, old) })
	})
}

// load reads the wave file without waiting for a writer.
func (s *Session) load() (*state, error) {
	content, err := readFile(s.File(), MaxFileSize)
	if err != nil {
		return nil, err
	}
	return s.parse(content)
}

// parse reads the bytes of the session's wave file, which are nil if there is no such file.
func (s *Session) parse(content []byte) (*state, error) {
	if content == nil {
		const hint = "run `gsd-state wave init` to begin, or `gsd-state wave recover` if the file was lost"
		return nil, &Refusal{NoSession, "there is no " + displayPath(s.File()), hint}
	}
	return read(shortPath(s.File()), content)
}

// change edits the wave file under its lock. The Result is about the task that edit returns.
func (s *Session) change(edit func(st *state, now time.Time) (*task, error)) (Result, error) {
	var st *state
	var changed *task
	err := s.transform(func(_ *lockedfile.Lock, old []byte) (_ []byte, err error) {
		if st, err = s.parse(old); err != nil {
			return nil, err
		}
		now := time.Now()
		if changed, err = edit(st, now); err != nil {
			return nil, err
		}
		return s.save(st, now), nil
	})
	if err != nil {
		return Result{}, err
	}
	return st.result(changed), nil
}

// save returns the wave file's new bytes. It first sets "environment_healthy" there: whether the dispatch file or
// plans still exist, and no task's script was killed.
func (s *Session) save(st *state, now time.Time) []byte {
	checks := st.root.Ensure("environment_checks", emptyObject{})
	checks.Set("last_verified", timestamp(now))
	checks.Set("environment_healthy", healthy(s.checkSource(st), s.checkScripts(st)))
	return st.save(now)
}
