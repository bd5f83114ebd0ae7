package branch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// A branch of --onto has these keys in its own section of the git config, so that git
// forgets them when the branch is deleted.
const (
	// fromKey's value is the branch that the user had checked out during the last run onto this branch.
	fromKey = "gsdstatefrom"
	// madeKey is set if a run made the branch. Only then may a run reset it, or "clean" delete it.
	madeKey = "gsdstatemade"
)

func configKey(branch, key string) string { return "branch." + branch + "." + key }

// configured reads branch.NAME.KEY from the git config, and returns the values by the branch's name.
func configured(repo *git.Repo, key string) map[string]string {
	out, _ := repo.Client().Run("config", "--local", "--null", "--get-regexp", `^branch\..*\.`+key+`$`) // git fails if no branch has it
	values := map[string]string{}
	for _, record := range git.Records(out) {
		name, value, _ := strings.Cut(record, "\n")
		values[strings.TrimSuffix(strings.TrimPrefix(name, "branch."), "."+key)] = value
	}
	return values
}

// OpenOnto is Open for the branch of --onto, which may not exist yet, or may have to start anew
// because its work has been merged. It changes no ref: StartOnto does that.
func OpenOnto(v state.View, name string) (*Branch, *state.State, error) {
	if name == "" || name == v.Git.Branch() {
		return Open(v, name)
	}
	tip, err := v.Git.Client().BranchTip(name)
	if err != nil {
		return nil, nil, err
	}
	start, err := newStartOf(v.Repo, name, tip)
	if err != nil {
		return nil, nil, err
	}
	b, s, err := open(v, name, start)
	if err != nil {
		return nil, nil, err
	}
	b.oldTip = tip
	return b, s, nil
}

// newStartOf returns where a branch of --onto is to start, or "" if it stays at its tip.
func newStartOf(repo state.Repo, name string, tip git.ID) (git.ID, error) {
	head, headErr := repo.Git.Head()
	checkout, checkoutErr := repo.Git.Client().CheckoutOf(name)
	if err := errors.Join(headErr, checkoutErr); err != nil {
		return "", err
	}
	if tip != "" && (checkout.Top != "" || configured(repo.Git, madeKey)[name] == "") {
		return "", nil
	}
	newest, err := newerOfRemote(repo.Git, name, tip)
	if err != nil {
		return "", err
	}
	if newest == "" {
		return head, nil
	}
	if repo.Git.MergeBase([]git.ID{head, newest}) == "" && repo.Git.IsShallowClone() {
		return "", fmt.Errorf("this clone is too shallow to tell whether %s has been merged; run `git fetch --unshallow`", name)
	}
	start, err := state.Query(repo, func(v state.View) (git.ID, error) { return restart(v, name, newest) })
	if err != nil {
		return "", fmt.Errorf("cannot start the branch %s anew: %w", name, err)
	}
	if start == tip {
		return "", nil
	}
	return start, nil
}

// newerOfRemote returns the commit of a branch's remote copy if that is ahead of the local tip, and else the local
// tip. An earlier night's work may be waiting as a pull request, to which a reviewer may have added commits.
func newerOfRemote(repo *git.Repo, name string, tip git.ID) (git.ID, error) {
	out, err := repo.Client().Run("for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/remotes/*/"+name)
	if err != nil {
		return "", err
	}
	pushed := git.ID(out)
	if tip == "" {
		return pushed, nil
	}
	if pushed != "" && repo.MergeBase([]git.ID{tip, pushed}) == tip {
		return pushed, nil
	}
	return tip, nil
}

// StartOnto creates or resets the branch of --onto, if OpenOnto has found that it must. It tells the user what it
// did, and whether the checkout has commits that the branch lacks.
func (b *Branch) StartOnto(checkout git.Checkout, tell func(string)) error {
	if b.newStart != "" {
		if err := b.moveToNewStart(checkout.Head, tell); err != nil {
			return fmt.Errorf("cannot start the branch %s: %w", b.Name, err)
		}
	}
	if _, err := b.Git.Run("config", "--local", configKey(b.Name, fromKey), cmp.Or(checkout.Branch, "HEAD")); err != nil {
		return err
	}
	behind, err := b.Git.Run("rev-list", "--count", git.BranchRef(b.Name)+".."+string(checkout.Head), "--")
	if err != nil {
		return err
	}
	if behind != "0" {
		tell(fmt.Sprintf("%s lacks %s of your checkout's commits, and the agents do not see those; merge or rebase it if they should", b.Name, behind))
	}
	return nil
}

// moveToNewStart points the branch at b.newStart. It fails if the user has created or moved the branch since
// OpenOnto worked that commit out.
func (b *Branch) moveToNewStart(head git.ID, tell func(string)) error {
	start, old := b.newStart, b.oldTip
	if err := b.Git.MoveBranch(b.Name, old, start, "gsd-state run: start"); err != nil {
		return err
	}
	if _, err := b.Git.Run("config", "--local", configKey(b.Name, madeKey), "true"); err != nil {
		return err
	}
	b.newStart = ""
	pushed, err := b.Git.Run("for-each-ref", "--points-at="+string(start), "refs/remotes/*/"+b.Name)
	if err != nil {
		return err
	}
	isShallow, err := git.Read(b.Git, func(repo *git.Repo) (bool, error) { return repo.IsShallowClone(), nil })
	if err != nil {
		return err
	}
	switch {
	case pushed != "" && start != head:
		tell("work lands on " + b.Name + ", which goes on from its remote branch")
	case start != head:
		tell(b.Name + " has been merged in part, so it starts anew from your checkout, with the rest on top")
	case old != "":
		tell(fmt.Sprintf("%s has been merged, so it starts anew from your checkout; it was at %s", b.Name, old.Short()))
	case isShallow:
		tell("work lands on the new branch " + b.Name + "; if the remote has one, fetch it first, which a shallow clone does not")
	default:
		tell("work lands on the new branch " + b.Name)
	}
	return nil
}

// ontoBranches returns, by name, the other branches that runs have landed on while the current one was checked out.
func ontoBranches(repo *git.Repo) []string {
	current := cmp.Or(repo.Branch(), "HEAD")
	from := configured(repo, fromKey)
	maps.DeleteFunc(from, func(name, checkedOut string) bool { return checkedOut != current || name == current })
	return slices.Sorted(maps.Keys(from))
}

// UnmergedOnto returns a branch of --onto with work that the checkout's branch still lacks, or "". Among several,
// it favours the one that the function preferred names.
func UnmergedOnto(repo state.Repo, preferred func() string) string {
	names := ontoBranches(repo.Git)
	if len(names) > 1 {
		if i := slices.Index(names, preferred()); i > 0 {
			names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
		}
	}
	for _, name := range names {
		tip, _ := repo.Git.Client().BranchTip(name) // a branch that cannot be read is not worth naming
		if tip != "" && !isFinished(repo, name, tip) {
			return name
		}
	}
	return ""
}

// MergedOnto returns the branches that runs have made for --onto, and whose work is all on the branch that they
// were started from. On a detached HEAD it returns none, since work that is only there is easily lost.
func MergedOnto(repo state.Repo) (merged []string, err error) {
	if repo.Git.Branch() == "" {
		return nil, nil
	}
	made := configured(repo.Git, madeKey)
	for _, name := range ontoBranches(repo.Git) {
		tip, err := repo.Git.Client().BranchTip(name)
		if err != nil {
			return nil, err
		}
		if made[name] != "" && tip != "" && isFinished(repo, name, tip) {
			merged = append(merged, name)
		}
	}
	return merged, nil
}
