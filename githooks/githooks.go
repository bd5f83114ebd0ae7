// Package githooks decides, for each event of git's, whether gsd-state acts.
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

// Run runs the hook of that name in the working directory, with git's
// arguments and input. An error from a hook before a commit stops the commit;
// no other hook returns one, since git would only ignore it.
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
		return nil // a hook that a later release installed
	}
	if os.Getenv("GSD_STATE") == "0" {
		return nil
	}
	repo, err := gitstate.Open(".", notify)
	if err == nil {
		defer repo.Close()
		err = act(repo)
	}
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil, refused:
		return err
	case strings.HasPrefix(name, "pre-"):
		// A fault of ours, or of the settings, must not keep anyone from committing.
		notify("warning: the state was not checked: " + err.Error())
	default:
		notify(gitstate.FoldFailed(err))
	}
	return nil
}

type refusal struct{ error }

func validate(repo *gitstate.Repo, notify func(string)) error {
	problems, err := repo.ValidateStaged(true)
	for _, problem := range problems {
		if problem.Warning {
			notify(problem.Error())
		}
	}
	if damage := problems.Err(); damage != nil {
		return refusal{fmt.Errorf("refusing to commit a damaged file\n%w\nhint: `git add` the mended file, or skip this check with --no-verify", damage)}
	}
	return err
}

// afterMerge leaves a fast-forward alone: its commit was made elsewhere.
func afterMerge(repo *gitstate.Repo) error {
	if !repo.Git().IsMerging() {
		return nil
	}
	return repo.Fold(state.Made{})
}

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

func afterRewrite(repo *gitstate.Repo, rebased bool, rewrites []rewrite) error {
	head, err := repo.Git().Head()
	if err != nil || len(rewrites) == 0 {
		return err
	}
	if !rebased {
		err := carryNotes(repo.Git(), rewrites[0].new, head)
		if err != nil || repo.Git().HasReflog() {
			return err
		}
		// Without a reflog, post-commit took the amend for a new commit.
		return repo.Fold(state.Made{Replaces: rewrites[0].old})
	}
	sources := slices.DeleteFunc(rewrites, func(r rewrite) bool { return r.new != head || r.old == head })
	if len(sources) == 0 {
		return nil // the tip was not made here
	}
	made := state.Made{Rebased: true}
	if len(sources) == 1 {
		made.Replaces = sources[0].old
	}
	return repo.Fold(made)
}

// carryNotes follows an amend: git gives the notes to the commit that it made,
// after the fold has replaced that.
func carryNotes(repo *git.Repo, amended, head git.ID) error {
	if amended == head {
		return nil
	}
	made, madeErr := repo.Commit(amended)
	folded, foldedErr := repo.Commit(head)
	if err := errors.Join(madeErr, foldedErr); err != nil || !folded.IsRetreeOf(made) {
		return err
	}
	return repo.CopyNotes(amended, head)
}
