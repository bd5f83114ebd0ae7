// Package validate finds the problems of a project's files: in the working tree,
// in the index or in a commit.
package validate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// A readFunc reads a file from the working tree or from a commit. It returns nil if there is none.
type readFunc func(name string, limit int64) ([]byte, error)

// File checks the structure of one file, which needs no repository.
func File(name string) (problem.List, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the name", name, errors.Unwrap(err))
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name a file, or none to check the whole project", name)
	}
	return checkStructure(name, project.ReadNamed)
}

// checkStructure checks a file as an archive, a remediation-wave-state.json or a STATE.md, depending on its name.
// A file that does not exist has no problems.
func checkStructure(name string, read readFunc) (problem.List, error) {
	isArchive := strings.EqualFold(filepath.Base(name), history.ArchiveFile)
	isWaves := filepath.Base(name) == wave.FileName
	limit := int64(project.MaxState)
	if isArchive || isWaves {
		limit = project.MaxArchive
	}
	content, err := read(name, limit)
	switch {
	case err != nil:
		return nil, err
	case content == nil:
		return nil, nil
	case isWaves:
		return allWaveProblems(name, content), nil
	case isArchive:
		return problem.In(name, statefile.ArchiveErrors(content)), nil
	}
	file := statefile.Parse(content)
	return problem.In(name, append(file.Errors(), file.Warnings()...)), nil
}

// Working checks the working files, and whether they show the state as of head.
func Working(r state.Repo, head *git.Commit) (problem.List, error) {
	problems, waveFiles := workingWaves(r, allWaveProblems)
	projects, err := r.Projects.All(head)
	if err != nil {
		return problems, err
	}
	if waveFiles > 0 && len(projects) == 0 {
		return problems, nil // the repository has a remediation-wave-state.json, and needs no STATE.md
	}
	disk := r.Projects.Disk
	err = r.Projects.Each(head, func(p project.Project) error {
		if !disk.Has(p.State()) {
			problems = append(problems, problem.Problem{Path: p.State(), Line: 1, What: "the file is missing", Fix: statefile.RunRepair + " to restore it from git"})
			return nil
		}
		found, err := checkProject(r, r.AtHead(p, head), r.Git.Branch(), disk.Read)
		problems = append(problems, found...)
		return err
	})
	return problems, err
}

// Committed checks a commit's files, and whether they show the state as of that commit. revision is the commit's
// name as the user typed it.
func Committed(r state.Repo, commit *git.Commit, revision string) (problem.List, error) {
	problems, checked := committedWaves(r.Git, commit.Tree, "")
	branch := r.Git.BranchNamed(revision)
	projects, err := r.Projects.All(commit)
	if err != nil {
		return problems, err
	}
	read := func(name string, limit int64) ([]byte, error) {
		return project.CommittedFile(r.Git, commit, name, limit)
	}
	for _, p := range projects {
		entry, err := r.Git.Lookup(commit.Tree, p.State())
		if err != nil {
			return problems, err
		}
		if !entry.IsRegular() {
			continue
		}
		request, err := r.AtCommit(p, commit)
		if err != nil {
			return problems, err
		}
		found, err := checkProject(r, request, branch, read)
		if err != nil {
			return problems, err
		}
		problems = append(problems, found...)
		checked++
	}
	if checked == 0 {
		return problems, fmt.Errorf("%s has no %s; name a commit that has one", revision, r.Projects.Default().State())
	}
	return problems, nil
}

// checkProject finds the problems of a project's STATE.md, archive and plans. read fetches STATE.md and the
// archive, from the working tree or a commit of branch.
func checkProject(r state.Repo, request state.Request, branch string, read readFunc) (problem.List, error) {
	p := request.Project
	content, stateErr := read(p.State(), project.MaxState)
	archive, archiveErr := read(p.Archive(), project.MaxArchive)
	if err := errors.Join(stateErr, archiveErr); err != nil {
		return nil, err
	}
	return state.With(r, request, func(s *state.State) (problem.List, error) {
		file := statefile.Parse(content)
		found := file.Errors()
		if len(found) == 0 {
			clashes := file.Clashes(history.NewArchive("", func() []byte { return archive }, nil))
			found = append(droppedRegions(file, s.Adopted, false), clashes...)
		}
		isKeptHere := !s.Tracked || !file.Adopted() || s.Settings.KeepsStateOn(branch)
		if len(found) == 0 && isKeptHere && !project.IsAttempt(r.Git) {
			found = outOfDate(file, s)
		}
		return slices.Concat(
			problem.In(p.State(), append(found, file.Warnings()...)),
			problem.In(p.Archive(), statefile.ArchiveErrors(archive)),
			planWarnings(s),
		), nil
	})
}

// outOfDate returns a warning if STATE.md does not show the state.
func outOfDate(file *statefile.File, s *state.State) problem.List {
	updated := s.Corrected(file)
	if bytes.Equal(updated, file.Bytes()) {
		return nil
	}
	found := problem.Problem{Line: statefile.FirstDifference(file.Bytes(), updated), What: "this is out of date", Fix: "run `gsd-state sync`, or commit", Warning: true}
	if len(s.Settings.Branches) > 0 {
		found.Fix = "run `gsd-state catch-up`"
	}
	if !file.Adopted() {
		found.What = "the file has no regions of gsd-state yet"
		found.Fix = "run `gsd-state init`"
	}
	return problem.List{found}
}

// droppedRegions returns a problem for each missing pair of NEXT or HISTORY markers, unless gsd-state has never
// written to the file. Before a commit they are only warnings, since the hook restores the markers.
func droppedRegions(file *statefile.File, wasAdopted, beforeCommit bool) (dropped problem.List) {
	for _, region := range file.MissingRegions() {
		if wasAdopted || file.Adopted() {
			found := problem.Problem{Line: 1, What: "the " + region + " region is gone", Fix: "run `gsd-state sync` to restore it"}
			if beforeCommit {
				found.Fix, found.Warning = "it will be restored after the commit", true
			}
			dropped = append(dropped, found)
		}
	}
	return dropped
}

func planWarnings(s *state.State) (warnings problem.List) {
	for _, w := range s.Plans.Warnings {
		warnings = append(warnings, problem.Problem{Path: s.Project.File(w.Path), Line: w.Line, What: w.What, Fix: w.Fix, Warning: true})
	}
	return warnings
}
