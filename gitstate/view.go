package gitstate

import (
	"bytes"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// A view is a project's true state, ready to be shown or written.
type view struct {
	*chronicle
	*truth
	// tracked is set if the commit holds the STATE.md. Otherwise the state
	// lives in the working files alone.
	tracked bool
	// own is that STATE.md, and tree the plans with any pending ticks.
	own  *statefile.File
	tree *plan.Tree
	// rewrite says which of Status and Last activity to rewrite; restore, what
	// to put back instead.
	rewriteStatus, rewriteLast bool
	restore                    statefile.Activity
}

// viewOf returns a project's state as of a commit.
func (r *Repo) viewOf(p project, commit *git.Commit) *view {
	c := r.chronicle(p)
	if s := c.at(commit.ID); s.state.ID == "" && (s.dir == "" || r.onDisk(p.state())) {
		return c.viewInPlace(s)
	}
	return c.view(c.truthOf(commit.ID))
}

// glanceAt is viewOf without the long search for rows that a project may once
// have had, where neither its files nor this clone shows a sign of any.
func (r *Repo) glanceAt(p project, commit *git.Commit) *view {
	c := r.chronicle(p)
	if s := c.at(commit.ID); len(r.ledger.load()) == 0 && s.state.ID != "" && !c.looksAdopted(s) {
		return c.view(c.asStored(s.ID))
	}
	return r.viewOf(p, commit)
}

// looksAdopted looks a few commits back too, in case the regions were dropped.
func (c *chronicle) looksAdopted(s snapshot) bool {
	var seen git.Entry
	for range 16 {
		if s.archive.ID != "" || s.state != seen && c.isAdopted(s) {
			return true
		}
		seen, s = s.state, c.firstParent(s)
	}
	return false
}

func (c *chronicle) view(t *truth) *view {
	v := &view{chronicle: c, truth: t, tracked: true, own: c.file(t.snapshot), tree: c.plans(t.snapshot).Ticked(t.ticks)}
	if t.followed {
		v.judgeActivity()
	}
	return v
}

// judgeActivity lets a commit that records a row rewrite Status and Last
// activity, unless its author changed that line.
func (v *view) judgeActivity() {
	own, parent := v.own.Activity(), v.firstParent(v.snapshot)
	statusIsOurs, lastIsOurs := own.LooksOurs()
	var amended statefile.Activity
	if v.amends != "" {
		amended = v.file(v.at(v.amends)).Activity()
	}
	statusFromFold := statusIsOurs && lastIsOurs && own == amended
	if len(v.log.Since(v.stored(parent))) == 0 {
		if lastIsOurs && own.Last == amended.Last {
			v.restore.Last = v.file(parent).Activity().Last
		}
		if statusFromFold {
			v.restore.Status = v.file(parent).Activity().Status
		}
		return
	}
	v.rewriteStatus, v.rewriteLast = statusFromFold, lastIsOurs
	for _, id := range v.Parents {
		inherited := v.file(v.at(id)).Activity()
		v.rewriteStatus = v.rewriteStatus || own.Status == inherited.Status
		v.rewriteLast = v.rewriteLast || own.Last == inherited.Last
	}
}

// atTags rotates at the boundary tags within reach.
func (v *view) atTags() {
	logAt := func(s snapshot) history.Log { return v.truthOf(s.ID).log }
	if v.truths[v.ID] = v.truth; !v.tracked {
		logAt = func(s snapshot) history.Log { return v.log.Until(s.Time) }
	}
	rotated := *v.truth
	rotated.log = v.rotateAtTags(v.log, v.ID, logAt)
	v.truth = &rotated
}

func (v *view) standing() plan.Progress { return v.progress(v.tree, v.own, v.anchor) }

// An edit is a change to one file, which is made to each copy of it on its
// own: the commit's, the index's and the working tree's.
type edit struct {
	path  string
	limit int64
	// apply returns the new content of a copy, which is nil if it is not there.
	apply func(content []byte) ([]byte, error)
}

// edits returns what may need changing. The archive comes first, so that a
// crash between two writes leaves a row twice rather than not at all.
func (v *view) edits() []edit {
	var edits []edit
	if v.log.ChangesArchive() {
		edits = append(edits, edit{v.project.archive(), maxArchive, v.updateArchive})
	}
	if len(v.ticks) > 0 {
		edits = append(edits, edit{v.project.file(v.tree.Roadmap), maxState, func(content []byte) ([]byte, error) {
			return plan.Tick(content, v.ticks), nil
		}})
	}
	return append(edits, edit{v.project.state(), maxState, v.updateState})
}

func (v *view) updateArchive(content []byte) ([]byte, error) {
	if !statefile.CanAppendTo(content) {
		return nil, problemsIn(v.project.archive(), statefile.ArchiveErrors(content)).Err()
	}
	return v.log.ArchiveFor(content), v.err
}

func (v *view) updateState(content []byte) ([]byte, error) {
	file := v.own
	if len(content) == 0 || !bytes.Equal(content, file.Bytes()) {
		file = statefile.Parse(content)
		if problems := file.Errors(); len(problems) > 0 {
			return nil, problemsIn(v.project.state(), problems).Err()
		}
	}
	return v.write(file, file.Rows()), v.err
}

// write puts the state into a sound file whose table has these rows.
func (v *view) write(file *statefile.File, rows []history.Row) []byte {
	s := statefile.State{
		Progress: v.progress(v.tree, file, v.anchor), Rows: v.log.TableFor(rows, v.own.Rows()),
		From: v.own.Activity(), To: v.restore, Bar: v.settings.bar,
	}
	// A copy may hold an earlier update of ours that no commit took.
	copied := file.Activity()
	if statusIsOurs, lastIsOurs := copied.LooksOurs(); lastIsOurs && copied.Last != s.From.Last {
		if s.From.Last = copied.Last; statusIsOurs {
			s.From.Status = copied.Status
		}
	}
	now := statefile.ActivityOf(s.Progress, s.Rows)
	if v.rewriteStatus {
		s.To.Status = now.Status
	}
	if v.rewriteLast {
		s.To.Last = now.Last
	}
	return file.Update(s)
}

// remarks returns what the author of a commit should hear of its trailers.
func (v *view) remarks() (remarks []string) {
	for _, d := range v.trailersOf(v.snapshot) {
		remarks = append(remarks, v.remarksOn(d)...)
	}
	return remarks
}

func (v *view) remarksOn(d history.Declaration) []string {
	if d.Invalid != nil {
		return []string{"warning: " + history.OutcomeTrailer + " records nothing: " + d.Invalid.Error() + ", with `git commit --amend`"}
	}
	task, _ := d.Task()
	p, known := v.tree.Find(task)
	completed := p.Complete || slices.ContainsFunc(v.completed, func(done plan.Plan) bool { return done.ID == p.ID })
	if d.Outcome == history.Success && known && !completed && !v.tree.Checklist {
		return []string{"hint: " + p.ID.String() + " is complete only once its SUMMARY is committed"}
	}
	return nil
}
