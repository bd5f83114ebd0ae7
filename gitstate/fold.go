package gitstate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// Made says how HEAD has just come to be. The zero Made is a commit or a merge.
type Made struct {
	// Rebased is set at the end of a rebase. Replaces is the commit that HEAD
	// stands for, if there is just one; for an amend the reflog can tell.
	Rebased  bool
	Replaces git.ID

	picked bool
}

// Fold brings the state up to HEAD, which must have just been made here. If
// HEAD's files are out of date it replaces HEAD by a commit that differs only
// in those, and makes the same edit in the index and the working tree. Where
// that is not safe it holds back, and a later run catches up.
//
// After an error the commit is as its author made it.
func (r *Repo) Fold(made Made) error {
	if !made.Rebased && r.git.IsReplaying() {
		return nil
	}
	head, err := r.commitAt("")
	if err != nil || head.ID == "" {
		return err
	}
	conditions, err := r.conditions()
	if err != nil {
		return err
	}
	if noted, _ := r.ledger.lookup(head.ID); noted == conditions && (made.Rebased || made.Replaces == "") {
		return nil
	}
	if r.isOrdinary(head, conditions) {
		r.ledger.note(head.ID, conditions)
		return nil
	}
	projects, session := r.projects(head), r.activeWaves()
	if len(projects) == 0 && session == nil {
		return nil
	} else if len(projects) == 0 {
		conditions = inPlace // an untracked STATE.md may yet appear
	}
	if !made.Rebased {
		origin := r.git.OriginOf(head.ID)
		made.Replaces, made.picked = cmp.Or(made.Replaces, origin.Amends), origin.Picked
	}
	f := &fold{Repo: r, head: head, made: made, conditions: conditions, waves: waveFold{session: session}}
	defer f.stopSwap()
	err = f.run(projects)
	if !f.settled {
		r.lastAttempt().Replace([]byte(head.ID))
	}
	return err
}

// lastAttempt names the last commit whose fold failed or held back. The wrapper
// does not try that again after the hook, which would warn, or sign, twice.
func (r *Repo) lastAttempt() lockedfile.Scratch {
	return lockedfile.Scratch(filepath.Join(r.git.PrivateDir(), "attempted"+r.worktree()))
}

// A fold is one run of Fold that has found work.
type fold struct {
	*Repo
	head       *git.Commit
	made       Made
	conditions string

	// changed are the projects whose files are out of date.
	changed []*view
	changes []*change
	waves   waveFold
	swap    *git.Swap
	// partial is set if some project was held back, and settled once a second
	// run would have nothing to look at.
	partial, settled bool
}

func (f *fold) run(projects []project) error {
	var untracked []project
	for _, p := range projects {
		c := f.chronicle(p)
		if s := c.at(f.head.ID); s.state.ID == "" {
			untracked = append(untracked, p)
		} else if err := f.consider(c, s); err != nil {
			return err
		}
	}
	if err := f.considerWaves(projects); err != nil {
		return err
	}
	hasWork := len(f.changes) > 0 || len(f.waves.events) > 0
	if !hasWork && len(untracked) == 0 {
		f.settle(f.head.ID)
		return nil
	}
	if hasWork && f.isOffLimits() {
		return nil
	}
	return f.locked(hookPatience, func() error {
		for _, p := range untracked {
			if err := f.updateInPlace(p); err != nil {
				return err
			}
			f.conditions = inPlace
		}
		release := f.moveWaves()
		defer release()
		if len(f.changes) == 0 {
			f.settle(f.head.ID)
			return nil
		}
		return f.updateTracked()
	})
}

// consider finds what the commit's files of one project lack.
func (f *fold) consider(c *chronicle, s snapshot) error {
	if !f.isExecutor() {
		f.git.PrefetchSettings()
		// Such a commit nearly always changes the state, so git starts while we work it out.
		if history.HasTrailers(s.Message) || c.lookup(s.dir, plan.PhasesDir) != c.lookup(c.firstParent(s).dir, plan.PhasesDir) {
			f.startSwap()
		}
	}
	if f.made == (Made{}) {
		c.original = s.ID
	}
	v := c.view(c.follow(s, c.truthOf, f.made.Replaces))
	if noted, _ := f.ledger.lookup(c.firstParent(s).ID); noted != f.conditions || v.merged {
		v.atTags()
	}
	if v.err != nil {
		return v.err
	}
	f.announce(v)
	changes, err := f.changesTo(f.head, v.edits())
	if unsafe, ok := asUnsafe(err); ok {
		f.holdBack(unsafe)
		return nil
	}
	if len(changes) > 0 {
		f.changed, f.changes = append(f.changed, v), append(f.changes, changes...)
	}
	return err
}

// announce tells the author of a slip, and the board of completed plans.
func (f *fold) announce(v *view) {
	for _, remark := range v.remarks() {
		f.notify(remark)
	}
	if err := board.CompletePlans(f.git, string(v.project), idsOf(v.completed)); err != nil {
		f.notify("warning: the board was not updated: " + err.Error())
	}
}

func (f *fold) holdBack(why unsafeError) {
	f.partial = true
	f.notify("warning: the state was not updated: " + why.Error())
}

func (f *fold) settle(id git.ID) {
	if !f.partial {
		f.ledger.note(id, f.conditions)
		f.settled = f.conditions != inPlace
	}
}

func (f *fold) updateTracked() error {
	// If HEAD has moved on, the run for the later commit catches up.
	if now, err := f.git.Head(); err != nil || now != f.head.ID {
		return err
	}
	amend, err := f.amendsCommits()
	if err != nil {
		return err
	}
	// Even a staged update gets in the way of what git has yet to do.
	if ok, err := f.mayReplace(f.head.ID, f.made); !ok {
		return err
	}
	final, err := f.carryOut(amend)
	switch unsafe, isUnsafe := asUnsafe(err); {
	case isUnsafe:
		f.holdBack(unsafe)
	case err != nil:
		return err
	case amend:
		f.settle(final)
		f.notify(f.summary() + "; the commit is now " + final.Short())
		if err := f.git.CopyNotes(f.head.ID, final); err != nil {
			f.notify(fmt.Sprintf("warning: the notes stayed behind (%v); run `git notes copy %s`", err, f.head.ID.Short()))
		}
	default:
		f.notify(f.summary() + "; the update is staged")
	}
	return nil
}

// summary says in a few words where projects stand.
func summary(views []*view) string {
	var parts []string
	for _, v := range views {
		p := v.standing()
		part := fmt.Sprintf("%d%% (%d/%d plans)", p.Percent(), p.Completed, p.Total)
		if v.project.root() != string(v.project) {
			part = v.project.name() + " " + part
		}
		if p.Next.Action != plan.Done {
			part += ", next " + p.Next.TaskID()
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
