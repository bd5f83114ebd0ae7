package gitstate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

const (
	remoteTimeout = 5 * time.Minute
	// maxPushes is how often CatchUp tries to push to a branch that others keep pushing to.
	maxPushes = 10
)

// CatchUpOptions are the flags of "gsd-state catch-up".
type CatchUpOptions struct {
	// Push takes the upstream's new commits first, and pushes the result.
	Push bool
	// SkipCI puts [skip ci] in the commit's message.
	SkipCI bool
}

// CaughtUp is what a CatchUp did.
type CaughtUp struct {
	// Commit is the new commit, or "" if STATE.md was up to date.
	Commit string `json:"commit"`
	// Summary says where the project stands, if there is a Commit.
	Summary string `json:"summary"`
	// Pushed names the remote branch that was pushed to, if any.
	Pushed string `json:"pushed"`
}

// CatchUp makes one new commit that brings STATE.md up to date, if it is behind. It needs no hooks, replaces no
// commit, and leaves uncommitted work as it is.
func (r *Repo) CatchUp(options CatchUpOptions) (result CaughtUp, err error) {
	footer := ""
	if options.SkipCI {
		footer = "[skip ci]"
	}
	err = r.inTurn(fold.WrapperPatience, func(turn *fold.Turn, head *git.Commit) error {
		if err := r.mayCatchUp(); err != nil {
			return err
		}
		var d fold.Decision
		if options.Push {
			d, result.Pushed, err = r.catchUpRemote(footer)
		} else {
			d, err = fold.CatchUp(r.reader, head, footer)
		}
		if err != nil {
			return err
		}
		final, err := turn.Apply(d)
		if err != nil {
			if result.Pushed != "" {
				return fmt.Errorf("%s is up to date, but this clone is not: %w; run `git pull`", result.Pushed, err)
			}
			return err
		}
		result.Commit = string(final)
		result.Summary = strings.Join(d.Summary, "; ")
		return nil
	})
	return result, err
}

func (r *Repo) mayCatchUp() error {
	switch settings, branch := r.projects.Settings, r.git.Branch(); {
	case r.git.IsReplaying() || r.git.AwaitedCommit() != "":
		return errors.New("a merge, rebase or pick is under way; finish or abort it first")
	case branch == "":
		return errors.New("HEAD is detached, so there is no branch to catch up; run `git checkout -B BRANCH`")
	case !settings.KeepsStateOn(branch):
		return fmt.Errorf("%s; switch to that branch", settings.Elsewhere())
	}
	return nil
}

// catchUpRemote makes the commit that updates STATE.md, and pushes it before the local branch moves to it. If
// someone else pushes first, there is then no local commit to take back.
func (r *Repo) catchUpRemote(footer string) (d fold.Decision, pushed string, err error) {
	upstream, err := r.git.UpstreamOf(r.git.Branch(), remoteTimeout)
	if err != nil {
		return d, "", err
	}
	var refused error
	var tried git.ID
	for range maxPushes {
		theirs, err := upstream.Fetch()
		if err != nil {
			return d, "", fmt.Errorf("cannot fetch %s: %w\nhint: check the remote and your access to it", upstream, err)
		}
		if refused != nil && theirs == tried {
			return d, "", fmt.Errorf("%s refused the push: %w\nhint: if the branch is protected, let this user push to it, "+
				"or run `gsd-state catch-up` without --push and open a pull request for its commit", upstream, refused)
		}
		head, err := r.follow(upstream, theirs)
		if err != nil {
			return d, "", err
		}
		d, err = fold.CatchUp(r.reader, head, footer)
		if err != nil {
			return d, "", err
		}
		ours := cmp.Or(d.Child, head.ID)
		if ours == theirs {
			return d, "", nil
		}
		tried = theirs
		refused = upstream.Push(ours)
		if refused == nil {
			return d, upstream.String(), nil
		}
	}
	return d, "", fmt.Errorf("%s moved on %d times before the push; run this again", upstream, maxPushes)
}

// follow fast-forwards the branch to theirs, the tip of its upstream, and returns HEAD.
func (r *Repo) follow(upstream git.Upstream, theirs git.ID) (*git.Commit, error) {
	head, err := r.commitAt("")
	switch {
	case err != nil:
		return nil, err
	case theirs == "" || r.git.IsAncestor(theirs, head.ID):
		return head, nil
	case !r.git.IsAncestor(head.ID, theirs):
		return nil, fmt.Errorf("this branch and %s each have commits that the other lacks; run `git pull` first", upstream)
	}
	if err := errors.Join(r.git.FastForward(theirs, "GSD_STATE=0"), r.projects.Reload()); err != nil {
		return nil, fmt.Errorf("cannot take the new commits of %s: %w", upstream, err)
	}
	return r.commitAt("")
}
