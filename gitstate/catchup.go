package gitstate

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

const (
	// maxWalk bounds every walk back along first parents.
	maxWalk = 2000
	// lookBack is how many changes of the table a clone that knows nothing
	// checks, since a rebase or a cherry-pick makes them unfolded. Any other
	// change was most likely folded, and counts for more.
	lookBack, plainChange = 64, 22
)

// A footing is what a truth goes back to.
type footing int

const (
	checked  footing = iota // a commit that this clone has brought up to date
	guessed                 // files that may never have been folded
	believed                // a plain commit whose files agree with those
)

// truthOf returns what is true as of a commit, catching up with any before it
// for which the hooks did not run or held back.
func (c *chronicle) truthOf(id git.ID) *truth { return c.catchUp(id, lookBack) }

func (c *chronicle) catchUp(id git.ID, changes int) *truth {
	if t := c.truths[id]; t != nil {
		return t
	}
	t, behind := c.sinceSettled(id)
	if t == nil {
		if changes == 0 {
			return c.asStored(id)
		}
		// Merged branches get less, or their merges would lead through all history.
		t, behind = c.sinceChanges(id, changes)
		changes /= 4
	}
	c.truths[t.ID] = t
	for _, id := range slices.Backward(behind) {
		t = c.follow(c.at(id), func(parent git.ID) *truth { return c.catchUp(parent, changes) }, "")
		if t.footing != checked {
			c.believe(t)
		}
		c.truths[id] = t
	}
	return t
}

// believe takes a commit's word for its numbers if its files have all the
// right rows: it may have been folded by a clone that knew better. One whose
// files git put together counts only for want of a plain one before it.
func (c *chronicle) believe(t *truth) {
	plain := len(t.Parents) == 1 && !t.IsReplayed() && !t.IsRevert()
	if parent := c.firstParent(t.snapshot); t.state == parent.state && t.archive == parent.archive || !plain && t.footing == believed {
		return
	}
	if own := c.stored(t.snapshot); own.IsSoundCopyOf(t.log) {
		if t.log = own.RotateIfDue(history.Boundary{Phase: t.boundary, Time: t.Time}, c.settings.window); plain {
			t.footing = believed
		}
	}
}

// asStored takes a commit's files at their word.
func (c *chronicle) asStored(id git.ID) *truth {
	s := c.at(id)
	return &truth{snapshot: s, log: c.stored(s), adopted: c.file(s).Adopted()}
}

// sinceSettled walks back to a commit that is known to be true. It returns
// that, and the commits after it, newest first.
func (c *chronicle) sinceSettled(id git.ID) (*truth, []git.ID) {
	var behind []git.ID
	for len(c.ledger.load()) > 0 && len(behind) < maxWalk {
		if t := c.truths[id]; t != nil && t.adopted {
			return t, behind
		}
		if conditions, settled := c.ledger.lookup(id); settled && conditions != inPlace {
			return c.asStored(id), behind
		}
		commit, err := c.git.Commit(id)
		if err != nil || len(commit.Parents) == 0 {
			break
		}
		behind, id = append(behind, id), commit.Parents[0]
	}
	return nil, nil
}

// sinceChanges is sinceSettled for a clone that knows nothing: it walks back
// past some changes of the table. A project has no past to catch up with from
// before it was adopted.
func (c *chronicle) sinceChanges(id git.ID, changes int) (*truth, []git.ID) {
	var walked []git.ID
	var table []history.Row
	// start is the oldest adopted commit so far.
	start, adopted := -1, false
	weight := 0
	for s, state := c.at(id), (git.Entry{}); s.dir != "" && changes > 0 && len(walked) < maxWalk; s, state = c.firstParent(s), s.state {
		if t := c.truths[s.ID]; t != nil && t.adopted {
			return t, walked
		}
		if s.state != state {
			var rows []history.Row
			// A file that is not adopted may only have had its regions dropped.
			if adopted = c.isAdopted(s); adopted {
				rows = c.file(s).Rows()
			}
			if start >= 0 && (!adopted || !slices.EqualFunc(table, rows, history.Row.Same)) {
				// A start with a row or a number twice would pass that on.
				if changes -= weight; changes <= 0 && adopted && !c.stored(s).LooksFolded() {
					changes = 1
				}
			}
			table = rows
		}
		if adopted {
			start = len(walked)
		}
		if walked, weight = append(walked, s.ID), plainChange; s.IsReplayed() {
			weight = 1
		}
	}
	if start < 0 {
		return c.asStored(id), nil
	}
	// The commit that adopts a project has its own events.
	start = min(start+1, len(walked)-1)
	t := c.asStored(walked[start])
	t.footing = guessed
	return t, walked[:start]
}

func (c *chronicle) isAdopted(s snapshot) bool {
	_, parsed := c.files[s.state.ID]
	return (parsed || statefile.MayHaveRegions(c.stateBytes(s))) && c.file(s).Adopted()
}
