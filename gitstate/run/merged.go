package run

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A target is the checkout's HEAD, into which a branch of --onto gets merged: by a
// merge, a rebase or a squash. Where it is in doubt, it has not got the work.
type target struct {
	site
	repo state.View
	head git.ID
	now  *state.State
}

func targetOf(c state.View) (target, error) {
	here, now, err := siteOf(c, "", "")
	if err != nil {
		return target{}, err
	}
	head, err := c.Git.Head()
	return target{here, c, head, now}, err
}

// isFinished reports whether HEAD has all of a branch of --onto. One that goes through
// pull requests is still needed for the answer to an open question, which must go that way too.
func isFinished(c state.Repo, branch string, tip git.ID) bool {
	finished, _ := state.Query(c, func(v state.View) (bool, error) {
		t, err := targetOf(v)
		if err != nil {
			return false, err
		}
		there, err := t.stateAt(v, tip)
		if err != nil {
			return false, err
		}
		isPushed := c.Git.Config(branchKey(branch, "remote")) != ""
		if isPushed && slices.ContainsFunc(there.AwaitedNotes().Unanswered(), t.isUnanswered) {
			return false, nil
		}
		return t.hasWork(tip) && len(t.lackingNotes(there)) == 0, nil
	})
	return finished
}

func (t target) isUnanswered(question history.Note) bool {
	_, isOpen := t.now.AwaitedNotes().Open(question.Task)
	return isOpen
}

// lackingNotes returns those that still matter. A forge's squash may drop them, or give them another time.
func (t target) lackingNotes(there *state.State) history.Notes {
	known := seq.Map(t.now.Log.Notes(), history.Note.TaskTrailer)
	return seq.Filter(there.AwaitedNotes(), func(n history.Note) bool {
		return t.now.Awaits(n.Task) && !slices.Contains(known, n.TaskTrailer())
	})
}

// hasWork reports whether merging a commit would change nothing but the state, in HEAD
// or in one of its commits since the two parted. Later ones may have changed the same lines again.
func (t target) hasWork(tip git.ID) bool {
	const maxPaths, maxCommits = 50, "--max-count=30"
	base := t.repo.Git.MergeBase([]git.ID{t.head, tip})
	if base == tip || base == "" {
		return base == tip
	}
	work, err := t.withoutState(t.repo.Git, git.Span{From: base, To: tip})
	if err != nil {
		return false
	}
	client := git.Client{Top: t.repo.Git.Top}
	changes, err := client.DiffTrees(base, work)
	if err != nil {
		return false
	}
	if len(changes) == 0 {
		return !t.lacksRejection(t.head, tip)
	}
	paths := seq.Map(changes[:min(len(changes), maxPaths)], func(change git.EntryDiff) string { return change.Path })
	out, _ := client.Run(append([]string{"--literal-pathspecs", "rev-list", "--first-parent", maxCommits, string(t.head), "^" + string(base), "--"}, paths...)...)
	return slices.ContainsFunc(strings.Fields(out), func(id string) bool {
		merged, mergeErr := client.MergeTree(git.ID(id), work)
		commit, err := t.repo.Git.Commit(git.ID(id))
		return mergeErr == nil && err == nil && merged == commit.Tree && !t.lacksRejection(commit.ID, tip)
	})
}

// lacksRejection reports whether a commit has work that a tip has rejected. A merge
// cannot tell, since the work and its revert add up to no change.
func (t target) lacksRejection(commit, tip git.ID) bool {
	here, hereErr := t.stateAt(t.repo, commit)
	there, thereErr := t.stateAt(t.repo, tip)
	if hereErr != nil || thereErr != nil {
		return true
	}
	return slices.ContainsFunc(there.AwaitedNotes(), func(n history.Note) bool {
		p, _ := here.Plans.Find(n.Task)
		return p.Complete && isRejection(n)
	})
}

// mergedPart returns how many of a branch's commits, oldest first, HEAD has the work of.
func (t target) mergedPart(line []*git.Commit, base git.ID) int {
	if t.hasWork(line[len(line)-1].ID) {
		return len(line)
	}
	// Each try takes some merges, so none is made unless a task may have been merged.
	before, err := t.stateAt(t.repo, base)
	if err != nil || t.now.Progress.Completed <= before.Progress.Completed {
		return 0
	}
	for n := len(line) - 1; n > 0; n-- {
		then, err := t.stateAt(t.repo, line[n-1].ID)
		if err == nil && then.Progress.Completed > before.Progress.Completed && t.hasWork(line[n-1].ID) {
			return n
		}
	}
	return 0
}

