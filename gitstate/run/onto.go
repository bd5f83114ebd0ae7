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
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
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
	start := tip
	if tip == "" {
		// In a new clone, an earlier night may be waiting as a pull request.
		pushed, err := checkout.Run("for-each-ref", "--count=1", "--sort=-committerdate", "--format=%(objectname)", "refs/remotes/*/"+branch)
		if err != nil {
			return "", err
		}
		start = git.ID(pushed)
	}
	if start == "" || isMerged(c, start) {
		start = head
	}
	if start == tip {
		return "", nil
	}
	return start, nil
}

// prepareOnto puts the branch of --onto where it is to start, and says how it stands.
func (r *run) prepareOnto() error {
	own, err := r.git.Checkout()
	if err != nil || r.branch == own.Branch {
		return err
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
	switch {
	case old != "":
		r.note(fmt.Sprintf("your checkout has all the work of %s, so that starts anew from there; it was at %s", r.branch, old.Short()))
	case start == head:
		r.note("work lands on the new branch " + r.branch)
	default:
		r.note("work lands on " + r.branch + ", which goes on from its remote branch")
	}
	return nil
}

// isMerged reports whether HEAD has all that a tip adds to it: by a merge, a rebase
// or a squash. In doubt it has not.
func isMerged(c state.Repo, tip git.ID) bool {
	head, _ := c.Git.Head()
	base := c.Git.MergeBase([]git.ID{head, tip})
	if base == tip || base == "" {
		return base == tip
	}
	merged, _ := state.Query(c, func(v state.View) (bool, error) { return hasWorkAndNotes(v, head, base, tip) })
	return merged
}

// hasWorkAndNotes reports whether head has the changes, the questions and the answers from base to tip.
func hasWorkAndNotes(c state.View, head, base, tip git.ID) (bool, error) {
	here, s, err := siteOf(c, "", "")
	if err != nil {
		return false, err
	}
	there, err := here.stateAt(c, tip)
	if err != nil {
		return false, err
	}
	// A question or an answer changes nothing but the state.
	isLacking := func(n history.Note) bool { return s.Awaits(n.Task) && !slices.Contains(s.Log.Notes(), n) }
	if slices.ContainsFunc(there.AwaitedNotes(), isLacking) {
		return false, nil
	}
	work, err := here.withoutState(c.Git, git.Span{From: base, To: tip})
	if err != nil {
		return false, err
	}
	return hasChange(c.Git, head, base, work), nil
}

// withoutState returns a commit on a span's start that makes its change, but for that of STATE.md and its archive.
func (s site) withoutState(repo *git.Repo, span git.Span) (git.ID, error) {
	from, fromErr := repo.Commit(span.From)
	to, toErr := repo.Commit(span.To)
	if err := errors.Join(fromErr, toErr); err != nil {
		return "", err
	}
	var files []git.Entry
	for _, name := range []string{s.project.State(), s.project.Archive()} {
		entry, err := repo.Lookup(from.Tree, name)
		if err != nil {
			return "", err
		}
		entry.Name = name
		files = append(files, entry)
	}
	draft := repo.Draft()
	tree, err := draft.Tree(to.Tree, files)
	if err != nil {
		return "", err
	}
	return draft.Scratch(tree, "Leave the state alone\n", from.ID), draft.Store()
}

// hasChange reports whether merging some work would change nothing in head, or in
// one of its commits since base. Later ones may have changed the same lines again.
func hasChange(repo *git.Repo, head, base, work git.ID) bool {
	const maxPaths, maxCommits = 50, "--max-count=30"
	client := git.Client{Top: repo.Top}
	changes, err := client.DiffTrees(base, work)
	if err != nil || len(changes) == 0 {
		return err == nil
	}
	paths := seq.Map(changes[:min(len(changes), maxPaths)], func(change git.EntryDiff) string { return change.Path })
	out, _ := client.Run(append([]string{"--literal-pathspecs", "rev-list", "--first-parent", maxCommits, string(head), "^" + string(base), "--"}, paths...)...)
	return slices.ContainsFunc(strings.Fields(out), func(id string) bool {
		merged, mergeErr := client.MergeTree(git.ID(id), work)
		commit, err := repo.Commit(git.ID(id))
		return mergeErr == nil && err == nil && merged == commit.Tree
	})
}

// Elsewhere returns the branch on which runs have work that the checkout lacks, or "".
// That is a live run's, or else one of --onto that is not merged.
func Elsewhere(c state.Repo) string {
	own := cmp.Or(c.Git.Branch(), "HEAD")
	runs := HomeOf(c.Git).Runs(time.Time{})
	var recent []string
	for _, run := range slices.Backward(runs) {
		if run.Ending == runlog.Running && run.Branch == own {
			return ""
		} else if run.Ending == runlog.Running {
			return run.Branch
		}
		recent = append(recent, run.Branch)
	}
	checkout := git.Client{Top: c.Git.Top}
	from := branchesWith(checkout, fromKey)
	for _, branch := range seq.Distinct(slices.AppendSeq(recent, maps.Keys(from))) {
		if from[branch] != own || branch == own {
			continue
		}
		if tip, _ := checkout.BranchTip(branch); tip != "" && !isMerged(c, tip) {
			return branch
		}
	}
	return ""
}
