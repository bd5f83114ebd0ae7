// Package ledger keeps a clone's notes on what its hooks have already done.
// The notes save work. Without them the same state is derived from git.
package ledger

import (
	"bytes"
	"hash/fnv"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// maxSize is the size in bytes at which the ledger's file drops its older half.
const maxSize = 128 << 10

// Untracked is recorded for a commit in place of the hash of its settings, if git does not track STATE.md. It
// equals no real hash, so the hooks never skip the next commit: plans on disk can change between commits.
const Untracked = "in-place"

// A Ledger is a clone's record of the commits whose state its hooks have brought up to
// date.
type Ledger struct {
	git *git.Repo
	// settled is the content of the file that lists the settled commits, each as its id and a hash of its
	// settings. It is nil until the file is read.
	settled []byte
}

// Open returns a clone's ledger, without reading it yet.
func Open(repo *git.Repo) *Ledger { return &Ledger{git: repo} }

// Reload forgets what was read, for when a hook in another process may have added to the ledger.
func (l *Ledger) Reload() { l.settled = nil }

// Worktree returns a suffix that makes a file or lock name unique to this linked worktree, or "" in the main one.
func (l *Ledger) Worktree() string {
	if l.git.IsLinked() {
		return "-" + filepath.Base(l.git.Dir)
	}
	return ""
}

func (l *Ledger) file(name string) lockedfile.Scratch {
	return lockedfile.Scratch(filepath.Join(l.git.PrivateDir(), name))
}

func (l *Ledger) load() []byte {
	if l.settled == nil {
		l.settled = l.file("settled").Read()
	}
	return l.settled
}

// IsEmpty reports whether no commit is settled.
func (l *Ledger) IsEmpty() bool { return len(l.load()) == 0 }

// Settled returns "" unless this clone has found a commit's files up to date. Otherwise it returns the hash of the
// settings and tags that were in force then.
func (l *Ledger) Settled(id git.ID) (digest string) {
	at := bytes.LastIndex(l.load(), []byte(id+" "))
	if at < 0 || id == "" {
		return ""
	}
	line, _, whole := bytes.Cut(l.settled[at+len(id)+1:], []byte("\n"))
	if !whole {
		return ""
	}
	return string(line)
}

// Settle notes that a commit's files are up to date. The digest is a hash of the settings and
// tags for which that is true.
func (l *Ledger) Settle(id git.ID, digest string) {
	line := []byte(string(id) + " " + digest + "\n")
	l.settled = append(l.load(), line...)
	if len(l.settled) <= maxSize {
		l.file("settled").Append(line)
		return
	}
	_, l.settled, _ = bytes.Cut(l.settled[maxSize/2:], []byte("\n"))
	l.file("settled").Replace(l.settled)
}

// Attempted returns the last commit whose fold failed, held back, or involved state that git does not track.
func (l *Ledger) Attempted() git.ID { return git.ID(l.file("attempted" + l.Worktree()).Read()) }

// Attempt records that the fold has been tried on a commit, so that `gsd-state commit` does not repeat it.
func (l *Ledger) Attempt(id git.ID) { l.file("attempted" + l.Worktree()).Replace([]byte(id)) }

func (l *Ledger) completeFile(project string) lockedfile.Scratch {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(project)) // writing to a hash cannot fail
	return l.file("complete-" + strconv.FormatUint(uint64(sum.Sum32()), 16) + l.Worktree())
}

// Complete returns the names of the plans that were complete when a project's untracked STATE.md was last written.
// It is nil until such a list, even an empty one, has been recorded.
func (l *Ledger) Complete(project string) map[string]bool {
	text := string(l.completeFile(project).Read())
	if text == "" {
		return nil
	}
	names := map[string]bool{}
	for name := range strings.SplitSeq(text, "\n") {
		names[name] = true
	}
	return names
}

// NoteComplete adds names to the recorded complete plans of a project whose STATE.md git does not track.
func (l *Ledger) NoteComplete(project string, names []string) {
	if len(names) > 0 || l.Complete(project) == nil {
		l.completeFile(project).Append([]byte(strings.Join(names, "\n") + "\n"))
	}
}
