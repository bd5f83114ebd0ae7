package gitstate

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// maxWalk bounds every walk back along first parents.
const maxWalk = 2000

// truthOf returns what is true as of a commit, catching up with any before it
// for which the hooks did not run or held back.
func (c *chronicle) truthOf(id git.ID) *truth {
	if t := c.truths[id]; t != nil {
		return t
	}
	t, behind := c.sinceSettled(id)
	if t == nil {
		t, behind = c.sinceLastRow(id)
	}
	c.truths[t.ID] = t
	for _, id := range slices.Backward(behind) {
		t = c.follow(c.at(id), c.truthOf, "")
		c.truths[id] = t
	}
	return t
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

// sinceLastRow is sinceSettled for a clone that knows nothing: it walks back
// to where the table last changed. A project that was never adopted has no
// past to catch up with.
func (c *chronicle) sinceLastRow(id git.ID) (*truth, []git.ID) {
	var walked []git.ID
	var table []history.Row
	start := -1
	for s, state := c.at(id), (git.Entry{}); s.dir != "" && len(walked) < maxWalk; s, state = c.firstParent(s), s.state {
		if t := c.truths[s.ID]; t != nil && t.adopted {
			return t, walked
		}
		switch {
		case s.state == state && start < 0:
		case s.state == state:
			start = len(walked)
		case start < 0 && c.isAdopted(s):
			start, table = len(walked), c.file(s).Rows()
		case start < 0: // its regions may only have been dropped
		case c.isAdopted(s) && slices.EqualFunc(table, c.file(s).Rows(), history.Row.Same):
			start = len(walked)
		default:
			return c.follow(c.at(walked[start]), c.asStored, ""), walked[:start]
		}
		walked = append(walked, s.ID)
	}
	if start < 0 {
		return c.asStored(id), nil
	}
	return c.asStored(walked[start]), walked[:start]
}

func (c *chronicle) isAdopted(s snapshot) bool {
	_, parsed := c.files[s.state.ID]
	return (parsed || statefile.MayHaveRegions(c.stateBytes(s))) && c.file(s).Adopted()
}
