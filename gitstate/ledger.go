package gitstate

import (
	"bytes"
	"hash/fnv"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// maxLedger is the size at which a ledger forgets its older half.
const maxLedger = 128 << 10

// A ledger notes the commits that this clone has brought up to date, each with
// the conditions under which it did. Losing it costs only time.
type ledger struct {
	file   lockedfile.Scratch
	text   []byte
	loaded bool
}

func (l *ledger) load() []byte {
	if !l.loaded {
		l.text, l.loaded = l.file.Read(), true
	}
	return l.text
}

func (l *ledger) lookup(id git.ID) (conditions string, settled bool) {
	at := bytes.LastIndex(l.load(), []byte(id+" "))
	if at < 0 || id == "" {
		return "", false
	}
	line, _, whole := bytes.Cut(l.text[at+len(id)+1:], []byte("\n"))
	return string(line), whole
}

func (l *ledger) note(id git.ID, conditions string) {
	line := []byte(string(id) + " " + conditions + "\n")
	if l.text = append(l.load(), line...); len(l.text) > maxLedger {
		_, l.text, _ = bytes.Cut(l.text[maxLedger/2:], []byte("\n"))
		l.file.Replace(l.text)
	} else {
		l.file.Append(line)
	}
}

// conditions sums up what shapes the state and is no part of a commit: the
// settings and the boundary tags.
func (r *Repo) conditions() (string, error) {
	tags, err := r.git.TagsDigest(r.settings.tags)
	sum := fnv.New64a()
	_, _ = sum.Write(r.settings.text)
	_, _ = sum.Write([]byte(tags))
	return strconv.FormatUint(sum.Sum64(), 36), err
}

// isOrdinary reports whether a commit cannot have changed a settled state.
func (r *Repo) isOrdinary(commit *git.Commit, conditions string) bool {
	if len(commit.Parents) != 1 || history.HasTrailers(commit.Message) {
		return false
	}
	if noted, _ := r.ledger.lookup(commit.Parents[0]); noted != conditions {
		return false
	}
	parent, err := r.git.Commit(commit.Parents[0])
	if err != nil {
		return false
	}
	for _, root := range r.PlanningDirs() {
		before, beforeErr := r.git.Lookup(parent.Tree, root)
		after, afterErr := r.git.Lookup(commit.Tree, root)
		if beforeErr != nil || afterErr != nil || before.ID != after.ID {
			return false
		}
	}
	return true
}
