package run

import (
	"context"
	"errors"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
)

// A userBranch is the branch that work lands on, whether or not it is checked out.
type userBranch struct {
	site
	// git works in the user's checkout.
	git     git.Client
	secrets *secret.Secrets
	// signs is set if the user's commits are signed.
	signs bool
	home  Home
	warn  func(notice.Notice)
}

// openUserBranch is for a command of a person's, beside any run. An empty branch is the one that is checked out.
func openUserBranch(c state.Repo, branch string, warn func(notice.Notice)) (*userBranch, error) {
	u := &userBranch{git: git.Client{Top: c.Git.Top}, secrets: secret.InCheckout(c.Git.Top), home: HomeOf(c.Git), warn: warn}
	err := c.View(func(v state.View) (err error) {
		u.site, _, err = siteOf(v, branch, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	u.signs, err = u.git.SignsCommits()
	return u, err
}

// personsMove is the ID of a move that no run makes.
const personsMove = "person"

// A change says what to commit on a tip of the user's branch, whose state is given.
type change func(c state.View, s *state.State, tip *git.Commit) (tree git.ID, message history.Message, err error)

// commit makes a change on the tip, and again if that moves meanwhile. It returns the new tip.
func (u *userBranch) commit(what change) (git.ID, error) {
	for {
		tip, err := u.tip()
		if err != nil {
			return "", err
		}
		made, err := u.buildOn(tip, what)
		if err != nil {
			return "", err
		}
		m := &move{ID: personsMove, From: tip, To: made.commit}
		err = u.moveNow(m)
		if errors.Is(err, errMoved) {
			continue
		} else if err != nil {
			return "", err
		}
		u.afterMove(m, made.Prepared)
		return m.To, nil
	}
}

func (u *userBranch) buildOn(id git.ID, what change) (made built, err error) {
	err = u.read(func(c state.View) error {
		tip, err := c.Git.Commit(id)
		if err != nil {
			return err
		}
		s, err := u.stateAt(c, id)
		if err != nil {
			return err
		}
		tree, message, err := what(c, s, tip)
		if err != nil {
			return err
		}
		message.Trailers = u.signedOff(c.Git, id, append(message.Trailers, u.workstreamTrailer()...))
		made, err = u.buildNew(c, git.NewCommit{Tree: tree, Parent: id}, message)
		return err
	})
	return made, err
}

// moveNow does not wait for a merge or a rebase to end, since its caller is the one to end it.
func (u *userBranch) moveNow(m *move) error {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	holder, err := u.awaitCheckout(now)
	if err != nil {
		return err
	}
	if err := u.requireTip(m.From); err != nil {
		return err
	}
	m.Top = holder.Top
	return u.fastForward(holder, m)
}

// CommitNote commits a person's answer on a branch that need not be checked out.
func CommitNote(c state.Repo, branch string, note history.Note, warn func(notice.Notice)) (git.ID, error) {
	u, err := openUserBranch(c, branch, warn)
	if err != nil {
		return "", err
	}
	return u.commit(noting(note))
}

func noting(note history.Note) change {
	return func(_ state.View, _ *state.State, tip *git.Commit) (git.ID, history.Message, error) {
		return tip.Tree, note.Commit(), nil
	}
}
