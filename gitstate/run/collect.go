package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// A scene is how an agent left its place.
type scene struct {
	worktree.Trail
	head   worktree.Position
	survey worktree.Survey
	// stopped is set if it left a merge or the like unfinished, and origin is
	// where that began if it has moved HEAD.
	stopped bool
	origin  git.ID
	// tips are the branches as it left them.
	tips worktree.Tips
}

// collect is the first stage of the gate. It puts what the agent committed on
// the step's branch, wherever it left that, and all else of the agent's on other
// branches. The place then has that branch checked out, and only its owner's edits.
func (r *run) collect(a *attempt) error {
	s, err := r.readScene(a)
	if err != nil {
		return err
	}
	user, err := r.rightfulTip(a, s)
	if err != nil {
		return err
	}
	tip, err := r.findWork(a, s, user)
	if err != nil {
		return err
	}
	if err := r.putBranches(a, s, worktree.Tips{a.Target: user, a.workBranch(): tip}); err != nil {
		return err
	}
	// That branch must not pass for one that keeps the commits beneath it.
	if err := r.dropHanded(a, tip, s.survey); err != nil {
		return err
	}
	if err := r.rescueCommits(a, s); err != nil {
		return err
	}
	if err := r.shelve(a, s.survey, s.stopped); err != nil {
		return err
	}
	if err := r.switchTo(a, s.survey, worktree.Position{Branch: a.workBranch(), Commit: tip}, nil); err != nil {
		return err
	}
	if err := r.useSpares(a); err != nil {
		return err
	}
	a.Tip, a.Stashes, a.Handed = tip, nil, ""
	if a.Tips, err = r.tree.Tips(""); err != nil {
		return err
	}
	return r.site.Home.save(a, judging)
}

func (r *run) readScene(a *attempt) (s scene, err error) {
	tree := r.treeOf(a)
	if s.origin, s.stopped, err = tree.Quit(); err != nil {
		return s, err
	}
	if s.head, err = tree.Position(); err != nil {
		return s, err
	}
	if s.head.Commit == "" { // its branch is new, or deleted
		s.head = worktree.Position{Commit: a.Start}
		if err := tree.Detach(a.Start); err != nil {
			return s, err
		}
	}
	if s.tips, err = tree.Tips(""); err != nil {
		return s, err
	}
	err = atOnce(
		func() (err error) { s.Trail, err = tree.Trail(); return err },
		func() (err error) { s.survey, err = tree.Survey(a.Loan); return err },
	)
	return s, err
}

// rightfulTip returns where the user's branch would be but for the agent. A move
// from another working tree is not the agent's, and stands.
func (r *run) rightfulTip(a *attempt, s scene) (git.ID, error) {
	now := s.tips[a.Target]
	switch {
	case a.Target == "" || now == a.Base:
		return a.Base, nil
	case !a.inOwnCheckout():
		return r.tipOfCheckout(a, s)
	case now == "":
		return a.Base, nil
	}
	moves, err := r.tree.MovesByOthers(a.Target, a.Base, now, s.Trail)
	if err != nil {
		return "", err
	}
	for _, commit := range moves {
		if commit == a.Start {
			continue
		}
		if follows, err := r.tree.Holds(a.Base, commit); follows || err != nil {
			return commit, err
		}
	}
	return a.Base, nil
}

// tipOfCheckout is rightfulTip beside a worktree. An agent can move the branch
// under the user's checkout, whose files then no longer go with it.
func (r *run) tipOfCheckout(a *attempt, s scene) (git.ID, error) {
	now := s.tips[a.Target]
	if now == "" || r.tree.Branch() != a.Target {
		return now, nil
	}
	if !slices.Contains(s.Made, now) {
		rewound, err := r.tree.Holds(now, a.Base)
		if !rewound || err != nil {
			return now, err
		}
	}
	last, err := r.tree.LastMove()
	return cmp.Or(last, now), err
}

// findWork returns the newest commit of the agent's line of work. Where it left
// HEAD counts most, but not if that is only a commit that was there before.
func (r *run) findWork(a *attempt, s scene, user git.ID) (git.ID, error) {
	own := s.tips[a.workBranch()]
	if s.head.Branch == a.workBranch() && len(s.Left) == 0 && s.origin == "" {
		return own, nil
	}
	known := append(slices.Collect(maps.Values(a.Tips)), a.Start, a.Merged, user)
	for _, commit := range slices.Concat([]git.ID{cmp.Or(s.origin, s.head.Commit), own}, s.Left) {
		if old, err := r.tree.Holds(commit, known...); !old || err != nil {
			return commit, err
		}
	}
	return cmp.Or(own, a.Tip, a.Start), nil
}

// putBranches moves some branches, and no file.
func (r *run) putBranches(a *attempt, s scene, wanted worktree.Tips) error {
	for name, commit := range wanted {
		if name == "" || commit == s.tips[name] {
			continue
		}
		if name == s.head.Branch {
			if err := r.treeOf(a).Detach(s.head.Commit); err != nil {
				return err
			}
		}
		if err := r.tree.MoveBranch(name, s.tips[name], commit, worktree.PutBack); err != nil {
			if now, _ := r.tree.Tip(name); now != s.tips[name] && name == a.Target {
				continue // someone has built on it meanwhile
			}
			return err
		}
		if name == a.Target {
			r.note(fmt.Sprintf("%s: the agent moved or deleted %s, which is back at %s", a.Step.ID, name, commit.Short()))
		}
	}
	return nil
}
