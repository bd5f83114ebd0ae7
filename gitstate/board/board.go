// Package board shares out work among agents, so that each item has one owner, and keeps each
// agent's memory. A board is a markdown file that people may edit too, so a change touches
// only the lines that it is about. The file is shared by all worktrees of a clone, or is kept
// in a ref on a remote, for several clones.
package board

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// The environment variables that stand in for the flags --agent and --remote.
const (
	AgentVariable  = "GSD_STATE_AGENT"
	RemoteVariable = "GSD_STATE_REMOTE"
)

// MaxFileSize is the size limit, in bytes, of the board's file and of each agent's memory file.
const MaxFileSize = textfile.MaxSize

const (
	boardName   = "state.md"
	lockTimeout = 30 * time.Second
)

// A Board is a list of work items. Like its Repo, it is not safe for concurrent use.
type Board struct{ store store }

// A store is where the text of a board is kept: a localFile or a remoteRef.
type store interface {
	// String names the board in messages: its path, or "the board on origin".
	fmt.Stringer
	// read returns the board's text. It never waits for a writer, and never sees half a write.
	read() ([]byte, error)
	// update applies an edit to the newest text and stores the result, atomically. It may call
	// the edit more than once.
	update(textEdit) error
}

// A textEdit returns the edited text of a board, and a line that describes the edit, for a commit's subject.
type textEdit func(old []byte) (edited []byte, summary string, err error)

// Open returns the board on the named remote, or the clone's own board if remote is empty. It
// neither reads nor creates anything.
func Open(repo *git.Repo, remote string) *Board {
	if remote == "" {
		return &Board{boardFile(repo)}
	}
	return &Board{remoteRef{repo.UsersClone(), remote}} // push from the user's clone, since an agent's clone in a run cannot
}

// List returns the items that have a status, which may be spelled as in "In progress". For ""
// and "all" it returns every item.
func (b *Board) List(status string) (Listing, error) {
	only := Status(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(status)))
	if !slices.Contains([]Status{Available, InProgress, Completed, "", "all"}, only) {
		return Listing{}, Refuse(InvalidInput, fmt.Sprintf("%.120q is not a status", status), "use available, in_progress or completed")
	}
	p, err := readPage(b.store)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Items: p.items(), Counts: p.counts()}
	if only != "" && only != "all" {
		listing.Items = slices.DeleteFunc(listing.Items, func(item Item) bool { return item.Status != only })
	}
	if ref, ok := b.store.(remoteRef); ok {
		for _, e := range p.openItems(ref.unsent()) {
			listing.Unsent = append(listing.Unsent, e.Description)
		}
	}
	return listing, nil
}

// Apply adds, claims, completes or releases an item, or returns a *Refusal. Concurrent requests are served in
// order of arrival. If a request waits too long, its error wraps lockedfile.ErrTimeout.
func (b *Board) Apply(request Request) (Result, error) {
	r, err := request.rule()
	if err != nil {
		return Result{}, err
	}
	return b.change(r, request.Agent)
}

func (b *Board) change(r rule, agent string) (result Result, err error) {
	err = b.store.update(func(old []byte) (edited []byte, summary string, err error) {
		edited, result, err = r.apply(old, time.Now())
		summary = strings.TrimSpace(agent + " " + markdown.Shorten(result.String(), 120))
		return edited, summary, withName(b.store, err)
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// Seen returns the items of the clone's own board, and then those of each remote board as it
// was last fetched. Items that local commits have completed since count as completed. It takes
// no lock and does not use the network. With an error, it still returns the items that it
// could read.
func Seen(repo *git.Repo) ([]Item, error) {
	items := []Item{}
	local, err := readPage(boardFile(repo))
	if err == nil {
		items = local.items()
	}
	remoteErr := eachFetchedBoard(repo, func(ref remoteRef, p *page) error {
		unsent := ref.unsent()
		for _, item := range p.items() {
			if c := item.completionIn(unsent); c != nil {
				item = c.complete(item)
			}
			items = append(items, item)
		}
		return nil
	})
	return items, errors.Join(err, remoteErr)
}

// Claims returns the items in progress on the clone's own board, and on each remote board as it was last fetched.
func Claims(repo *git.Repo) ([]Item, error) {
	items, err := Seen(repo)
	return slices.DeleteFunc(items, func(item Item) bool { return item.Status != InProgress }), err
}

func readPage(s store) (*page, error) {
	src, err := s.read()
	if err != nil {
		return nil, err
	}
	p, err := decodePage(src)
	return p, withName(s, err)
}

// withName adds "cannot read" and the name of the board or memory file to an error, unless that is a *Refusal.
func withName(text fmt.Stringer, err error) error {
	if err == nil {
		return nil
	}
	if _, refused := errors.AsType[*Refusal](err); refused {
		return err
	}
	return fmt.Errorf("cannot read %s: %w", text, err)
}
