package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A branch of --onto has these keys in its section of the configuration, so that
// git forgets them with the branch.
const (
	// fromKey names the branch that was checked out for its last run.
	fromKey = "gsdstatefrom"
	// madeKey is set if a run made it. Only then may one move or delete it.
	madeKey = "gsdstatemade"
)

func branchKey(branch, key string) string { return "branch." + branch + "." + key }

// branchesWith returns those that have a key, and its values.
func branchesWith(checkout git.Client, key string) map[string]string {
	out, _ := checkout.Run("config", "--local", "--null", "--get-regexp", `^branch\..*\.`+key+`$`) // it fails if there is none
	values := map[string]string{}
	for _, record := range git.Records(out) {
		name, value, _ := strings.Cut(record, "\n")
		values[strings.TrimSuffix(strings.TrimPrefix(name, "branch."), "."+key)] = value
	}
	return values
}

// ontoStart returns where the branch of --onto is to start, or "" if it stays as it
// is. One of a run's starts anew once its work has been merged, in whatever way.
func ontoStart(c state.Repo, branch string) (git.ID, error) {
	if branch == "" || branch == c.Git.Branch() {
		return "", nil
	}
	checkout := git.Client{Top: c.Git.Top}
	if name, _ := checkout.Run("check-ref-format", "--branch", branch); name != branch {
		return "", fmt.Errorf("%w --onto %q: that is no name for a branch", ErrOption, branch)
	}
	head, headErr := c.Git.Head()
	tip, tipErr := checkout.BranchTip(branch)
	holder, holderErr := checkout.CheckoutOf(branch)
	if err := errors.Join(headErr, tipErr, holderErr); err != nil {
		return "", err
	}
	if tip != "" && (holder.Top != "" || branchesWith(checkout, madeKey)[branch] == "") {
		return "", nil
	}
	start, err := newerOfRemote(c.Git, branch, tip)
	if err != nil {
		return "", err
	}
	if start == "" {
		return head, nil
	}
	if c.Git.MergeBase([]git.ID{head, start}) == "" && c.Git.IsShallowClone() {
		return "", fmt.Errorf("this clone is too shallow to tell whether %s has been merged; run `git fetch --unshallow`", branch)
	}
	if start, err = state.Query(c, func(v state.View) (git.ID, error) { return restart(v, branch, start) }); err != nil {
		return "", fmt.Errorf("cannot start the branch %s anew: %w", branch, err)
	}
	if start == tip {
		return "", nil
	}
	return start, nil
}

// newerOfRemote returns a remote's tip of a branch if that is ahead, and else the given one. In a
// new clone an earlier night may be waiting as a pull request, and a reviewer may have added to it.
func newerOfRemote(repo *git.Repo, branch string, tip git.ID) (git.ID, error) {
	out, err := repo.Client().Run("for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/remotes/*/"+branch)
	if err != nil {
		return "", err
	}
	pushed := git.ID(strings.TrimSpace(out))
	if tip == "" || pushed != "" && repo.MergeBase([]git.ID{tip, pushed}) == tip {
		return pushed, nil
	}
	return tip, nil
}

// prepareOnto puts the branch of --onto where it is to start, and says how it stands.
func (r *run) prepareOnto() error {
	own, err := r.git.Checkout()
	if err != nil {
		return err
	}
	if r.branch == own.Branch {
		return r.read(func(c state.View) error {
			if branch := UnmergedOnto(c.Repo); branch != "" {
				r.note(fmt.Sprintf("%s has work that this run does not see, and may do again; merge it, or use --onto %[1]s", branch))
			}
			return nil
		})
	}
	if err := r.startOnto(own.Head); err != nil {
		return fmt.Errorf("cannot start the branch %s: %w", r.branch, err)
	}
	if _, err := r.git.Run("config", "--local", branchKey(r.branch, fromKey), cmp.Or(own.Branch, "HEAD")); err != nil {
		return err
	}
	behind, err := r.git.Run("rev-list", "--count", git.BranchRef(r.branch)+".."+string(own.Head), "--")
	if err == nil && behind != "0" {
		r.note(fmt.Sprintf("%s lacks %s of your checkout's commits, and the agents do not see those; merge or rebase it if they should", r.branch, behind))
	}
	return err
}

func (r *run) startOnto(head git.ID) error {
	start := r.ontoTip
	if start == "" {
		return nil
	}
	old, err := r.git.BranchTip(r.branch)
	if err != nil {
		return err
	}
	if _, err := r.git.Run("config", "--local", branchKey(r.branch, madeKey), "true"); err != nil {
		return err
	}
	if err := r.git.MoveBranch(r.branch, old, start, "gsd-state run: start"); err != nil {
		return err
	}
	r.ontoTip = ""
	pushed, err := r.git.Run("for-each-ref", "--points-at="+string(start), "refs/remotes/*/"+r.branch)
	if err != nil {
		return err
	}
	isShallow, err := git.Read(r.git, func(repo *git.Repo) (bool, error) { return repo.IsShallowClone(), nil })
	if err != nil {
		return err
	}
	switch {
	case pushed != "" && start != head:
		r.note("work lands on " + r.branch + ", which goes on from its remote branch")
	case start != head:
		r.note(r.branch + " has been merged in part, so it starts anew from your checkout, with the rest on top")
	case old != "":
		r.note(fmt.Sprintf("%s has been merged, so it starts anew from your checkout; it was at %s", r.branch, old.Short()))
	case isShallow:
		r.note("work lands on the new branch " + r.branch + "; if the remote has one, fetch it first, which a shallow clone does not")
	default:
		r.note("work lands on the new branch " + r.branch)
	}
	return nil
}

// Elsewhere returns the branch on which runs have work that the checkout lacks, or "".
// That is a live run's, or else one of --onto that is not merged.
func Elsewhere(c state.Repo) string {
	home := HomeOf(c.Git)
	if home.Live() == nil {
		return UnmergedOnto(c)
	}
	if branch := home.LastBranch(); branch != c.Git.Branch() {
		return branch
	}
	return ""
}

// LastBranch returns the one that the newest run has landed on, or "".
func (h Home) LastBranch() string {
	runs := h.Runs(time.Time{})
	if len(runs) == 0 {
		return ""
	}
	return runs[len(runs)-1].Branch
}

// UnmergedOnto returns a branch of --onto that was started from the checkout's, and is not finished.
func UnmergedOnto(c state.Repo) string {
	own := cmp.Or(c.Git.Branch(), "HEAD")
	checkout := git.Client{Top: c.Git.Top}
	from := branchesWith(checkout, fromKey)
	maps.DeleteFunc(from, func(branch, start string) bool { return start != own || branch == own })
	branches := slices.Sorted(maps.Keys(from))
	if len(branches) > 1 {
		branches = append([]string{HomeOf(c.Git).LastBranch()}, branches...)
	}
	for _, branch := range seq.Distinct(branches) {
		if tip, _ := checkout.BranchTip(branch); from[branch] != "" && tip != "" && !isFinished(c, branch, tip) {
			return branch
		}
	}
	return ""
}
