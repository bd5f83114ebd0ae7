package run

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/checkout"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
)

// An obstacle keeps the user's branch from moving, and only they can remove it.
type obstacle struct{ reason string }

func (o *obstacle) Error() string { return o.reason }

// fastForward moves the user's branch, with the working tree that has it checked
// out, if there is one. It returns errMoved or an obstacle if nothing has changed.
func (u *userBranch) fastForward(holder git.Checkout, m *move) error {
	turn, err := u.home.takeTurn(u.git)
	if err != nil {
		return &obstacle{fmt.Sprintf("%s cannot move: %v", u.target(), err)}
	}
	defer turn.Release()
	// A git command of the user's may hold a lock for a moment.
	const tries, pause = 6, 20 * time.Millisecond
	for try := range tries {
		time.Sleep(pause * time.Duration(try*try))
		now, err := u.checkoutOfBranch()
		if err != nil {
			return err
		}
		if now != holder {
			return errMoved
		}
		moveErr := u.moveOnce(m)
		moved, err := u.hasMoved(m)
		if err != nil {
			return err
		}
		if moved {
			return nil
		}
		if err := u.requireTip(m.From); err != nil {
			return err
		}
		_, isInTheWay := errors.AsType[*checkout.InTheWayError](moveErr)
		if moveErr != nil && (isInTheWay || errors.Is(moveErr, process.ErrDeadline) || try == tries-1) {
			return &obstacle{fmt.Sprintf("%s cannot move: %v", u.target(), moveErr)}
		}
	}
	return errMoved
}

func (u *userBranch) moveOnce(m *move) error {
	if m.Top == "" {
		return u.git.MoveBranch(u.branch, m.From, m.To, "gsd-state run: fast-forward")
	}
	if m.ID == personsMove {
		return u.home.applyForPerson(u.update(m))
	}
	return u.update(m).Apply()
}

func (u *userBranch) update(m *move) checkout.Update {
	return checkout.Update{Git: u.git.At(m.Top), Branch: u.branch, From: m.From, To: m.To, Backup: u.home.path("backup-" + m.ID), Mergeable: u.isPlanFile}
}

// isPlanFile reports whether the user's edits to a file can be merged with a landing's.
func (u *userBranch) isPlanFile(file string) bool {
	return isWithin(file, []string{u.project.Root()}) || u.lists.Match(file)
}

// hasMoved reports whether the user's branch has a move's commit, or what the user has made of it since.
func (u *userBranch) hasMoved(m *move) (bool, error) {
	tip, err := u.tip()
	if err != nil {
		return false, err
	}
	if tip == m.From || tip == m.To {
		return tip == m.To, nil
	}
	if _, err := u.git.Run("merge-base", "--is-ancestor", string(m.To), string(tip)); err == nil {
		return true, nil
	}
	found, err := u.git.Run("rev-list", "--max-count=1", "--fixed-strings", "--grep="+history.RunTrailer+": "+m.ID, "--ignore-missing", string(tip), "^"+string(m.From), "--")
	return strings.TrimSpace(found) != "", err
}
