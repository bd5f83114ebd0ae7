package branch

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A mergeTarget is the checkout's HEAD, into which the user may have merged, rebased or squashed a branch of
// --onto. After an error its methods answer that HEAD lacks the branch's work, so that the branch is kept.
type mergeTarget struct {
	*Branch
	view state.View
	// now is the state at HEAD.
	now *state.State
}

func mergeTargetOf(v state.View) (mergeTarget, error) {
	b, now, err := Open(v, "")
	return mergeTarget{b, v, now}, err
}

// isFinished reports whether HEAD has all the work, questions and answers of a branch of --onto. A branch that is
// pushed stays unfinished while it has an open question, since the answer must be pushed too.
func isFinished(repo state.Repo, name string, tip git.ID) bool {
	finished, _ := state.Query(repo, func(v state.View) (bool, error) {
		t, err := mergeTargetOf(v)
		if err != nil {
			return false, err
		}
		there, err := t.StateAt(v, tip)
		if err != nil {
			return false, err
		}
		isPushed := repo.Git.Config(configKey(name, "remote")) != ""
		if isPushed && slices.ContainsFunc(there.AwaitedNotes().Unanswered(), t.isUnanswered) {
			return false, nil
		}
		return t.hasWork(tip) && len(t.lackingNotes(there)) == 0, nil
	})
	return finished
}

func (t mergeTarget) isUnanswered(question history.Note) bool {
	_, isOpen := t.now.AwaitedNotes().Open(question.Task)
	return isOpen
}

// lackingNotes returns the questions and answers that the state of a branch has and HEAD lacks, for tasks that are
// open in HEAD. They are compared by text, since a squash merge changes their date.
func (t mergeTarget) lackingNotes(there *state.State) history.Notes {
	known := seq.Map(t.now.Log.Notes(), history.Note.TaskTrailer)
	return seq.Filter(there.AwaitedNotes(), func(n history.Note) bool {
		return t.now.Awaits(n.Task) && !slices.Contains(known, n.TaskTrailer())
	})
}

// hasWork reports whether HEAD has the changes of a commit: whether merging them would change
// nothing but the state. It also tries HEAD's recent ancestors, since the user may have
// edited the same lines again after a squash.
func (t mergeTarget) hasWork(tip git.ID) bool {
	const maxPaths, maxCommits = 50, "--max-count=30"
	head := t.FirstTip
	base := t.view.Git.MergeBase([]git.ID{head, tip})
	if base == tip || base == "" {
		return base == tip
	}
	work, err := t.withoutState(t.view.Git, git.Span{From: base, To: tip})
	if err != nil {
		return false
	}
	changes, err := t.Git.DiffTrees(base, work)
	if err != nil {
		return false
	}
	if len(changes) == 0 {
		return !t.lacksRejection(head, tip)
	}
	args := []string{"--literal-pathspecs", "rev-list", "--first-parent", maxCommits, string(head), "^" + string(base), "--"}
	for _, change := range changes[:min(len(changes), maxPaths)] {
		args = append(args, change.Path)
	}
	ancestors, err := t.Git.Run(args...)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(strings.Fields(ancestors), func(id string) bool {
		return t.mergeChangesNothing(git.ID(id), work) && !t.lacksRejection(git.ID(id), tip)
	})
}

func (t mergeTarget) mergeChangesNothing(ours, theirs git.ID) bool {
	merged, mergeErr := t.Git.MergeTree(ours, theirs)
	commit, commitErr := t.view.Git.Commit(ours)
	if errors.Join(mergeErr, commitErr) != nil {
		return false
	}
	return merged == commit.Tree
}

// lacksRejection reports whether "gsd-state reject" has reopened a task on the branch at tip, while the given
// commit still has that task complete. A trial merge cannot show that: the work and its revert add up to no change.
func (t mergeTarget) lacksRejection(commit, tip git.ID) bool {
	here, hereErr := t.StateAt(t.view, commit)
	there, thereErr := t.StateAt(t.view, tip)
	if errors.Join(hereErr, thereErr) != nil {
		return true
	}
	return slices.ContainsFunc(there.AwaitedNotes(), func(n history.Note) bool {
		p, _ := here.Plans.Find(n.Task)
		return p.Complete && IsRejection(n)
	})
}

// mergedPart returns how many of a branch's commits, counted from the oldest, have their work in HEAD.
func (t mergeTarget) mergedPart(line []*git.Commit, base git.ID) int {
	if t.hasWork(line[len(line)-1].ID) {
		return len(line)
	}
	// hasWork is slow, so it is asked only about commits that complete a task, and only if HEAD has completed one.
	completedAtBase := t.completedAt(base)
	if completedAtBase < 0 || t.now.Progress.Completed <= completedAtBase {
		return 0
	}
	for n := len(line) - 1; n > 0; n-- {
		if id := line[n-1].ID; t.completedAt(id) > completedAtBase && t.hasWork(id) {
			return n
		}
	}
	return 0
}

// completedAt returns how many plans are complete at a commit, or -1 if it cannot be read.
func (t mergeTarget) completedAt(commit git.ID) int {
	s, err := t.StateAt(t.view, commit)
	if err != nil {
		return -1
	}
	return s.Progress.Completed
}

// restart returns the commit from which a branch of --onto should go on once some of its work is merged: HEAD,
// with the branch's unmerged commits copied on top. Otherwise the next pull request would propose the merged work
// again. It returns tip if nothing is merged, or if the unmerged commits conflict.
func restart(v state.View, name string, tip git.ID) (git.ID, error) {
	t, err := mergeTargetOf(v)
	if err != nil {
		return "", err
	}
	head := t.FirstTip
	base := v.Git.MergeBase([]git.ID{head, tip})
	switch base {
	case tip:
		return head, nil
	case head, "":
		return tip, nil
	}
	line, err := firstParents(v.Git, git.Span{From: head, To: tip})
	if err != nil {
		return "", err
	}
	merged := t.mergedPart(line, base)
	if merged == 0 || slices.ContainsFunc(line[merged:], func(commit *git.Commit) bool { return len(commit.Parents) != 1 }) {
		return tip, nil
	}
	start, err := t.replay(name, line[:merged], line[merged:])
	if IsConflict(err) {
		return tip, nil
	}
	return start, err
}

// replay builds commits on HEAD for the named branch: first the questions and answers that were
// lost when its merged commits were squashed, and then the rest of its commits. It returns the last.
func (t mergeTarget) replay(name string, merged, rest []*git.Commit) (git.ID, error) {
	onto := *t.Branch
	onto.Name = name
	ignoreWarning := func(notice.Notice) {} // the run's landings will give the same warnings
	w, err := NewWriter(t.view.Git, &onto, secret.InCheckout(t.Git.Top), ignoreWarning)
	if err != nil {
		return "", err
	}
	there, err := t.StateAt(t.view, merged[len(merged)-1].ID)
	if err != nil {
		return "", err
	}
	var wholeNotes history.Notes
	for _, commit := range merged {
		wholeNotes = append(wholeNotes, history.NotesIn(commit.Message)...)
	}
	last := Built{Commit: t.FirstTip}
	for _, note := range t.lackingNotes(there).InFull(wholeNotes) {
		if last, err = w.BuildEmpty(last.Commit, note.Commit(), time.Time{}); err != nil {
			return "", err
		}
	}
	for _, commit := range rest {
		err := w.Read(func(v state.View) (err error) {
			last, err = w.pick(v, commit, last.Commit)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return last.Commit, nil
}
