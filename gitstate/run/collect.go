package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// collect finds a step's work in its workspace, on whichever branch the agent left it, and
// copies its objects to the user's clone.
func (r *run) collect(rec *stepRecord, w *workspace.Workspace) (work, error) {
	tip, err := r.branch.Tip()
	if err != nil {
		return work{}, err
	}
	commits, bases, err := findCommits(rec, w, append(slices.Clone(rec.Bases), tip))
	if err != nil {
		return work{}, fmt.Errorf("cannot read the commits in %s: %w", w.Git.Top, err)
	}
	if len(commits) == 0 {
		return work{}, nil
	}
	if err := w.Export(commits[len(commits)-1], tip); err != nil {
		return work{}, err
	}
	return r.readWork(commits, bases)
}

// findCommits lists the agent's commits at the workspace's HEAD, and the commits that they build on. If HEAD has
// none, the agent may have switched away from its work, so it uses the newest branch that has some.
func findCommits(rec *stepRecord, w *workspace.Workspace, known []git.ID) (commits, bases []git.ID, err error) {
	head, err := headOf(w)
	if err != nil {
		return nil, nil, err
	}
	if commits, bases, err = rec.newCommits(w.Git, head, known); err != nil {
		return nil, nil, err
	}
	if len(commits) > 0 {
		return commits, bases, nil
	}
	branches, err := w.Git.Run("for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.Lines(branches) {
		tip, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(name, rec.Prefix) && name != rec.workBranch() {
			continue // a failed-N branch, with an earlier attempt's work for the agent to read
		}
		if commits, bases, err = rec.newCommits(w.Git, git.ID(tip), known); err != nil {
			return nil, nil, err
		}
		if len(commits) > 0 {
			return commits, bases, nil
		}
	}
	return nil, nil, nil
}

// headOf returns the commit that a workspace is at. If the agent has left a rebase unfinished,
// it returns the tip of the branch being rebased, since HEAD then has only part of the work.
func headOf(w *workspace.Workspace) (git.ID, error) {
	checkout, err := w.Git.Checkout()
	if err != nil {
		return "", err
	}
	if checkout.Busy && checkout.Branch != "" {
		return w.Git.BranchTip(checkout.Branch)
	}
	return checkout.Head, nil
}

// newCommits lists the agent's commits, oldest first, as "git rev-list TIP --not KNOWN --remotes" does, and the
// commits that they build on. Only the listed commits are merged, so an agent's reset removes nothing from the
// user's branch, and commits that the user has dropped stay dropped.
func (rec *stepRecord) newCommits(in git.Client, tip git.ID, known []git.ID) (commits, bases []git.ID, err error) {
	if tip == "" || slices.Contains(known, tip) {
		return nil, nil, nil
	}
	excluded := seq.Map(known, func(commit git.ID) string { return "^" + string(commit) + "\n" })
	revisions := string(tip) + "\n" + strings.Join(excluded, "")
	args := []string{"--no-replace-objects", "rev-list", "--topo-order", "--reverse", "--boundary", "--ignore-missing", "--stdin", "--not"}
	for _, pushed := range rec.pushedBranches(in) {
		args = append(args, "--exclude="+pushed)
	}
	out, err := in.Call(git.Call{Stdin: strings.NewReader(revisions)}, append(args, "--remotes")...)
	for line := range strings.FieldsSeq(out) {
		if base, isBase := strings.CutPrefix(line, "-"); isBase {
			bases = append(bases, git.ID(base))
		} else {
			commits = append(commits, git.ID(line))
		}
	}
	return commits, bases, err
}

// pushedBranches returns patterns for the remote branches to which the user has pushed a step's work,
// as with "git push origin gsd-run/main/01-01/work:wip". That work must still land with the step.
func (rec *stepRecord) pushedBranches(in git.Client) []string {
	patterns := []string{"*/" + git.RunBranchPrefix + "*"}
	if rec.FirstCommit == "" {
		return patterns
	}
	// If git has pruned the commit this fails, which is fine: no branch can contain the commit then.
	names, _ := in.Run("for-each-ref", "--format=%(refname:lstrip=2)", "--contains="+string(rec.FirstCommit), "refs/remotes")
	return append(patterns, strings.Fields(names)...)
}

// workOnBranch reads a step's work from its branch in the user's clone, for a step that has no workspace.
func (r *run) workOnBranch(rec *stepRecord, tip git.ID, carried []carriedStep) (work, error) {
	known := append(slices.Clone(rec.Bases), tip)
	for _, step := range carried {
		known = append(known, step.work.tip())
	}
	commits, bases, err := rec.newCommits(r.git, rec.Published, known)
	if err != nil {
		return work{}, fmt.Errorf("cannot read %s: %w", rec.workBranch(), err)
	}
	return r.readWork(commits, bases)
}

// readWork reads from the user's clone the commits that newCommits has listed.
func (r *run) readWork(ids, bases []git.ID) (work, error) {
	return git.Read(r.git, func(repo *git.Repo) (work, error) {
		w := work{bases: bases, changesFiles: len(ids) > 0}
		for _, id := range ids {
			commit, err := repo.Commit(id)
			if err != nil {
				return work{}, err
			}
			w.commits = append(w.commits, commit)
		}
		if len(bases) != 1 {
			return w, nil
		}
		base, err := repo.Commit(bases[0])
		if err != nil {
			return work{}, err
		}
		w.changesFiles = w.commits[len(ids)-1].Tree != base.Tree
		return w, nil
	})
}
