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
)

const (
	// FileName is the base name of every wave file.
	FileName = "remediation-wave-state.json"
	// DirKey is the git config key that names the active session directory.
	DirKey = "gsd-state.waveDir"
	// MaxFileSize is the largest wave file that is read.
	MaxFileSize = 64 << 20

	stateDir     = "qa-outputs"
	dispatchName = "remediation-dispatch.md"
)

// A Session is a directory with a wave file, which need not exist yet.
type Session struct {
	// Dir is absolute.
	Dir string

	queue func() lockedfile.Queue
}

// At returns the session in a directory.
func At(dir string) *Session {
	resolved, err := confine.Named(dir)
	if err != nil {
		resolved, _ = filepath.Abs(dir) // the untrusted link stays in the path, so every use of the session is refused
	}
	s := &Session{Dir: resolved}
	s.queue = sync.OnceValue(func() lockedfile.Queue { return git.FileQueue(s.File()) })
	return s
}

// Active returns the session that DirKey names, or nil. A relative name starts at the top of
// the working tree. If a linked worktree has no wave file there, it uses the main worktree's,
// and a run's workspace uses that of the user's checkout.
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

// Find returns the session in dir. If dir is empty it returns the working
// directory's own session, else the active one of its repository.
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

// Activate makes the session the active one of the repository that holds it,
// and reports whether that was a change. Outside a repository it does nothing.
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

// Exists reports whether the session has a wave file. One that a tracked link
// puts outside the working tree does not count.
func (s *Session) Exists() bool {
	file, err := confine.Named(s.File())
	return err == nil && ospath.Exists(file)
}

// Planning returns the planning directory whose plans the tasks are, or "".
func (s *Session) Planning() string {
	st, err := s.load()
	if err != nil {
		return ""
	}
	return s.sourceOf(st).Planning
}

// Queue returns the lock for the wave file.
func (s *Session) Queue() lockedfile.Queue { return s.queue() }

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

func (s *Session) parse(content []byte) (*state, error) {
	if content == nil {
		return nil, s.missing()
	}
	st, err := read(content)
	return st, inFile(shown(s.File()), err)
}

// missing returns the error for a session that has no wave file.
func (s *Session) missing() error {
	return &Refusal{
		Reason: NoSession, Message: "there is no " + shown(s.File()),
		Hint: "run `gsd-state wave init` to begin, or `gsd-state wave recover` if the file was lost",
	}
}

// change edits the wave file under its lock, and returns the new state.
func (s *Session) change(edit func(st *state, now time.Time) error) (*state, error) {
	var st *state
	err := s.transform(func(_ *lockedfile.Lock, old []byte) (_ []byte, err error) {
		if st, err = s.parse(old); err != nil {
			return nil, err
		}
		now := time.Now()
		if err := edit(st, now); err != nil {
			return nil, err
		}
		return s.save(st, now), nil
	})
	return st, err
}

// save records the result of the environment checks, and returns the file's new bytes.
func (s *Session) save(st *state, now time.Time) []byte {
	checks := st.root.Ensure("environment_checks", emptyObject{})
	checks.Set("last_verified", timestamp(now))
	checks.Set("environment_healthy", healthy(s.checkSource(st), s.checkRuns(st)))
	return st.save(now)
}

// A Result is how a step ended.
type Result struct {
	// Task is empty after an issue that named no task was resolved.
	Task   string `json:"task"`
	Status Status `json:"status"`
	// Error is why the task failed, if it did.
	Error string `json:"error,omitempty"`
	// Output is the end of the output of the check that failed.
	Output   string   `json:"output,omitempty"`
	Progress string   `json:"progress"`
	Next     NextStep `json:"next"`
}

func (s *state) result(t *task) Result {
	result := Result{Status: s.status(), Progress: s.progress(), Next: s.next()}
	if t != nil {
		result.Task, result.Status = t.id, t.status
		if t.status == Failed {
			result.Error, result.Output = s.lastError(t), s.lastOutput(t)
		}
	}
	return result
}

// Apply takes a step. An illegal one is a *Refusal, and a file that cannot be
// used is Problems. A verification that fails is no error: the task is Failed.
func (s *Session) Apply(step Step) (Result, error) {
	var moved *task
	st, err := s.change(func(st *state, now time.Time) (err error) {
		moved, err = st.take(step, now)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return st.result(moved), nil
}

// Note adds to the context that Resume repeats, or replaces it.
func (s *Session) Note(text string, replace bool) error {
	_, err := s.change(func(st *state, _ time.Time) error {
		summary := st.root.Ensure("compaction_summary", emptyObject{})
		if replace {
			summary.Set("critical_context", emptyList{})
		} else if !summary.Get("critical_context").IsArray() {
			summary.Set("critical_context", st.context())
		}
		if text != "" {
			summary.Get("critical_context").Append(text)
		}
		return nil
	})
	return err
}

// Validate returns all that is wrong in the session's wave file.
func (s *Session) Validate() ([]Problem, error) {
	content, err := readFile(s.File(), MaxFileSize)
	if err != nil {
		return nil, err
	}
	if content == nil {
		return nil, s.missing()
	}
	problems := Validate(content)
	_ = inFile(fromHere(s.File()), Problems(problems))
	return problems, nil
}
