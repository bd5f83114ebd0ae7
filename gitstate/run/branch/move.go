package branch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/checkout"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Move takes the branch forward to a Built commit. A run saves it first, so that the next
// run can finish it or take it back after a crash.
type Move struct {
	// ID is the value of the commit's GSD-Run trailer.
	ID       string
	From, To git.ID
	// Top is the working tree that has the branch checked out, if any has.
	Top string
	// Plans is what the move does to the user's untracked plans.
	Plans PlanUpdate
}

// personsMove is the ID of a move that "reject" or "answer" makes.
const personsMove = "person"

// ErrMoved says that the user has moved the branch, so that the commit must be built again.
var ErrMoved = errors.New("the branch has moved")

// ErrHalfMoved says that a move has failed, and that some files of the working tree could not be put back.
var ErrHalfMoved = errors.New("your checkout is half updated, which the next run takes back")

// A BlockedError says why the branch cannot move until the user does something.
type BlockedError struct{ reason string }

func (e *BlockedError) Error() string { return e.reason }

// ErrBusy is the error for a checkout in the middle of a merge or a rebase.
var ErrBusy = &BlockedError{"git is in the middle of a merge, a rebase or the like; see `git status`, and finish or abort it"}

// RequireTip returns ErrMoved unless the branch is still at the given commit.
func (b *Branch) RequireTip(commit git.ID) error {
	tip, err := b.Tip()
	if err != nil {
		return err
	}
	if tip != commit {
		return ErrMoved
	}
	return nil
}

// checkout returns the working tree that has the branch checked out. Its Top is "" if none has.
func (b *Branch) checkout() (git.Checkout, error) {
	if b.Name == "" {
		return b.Git.Checkout()
	}
	return b.Git.CheckoutOf(b.Name)
}

