package board

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

const (
	// sharedRef holds the board on a remote: a commit for each change.
	sharedRef = "refs/gsd-state/board"
	// seenPrefix plus a remote's name is the local ref for that remote's board as it was last
	// fetched. Hooks read it, and it keeps fetches small.
	seenPrefix = "refs/gsd-state/remotes/"

	unsentSummary = "completed: the plans of recent commits"

	networkTimeout = time.Minute
	// maxIdleFailures limits the retries of a push that fails though the remote's ref has not
	// moved. That can happen while another push has the ref locked.
	maxIdleFailures = 4
)

// A remoteRef keeps a board on a remote. Instead of a lock, each change is pushed with
// --force-with-lease, and retried if another came first.
type remoteRef struct {
	repo   *git.Repo
	name   string
	remote git.Remote
	// queue keeps this clone's writers from racing one another.
	queue  lockedfile.Queue
	outbox outbox
}

func openRemoteRef(repo *git.Repo, name string) (*remoteRef, error) {
	repo = repo.UsersClone() // a workspace cannot push
	remote, err := repo.Remote(name, networkTimeout)
	if err != nil {
		return nil, err
	}
	return &remoteRef{repo, name, remote, repo.Queue("board-remote", lockTimeout), outboxOf(repo, name)}, nil
}

func (r *remoteRef) String() string { return "the board on " + r.name }

func (r *remoteRef) read() ([]byte, error) {
	tip, err := r.remote.Fetch(sharedRef)
	if err != nil {
		return nil, r.unreachable(err)
	}
	r.remember(tip)
	return textAt(r.repo, tip)
}

func (r *remoteRef) update(edit textEdit) error {
	lock, err := r.queue.Acquire()
	if err != nil {
		return err
	}
	defer lock.Release()
	tip, err := r.remote.Fetch(sharedRef)
	if err != nil {
		return r.unreachable(err)
	}
	limit := r.queue.Timeout()
	deadline := time.Now().Add(limit)
	for attempt, idle := 0, 0; ; attempt++ {
		unsent := r.outbox.completions()
		commit, refused, err := r.propose(tip, edit, unsent)
		if err != nil {
			return err
		}
		var pushErr error
		if commit != tip {
			pushErr = r.remote.Push(sharedRef, commit, tip)
		}
		lease := tip
		tip = commit
		if pushErr != nil {
			time.Sleep(rand.N(50 * time.Millisecond << min(attempt, 5)))
			if tip, err = r.remote.Fetch(sharedRef); err != nil {
				return fmt.Errorf("lost the connection to %s, which may or may not have the change: %w\nhint: see `gsd-state work list --remote %s` before you go on",
					r.name, pushErr, r.name)
			}
		}
		// A push may have succeeded even though git reported an error, so look at the remote's
		// history.
		if r.holds(tip, commit, lease) {
			r.remember(tip)
			r.outbox.drop(unsent)
			return refused
		}
		if tip == lease {
			idle++
		}
		if idle == maxIdleFailures {
			return fmt.Errorf("%s does not accept the change, so nothing was changed: %w\nhint: check that you may push to %s there", r.name, pushErr, sharedRef)
		}
		if tip != lease && time.Now().After(deadline) {
			return fmt.Errorf("%w after %s: other clones kept changing %s, and nothing was changed from here; try again, or raise gsd-state.lockTimeout in git config",
				lockedfile.ErrTimeout, limit, r)
		}
	}
}

// propose makes a commit on top of tip with the edit and the unsent completions. If the edit
// is refused, the commit has only the completions. It returns tip if nothing changes.
func (r *remoteRef) propose(tip git.ID, edit textEdit, unsent []completion) (commit git.ID, refused, err error) {
	old, err := textAt(r.repo, tip)
	if err != nil {
		return "", nil, err
	}
	// Unclaimed items are completed before the edit, so that it cannot claim them. Claimed
	// ones are completed after it, so that their owner can still do so by name.
	current, err := completeItems(old, unsent, Available)
	if err != nil {
		return "", nil, naming(r, err)
	}
	edited, summary, refused := edit(current)
	if refused != nil {
		edited, summary = current, unsentSummary
	}
	edited, err = completeItems(edited, unsent, InProgress)
	if err != nil {
		return "", nil, naming(r, err)
	}
	if bytes.Equal(edited, old) {
		return tip, refused, nil
	}
	if err := checkSize(r, edited); err != nil {
		return "", nil, err
	}
	// Without the nonce, two clones could make the very same commit, and both win.
	commit, err = r.repo.CommitFile(tip, boardName, edited, fmt.Sprintf("%s\n\nNonce: %016x\n", summary, rand.Uint64()))
	return commit, refused, err
}

// holds reports whether commit is in the first-parent history of tip, looking no further back
// than base.
func (r *remoteRef) holds(tip, commit, base git.ID) bool {
	for tip != commit {
		if tip == base || tip == "" {
			return false
		}
		c, err := r.repo.Commit(tip)
		if err != nil {
			return false
		}
		if len(c.Parents) == 0 {
			return false
		}
		tip = c.Parents[0]
	}
	return true
}

// remember saves the remote board's tip in a local ref. An error is ignored, since it means
// that another process is saving it.
func (r *remoteRef) remember(tip git.ID) {
	if tip != "" {
		_ = lockedfile.MkdirAll(outboxDir(r.repo))
	}
	_ = r.repo.SetRef(seenPrefix+r.name, tip)
}

func (r *remoteRef) unreachable(err error) error {
	return fmt.Errorf("cannot reach %s, so nothing was changed: %w\nhint: check the remote with `git ls-remote %s`", r, err, r.name)
}

func textAt(repo *git.Repo, id git.ID) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return nil, err
	}
	entry, err := repo.Lookup(commit.Tree, boardName)
	if err != nil {
		return nil, err
	}
	if entry.ID == "" {
		return nil, nil
	}
	text, err := repo.Blob(entry.ID, MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s in the board's commit %s: %w", boardName, id.Short(), err)
	}
	return text, nil
}

// eachSeenRemote visits the remote boards as this clone last saw them.
func eachSeenRemote(repo *git.Repo, visit func(*page, outbox) error) error {
	repo = repo.UsersClone()
	if _, err := os.Stat(outboxDir(repo)); err != nil {
		return nil // listing refs can cost a process
	}
	refs, failed := repo.Refs(seenPrefix, nil)
	for _, ref := range refs {
		name := strings.TrimPrefix(ref.Name, seenPrefix)
		if repo.Config("remote."+name+".url") == "" {
			continue // the remote has been removed
		}
		if err := visitSeen(repo, ref.ID, outboxOf(repo, name), visit); err != nil {
			failed = errors.Join(failed, fmt.Errorf("the board on %s: %w", name, err))
		}
	}
	return failed
}

func visitSeen(repo *git.Repo, tip git.ID, unsent outbox, visit func(*page, outbox) error) error {
	src, err := textAt(repo, tip)
	if err != nil {
		return err
	}
	p, err := decodePage(src)
	if err != nil {
		return err
	}
	return visit(p, unsent)
}
