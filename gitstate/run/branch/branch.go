// Package branch reads and moves the user's branch: the one that a run's work lands on, and that
// "reject" and "answer" commit to. The branch need not be checked out. Commits are built outside
// any working tree, and the user's files change only when the branch is fast-forwarded.
package branch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// A Branch is the user's branch, and the project on it. What Open learns of the project
// holds for a whole run, whatever the user checks out meanwhile.
type Branch struct {
	// Git runs in the user's checkout.
	Git git.Client
	// Name is "" for a detached HEAD.
	Name string
	// FirstTip is the commit that the branch was at when it was opened.
	FirstTip git.ID
	// Here is the directory that the user is in, from the top of the checkout.
	Here    string
	Project project.Project
	// Workstream names the project in trailers, if the repository has several projects.
	Workstream string
	// Untracked lists the files and folders with the plans. It is nil if git tracks STATE.md.
	Untracked []string

	// roots are the repository's planning directories. The field lists has the path patterns of its task lists.
	roots []string
	lists plan.Globs
	// newStart is the commit at which the branch of --onto must be created or reset. StartOnto does that.
	newStart git.ID
	// oldTip is where the branch was when newStart was worked out, or "" if it did not exist.
	oldTip git.ID
}

// Open returns a branch and its state. An empty name is the branch that is checked out.
func Open(v state.View, name string) (*Branch, *state.State, error) { return open(v, name, "") }

func open(v state.View, name string, newStart git.ID) (*Branch, *state.State, error) {
	atHead, err := stateOfHead(v)
	if err != nil {
		return nil, nil, err
	}
	b := &Branch{
		Git: git.Client{Top: v.Git.Top}, Name: cmp.Or(name, v.Git.Branch()), Here: v.Git.Prefix,
		Project: atHead.Project, roots: v.Projects.Roots(), newStart: newStart,
	}
	projects, err := v.Projects.All(atHead.Commit)
	if err != nil {
		return nil, nil, err
	}
	if len(projects) > 1 {
		b.Workstream = b.Project.Name()
	}
	if !atHead.Tracked {
		b.Untracked = untrackedPlaces(v.Git, atHead)
	}
	if b.FirstTip, err = b.Tip(); err != nil {
		return nil, nil, err
	}
	s, err := b.StateAt(v, b.FirstTip)
	if err != nil {
		return nil, nil, err
	}
	b.lists = s.Plans.Lists
	return b, s, nil
}

// stateOfHead returns the state of the project that the user's directory is in.
func stateOfHead(v state.View) (*state.State, error) {
	id, err := v.Git.Head()
	if err != nil {
		return nil, err
	}
	if id == "" {
		return nil, errors.New("there is no commit yet; run `gsd-state init`, and commit the plans")
	}
	head, err := v.Git.Commit(id)
	if err != nil {
		return nil, err
	}
	p, err := v.Projects.Current(head)
	if err != nil {
		return nil, err
	}
	exists, err := v.Projects.HasState(p, head)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, p.ErrNoState()
	}
	request := v.AtHead(p, head)
	request.Quick, request.Whole, request.Checkout = true, true, v.Checkout()
	return v.State(request)
}

// String is the branch's name, or HEAD.
func (b *Branch) String() string { return cmp.Or(b.Name, "HEAD") }

// IsPlanFile reports whether a file is in the planning directory, or is a task list.
func (b *Branch) IsPlanFile(file string) bool {
	return strings.HasPrefix(file+"/", b.Project.Root()+"/") || b.lists.Match(file)
}

// Tip returns the commit that the branch is at now.
func (b *Branch) Tip() (git.ID, error) {
	if b.newStart != "" {
		return b.newStart, nil
	}
	if b.Name == "" {
		return b.detachedHead()
	}
	tip, err := b.Git.BranchTip(b.Name)
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", fmt.Errorf("the branch %s is gone; make it again, or run on another", b.Name)
	}
	return tip, nil
}

func (b *Branch) detachedHead() (git.ID, error) {
	checkout, err := b.Git.Checkout()
	if err != nil {
		return "", err
	}
	if checkout.Branch != "" {
		return "", errors.New("the work is for a detached HEAD, which the checkout has left; run on a branch")
	}
	return checkout.Head, nil
}

// Read opens the user's clone for one call. A run does not keep it open, since the user
// changes the clone meanwhile, and a night's objects would fill memory.
func (b *Branch) Read(read func(state.View) error) error {
	repo, err := state.OpenWithRoots(b.Git.Top, b.roots)
	if err != nil {
		return err
	}
	defer repo.Close()
	return repo.View(read)
}

// ReadTip opens the user's clone for one call of read, and passes it the state at the branch's tip.
func (b *Branch) ReadTip(read func(state.View, *state.State) error) error {
	tip, err := b.Tip()
	if err != nil {
		return err
	}
	return b.Read(func(v state.View) error {
		s, err := b.StateAt(v, tip)
		if err != nil {
			return err
		}
		return read(v, s)
	})
}

// StateAt returns the state of a commit, with the untracked plans that the user has now.
func (b *Branch) StateAt(v state.View, commit git.ID) (*state.State, error) {
	plans, err := b.PlansIn(b.Git.Top, commit)
	if err != nil {
		return nil, err
	}
	return b.StateWith(v, commit, plans)
}

// StateWith returns the state of a commit. plans, unless it is "", is a git tree of untracked plan files to add.
func (b *Branch) StateWith(v state.View, id, plans git.ID) (*state.State, error) {
	if plans == "" {
		return b.derive(v, id, nil)
	}
	commit, err := v.Git.Commit(id)
	if err != nil {
		return nil, err
	}
	withPlans, err := commitWithPlans(v.Git, commit.Tree, plans, state.SettledMessage(id), id)
	if err != nil {
		return nil, err
	}
	return b.derive(v, withPlans, nil)
}

// StateAfter returns the state that a commit would have if it were made from the given parent, tree and message.
// plans, unless it is "", is a git tree of untracked plan files to add.
func (b *Branch) StateAfter(v state.View, parent, tree, plans git.ID, message history.Message) (*state.State, error) {
	id, err := commitWithPlans(v.Git, tree, plans, message.String(), parent)
	if err != nil {
		return nil, err
	}
	return b.derive(v, id, &state.Made{})
}

// derive returns the state of a commit, as "gsd-state status" would show it if the branch were checked out.
func (b *Branch) derive(v state.View, id git.ID, made *state.Made) (*state.State, error) {
	commit, err := v.Git.Commit(id)
	if err != nil {
		return nil, err
	}
	request, err := v.AtCommit(b.Project, commit)
	if err != nil {
		return nil, err
	}
	request.Made, request.Quick, request.Whole, request.Checkout = made, true, true, v.Checkout()
	request.Checkout.Branch = b.Name
	return v.State(request)
}
