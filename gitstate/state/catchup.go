package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// MaxWalk bounds every walk back along first parents.
const MaxWalk = 2000

// A fresh clone cannot tell at which commits the hooks ran, so it checks the last few that
// changed the history table. Each takes a cost from a budget. A rebase or a cherry-pick
// makes many commits in a row without the hooks, so those cost little. At any other the
// hooks most likely ran, and three of them use the budget up.
const (
	lookBackBudget = 64
	replayedCost   = 1
	unadoptedCost  = 4 // for an edit of a file that has no table
	plainCost      = lookBackBudget/3 + 1
)

// A basis says what kind of commit a walk started from.
type basis int

const (
	settledCommit basis = iota // one that this clone has brought up to date
	unknownCommit              // one that may never have been folded
	foldedCommit               // a later, plain one whose files had all the right rows
)

func cutShortWarning() notice.Notice {
	return notice.Warn(fmt.Sprintf("catching up stopped %d commits back, so older outcomes have no row; `gsd-state report` still shows them", MaxWalk))
}

// stateAt returns what is true as of a commit. It catches up with any commits
// before it for which the hooks did not run, or held back.
func (w *walker) stateAt(id git.ID) *commitState { return w.catchUp(id, lookBackBudget) }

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
		// Merged branches get less, or their merges would lead through all history.
		budget /= 4
	}
	w.derived[c.ID] = c
	for _, id := range slices.Backward(after) {
		c = w.follow(w.files.At(id), func(parent git.ID) *commitState { return w.catchUp(parent, budget) })
		if c.basis != settledCommit {
			w.keepStoredNumbers(c)
		}
		w.derived[id] = c
	}
	return c
}

// keepStoredNumbers keeps the row numbers in a commit's files if those have all the right
// rows, since the clone that wrote them may have seen more history than this one. The
// numbers in a merge, a rebased commit or a revert were put together by git, so they are
// used only until an ordinary commit's are found.
func (w *walker) keepStoredNumbers(c *commitState) {
	plain := len(c.Parents) == 1 && !c.IsReplayed() && !c.IsRevert()
	parent := w.files.FirstParent(c.Snapshot)
	if c.State == parent.State && c.Archive == parent.Archive || !plain && c.basis == foldedCommit {
		return
	}
	if own := w.files.Log(c.Snapshot); own.IsSoundCopyOf(c.log) {
		c.log = own.RotateIfDue(history.Boundary{Phase: c.boundary, Time: c.Time}, w.files.settingsAt(c.Snapshot).Window)
		if plain {
			c.basis = foldedCommit
		}
	}
}

// lastSettled walks back to a commit whose files are known to be up to date. It returns
// that, or nil, and the commits after it, newest first.
func (w *walker) lastSettled(id git.ID) (*commitState, []git.ID) {
	var after []git.ID
	for !w.sources.Ledger.IsEmpty() && len(after) < MaxWalk {
		if c := w.derived[id]; c != nil && c.adopted {
			return c, after
		}
		if conditions := w.sources.Ledger.Settled(id); conditions != "" && conditions != ledger.Untracked {
			return w.asStored(id), after
		}
		commit, err := w.sources.History.Commit(id)
		if err != nil {
			break // lookBack reports it, if it needs that commit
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

// isCatchUp reports whether `gsd-state catch-up` made a commit, so that every clone can
// trust its files. Its message must name its parent, since after a rebase it may lack the
// rows of its new ancestors.
func isCatchUp(commit *git.Commit) bool {
	return strings.HasPrefix(commit.Message, history.CatchUpSubject+"\n") && len(commit.Parents) == 1 &&
		strings.Contains(commit.Message, string(commit.Parents[0]))
}

// SettledMessage returns the message for a commit on parent whose files are to be trusted
// as up to date.
func SettledMessage(parent git.ID) string {
	return history.CatchUpSubject + "\n\nAs of " + string(parent) + "\n"
}

// lookBack finds a commit to start from where the ledger has none: it walks back past a
// few changes of the history table. It stops where gsd-state began to write STATE.md, so
// that older commits get no rows.
func (w *walker) lookBack(id git.ID, budget int) (*commitState, []git.ID) {
	var walked []git.ID
	var child Snapshot
	var childRows []history.Row
	oldestAdopted, adopted, tableChanged := -1, false, false
	for s := w.files.At(id); s.Dir != "" && budget > 0 && len(walked) < MaxWalk; child, s = s, w.files.FirstParent(s) {
		if c := w.derived[s.ID]; c != nil && c.adopted {
			return c, walked
		}
		if isCatchUp(s.Commit) {
			return w.asStored(s.ID), walked
		}
		if s.State != child.State {
			// A STATE.md without our regions does not end the walk, since someone may only
			// have deleted them.
			adopted = w.files.IsAdopted(s)
			var rows []history.Row
			if adopted {
				rows = w.files.StateFile(s).Rows()
			}
			if oldestAdopted >= 0 && (!adopted || !slices.EqualFunc(childRows, rows, history.Row.Same)) && !w.onlyTookTable(child) {
				cost := costOf(child)
				if !adopted && childRows == nil {
					cost = unadoptedCost
				}
				budget, tableChanged = budget-cost, true
				// Go further back if these files have a row or a number twice, since every
				// later commit would inherit that.
				if budget <= 0 && adopted && !w.files.Log(s).LooksFolded() {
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
	// The first commit with our regions may complete plans too, so start one before it.
	start := min(oldestAdopted+1, len(walked)-1)
	c := w.asStored(walked[start])
	c.basis = unknownCommit
	return c, walked[:start]
}

// onlyTookTable reports whether a commit merged in the branch that keeps the state, and
// took that branch's table as it was. The table then does not show whether the hooks ran
// at the commits before it.
func (w *walker) onlyTookTable(s Snapshot) bool {
	if len(s.Parents) < 2 || len(w.files.settingsAt(s).Branches) == 0 {
		return false
	}
	return slices.EqualFunc(w.files.StateFile(s).Rows(), w.files.StateFile(w.files.At(s.Parents[1])).Rows(), history.Row.Same)
}

func costOf(s Snapshot) int {
	if s.IsReplayed() {
		return replayedCost
	}
	return plainCost
}

// droppedWithin is how many commits back a quick look searches for regions that
// someone has since dropped from STATE.md.
const droppedWithin = 16

// looksAdopted reports whether a project has an archive, or had our regions in STATE.md in
// one of the last few commits.
func (w *walker) looksAdopted(s Snapshot) bool {
	var seen git.Entry
	for range droppedWithin {
		if s.Archive.ID != "" || s.State != seen && w.files.IsAdopted(s) {
			return true
		}
		seen, s = s.State, w.files.FirstParent(s)
	}
	return false
}
