// Package fold brings a project's files up to its derived state. Decide chooses
// between edits and holding back, and Apply is the only writer.
package fold

import (
	"cmp"
	"errors"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/confine"
)

// Run folds the state into head, which has just been made here.
func Run(r state.Repo, w *Writer, head *git.Commit, made state.Made) error {
	settings, err := project.SettingsAt(r.Git, head)
	if err != nil {
		return err
	}
	conditions, err := conditionsOf(r.Git, settings)
	if err != nil {
		return err
	}
	if r.Ledger.Settled(head.ID) == conditions && (made.Rebased || made.Replaces == "") {
		return nil
	}
	if isOrdinary(r, head, settings, conditions) {
		r.Ledger.Settle(head.ID, conditions)
		return nil
	}
	projects, tracked, err := projectsAt(r, head)
	if err != nil {
		return err
	}
	session := ActiveWaves(r.Git)
	if len(projects) == 0 && session == nil {
		return nil
	}
	if !made.Rebased {
		origin := r.Git.OriginOf(head.ID)
		made.Replaces, made.Picked = cmp.Or(made.Replaces, origin.Amends), origin.Picked
	}
	f := fold{writer: w, head: head, made: made, settings: settings, conditions: conditions, tracked: tracked}
	// With no project, an untracked STATE.md may yet appear.
	untracked := len(projects) == 0 || len(tracked) < len(projects)
	final, err := state.Query(r, func(v state.View) (git.ID, error) {
		f.view = v
		return f.run(projects, session)
	})
	// Files that are too large are a reason to hold back, of which the author has been warned.
	if errors.Is(err, git.ErrTooLarge) && f.heldBack {
		err = nil
	}
	if untracked {
		conditions = ledger.Untracked
	}
	if final != "" {
		r.Ledger.Settle(final, conditions)
	}
	// The wrapper folds after the hook has, and must not warn or sign again.
	if final == "" || untracked {
		r.Ledger.Attempt(head.ID)
	}
	return err
}

// projectsAt returns all projects, and those whose STATE.md a commit holds.
func projectsAt(r state.Repo, commit *git.Commit) (all, tracked []project.Project, err error) {
	all, err = r.Projects.All(commit)
	for _, p := range all {
		isTracked, err := r.Projects.IsTracked(p, commit)
		if err != nil {
			return nil, nil, err
		}
		if isTracked {
			tracked = append(tracked, p)
		}
	}
	return all, tracked, err
}

// conditionsOf sums up the settings and the boundary tags. A commit that was
// settled under other conditions may need more.
func conditionsOf(repo *git.Repo, settings project.Settings) (string, error) {
	tags, err := repo.TagsDigest(settings.Tags)
	sum := fnv.New64a()
	_, _ = sum.Write(settings.Text)
	_, _ = sum.Write([]byte(tags))
	return strconv.FormatUint(sum.Sum64(), 36), err
}

// isOrdinary reports whether a commit cannot have changed a settled state.
func isOrdinary(r state.Repo, commit *git.Commit, settings project.Settings, conditions string) bool {
	if len(commit.Parents) != 1 || history.HasTrailers(commit.Message) || r.Ledger.Settled(commit.Parents[0]) != conditions {
		return false
	}
	parent, err := r.Git.Commit(commit.Parents[0])
	if err != nil {
		return false // the fold reports it
	}
	differ, err := state.ListsDiffer(r.History, settings, parent, commit)
	return err == nil && !differ && !slices.ContainsFunc(r.Projects.Roots(), func(root string) bool {
		before, beforeErr := r.Git.Lookup(parent.Tree, root)
		after, afterErr := r.Git.Lookup(commit.Tree, root)
		return beforeErr != nil || afterErr != nil || before.ID != after.ID
	})
}

// A fold is one Run that may have work to do.
type fold struct {
	view       state.View
	writer     *Writer
	head       *git.Commit
	made       state.Made
	settings   project.Settings
	conditions string
	// tracked are the projects whose STATE.md head holds.
	tracked []project.Project
	// heldBack is set once the fold has left the files for a later commit to update.
	heldBack bool
}

