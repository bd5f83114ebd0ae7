// Package githooks is what gsd-state does in each git hook.
package githooks

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// Run runs the hook of that name in the current directory, with git's arguments and input. It
// returns an error only to stop a commit of a damaged file. Other failures go to notify.
func Run(name string, args []string, stdin io.Reader, notify func(string)) error {
	var act func(*gitstate.Repo) error
	switch name {
	case "pre-commit":
		act = func(repo *gitstate.Repo) error { return validate(repo, notify) }
	case "pre-merge-commit":
		act = func(repo *gitstate.Repo) error {
			repo.Git().AssumeMerging()
			return validate(repo, notify)
		}
	case "post-commit":
		act = func(repo *gitstate.Repo) error { return repo.Fold(state.Made{}) }
	case "post-merge":
		act = afterMerge
	case "post-rewrite":
		rewrites := readRewrites(stdin)
		act = func(repo *gitstate.Repo) error { return afterRewrite(repo, slices.Contains(args, "rebase"), rewrites) }
	default:
		return nil // an unknown hook, perhaps installed by a newer gsd-state
	}
	if os.Getenv("GSD_STATE") == "0" {
		return nil
	}
	err := inRepo(act, notify)
	switch {
	case err == nil, errors.Is(err, errDamaged):
		return err
	case strings.HasPrefix(name, "pre-"):
		// A bug of ours, or bad settings, must not keep anyone from committing.
		notify("warning: the state was not checked: " + err.Error())
	default:
		notify(gitstate.FoldFailed(err))
	}
	return nil
}

// errDamaged is wrapped by the one kind of error that stops a commit.
var errDamaged = errors.New("refusing to commit a damaged file")

func inRepo(act func(*gitstate.Repo) error, notify func(string)) error {
	repo, err := gitstate.Open(".", notify)
	if err != nil {
		return err
	}
	defer repo.Close()
	return act(repo)
}

func validate(repo *gitstate.Repo, notify func(string)) error {
	problems, err := repo.ValidateStaged(true)
	for _, problem := range problems {
		if problem.Warning {
			notify(problem.Error())
		}
	}
	if damage := problems.Err(); damage != nil {
		return fmt.Errorf("%w\n%w\nhint: `git add` the mended file, or skip this check with --no-verify", errDamaged, damage)
	}
	return err
}

// afterMerge updates STATE.md in a new merge commit. After a fast-forward it does nothing,
// since that commit was made elsewhere.
func afterMerge(repo *gitstate.Repo) error {
	if !repo.Git().IsMerging() {
		return nil
	}
	return repo.Fold(state.Made{})
}

// A rewrite is a line of the post-rewrite hook's input: a commit, and the one that replaces it.
type rewrite struct{ old, new git.ID }

func readRewrites(stdin io.Reader) []rewrite {
	var rewrites []rewrite
	for lines := bufio.NewScanner(stdin); lines.Scan(); {
		if ids := strings.Fields(lines.Text()); len(ids) >= 2 {
			rewrites = append(rewrites, rewrite{git.ID(ids[0]), git.ID(ids[1])})
		}
	}
	return rewrites
}

// afterRewrite is the post-rewrite hook. After a rebase it updates STATE.md in the last commit. After an amend,
// which the post-commit hook has already folded, it copies git notes, and folds again only if there is no reflog.
func afterRewrite(repo *gitstate.Repo, rebased bool, rewrites []rewrite) error {
	head, err := repo.Git().Head()
	if err != nil {
		return err
	}
	if len(rewrites) == 0 {
		return nil
	}
	if !rebased {
		if err := carryNotes(repo.Git(), rewrites[0].new, head); err != nil {
			return err
		}
		if repo.Git().HasReflog() {
			return nil
		}
		// Without a reflog, the post-commit hook took the amend for a new commit. Fold again, now that we know
		// which commit was replaced.
		return repo.Fold(state.Made{Replaces: rewrites[0].old})
	}
	sources := slices.DeleteFunc(rewrites, func(r rewrite) bool { return r.new != head || r.old == head })
	if len(sources) == 0 {
		return nil // the rebase did not make HEAD, which may be published and must not be amended
	}
	made := state.Made{Rebased: true}
	if len(sources) == 1 {
		made.Replaces = sources[0].old
	}
	return repo.Fold(made)
}

// carryNotes copies git notes to HEAD after an amend. Git attaches them to the commit that it
// made, but the post-commit hook has replaced that commit by then.
func carryNotes(repo *git.Repo, amended, head git.ID) error {
	if amended == head {
		return nil
	}
	made, err := repo.Commit(amended)
	if err != nil {
		return err
	}
	folded, err := repo.Commit(head)
	if err != nil {
		return err
	}
	if !folded.DiffersOnlyInTree(made) {
		return nil
	}
	return repo.CopyNotes(amended, head)
}
