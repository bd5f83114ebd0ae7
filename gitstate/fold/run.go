// Package fold writes a project's derived state into its files, and folds that edit into
// the commit that has just been made, as an amend would. Decide chooses what is safe to
// do, and Apply is the only writer.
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
	// `gsd-state commit` folds after the hook has. This note keeps it from warning or
	// signing a second time.
	if final == "" || untracked {
		r.Ledger.Attempt(head.ID)
	}
	return err
}

// projectsAt returns all projects, and those whose STATE.md a commit holds.
func projectsAt(r state.Repo, commit *git.Commit) (all, tracked []project.Project, err error) {
	all, err = r.Projects.All(commit)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range all {
		isTracked, err := r.Projects.IsTracked(p, commit)
		if err != nil {
			return nil, nil, err
		}
		if isTracked {
			tracked = append(tracked, p)
		}
	}
	return all, tracked, nil
}

// conditionsOf returns a hash of the settings and of the tags that end phases. The ledger
// keeps it with each commit, since a commit's files may be out of date once either has
// changed.
func conditionsOf(repo *git.Repo, settings project.Settings) (string, error) {
	tags, err := repo.TagsDigest(settings.Tags)
	sum := fnv.New64a()
	_, _ = sum.Write(settings.Text)
	_, _ = sum.Write([]byte(tags))
	return strconv.FormatUint(sum.Sum64(), 36), err
}

// isOrdinary reports whether a commit leaves the state as it was: its parent was up
// to date, and it has no trailers of ours and touches no plan. If something cannot be
// read the answer is false, and the fold that follows reports the error.
func isOrdinary(r state.Repo, commit *git.Commit, settings project.Settings, conditions string) bool {
	if len(commit.Parents) != 1 || history.HasTrailers(commit.Message) || r.Ledger.Settled(commit.Parents[0]) != conditions {
		return false
	}
	parent, err := r.Git.Commit(commit.Parents[0])
	if err != nil {
		return false
	}
	listsDiffer, err := state.ListsDiffer(r.History, settings, parent, commit)
	if err != nil {
		return false
	}
	mayDiffer := func(dir string) bool {
		before, beforeErr := r.Git.Lookup(parent.Tree, dir)
		after, afterErr := r.Git.Lookup(commit.Tree, dir)
		if beforeErr != nil || afterErr != nil {
			return true
		}
		return before.ID != after.ID
	}
	return !listsDiffer && !slices.ContainsFunc(r.Projects.Roots(), mayDiffer)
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

// run derives the states, decides what to do, and does it. It returns the commit whose
// files are then up to date, or "" if they were left for a later commit.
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
		// Take the lock before asking git, since the answers could go stale during the
		// wait.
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
	return len(w.Patches) > 0 || !w.State.Tracked && len(w.State.Completed) > 0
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

// withBranches adds gsd-state.branches from git's config, which starts a process.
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
	patches := trackedPatches(work, waves)
	var err error
	if facts.Filters, err = filtersOf(repo, patches); err != nil {
		return Facts{}, err
	}
	if facts.isOffLimits() {
		return facts, nil
	}
	facts = facts.withBranches(repo)
	if len(patches) == 0 || facts.isOffLimits() {
		return facts, nil
	}
	now, err := repo.Head()
	if err != nil {
		return Facts{}, err
	}
	facts.Mode = repo.Setting("update")
	facts.Moved = now != f.head.ID
	facts.Picked = f.made.Picked
	facts.GitIsBusy = repo.HasWorkAfterHooks()
	if !facts.Moved && !facts.Picked {
		facts.HeldBy, err = repo.HeldBy(f.head.ID, !f.made.Rebased)
	}
	return facts, err
}

// trackedPatches returns the changes to the files that the commit holds.
func trackedPatches(work []Work, waves *WaveWork) []Patch {
	var patches []Patch
	for _, w := range work {
		if w.State.Tracked {
			patches = append(patches, w.Patches...)
		}
	}
	if waves != nil {
		patches = append(patches, waves.Patches...)
	}
	return patches
}

// filtersOf returns, by path, the git filter of each file that looks filtered.
func filtersOf(repo *git.Repo, patches []Patch) (map[string]string, error) {
	filters := map[string]string{}
	for _, patch := range patches {
		if !patch.mayBeFiltered() {
			continue
		}
		filter, err := repo.Filter(patch.Path)
		if err != nil {
			return nil, err
		}
		filters[patch.Path] = filter
	}
	return filters, nil
}
