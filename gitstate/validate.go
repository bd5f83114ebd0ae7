package gitstate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

// ValidateFile checks the structure of one file, which needs no repository.
func ValidateFile(name string) (Problems, error) {
	if info, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; check the name", name, errors.Unwrap(err))
	} else if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name a file, or none to check the whole project", name)
	}
	isArchive := strings.EqualFold(filepath.Base(name), history.ArchiveFile)
	limit := int64(maxState)
	isWaves := filepath.Base(name) == wave.FileName
	if isArchive || isWaves {
		limit = maxArchive
	}
	content, err := lockedfile.Read(name, limit)
	switch {
	case err != nil:
		return nil, err
	case isWaves:
		return inFull(name, content), nil
	case isArchive:
		return problemsIn(name, statefile.ArchiveErrors(content)), nil
	}
	file := statefile.Parse(content)
	return problemsIn(name, append(file.Errors(), file.Warnings()...)), nil
}

// checkWorking is ValidateFile for those of a project's files that can be read.
func (r *Repo) checkWorking(p project) (problems Problems) {
	for _, name := range []string{p.state(), p.archive()} {
		found, _ := ValidateFile(r.git.Path(name))
		for _, problem := range found {
			problem.Path = name
			problems = append(problems, problem)
		}
	}
	return problems
}

// Validate checks the working files, and whether they are true to HEAD.
func (r *Repo) Validate() (problems Problems, err error) {
	problems, waveFiles := r.checkWorkingWaves(inFull)
	if head, err := r.commitAt(""); err == nil && waveFiles > 0 && len(r.projects(head)) == 0 {
		return problems, nil
	}
	err = r.each(func(p project, head *git.Commit) error {
		v := r.viewOf(p, head)
		if !r.onDisk(p.state()) {
			problems = append(problems, Problem{Path: p.state(), Line: 1, What: "the file is missing", Fix: statefile.RunRepair + " to restore it from git"})
			return nil
		}
		problems = append(problems, v.check(v.working(p.state(), maxState), v.working(p.archive(), maxArchive))...)
		return v.err
	})
	return problems, err
}

// ValidateRevision is Validate for the files of a commit.
func (r *Repo) ValidateRevision(revision string) (problems Problems, err error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return nil, err
	}
	problems, checked := r.checkCommittedWaves(commit.Tree, "")
	for _, p := range r.projects(commit) {
		c := r.chronicle(p)
		if s := c.at(commit.ID); s.state.IsRegular() {
			state, stateErr := r.blob(p.state(), s.state, maxState)
			archive, archiveErr := r.blob(p.archive(), s.archive, maxArchive)
			if err := errors.Join(stateErr, archiveErr); err != nil {
				return nil, err
			}
			problems, checked = append(problems, c.view(c.truthOf(s.ID)).check(state, archive)...), checked+1
		}
		err = errors.Join(err, c.err)
	}
	if checked == 0 && err == nil {
		err = fmt.Errorf("%s has no %s; name a commit that has one", revision, project(r.PlanningDirs()[0]).state())
	}
	return problems, err
}

// check finds all problems of one copy of a project's files.
func (v *view) check(state, archive []byte) Problems {
	file := statefile.Parse(state)
	found := file.Errors()
	if len(found) == 0 {
		found = append(droppedRegions(file, v.adopted, false), file.Clashes(history.NewArchive("", func() []byte { return archive }, nil))...)
	}
	if len(found) == 0 {
		if updated := v.write(file, file.Rows()); !bytes.Equal(updated, state) {
			stale := statefile.Problem{Line: statefile.FirstDifference(state, updated), What: "this is out of date", Fix: "run `gsd-state sync`, or commit", Warning: true}
			if !file.Adopted() {
				stale.What, stale.Fix = "the file has no regions of gsd-state yet", "run `gsd-state init`"
			}
			found = append(found, stale)
		}
	}
	return slices.Concat(
		problemsIn(v.project.state(), append(found, file.Warnings()...)),
		problemsIn(v.project.archive(), statefile.ArchiveErrors(archive)),
		v.planWarnings(),
	)
}

// droppedRegions reports the regions that a file lacks and the project had.
func droppedRegions(file *statefile.File, had, beforeCommit bool) []statefile.Problem {
	var dropped []statefile.Problem
	for _, region := range []string{statefile.NextRegion, statefile.HistoryRegion} {
		if (had || file.Adopted()) && !file.Has(region) {
			problem := statefile.Problem{Line: 1, What: "the " + region + " region is gone", Fix: "run `gsd-state sync` to restore it"}
			if beforeCommit {
				problem.Fix, problem.Warning = "it will be restored after the commit", true
			}
			dropped = append(dropped, problem)
		}
	}
	return dropped
}

func (v *view) planWarnings() (warnings Problems) {
	warn := func(name string, line int, what, fix string) {
		warnings = append(warnings, Problem{v.project.file(name), line, what, fix, true})
	}
	if v.tree.Roadmap == "" {
		warn(plan.RoadmapFile, 1, "the file is missing, so every phase directory is in scope", "run `gsd-state init` for a starter")
	}
	for _, dir := range v.tree.Skipped {
		warn(dir, 1, "its plans are not counted, since its name starts with no phase number", "rename it, as in 02-name or 02.1-name")
	}
	for _, invalid := range v.tree.Invalid {
		warn(invalid.Path, invalid.Line, "the frontmatter is not valid YAML ("+invalid.Why+")", "put the value in quotes")
	}
	return warnings
}
