package board

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

const (
	// sharedRef holds the board on a remote: a commit for each change.
	sharedRef = "refs/gsd-state/board"
	// fetchedPrefix plus a remote's name is the local ref for that remote's board as it was last
	// fetched. Hooks read it, and it keeps fetches small.
	fetchedPrefix = "refs/gsd-state/remotes/"

	// unsentSummary is the subject of a board commit that only marks plans which local commits have completed.
	unsentSummary = "completed: the plans of recent commits"

	networkTimeout = time.Minute
	// maxIdleFailures limits the retries of a push that fails though the remote's ref has not
	// moved. That can happen while another push has the ref locked.
	maxIdleFailures = 4
)

// A remoteRef keeps a board on a remote. Instead of a lock, each change is pushed with
// --force-with-lease, and retried if another came first.
type remoteRef struct {
	repo *git.Repo
	name string // of the remote
}

func (r remoteRef) String() string { return "the board on " + r.name }

// fetch returns the remote, and the commit of its board, which is "" if it has no board yet.
func (r remoteRef) fetch() (git.Remote, git.ID, error) {
	remote, err := r.repo.Remote(r.name, networkTimeout)
	if err != nil {
		return remote, "", err
	}
	tip, err := remote.Fetch(sharedRef)
	if err != nil {
		return remote, "", fmt.Errorf("cannot reach %s, so nothing was changed: %w\nhint: check the remote with `git ls-remote %s`", r, err, r.name)
	}
	return remote, tip, nil
}

func (r remoteRef) read() ([]byte, error) {
	_, tip, err := r.fetch()
	if err != nil {
		return nil, err
	}
	r.saveFetched(tip)
	return textAt(r.repo, tip)
}

func (r remoteRef) update(edit textEdit) error {
	queue := r.repo.Queue("board-remote", lockTimeout) // keeps this clone's writers from racing one another
	lock, err := queue.Acquire()
	if err != nil {
		return err
	}
	defer lock.Release()
	remote, tip, err := r.fetch()
	if err != nil {
		return err
	}
	limit := queue.Timeout()
	deadline := time.Now().Add(limit)
	for attempt, idle := 0, 0; ; attempt++ {
		base, unsent := tip, r.unsent()
		commit, refused, err := r.commitEdit(base, edit, unsent)
		if err != nil {
			return err
		}
		var pushErr error
		if commit != base {
			pushErr = remote.Push(sharedRef, commit, base)
		}
		tip = commit
		if pushErr != nil {
			time.Sleep(rand.N(50 * time.Millisecond << min(attempt, 5)))
			if tip, err = remote.Fetch(sharedRef); err != nil {
				return fmt.Errorf("lost the connection to %s, which may or may not have the change: %w\nhint: see `gsd-state work list --remote %s` before you go on",
					r.name, pushErr, r.name)
			}
		}
		// A push may have succeeded even though git reported an error, so look at the remote's
		// history.
		if r.repo.IsAncestor(commit, tip) {
			r.saveFetched(tip)
			_ = r.editOutbox(unsent, nil) // if this fails, the completed plans are merely sent again
			return refused
		}
		if tip == base {
			idle++
		}
		if idle == maxIdleFailures {
			return fmt.Errorf("%s does not accept the change, so nothing was changed: %w\nhint: check that you may push to %s there", r.name, pushErr, sharedRef)
		}
		if tip != base && time.Now().After(deadline) {
			return fmt.Errorf("%w after %s: other clones kept changing %s, and nothing was changed from here; try again, or raise gsd-state.lockTimeout in git config",
				lockedfile.ErrTimeout, limit, r)
		}
	}
}

// commitEdit commits an edit of a remote's board on top of tip. The commit also ticks the plans that this clone
// has completed but not yet sent, even if the edit is refused. It returns tip if nothing changes.
func (r remoteRef) commitEdit(tip git.ID, edit textEdit, unsent []completion) (commit git.ID, refused, err error) {
	old, err := textAt(r.repo, tip)
	if err != nil {
		return "", nil, err
	}
	// Tick the completed plans in two passes: unclaimed items before the edit, so that the edit cannot claim them,
	// and claimed items after it, so that their owner's `work complete` still succeeds.
	current, err := completeItems(old, unsent, Available)
	if err != nil {
		return "", nil, withName(r, err)
	}
	edited, summary, refused := edit(current)
	if refused != nil {
		edited, summary = current, unsentSummary
	}
	edited, err = completeItems(edited, unsent, InProgress)
	if err != nil {
		return "", nil, withName(r, err)
	}
	if bytes.Equal(edited, old) {
		return tip, refused, nil
	}
	if err := checkSize(r, edited); err != nil {
		return "", nil, err
	}
	// Without the random nonce, two clones could make the very same commit, and both claims would succeed.
	commit, err = r.repo.CommitFile(tip, boardName, edited, fmt.Sprintf("%s\n\nNonce: %016x\n", summary, rand.Uint64()))
	return commit, refused, err
}

// saveFetched records the remote board's commit in a local ref. An error is ignored, since it means that another
// process is writing the ref.
func (r remoteRef) saveFetched(tip git.ID) {
	if tip != "" {
		_ = lockedfile.MkdirAll(outboxDir(r.repo))
	}
	_ = r.repo.SetRef(fetchedPrefix+r.name, tip)
}

// textAt returns the board's text in a commit of refs/gsd-state/board, or nil if there is none.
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

// eachFetchedBoard visits the board of each remote as this clone last fetched it. It goes on
// after an error, and returns all the errors.
func eachFetchedBoard(repo *git.Repo, visit func(remoteRef, *page) error) error {
	repo = repo.UsersClone()
	if !ospath.Exists(outboxDir(repo)) {
		return nil // no remote board was ever used, and listing refs can cost a process
	}
	refs, failed := repo.Refs(fetchedPrefix, nil)
	for _, ref := range refs {
		r := remoteRef{repo, strings.TrimPrefix(ref.Name, fetchedPrefix)}
		if repo.Config("remote."+r.name+".url") == "" {
			continue // the remote has been removed
		}
		p, err := pageAt(repo, ref.ID)
		if err == nil {
			err = visit(r, p)
		}
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", r, err))
		}
	}
	return failed
}

func pageAt(repo *git.Repo, commit git.ID) (*page, error) {
	src, err := textAt(repo, commit)
	if err != nil {
		return nil, err
	}
	return decodePage(src)
}
