package state

import "github.com/gsd-state/gsd-state/gitstate/statefile"

// An activity says what to do with the two lines "Status:" and "Last activity:" of STATE.md.
// People and GSD write those lines too, so gsd-state does not always replace them.
type activity struct {
	rewriteStatus, rewriteLast bool
	// restore has the parent commit's Status and Last activity. They are put back when an amend removes the row
	// that the newer values described.
	restore statefile.Activity
}

// activityAt decides what to do with Status and Last activity at a commit. A commit that adds a
// row to the history rewrites both lines, except a line that the commit's author changed.
func (w *walker) activityAt(c *commitState) (a activity) {
	own := w.StateFile(c.Snapshot).Activity()
	parent := w.FirstParent(c.Snapshot)
	amended := w.StateFile(w.At(w.replacedBy(c.Snapshot))).Activity()
	statusIsOurs, lastIsOurs := own.LooksOurs()
	statusFromFold := statusIsOurs && lastIsOurs && own == amended
	if !c.log.HasNewRows(w.Log(parent)) {
		if lastIsOurs && own.Last == amended.Last {
			a.restore.Last = w.StateFile(parent).Activity().Last
		}
		if statusFromFold {
			a.restore.Status = w.StateFile(parent).Activity().Status
		}
		return a
	}
	a.rewriteStatus, a.rewriteLast = statusFromFold, lastIsOurs
	for _, id := range c.Parents {
		inherited := w.StateFile(w.At(id)).Activity()
		a.rewriteStatus = a.rewriteStatus || own.Status == inherited.Status
		a.rewriteLast = a.rewriteLast || own.Last == inherited.Last
	}
	return a
}

// change returns which values of Status and Last activity to replace (from), and by what (to), in one copy of
// STATE.md. inCommit and inCopy are the values in the commit and in that copy; derived are the up-to-date ones.
func (a activity) change(inCommit, inCopy, derived statefile.Activity) (from, to statefile.Activity) {
	from, to = inCommit, a.restore
	// The working or staged copy may have lines that gsd-state wrote and nobody committed.
	if statusIsOurs, lastIsOurs := inCopy.LooksOurs(); lastIsOurs && inCopy.Last != inCommit.Last {
		from.Last = inCopy.Last
		if statusIsOurs {
			from.Status = inCopy.Status
		}
	}
	if a.rewriteStatus {
		to.Status = derived.Status
	}
	if a.rewriteLast {
		to.Last = derived.Last
	}
	return from, to
}
