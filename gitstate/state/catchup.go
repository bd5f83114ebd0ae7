package state

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
)

// MaxWalk is the most commits that any walk back along first parents visits.
const MaxWalk = 2000

// A fresh clone cannot tell at which commits the hooks ran, so it rechecks the last few commits that changed the
// history table. Each such commit has a cost, and the walk back ends when the costs use up lookBackBudget. That
// allows three plain commits, where the hooks most likely ran, or many rebased or picked ones, which git makes in
// a row without the hooks.
const (
	lookBackBudget = 64
	replayedCost   = 1
	unadoptedCost  = 4 // for an edit of a STATE.md that has no table
	plainCost      = lookBackBudget/3 + 1
)

// A basis says how far the history's row numbers can be trusted. That depends on the commit at which the forward
// walk through the commits started.
type basis int

const (
	settledCommit basis = iota // this clone knows the starting commit's files to be up to date
	unknownCommit              // the hooks may not have run at the starting commit
	foldedCommit               // the hooks may not have run there, but a later commit's files have the right rows
)

// stateAt returns what is true as of a commit. That includes the work of earlier commits at which
// the hooks did not run, or did not update the files.
func (w *walker) stateAt(id git.ID) *commitState { return w.catchUp(id, lookBackBudget) }

// catchUp works out a commit's state: it walks back to a commit whose files can be trusted, and then forward,
// adding what each commit did. If the ledger knows no such commit, budget limits the search.
func (w *walker) catchUp(id git.ID, budget int) *commitState {
	if c := w.derived[id]; c != nil {
		return c
	}
	c, after := w.lastSettled(id)
	if c == nil {
		if budget == 0 {
			return w.asStored(id)
		}
		c, after = w.lookBack(id, budget)
		// Search a quarter as far back on each merged branch, or merges within merges would lead through all
		// history.
		budget /= 4
	}
	w.derived[c.ID] = c
	for _, id := range slices.Backward(after) {
		c = w.follow(w.At(id), func(parent git.ID) *commitState { return w.catchUp(parent, budget) })
		if c.basis != settledCommit {
			w.keepStoredNumbers(c)
		}
		w.derived[id] = c
	}
	return c
}

// keepStoredNumbers adopts the row numbers in a commit's files if the files have all the right rows, since the
// clone that wrote them may have seen more history. The files of a merge, a rebased commit or a revert were put
// together by git, so their numbers are ignored once a plain commit has supplied numbers.
func (w *walker) keepStoredNumbers(c *commitState) {
	plain := len(c.Parents) == 1 && !c.IsReplayed() && !c.IsRevert()
	parent := w.FirstParent(c.Snapshot)
	if c.State == parent.State && c.Archive == parent.Archive || !plain && c.basis == foldedCommit {
		return
	}
	if own := w.Log(c.Snapshot); own.IsSoundCopyOf(c.log) {
		c.log = own.RotateIfDue(history.Boundary{Phase: c.boundary, Time: c.Time}, w.settingsAt(c.Snapshot).Window)
		if plain {
			c.basis = foldedCommit
		}
	}
}

// lastSettled walks back to a commit whose files are known to be up to date. It returns that
// commit, and the commits after it, newest first. It returns nil if there is no such commit.
func (w *walker) lastSettled(id git.ID) (*commitState, []git.ID) {
	var after []git.ID
	for !w.repo.Ledger.IsEmpty() && len(after) < MaxWalk {
		if c := w.derived[id]; c != nil && c.adopted {
			return c, after
		}
		if digest := w.repo.Ledger.Settled(id); digest != "" && digest != ledger.Untracked {
			return w.asStored(id), after
		}
		commit, err := w.repo.Git.Commit(id)
		if err != nil {
			break // lookBack, which the caller tries next, reports the error if it needs this commit
		}
		if isCatchUp(commit) {
			return w.asStored(id), after
		}
		if len(commit.Parents) == 0 {
			break
		}
		after = append(after, id)
		id = commit.Parents[0]
	}
	return nil, nil
}

