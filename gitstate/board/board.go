// Package board lets many agents share out work so that each item has one
// owner, and keeps each agent's memory.
//
// A board is markdown that people may edit too, and every byte that a change
// is not about stays. It is a file that all worktrees of a clone share, or a
// ref of a remote that several clones share.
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

// MaxFileSize is the most bytes that a board or a memory may have.
const MaxFileSize = textfile.MaxSize

const (
	boardName   = "state.md"
	lockTimeout = 30 * time.Second
)

// A Board is a list of work items. Like its Repo, it is not safe for concurrent use.
type Board struct{ store store }

// A store is where the text of a board is kept.
type store interface {
	// String names the text in messages.
	fmt.Stringer
	// read never waits for a writer, and never sees half a write.
	read() ([]byte, error)
	// update stores what the edit makes of the newest text, with no other
	// change between. It may call the edit more than once.
	update(textEdit) error
}

// A textEdit returns new text, and one line that says what changed.
type textEdit func(old []byte) (edited []byte, summary string, err error)

// Open returns the clone's own board, or the one on the named remote. It
// creates nothing.
func Open(repo *git.Repo, remote string) (*Board, error) {
	if remote == "" {
		return &Board{boardFile(repo)}, nil
	}
	ref, err := openRemoteRef(repo, remote)
	if err != nil {
		return nil, err
	}
	return &Board{ref}, nil
}

// List returns the items that have a status, or all of them for "".
func (b *Board) List(only Status) (Listing, error) {
	p, err := readPage(b.store)
	if err != nil {
		return Listing{}, err
	}
	listing := p.list(only)
	if ref, ok := b.store.(*remoteRef); ok {
		for _, e := range p.openItems(ref.outbox.completions()) {
			listing.Unsent = append(listing.Unsent, e.Description)
		}
	}
	return listing, nil
}

// Apply makes a change, or returns a *Refusal. Changes take turns in order of
// arrival, and the error of one that waits too long wraps lockedfile.ErrTimeout.
func (b *Board) Apply(c Change) (Result, error) {
	r, err := c.rule()
	if err != nil {
		return Result{}, err
	}
	return b.change(r, c.Agent)
}

func (b *Board) change(r rule, agent string) (result Result, err error) {
	err = b.store.update(func(old []byte) (edited []byte, summary string, err error) {
		edited, result, err = r.apply(old, time.Now())
		summary = strings.TrimSpace(agent + " " + markdown.Shorten(result.String(), 120))
		return edited, summary, naming(b.store, err)
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// Seen returns the items without waiting and without the network: those of the
// clone's own board, and then those of each remote board as this clone last saw
// it, with what its commits have completed since. With an error it returns the
// ones it could read.
func Seen(repo *git.Repo) ([]Item, error) {
	items := []Item{}
	local, err := readPage(boardFile(repo))
	if err == nil {
		items = local.list("").Items
	}
	remoteErr := eachSeenRemote(repo, func(p *page, unsent outbox) error {
		done := unsent.completions()
		for _, e := range p.entries {
			if c := completionOf(e, done); c != nil && e.Status != Completed {
				e.Item = c.complete(e)
			}
			items = append(items, e.Item)
		}
		return nil
	})
	return items, errors.Join(err, remoteErr)
}

// Claims returns the items of Seen that are in progress.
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
	return p, naming(s, err)
}

// naming says which text could not be read. A refusal speaks for itself.
func naming(text fmt.Stringer, err error) error {
	if _, refused := errors.AsType[*Refusal](err); refused || err == nil {
		return err
	}
	return fmt.Errorf("cannot read %s: %w", text, err)
}
