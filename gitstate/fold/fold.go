// Package fold writes a project's derived state into its files. To "fold" is to put that
// edit into the commit that has just been made, as "git commit --amend" would. Decide
// chooses what is safe to do, and Apply does it.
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

// A fold is the work of bringing one commit's files up to date.
type fold struct {
	head *git.Commit
	made state.Made
	// settings are read from the .gsd-state.yml in the commit head.
	settings project.Settings
	// digest is a hash of the settings and of the tags that end phases. The ledger keeps the
	// digest with each commit, since a change to either can put that commit's files out of date.
	digest string
	// heldBack is set once the fold has left the files for a later commit to update.
	heldBack bool
}

func newFold(repo *git.Repo, head *git.Commit, made state.Made) (*fold, error) {
	settings, err := project.SettingsAt(repo, head)
	if err != nil {
		return nil, err
	}
	tags, err := repo.TagsDigest(settings.Tags)
	if err != nil {
		return nil, err
	}
	sum := fnv.New64a()
	_, _ = sum.Write(slices.Concat(settings.Text, []byte(tags))) // writing to a hash cannot fail
	return &fold{head: head, made: made, settings: settings, digest: strconv.FormatUint(sum.Sum64(), 36)}, nil
}

// Fold folds the state into head, a commit that has just been made in this working tree.
func (w *Writer) Fold(head *git.Commit, made state.Made) error {
	f, err := newFold(w.Git, head, made)
	if err != nil {
		return err
	}
	if w.Ledger.Settled(head.ID) == f.digest && (made.Rebased || made.Replaces == "") {
		return nil
	}
	if f.isOrdinary(w.Repo) {
		w.Ledger.Settle(head.ID, f.digest)
		return nil
	}
	tracked, untracked, err := w.Projects.ByTracking(head)
	if err != nil {
		return err
	}
	session := ActiveWaves(w.Git)
	if len(tracked)+len(untracked) == 0 && session == nil {
		return nil
	}
	if !made.Rebased {
		amended, picked := w.Git.OriginOf(head.ID)
		f.made.Replaces, f.made.Picked = cmp.Or(made.Replaces, amended), picked
	}
	final, err := state.Query(w.Repo, func(v state.View) (git.ID, error) {
		turn := w.Turn(HookPatience)
		defer turn.End()
		return f.run(v, turn, tracked, untracked, session)
	})
	// Drop the error for a file that is too large, since the user has just been warned of it.
	if f.heldBack && errors.Is(err, git.ErrTooLarge) {
		err = nil
	}
	// If a STATE.md is untracked, or one may yet appear since there is no project, the state can change outside
	// commits. Settle with ledger.Untracked then, so that the hook does not skip the next commit.
	dependsOnDisk := len(untracked) > 0 || len(tracked) == 0
	if dependsOnDisk {
		f.digest = ledger.Untracked
	}
	if final != "" {
		w.Ledger.Settle(final, f.digest)
	}
	// Record that this commit was tried. `gsd-state commit` folds again after the hook has, and would otherwise
	// repeat a warning or ask for a second signature.
	if final == "" || dependsOnDisk {
		w.Ledger.Attempt(head.ID)
	}
	return err
}

// isOrdinary reports whether head cannot have changed the state: its parent was up to date,
// and it has no GSD- trailer and touches no plan.
func (f *fold) isOrdinary(r state.Repo) bool {
	if len(f.head.Parents) != 1 || history.HasTrailers(f.head.Message) || r.Ledger.Settled(f.head.Parents[0]) != f.digest {
		return false
	}
	parent, err := r.Git.Commit(f.head.Parents[0])
	if err != nil {
		return false // the caller then reads the parent again, and reports the error
	}
	differ, err := r.PlansDiffer(f.settings, parent, f.head, r.Projects.Roots()...)
	if err != nil {
		return false // the caller then reads the plans again, and reports the error
	}
	return !differ
}