// isCatchUp reports whether `gsd-state catch-up` made a commit, so that every clone can trust the
// commit's files. The message must name the commit's parent, since a catch-up commit that has
// been rebased may lack the rows of its new ancestors.
func isCatchUp(commit *git.Commit) bool {
	return strings.HasPrefix(commit.Message, history.CatchUpSubject+"\n") && len(commit.Parents) == 1 &&
		strings.Contains(commit.Message, string(commit.Parents[0]))
}

// SettledMessage returns the message of a catch-up commit on top of parent. Any clone trusts the STATE.md and
// archive of a commit with this message.
func SettledMessage(parent git.ID) string {
	return history.CatchUpSubject + "\n\nAs of " + string(parent) + "\n"
}

// lookBack finds a commit to work forward from when no ancestor is settled, by walking back past the last few
// changes of the history table. It returns that commit and the later ones, newest first. It stops where gsd-state
// began to write STATE.md, so that older commits get no rows.
func (w *walker) lookBack(id git.ID, budget int) (*commitState, []git.ID) {
	var walked []git.ID
	var child Snapshot
	var childRows []history.Row
	oldestAdopted, adopted, tableChanged := -1, false, false
	for s := w.At(id); s.Dir != "" && budget > 0 && len(walked) < MaxWalk; child, s = s, w.FirstParent(s) {
		if c := w.derived[s.ID]; c != nil && c.adopted {
			return c, walked
		}
		if isCatchUp(s.Commit) {
			return w.asStored(s.ID), walked
		}
		if s.State != child.State {
			// A STATE.md without gsd-state's markers, such as <!-- NEXT_START -->, does not end the walk, since
			// someone may only have deleted them.
			adopted = w.IsAdopted(s)
			var rows []history.Row
			if adopted {
				rows = w.StateFile(s).Rows()
			}
			childChangedTable := !adopted || !sameRows(childRows, rows)
			if oldestAdopted >= 0 && childChangedTable && !w.onlyTookTable(child) {
				tableChanged = true
				budget -= costOf(child, adopted || childRows != nil)
				// Go further back if this commit's table and archive have a row or a number twice, since every
				// later commit would inherit the duplicate.
				if budget <= 0 && adopted && !w.Log(s).LooksFolded() {
					budget = 1
				}
			}
			childRows = rows
		}
		if adopted {
			oldestAdopted = len(walked)
		}
		walked = append(walked, s.ID)
	}
	if oldestAdopted < 0 {
		return w.asStored(id), nil
	}
	w.cutShort = w.cutShort || len(walked) == MaxWalk && !tableChanged
	// The first commit in which gsd-state wrote to STATE.md may complete plans too, so start at its parent.
	start := min(oldestAdopted+1, len(walked)-1)
	c := w.asStored(walked[start])
	c.basis = unknownCommit
	return c, walked[:start]
}

// onlyTookTable reports whether a commit is a merge that copied its history table from the merged branch, while
// the `branches` setting limits where STATE.md is updated. Merging main into a topic branch does that, and does
// not show that the hooks ran on the topic branch.
func (w *walker) onlyTookTable(s Snapshot) bool {
	if len(s.Parents) < 2 || len(w.settingsAt(s).Branches) == 0 {
		return false
	}
	return sameRows(w.StateFile(s).Rows(), w.StateFile(w.At(s.Parents[1])).Rows())
}

func sameRows(a, b []history.Row) bool { return slices.EqualFunc(a, b, history.Row.Same) }

// costOf returns how much of the budget for searching back is used up by a commit that changed STATE.md.
func costOf(s Snapshot, hasTable bool) int {
	switch {
	case !hasTable:
		return unadoptedCost
	case s.IsReplayed():
		return replayedCost
	}
	return plainCost
}

// droppedWithin is how many recent commits are searched for gsd-state's markers, in case someone has since deleted
// them from STATE.md.
const droppedWithin = 16

// looksAdopted guesses quickly whether a project uses gsd-state: it has an archive, or gsd-state's text is in the
// STATE.md of one of the last few commits.
func (w *walker) looksAdopted(s Snapshot) bool {
	var seen git.Entry
	for range droppedWithin {
		if s.Archive.ID != "" || s.State != seen && w.IsAdopted(s) {
			return true
		}
		seen, s = s.State, w.FirstParent(s)
	}
	return false
}
