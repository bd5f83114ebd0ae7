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

// File checks the structure of one file, which needs no repository.
func File(name string) (problem.List, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the name", name, errors.Unwrap(err))
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name a file, or none to check the whole project", name)
	}
	return structure(name, project.ReadNamed)
}

// structure checks a file as an archive, a wave file or a STATE.md, by its name. A file
// that does not exist has no problems.
func structure(name string, read func(name string, limit int64) ([]byte, error)) (problem.List, error) {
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

// Working checks the working files, and whether they are true to head.
func Working(r state.Repo, head *git.Commit) (problem.List, error) {
	problems, waveFiles := workingWaves(r, allWaveProblems)
	projects, err := r.Projects.All(head)
	if err != nil {
		return problems, err
	}
	if waveFiles > 0 && len(projects) == 0 {
		return problems, nil // the repository uses only the waves
	}
	disk := r.Projects.Disk
	err = r.Projects.Each(head, func(p project.Project) error {
		if !disk.Has(p.State()) {
			problems = append(problems, problem.Problem{Path: p.State(), Line: 1, What: "the file is missing", Fix: statefile.RunRepair + " to restore it from git"})
			return nil
		}
		found, err := against(r, r.AtHead(p, head), r.Git.Branch(), disk.Read)
		problems = append(problems, found...)
		return err
	})
	return problems, err
}

// Committed is Working for the files of a commit, which the user calls revision.
func Committed(r state.Repo, commit *git.Commit, revision string) (problem.List, error) {
	problems, checked := committedWaves(r.Git, commit.Tree, "")
	branch := r.Git.BranchNamed(revision)
	projects, err := r.Projects.All(commit)
	if err != nil {
		return problems, err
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
		found, err := against(r, request, branch, func(name string, limit int64) ([]byte, error) {
			entry, err := r.Git.Lookup(commit.Tree, name)
			if err != nil {
				return nil, err
			}
			return project.Blob(r.Git, name, entry, limit)
		})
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

// against finds all problems of one copy of a project's files, given its state.
func against(r state.Repo, request state.Request, branch string, read func(name string, limit int64) ([]byte, error)) (problem.List, error) {
	p := request.Project
	content, stateErr := read(p.State(), project.MaxState)
	archive, archiveErr := read(p.Archive(), project.MaxArchive)
	if err := errors.Join(stateErr, archiveErr); err != nil {
		return nil, err
	}
	return state.Query(r, func(v state.View) (problem.List, error) {
		s, err := v.State(request)
		if err != nil {
			return nil, err
		}
		file := statefile.Parse(content)
		found := file.Errors()
		if len(found) == 0 {
			clashes := file.Clashes(history.NewArchive("", func() []byte { return archive }, nil))
			found = append(droppedRegions(file, s.Adopted, false), clashes...)
		}
		isKeptHere := !s.Tracked || !file.Adopted() || s.Settings.KeepsStateOn(branch)
		if len(found) == 0 && isKeptHere && !project.IsAttempt(r.Git) {
			found = stale(file, s)
		}
		return slices.Concat(
			problem.In(p.State(), append(found, file.Warnings()...)),
			problem.In(p.Archive(), statefile.ArchiveErrors(archive)),
			planWarnings(s),
		), nil
	})
}

func stale(file *statefile.File, s *state.State) problem.List {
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

// droppedRegions reports the regions that a file lacks and the project had.
func droppedRegions(file *statefile.File, had, beforeCommit bool) (dropped problem.List) {
	for _, region := range []string{statefile.NextRegion, statefile.HistoryRegion} {
		if (had || file.Adopted()) && !file.Has(region) {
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