// run derives the projects' states, decides what to do, and does it. It returns the commit
// whose files are then up to date, or "" if the files were left for a later commit.
func (f *fold) run(v state.View, turn *Turn, tracked, untracked []project.Project, session *wave.Session) (git.ID, error) {
	if len(tracked) > 0 && !branchFacts(v.Git, f.settings).isOffLimits() {
		v.Git.PrefetchConfig()
	}
	work, err := f.trackedWork(v, tracked)
	if err != nil {
		return "", err
	}
	for _, p := range untracked {
		found, err := f.untrackedWork(v, turn, p)
		if errors.Is(err, confine.ErrRefused) {
			turn.Notify(notUpdated(err))
			continue // skip a project whose path is refused, such as a link out of the working tree
		} else if err != nil {
			return "", err
		}
		work = append(work, found)
	}
	waves, err := f.waveWork(v, session, work)
	if err != nil {
		return "", err
	}

	facts := Facts{Commit: f.head}
	if waves != nil || slices.ContainsFunc(work, Work.needsFacts) {
		// Take the lock before asking git, since the answers could go stale during the wait.
		if err := turn.Take(); err != nil {
			return "", err
		}
		if facts, err = f.gatherFacts(v.Git, changesCommit(work, waves)); err != nil {
			return "", err
		}
	}
	decision, err := Decide(work, waves, facts)
	if err != nil {
		return "", err
	}
	final, err := turn.Apply(decision)
	if errors.As(err, new(unsafeError)) {
		turn.Notify(notUpdated(err))
		return "", nil
	} else if err != nil {
		return "", err
	}
	if decision.HeldBack {
		f.heldBack = true
		return "", nil
	}
	return cmp.Or(final, f.head.ID), nil
}

// trackedWork works out the state of each project whose STATE.md is in head, and the changes that head's files
// need.
func (f *fold) trackedWork(v state.View, projects []project.Project) (work []Work, err error) {
	// Tags such as phase-2 move old rows to the archive. If tags and settings are as they were when the parent was
	// settled, those rows have moved already, so the tags need not be read.
	readTags := len(f.head.Parents) == 0 || v.Ledger.Settled(f.head.Parents[0]) != f.digest
	for _, p := range projects {
		s, err := v.State(state.Request{Project: p, Commit: f.head, Settings: f.settings, Made: &f.made, Tags: readTags})
		if err != nil {
			return nil, err
		}
		work = append(work, committedWork(v.Git, s))
	}
	return work, nil
}

// committedWork returns the changes that the files in s.Commit need in order to show s.
func committedWork(repo *git.Repo, s *state.State) Work {
	return Work{s, refuseFiltered(repo, patchCommit(repo, s.Commit, editsFor(s)))}
}

// untrackedWork derives the state of a project whose STATE.md git does not track, and finds
// what the working files lack. It locks those files first, since they are the only copy.
func (f *fold) untrackedWork(v state.View, turn *Turn, p project.Project) (Work, error) {
	if err := turn.Take(p.State()); err != nil {
		return Work{}, err
	}
	s, err := v.State(state.Request{Project: p, Commit: f.head, Source: state.WorkingFiles, Settings: v.Projects.Settings, Made: &f.made, Tags: true})
	if err != nil {
		return Work{}, err
	}
	return Work{s, patchDisk(v.Projects.Disk, editsFor(s))}, nil
}

// changesCommit reports whether any patch is to a file of the commit.
func changesCommit(work []Work, waves *WaveWork) bool {
	isTrackedPatch := func(w Work) bool { return w.State.Tracked && len(w.Patches) > 0 }
	return slices.ContainsFunc(work, isTrackedPatch) || waves != nil && len(waves.Patches) > 0
}

// gatherFacts asks git for the facts that decide whether head may be amended. Some cost a process, so it stops
// early if the commit needs no change or the state is not updated on this branch.
func (f *fold) gatherFacts(repo *git.Repo, changesCommit bool) (Facts, error) {
	facts := branchFacts(repo, f.settings).withGitConfig(repo)
	facts.Commit = f.head
	if !changesCommit || facts.isOffLimits() {
		return facts, nil
	}
	now, err := repo.Head()
	if err != nil {
		return Facts{}, err
	}
	facts.Mode = repo.Config("gsd-state.update")
	facts.Moved = now != f.head.ID
	facts.Picked = f.made.Picked
	facts.GitIsBusy = repo.HasWorkAfterHooks()
	if !facts.Moved && !facts.Picked {
		facts.HeldBy, err = repo.HeldBy(f.head.ID, !f.made.Rebased)
	}
	return facts, err
}

// branchFacts returns the facts about the checked-out branch that cost no git process.
func branchFacts(repo *git.Repo, settings project.Settings) Facts {
	branch := repo.Branch()
	return Facts{Branch: branch, Linked: repo.IsLinked(), StateIsElsewhere: !settings.KeepsStateOn(branch)}
}

// withGitConfig fills in f.Branches from gsd-state.branches in git's config. That starts a process, so it is
// skipped if the state must not be updated on this branch anyway.
func (f Facts) withGitConfig(repo *git.Repo) Facts {
	if f.isOffLimits() {
		return f
	}
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	f.Branches = strings.FieldsFunc(strings.Join(repo.ConfigAll("gsd-state.branches"), " "), isSeparator)
	return f
}
