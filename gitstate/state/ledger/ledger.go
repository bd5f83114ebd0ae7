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

// Untracked is noted in place of a digest for a commit whose STATE.md git does not track. It
// equals no real digest, so the hooks never skip the next commit: plans on disk can change
// between commits.
const Untracked = "in-place"

// A Ledger is a clone's record of the commits whose state its hooks have brought up to
// date.
type Ledger struct {
	git *git.Repo
	// settled is the file that lists those commits, a line "ID DIGEST" for each. It is nil until
	// it is read.
	settled []byte
}

// Open returns a clone's ledger, without reading it yet.
func Open(repo *git.Repo) *Ledger { return &Ledger{git: repo} }

// Reload forgets what was read, for when a hook in another process may have added to the ledger.
func (l *Ledger) Reload() { l.settled = nil }

// Worktree returns the suffix for the names of files that belong to this working tree alone. It
// is empty in the main working tree.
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

// Settled returns "" unless this clone has found a commit's files up to date. Otherwise it
// returns the digest that Settle was given.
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

// Attempted returns the last commit whose fold failed or held back.
func (l *Ledger) Attempted() git.ID { return git.ID(l.file("attempted" + l.Worktree()).Read()) }

// Attempt notes a commit whose fold failed, or left the files for a later commit.
func (l *Ledger) Attempt(id git.ID) { l.file("attempted" + l.Worktree()).Replace([]byte(id)) }

func (l *Ledger) completeFile(project string) lockedfile.Scratch {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(project)) // writing to a hash cannot fail
	return l.file("complete-" + strconv.FormatUint(uint64(sum.Sum32()), 16) + l.Worktree())
}

// Complete returns the names of an untracked project's plans that were complete when its STATE.md
// was last written. It is nil before the first NoteComplete.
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

// NoteComplete notes the names of more complete plans of an untracked project.
func (l *Ledger) NoteComplete(project string, names []string) {
	if len(names) > 0 || l.Complete(project) == nil {
		l.completeFile(project).Append([]byte(strings.Join(names, "\n") + "\n"))
	}
}