// AwaitCheckout returns the working tree that has the branch checked out, once no merge or rebase is under way
// there. After the timeout it returns ErrBusy.
func (b *Branch) AwaitCheckout(ctx context.Context, timeout time.Duration) (git.Checkout, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		found, err := b.checkout()
		if err != nil {
			return git.Checkout{}, err
		}
		if !found.Busy {
			return found, nil
		}
		if ctx.Err() != nil {
			return git.Checkout{}, ErrBusy
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// FastForward moves the branch from m.From to m.To, and updates the working tree that AwaitCheckout has returned.
// After ErrMoved or a BlockedError nothing has changed. After ErrHalfMoved, Recover must follow.
func (w *Writer) FastForward(expected git.Checkout, m Move) error {
	turn, err := w.turns.take(w.Git)
	if err != nil {
		return w.blockedBy(err)
	}
	defer turn.Release()
	err = w.moveWithRetries(turn, expected, m)
	if err != nil && w.isHalfMoved(m) {
		return fmt.Errorf("%w: %s", ErrHalfMoved, err.Error()) // no %w for err: callers take its type to mean that nothing has changed
	}
	return err
}

func (w *Writer) moveWithRetries(turn *lockedfile.Lock, expected git.Checkout, m Move) error {
	if err := w.RequireTip(m.From); err != nil {
		return err
	}
	// It tries several times, since one of the user's git commands may hold a lock for a moment.
	const tries, pause = 6, 20 * time.Millisecond
	for try := range tries {
		time.Sleep(pause * time.Duration(try*try))
		now, err := w.checkout()
		if err != nil {
			return err
		}
		if now != expected {
			return ErrMoved
		}
		moveErr := w.moveOnce(turn, m)
		moved, err := w.hasMoved(m)
		if err != nil {
			return err
		}
		if moved {
			return nil
		}
		if err := w.RequireTip(m.From); err != nil {
			return err
		}
		if moveErr == nil {
			continue // git moved the branch, and the user has reset it since
		}
		isFinal := isLasting(moveErr) && !w.isHalfMoved(m)
		if isFinal || try == tries-1 {
			return w.blockedBy(moveErr)
		}
	}
	return ErrMoved
}

// isHalfMoved reports whether a failed move could not restore the user's files, and so left its backup.
func (w *Writer) isHalfMoved(m Move) bool { return ospath.Exists(w.update(m).Backup) }

// isLasting reports whether a failure to move the branch would recur, as with uncommitted edits in the way.
func isLasting(err error) bool {
	_, isInTheWay := errors.AsType[*checkout.InTheWayError](err)
	return isInTheWay || errors.Is(err, process.ErrDeadline)
}

func (b *Branch) blockedBy(cause error) error {
	return &BlockedError{fmt.Sprintf("%s cannot move: %v", b, cause)}
}

func (w *Writer) moveOnce(turn *lockedfile.Lock, m Move) error {
	if m.Top == "" {
		return w.Git.MoveBranch(w.Name, m.From, m.To, "gsd-state run: fast-forward")
	}
	if m.ID == personsMove {
		return w.turns.applyForPerson(turn, w.update(m))
	}
	return w.update(m).Apply()
}

func (w *Writer) update(m Move) checkout.Update {
	return checkout.Update{
		Git: w.Git.At(m.Top), Branch: w.Name, From: m.From, To: m.To,
		Backup: filepath.Join(w.runsDir, "backup-"+m.ID), Mergeable: w.IsPlanFile,
	}
}

// hasMoved reports whether the branch has a move's commit, or a copy that the user has amended or rebased.
func (b *Branch) hasMoved(m Move) (bool, error) {
	tip, err := b.Tip()
	if err != nil {
		return false, err
	}
	if tip == m.From || tip == m.To {
		return tip == m.To, nil
	}
	if _, err := b.Git.Run("merge-base", "--is-ancestor", string(m.To), string(tip)); err == nil {
		return true, nil
	}
	trailer := history.RunTrailer + ": " + m.ID
	found, err := b.Git.Run("rev-list", "--max-count=1", "--fixed-strings", "--grep="+trailer, "--ignore-missing", string(tip), "^"+string(m.From), "--")
	return found != "", err
}

// Recover looks at a move that a killed run had begun, and reports whether the branch has moved.
// If it has not, Recover puts back the files that the move had already changed.
func (w *Writer) Recover(m Move) (moved bool, err error) {
	if moved, err = w.hasMoved(m); err != nil {
		return false, err
	}
	if moved || !ospath.IsDir(m.Top) {
		return moved, os.RemoveAll(w.update(m).Backup)
	}
	return false, w.update(m).Undo()
}

// AfterMove does what the hooks do after a commit, and writes the user's untracked plans. It
// reports whether all of those were written. It is safe to call twice. The branch has moved
// by now, so a failure is only a warning.
func (w *Writer) AfterMove(m Move, prepared fold.Prepared) (wrotePlans bool) {
	var skipped []string
	err := w.Read(func(v state.View) (err error) {
		fold.NewWriter(v.Repo, w.warn).Landed(prepared, m.To)
		skipped, err = w.WritePlans(w.Git.Top, m.Plans)
		return err
	})
	if len(skipped) > 0 {
		w.warn(notice.Warn(fmt.Sprintf("you changed %s while the work landed, so your version stays", strings.Join(skipped, ", "))))
	}
	wrotePlans = err == nil
	if wrotePlans && w.Untracked != nil {
		err = w.foldUntracked()
	}
	if err != nil {
		w.warn(notice.Warn("the state was not updated: " + err.Error()))
	}
	return wrotePlans && len(skipped) == 0
}

// foldUntracked adds the new rows to a STATE.md that git does not track. If the user has another
// branch checked out, it leaves that to their first commit back on this one.
func (w *Writer) foldUntracked() error {
	repo, err := state.Open(filepath.Join(w.Git.Top, w.Here))
	if err != nil {
		return err
	}
	defer repo.Close()
	id, err := repo.Git.Head()
	if err != nil {
		return err
	}
	if repo.Git.Branch() != w.Name {
		return nil
	}
	head, err := repo.Git.Commit(id)
	if err != nil {
		return err
	}
	return fold.NewWriter(repo, w.warn).Fold(head, state.Made{})
}
