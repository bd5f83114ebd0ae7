package gitstate

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
)

// ValidateStaged checks what a commit would hold. With changedOnly it passes
// over what HEAD holds too, which makes it next to free in most commits.
func (r *Repo) ValidateStaged(changedOnly bool) (problems Problems, err error) {
	index, err := r.git.Staged(statefile.Name, history.ArchiveFile, wave.FileName)
	if err != nil || len(index) == 0 {
		return nil, err
	}
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	problems = r.checkStagedWaves(index, head, changedOnly)
	for _, entry := range index {
		p := project(path.Dir(entry.Name))
		if entry.Name != p.state() || !slices.Contains(r.PlanningDirs(), p.root()) {
			continue
		}
		c := r.chronicle(p)
		s := c.at(head.ID)
		if !changedOnly {
			s.state, s.archive = git.Entry{}, git.Entry{}
		}
		problems = append(problems, c.checkStaged(s, entry, stagedAt(index, p.archive()))...)
		err = errors.Join(err, c.err)
	}
	return problems, err
}

// stagedAt returns the entry for a path, which is the zero one if there is none.
func stagedAt(index []git.Staged, name string) git.Staged {
	if i := slices.IndexFunc(index, func(s git.Staged) bool { return s.Name == name }); i >= 0 {
		return index[i]
	}
	return git.Staged{}
}

// checkStaged checks those of a project's staged files that differ from known.
func (c *chronicle) checkStaged(known snapshot, state, archive git.Staged) (problems Problems) {
	if archive.ID != known.archive.ID {
		problems = c.checkEntry(archive, maxArchive, statefile.ArchiveErrors)
	}
	if state.ID == known.state.ID && archive.ID == known.archive.ID {
		return problems
	}
	return append(c.checkEntry(state, maxState, func(content []byte) []statefile.Problem {
		file := statefile.Parse(content)
		found := file.Errors()
		if state.ID == known.state.ID {
			found = nil
		} else if len(found) == 0 {
			had := (!file.Has(statefile.NextRegion) || !file.Has(statefile.HistoryRegion)) && c.isAdopted(c.at(known.ID))
			found = droppedRegions(file, had, true)
		}
		// Numbers that git made clash, in this commit or one before, the fold mends.
		if clashes := file.Clashes(c.archiveOf(archive.Entry)); len(clashes) > 0 && !c.git.IsCombining() {
			if !c.clashesAt("HEAD") && !c.clashesAt("ORIG_HEAD") {
				found = append(found, clashes...)
			}
		}
		return append(found, file.Warnings()...)
	}), problems...)
}

// clashesAt reports whether a revision's table and archive share a number.
// ORIG_HEAD's are still staged after "git reset --soft".
func (c *chronicle) clashesAt(revision string) bool {
	commit, err := c.commitAt(revision)
	if err != nil {
		return false
	}
	s := c.at(commit.ID)
	return len(c.file(s).Clashes(c.archiveOf(s.archive))) > 0
}

func (c *chronicle) checkEntry(entry git.Staged, limit int64, check func(content []byte) []statefile.Problem) Problems {
	if entry.Unmerged {
		return Problems{{Path: entry.Name, Line: 1, What: "the file has an unresolved conflict", Fix: statefile.RunRepair + ", then `git add` it"}}
	}
	if !entry.IsRegular() {
		return nil
	}
	content, err := c.blob(entry.Name, entry.Entry, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return Problems{{Path: entry.Name, Line: 1, What: fmt.Sprintf("the file is over the limit of %d MB", limit>>20), Fix: "move old text to another file"}}
	}
	if c.fail(err); err != nil {
		return nil
	}
	problems := problemsIn(entry.Name, check(content))
	if len(problems) > 0 && c.checkUnfiltered(entry.Name) != nil {
		return nil // what a filter made of the text is not ours to judge
	}
	return problems
}