// run derives, decides and applies. It returns the commit that is then
// settled, or "" if the fold failed or held back.
func (f *fold) run(projects []project.Project, session *wave.Session) (git.ID, error) {
	turn := f.writer.Turn(HookPatience)
	defer turn.End()
	var work []Work
	for _, p := range projects {
		found, err := f.workFor(p, turn)
		if errors.Is(err, confine.ErrRefused) {
			f.writer.Notify(notUpdated(err))
			continue // the other projects need not wait for this one
		} else if err != nil {
			return "", err
		}
		work = append(work, found)
	}
	waves, err := f.waveWork(session, work)
	if err != nil {
		return "", err
	}

	facts := Facts{Commit: f.head}
	if waves != nil || slices.ContainsFunc(work, Work.needsFacts) {
		// The facts are gathered in our turn, so that no wait makes them old.
		if err := turn.Take(); err != nil {
			return "", err
		}
		if facts, err = f.gatherFacts(work, waves); err != nil {
			return "", err
		}
	}
	decision, err := Decide(work, waves, facts)
	if err != nil {
		return "", err
	}
	final, err := turn.Apply(decision)
	if errors.As(err, new(unsafeError)) {
		f.writer.Notify(notUpdated(err))
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if decision.HeldBack {
		f.heldBack = true
		return "", nil
	}
	return cmp.Or(final, f.head.ID), nil
}

func (w Work) needsFacts() bool {
	return len(w.Changes) > 0 || !w.State.Tracked && len(w.State.Completed) > 0
}

// workFor derives a project's state, and finds what its files lack.
func (f fold) workFor(p project.Project, turn *Turn) (Work, error) {
	r := f.view
	if slices.Contains(f.tracked, p) {
		if !branchFacts(r.Git, f.settings).isOffLimits() {
			r.Git.PrefetchSettings()
		}
		return f.trackedWork(p)
	}
	// The working files are the source, so nobody may write them from here on.
	if err := turn.Take(p.State()); err != nil {
		return Work{}, err
	}
	s, err := r.State(state.Request{Project: p, Commit: f.head, Source: state.WorkingFiles, Settings: r.Projects.Settings, Made: &f.made, Tags: true})
	if err != nil {
		return Work{}, err
	}
	return Work{s, tryOnDisk(r.Projects.Disk, editsFor(s))}, nil
}

// trackedWork is workFor for a project whose STATE.md the commit holds.
func (f fold) trackedWork(p project.Project) (Work, error) {
	r := f.view
	request := state.Request{Project: p, Commit: f.head, Settings: f.settings, Made: &f.made, Tags: true}
	if len(f.head.Parents) > 0 {
		request.Tags = r.Ledger.Settled(f.head.Parents[0]) != f.conditions
	}
	s, err := r.State(request)
	if err != nil {
		return Work{}, err
	}
	return Work{s, tryOnCommit(r.Git, f.head, editsFor(s))}, nil
}

func branchFacts(repo *git.Repo, settings project.Settings) Facts {
	branch := repo.Branch()
	return Facts{Branch: branch, Linked: repo.IsLinked(), Foreign: !settings.KeepsStateOn(branch)}
}

// withBranches adds gsd-state.branches, which costs a process.
func (f Facts) withBranches(repo *git.Repo) Facts {
	for _, value := range repo.Settings("branches") {
		f.Branches = append(f.Branches, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
	}
	return f
}

// gatherFacts asks git only what may matter, since some answers cost a process.
func (f fold) gatherFacts(work []Work, waves *WaveWork) (Facts, error) {
	repo := f.view.Git
	facts := branchFacts(repo, f.settings)
	facts.Commit = f.head
	changes := trackedChanges(work, waves)
	var err error
	if facts.Filters, err = filtersOf(repo, changes); err != nil || facts.isOffLimits() {
		return facts, err
	}
	facts = facts.withBranches(repo)
	if len(changes) == 0 || facts.isOffLimits() {
		return facts, nil
	}
	now, err := repo.Head()
	facts.Mode, facts.Moved, facts.Picked, facts.GitIsBusy = repo.Setting("update"), now != f.head.ID, f.made.Picked, repo.HasWorkAfterHooks()
	if err == nil && !facts.Moved && !facts.Picked {
		facts.HeldBy, err = repo.HeldBy(f.head.ID, !f.made.Rebased)
	}
	return facts, err
}

// trackedChanges returns the changes to the files that the commit holds.
func trackedChanges(work []Work, waves *WaveWork) []Change {
	var changes []Change
	for _, w := range work {
		if w.State.Tracked {
			changes = append(changes, w.Changes...)
		}
	}
	if waves != nil {
		changes = append(changes, waves.Changes...)
	}
	return changes
}

// filtersOf returns Facts.Filters.
func filtersOf(repo *git.Repo, changes []Change) (filters map[string]string, err error) {
	filters = map[string]string{}
	for _, c := range changes {
		if c.mayBeFiltered() && err == nil {
			filters[c.Path], err = repo.Filter(c.Path)
		}
	}
	return filters, err
}
