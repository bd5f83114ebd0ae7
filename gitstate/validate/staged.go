package validate

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// Staged checks each STATE.md, archive and remediation-wave-state.json in the index. With changedOnly it skips
// those that are the same in head, so that it costs next to nothing in most commits.
func Staged(r state.Repo, head *git.Commit, changedOnly bool) (problem.List, error) {
	index, err := r.Git.Staged(statefile.Name, history.ArchiveFile, wave.FileName)
	if err != nil {
		return nil, err
	}
	problems := stagedWaves(r.Git, index, head, changedOnly)
	for _, entry := range index {
		p := project.Project(path.Dir(entry.Name))
		if entry.Name != p.State() || !slices.Contains(r.Projects.Roots(), p.Root()) {
			continue
		}
		checkErr := r.View(func(v state.View) error {
			s := stagedProject{git: r.Git, files: v.Files(p), state: entry, archive: project.StagedAt(index, p.Archive())}
			found, err := s.check(s.files.At(head.ID), changedOnly)
			problems = append(problems, found...)
			return err
		})
		err = errors.Join(err, checkErr)
	}
	return problems, err
}

// BeforeCommit checks the state files that "git commit" would commit with args: the staged copies, or with "-a" or
// a path the working copies. Asking git which costs a process, so it asks only if some copy has an error.
func BeforeCommit(r state.Repo, head *git.Commit, args []string) error {
	staged, err := Staged(r, head, true)
	if err != nil {
		return err
	}
	projects, err := r.Projects.All(head)
	if err != nil {
		return err
	}
	working, _ := workingWaves(r, refuseBrokenJSON)
	for _, p := range projects {
		for _, name := range []string{p.State(), p.Archive()} {
			found, _ := checkStructure(name, r.Projects.Disk.Read) // an unreadable file is reported later, by the fold
			working = append(working, found...)
		}
	}
	if staged.Err() == nil && working.Err() == nil {
		return nil
	}
	asWorking := r.Git.WouldCommit(args)
	refused := slices.DeleteFunc(working, func(p problem.Problem) bool { return !asWorking[p.Path] })
	for _, p := range staged {
		if fromWorking, committed := asWorking[p.Path]; committed && !fromWorking {
			refused = append(refused, p)
		}
	}
	return refused.Err()
}

// A stagedProject is one project's STATE.md and archive in the index.
type stagedProject struct {
	git            *git.Repo
	files          *state.Files
	state, archive git.Staged
}

func (s stagedProject) check(head state.Snapshot, changedOnly bool) (problem.List, error) {
	stateIsNew := !changedOnly || s.state.ID != head.State.ID
	archiveIsNew := !changedOnly || s.archive.ID != head.Archive.ID
	var inState, inArchive problem.List
	var stateErr, archiveErr error
	if stateIsNew || archiveIsNew {
		inState, stateErr = s.checkEntry(s.state, project.MaxState, func(content []byte) []problem.Problem {
			return s.checkState(statefile.Parse(content), head, stateIsNew)
		})
	}
	if archiveIsNew {
		inArchive, archiveErr = s.checkEntry(s.archive, project.MaxArchive, statefile.ArchiveErrors)
	}
	return append(inState, inArchive...), errors.Join(stateErr, archiveErr)
}

func (s stagedProject) checkState(file *statefile.File, head state.Snapshot, isNew bool) (found problem.List) {
	if isNew {
		found = file.Errors()
	}
	if isNew && len(found) == 0 {
		// Read HEAD's STATE.md only if the staged one lacks the NEXT or HISTORY markers, since this runs before
		// every commit.
		wasAdopted := len(file.MissingRegions()) > 0 && s.files.IsAdopted(head)
		found = droppedRegions(file, wasAdopted, true)
	}
	// Refuse a row number that both table and archive use, unless a merge or a rebase may be the cause, since the
	// hook then renumbers the rows. A clash that HEAD or ORIG_HEAD has is allowed too: after "git reset --soft",
	// the staged files are ORIG_HEAD's.
	clashes := file.Clashes(s.files.Archive(s.archive.Entry))
	if len(clashes) > 0 && !s.git.IsCombining() && !s.clashesAt("HEAD") && !s.clashesAt("ORIG_HEAD") {
		found = append(found, clashes...)
	}
	return append(found, file.Warnings()...)
}

// clashesAt reports whether a revision's table and archive use the same number for different rows.
func (s stagedProject) clashesAt(revision string) bool {
	id, _ := s.git.Resolve(revision) // a revision that does not exist is read as having no files
	at := s.files.At(id)
	return len(s.files.StateFile(at).Clashes(s.files.Archive(at.Archive))) > 0
}

// checkEntry reads a staged file, and returns the problems that check finds in it.
func (s stagedProject) checkEntry(entry git.Staged, limit int64, check func(content []byte) []problem.Problem) (problem.List, error) {
	if entry.Unmerged {
		return problem.List{{Path: entry.Name, Line: 1, What: "the file has an unresolved conflict", Fix: statefile.RunRepair + ", then `git add` it"}}, nil
	}
	content, err := project.Blob(s.git, entry.Name, entry.Entry, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return problem.List{{Path: entry.Name, Line: 1, What: fmt.Sprintf("the file is over the limit of %d MB or %d lines", limit>>20, project.MaxLines(limit)), Fix: "move old text to another file"}}, nil
	}
	if err != nil {
		return nil, err
	}
	if !entry.IsRegular() {
		return nil, nil
	}
	problems := problem.In(entry.Name, check(content))
	if len(problems) > 0 && isFiltered(s.git, entry.Name) {
		return nil, nil
	}
	return problems, nil
}

// isFiltered reports whether git may store a file through a filter, such as git-crypt. The
// stored text is then not what the user wrote, and is not checked.
func isFiltered(repo *git.Repo, name string) bool {
	filter, err := repo.Filter(name)
	if err != nil {
		return true
	}
	return filter != ""
}
