package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/secret"
)

// ErrOption is wrapped by the error for an option that does not fit the project.
var ErrOption = errors.New("cannot use")

// prepare reads the user's checkout and validates the options against it, without changing anything. It fails
// early for problems that would otherwise end the run only after an agent had worked.
func (r *run) prepare(dir string) error {
	repo, err := state.Open(dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := r.checkClone(repo.Git); err != nil {
		return err
	}
	target, err := state.Query(repo, r.openBranch)
	if err != nil {
		return err
	}
	if r.protected, err = protectPatterns(repo.Git, r.Protect); err != nil {
		return err
	}
	if err := r.git.CheckIdentity(); err != nil {
		return err
	}
	if r.origin, err = workspace.NewOrigin(r.git); err != nil {
		return err
	}
	r.checks.dir = r.origin.Dir(checkWorkspaceName)
	if r.ignored, err = workspace.ListIgnored(r.git, workspace.CopyOptions{OnlyIncluded: r.Worktree, Skip: target.Untracked}); err != nil {
		return fmt.Errorf("cannot list the ignored files: %w", err)
	}
	r.branch, err = branch.NewWriter(repo.Git, target, secret.New(os.Environ(), r.ignored.EnvFiles()), r.noteWarning)
	return err
}

func (r *run) checkClone(repo *git.Repo) error {
	name := cmp.Or(r.Onto, repo.Branch())
	folder := strings.TrimSuffix(git.RunBranchPrefix, "/")
	inTheWay, err := r.git.BranchTip(folder)
	switch {
	case err != nil:
		return err
	case inTheWay != "":
		return fmt.Errorf("the branch %s is in the way of the steps' branches; rename it with `git branch -m`", folder)
	case project.IsAttempt(repo):
		return fmt.Errorf("this is a run's workspace; start the run in %s", repo.WorkspaceOf())
	case repo.IsReplaying(), repo.AwaitedCommit() != "", ospath.Exists(filepath.Join(repo.Dir, "BISECT_LOG")):
		return branch.ErrBusy
	case strings.HasPrefix(name, git.RunBranchPrefix):
		return fmt.Errorf("%s is a step's branch; run on the branch that the work is for", name)
	case r.Jobs > 1 && repo.Config("merge.gsd-state.driver") == "":
		return errors.New("--jobs needs the merge driver; run `gsd-state install`")
	case r.Onto != "" && !r.isBranchName(r.Onto):
		return fmt.Errorf("%w --onto %q: that is no name for a branch", ErrOption, r.Onto)
	}
	return nil
}

// isBranchName reports whether name is valid for a branch. A shorthand that git expands, such as @{-1}, is not.
func (r *run) isBranchName(name string) bool {
	expanded, _ := r.git.Run("check-ref-format", "--branch", name)
	return expanded == name
}

// openBranch opens the branch that work lands on, and looks up the values of --only in its plans.
func (r *run) openBranch(v state.View) (*branch.Branch, error) {
	target, s, err := branch.OpenOnto(v, r.Onto)
	if err != nil {
		return nil, err
	}
	target.Git = r.git // so that its git commands have the run's time limit
	if target.Untracked == nil {
		if err := r.requireCommittedSettings(); err != nil {
			return nil, err
		}
	}
	if r.scope, err = scopeOf(s, target.Here, r.Only); err != nil {
		return nil, err
	}
	return target, nil
}

// requireCommittedSettings refuses edits to .gsd-state.yml that the workspaces would not have,
// since the user and the agents would then see different plans.
func (r *run) requireCommittedSettings() error {
	changed, err := r.git.Run("status", "--porcelain", "--", project.SettingsFile)
	if err != nil {
		return err
	}
	if changed != "" {
		return fmt.Errorf("a run works from your last commit, which lacks your changes to %s; commit them first", project.SettingsFile)
	}
	return nil
}

// introduce creates or resets the branch of --onto, and tells the user which agents and checks the run will use.
func (r *run) introduce() error {
	if r.Settings != "" {
		r.note(r.branch.Secrets.Mask(r.Settings))
	}
	r.introduceAgents()
	if err := r.introduceBranch(); err != nil {
		return err
	}
	if beside, why := r.origin.IsBeside(); !beside {
		r.note(fmt.Sprintf("the workspaces are in %s, since %s", filepath.Dir(r.checks.dir), why))
	}
	return r.introduceChecks()
}

// readUncommitted finds what the user has not committed. Call it after r.recover, or the files of a landing that
// was killed halfway would look like the user's own edits.
func (r *run) readUncommitted() error {
	files, err := workspace.Uncommitted(r.git, r.branch.Untracked)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		r.note("the agents and the checks do not see what you have not committed: " + notice.Abridge(files, notice.Few))
	}
	return r.branch.ReadTip(func(v state.View, s *state.State) error {
		r.uncommitted = status.Reader{Repo: v.Repo, Disk: v.Projects.Disk}.Uncommitted(s)
		return nil
	})
}

func (r *run) introduceBranch() error {
	checkout, err := r.git.Checkout()
	if err != nil {
		return err
	}
	if r.branch.Name != checkout.Branch {
		return r.branch.StartOnto(checkout, r.note)
	}
	return r.branch.Read(func(v state.View) error {
		if other := UnmergedOnto(v.Repo); other != "" {
			r.note(fmt.Sprintf("%s has work that this run does not see, and may do again; merge it, or use --onto %[1]s", other))
		}
		return nil
	})
}

// trySigning signs a throwaway commit, to find out before any agent works whether the key
// needs a passphrase.
func (r *run) trySigning() error {
	if !r.branch.Signs {
		return nil
	}
	if _, err := r.git.Run("commit-tree", "-S", "-m", "Try the signer", string(r.branch.FirstTip)+"^{tree}"); err != nil {
		return fmt.Errorf("commits are signed here, and git cannot sign one unattended: %w; unlock the key in its agent first", err)
	}
	return nil
}