// restart returns HEAD with what it lacks of a branch on top, once it has some of that
// branch's work. Going on from the old tip would propose the merged work again, and
// conflict with its squash. The tip stays if nothing is merged, or if the rest conflicts.
func restart(c state.View, branch string, tip git.ID) (git.ID, error) {
	t, err := targetOf(c)
	if err != nil {
		return "", err
	}
	base := c.Git.MergeBase([]git.ID{t.head, tip})
	switch base {
	case tip:
		return t.head, nil
	case t.head, "":
		return tip, nil
	}
	line, err := firstParents(c.Git, git.Span{From: t.head, To: tip})
	if err != nil {
		return "", err
	}
	merged := t.mergedPart(line, base)
	if merged == 0 || slices.ContainsFunc(line[merged:], func(commit *git.Commit) bool { return len(commit.Parents) != 1 }) {
		return tip, nil
	}
	u, err := openUserBranch(c.Repo, "", func(notice.Notice) {}) // the landings will give the same warnings
	if err != nil {
		return "", err
	}
	u.branch = branch
	start, err := t.replay(u, line[:merged], line[merged:])
	if isConflict(err) {
		return tip, nil
	}
	return start, err
}

// replay commits on HEAD the notes that it lacks of the merged commits, and then the rest.
func (t target) replay(u *userBranch, merged, rest []*git.Commit) (git.ID, error) {
	there, err := t.stateAt(t.repo, merged[len(merged)-1].ID)
	if err != nil {
		return "", err
	}
	var whole history.Notes
	for _, commit := range merged {
		whole = append(whole, history.NotesIn(commit.Message)...)
	}
	made := built{commit: t.head}
	for _, note := range t.lackingNotes(there).InFull(whole) {
		if made, err = u.buildOn(made.commit, noting(note)); err != nil {
			return "", err
		}
	}
	for _, commit := range rest {
		if made, err = u.pick(commit, made.commit); err != nil {
			return "", err
		}
	}
	return made.commit, nil
}

// pick makes a commit's change again on another. A note gets the time of now, so
// that it comes after the rows of a squash, which all have the time of that.
func (u *userBranch) pick(commit *git.Commit, onto git.ID) (made built, err error) {
	err = u.read(func(c state.View) error {
		tip, err := c.Git.Commit(onto)
		if err != nil {
			return err
		}
		span := git.Span{From: commit.Parents[0], To: commit.ID}
		if len(history.NotesIn(commit.Message)) > 0 {
			tree, err := u.changed(c.Git, tip.Tree, span)
			if err != nil {
				return err
			}
			made, err = u.buildNew(c, git.NewCommit{Tree: tree, Parent: onto}, history.SplitMessage(commit.Message))
			return err
		}
		tree, err := u.mergeInto(c.Git, tip.Tree, span)
		if err != nil {
			return err
		}
		draft := c.Git.Draft()
		id := draft.Commit(commit.Onto(onto), tree)
		if err := draft.Store(); err != nil {
			return err
		}
		picked, prepared, err := u.prepareFold(c, id)
		if err != nil {
			return err
		}
		made, err = u.seal(c.Git, picked, prepared, u.signs)
		return err
	})
	return made, err
}

// firstParents returns the commits of a span's own line, oldest first.
func firstParents(repo *git.Repo, span git.Span) (line []*git.Commit, err error) {
	out, err := repo.Client().Run("rev-list", "--first-parent", "--reverse", string(span.To), "^"+string(span.From), "--")
	if err != nil {
		return nil, err
	}
	for id := range strings.FieldsSeq(out) {
		commit, err := repo.Commit(git.ID(id))
		if err != nil {
			return nil, err
		}
		line = append(line, commit)
	}
	return line, nil
}

// changed returns a tree with a span's change, but for that of the state.
func (u *userBranch) changed(repo *git.Repo, tree git.ID, span git.Span) (git.ID, error) {
	work, err := u.withoutState(repo, span)
	if err != nil {
		return "", err
	}
	return u.mergeInto(repo, tree, git.Span{From: span.From, To: work})
}

// mergeInto returns a tree with the change of a commit from its parent.
func (u *userBranch) mergeInto(repo *git.Repo, tree git.ID, span git.Span) (git.ID, error) {
	draft := repo.Draft()
	now := draft.Scratch(tree, "Stand for the tip\n", span.From)
	if err := draft.Store(); err != nil {
		return "", err
	}
	return u.git.MergeTree(now, span.To)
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
