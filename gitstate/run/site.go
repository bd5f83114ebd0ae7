package run

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// ErrOption is wrapped by the error for an option that does not fit the project.
var ErrOption = errors.New("cannot use")

// A site is what a run learns of the user's checkout at its start. It holds all
// night, whatever they check out.
type site struct {
	// here is the user's directory, from the top. Agents and checks start there.
	here string
	// branch is the one that work lands on, or "" for a detached HEAD.
	branch string
	// startTip is where the branch was when the run began.
	startTip git.ID
	// ontoTip is where a branch of --onto is to start, until the run has put it there.
	ontoTip git.ID
	project project.Project
	roots   []string
	// workstream names the project in trailers, if the repository has several.
	workstream string
	// lists has the patterns of the task lists.
	lists plan.Globs
	// untracked are the places of the plans, if git does not track STATE.md.
	untracked []string
	// uncommitted are the plans that are complete in the checkout alone.
	uncommitted []string
	scope       *scope
	// protected has the patterns of --protect, for a .gitignore at the top.
	protected []string
}

// locate refuses now what would end the run at its first outcome.
func locate(dir string, options Options) (site, error) {
	c, err := state.Open(dir)
	if err != nil {
		return site{}, err
	}
	defer c.Close()
	return state.Query(c, func(v state.View) (site, error) { return locateIn(v, options) })
}

func locateIn(c state.View, options Options) (site, error) {
	if err := checkClone(c.Git, options); err != nil {
		return site{}, err
	}
	ontoTip, err := ontoStart(c.Repo, options.Onto)
	if err != nil {
		return site{}, err
	}
	found, s, err := siteOf(c, options.Onto, ontoTip)
	if err != nil {
		return site{}, err
	}
	if found.untracked == nil {
		if err := requireCommittedSettings(git.Client{Top: c.Git.Top}); err != nil {
			return site{}, err
		}
	}
	if found.scope, err = scopeOf(s, found.here, options.Only); err != nil {
		return site{}, err
	}
	if found.protected, err = protectPatterns(c.Git, options.Protect); err != nil {
		return site{}, err
	}
	found.uncommitted = status.Reader{Repo: c.Repo, Disk: c.Projects.Disk}.Uncommitted(s)
	return found, nil
}

// siteOf returns what is not a matter of a run's options, and the state of a branch.
// An empty branch is the one that is checked out.
func siteOf(c state.View, branch string, ontoTip git.ID) (site, *state.State, error) {
	s, err := startingState(c)
	if err != nil {
		return site{}, nil, err
	}
	found := site{here: c.Git.Prefix, branch: cmp.Or(branch, c.Git.Branch()), ontoTip: ontoTip, project: s.Project, roots: c.Projects.Roots()}
	if all, _ := c.Projects.All(s.Commit); len(all) > 1 {
		found.workstream = s.Project.Name()
	}
	if !s.Tracked {
		found.untracked = untrackedPlaces(c.Git, s)
	}
	tip, err := (&userBranch{site: found, git: git.Client{Top: c.Git.Top}}).tip()
	if err != nil {
		return site{}, nil, err
	}
	if s, err = found.stateAt(c, tip); err != nil {
		return site{}, nil, err
	}
	found.lists, found.startTip = s.Plans.Lists, tip
	return found, s, nil
}

// startingState is that of the project which the user's directory chooses.
func startingState(c state.View) (*state.State, error) {
	id, err := c.Git.Head()
	if err != nil {
		return nil, err
	}
	if id == "" {
		return nil, errors.New("there is no commit yet; run `gsd-state init`, and commit the plans")
	}
	head, err := c.Git.Commit(id)
	if err != nil {
		return nil, err
	}
	p, err := c.Projects.Current(head)
	if err != nil {
		return nil, err
	}
	exists, err := c.Projects.HasState(p, head)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, p.ErrNoState()
	}
	request := c.AtHead(p, head)
	request.Quick, request.Whole, request.Checkout = true, true, c.Checkout()
	return c.State(request)
}

// requireCommittedSettings keeps the user's idea of the plans from differing from that of the workspaces.
func requireCommittedSettings(checkout git.Client) error {
	changed, err := checkout.Run("status", "--porcelain", "--", project.SettingsFile)
	if err != nil {
		return err
	}
	if changed != "" {
		return fmt.Errorf("a run works from your last commit, which lacks your changes to %s; commit them first", project.SettingsFile)
	}
	return nil
}

func checkClone(repo *git.Repo, options Options) error {
	branch := cmp.Or(options.Onto, repo.Branch())
	folder := strings.TrimSuffix(BranchPrefix, "/")
	inTheWay, err := repo.Refs("refs/heads/", func(name string) bool { return name == folder })
	switch {
	case err != nil:
		return err
	case len(inTheWay) > 0:
		return fmt.Errorf("the branch %s is in the way of the steps' branches; rename it with `git branch -m`", folder)
	case project.IsAttempt(repo):
		return fmt.Errorf("this is a run's workspace; start the run in %s", repo.WorkspaceOf())
	case repo.IsReplaying(), repo.AwaitedCommit() != "", ospath.Exists(filepath.Join(repo.Dir, "BISECT_LOG")):
		return errBusy
	case strings.HasPrefix(branch, BranchPrefix):
		return fmt.Errorf("%s is a step's branch; run on the branch that the work is for", branch)
	case options.Jobs > 1 && repo.Config("merge.gsd-state.driver") == "":
		return errors.New("--jobs needs the merge driver; run `gsd-state install`")
	}
	return nil
}

// target names the branch for a person.
func (s site) target() string { return cmp.Or(s.branch, "HEAD") }
