package gitstate

import (
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/markdown"
)

// waveProblems makes warnings of contradictions, since such a file can be used.
func waveProblems(name string, found []wave.Problem) (problems Problems) {
	for _, p := range found {
		problems = append(problems, Problem{name, p.Line, markdown.OneLine(p.What), markdown.OneLine(p.Fix), p.Kind == wave.Contradiction})
	}
	return problems
}

// A waveCheck finds the problems of one copy of a wave file.
type waveCheck func(name string, content []byte) Problems

func inFull(name string, content []byte) Problems { return waveProblems(name, wave.Validate(content)) }

// beforeCommit refuses only what is not JSON, and warns of the rest in one line.
func beforeCommit(name string, content []byte) Problems {
	found := wave.Validate(content)
	if len(found) == 0 || found[0].Kind == wave.NotJSON {
		return waveProblems(name, found)
	}
	first := waveProblems(name, found[:1])
	if first[0].Warning = true; len(found) > 1 {
		first[0].Fix = fmt.Sprintf("`gsd-state validate` lists this and %d more", len(found)-1)
	}
	return first
}

// checkWorkingWaves checks the wave files that git tracks, and the active one.
func (r *Repo) checkWorkingWaves(check waveCheck) (problems Problems, files int) {
	var names []string
	staged, _ := r.git.Staged(wave.FileName) // whatever reads the index next reports a failure
	for _, entry := range staged {
		names = append(names, entry.Name)
	}
	if session := r.activeWaves(); session != nil {
		if name, inTree := r.wavePath(session); inTree && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if content, err := lockedfile.Read(r.git.Path(name), wave.MaxFileSize); err != nil {
			problems = append(problems, unreadableWaves(name, err))
		} else if content != nil {
			problems = append(problems, check(name, content)...)
		}
	}
	return problems, len(names)
}

// checkStagedWaves checks the index's wave files, or only those that differ from head's.
func (r *Repo) checkStagedWaves(index []git.Staged, head *git.Commit, changedOnly bool) (problems Problems) {
	for _, entry := range index {
		if path.Base(entry.Name) != wave.FileName {
			continue
		}
		if entry.Unmerged {
			problems = append(problems, Problem{Path: entry.Name, Line: 1, What: "the file has an unresolved conflict", Fix: "run `gsd-state wave recover`, then `git add` it"})
		} else if !changedOnly {
			problems = append(problems, r.checkStoredWaves(entry.Entry, inFull)...)
		} else if known, _ := r.git.Lookup(head.Tree, entry.Name); known.ID != entry.ID {
			problems = append(problems, r.checkStoredWaves(entry.Entry, beforeCommit)...)
		}
	}
	return problems
}

// checkCommittedWaves checks a commit's wave files.
func (r *Repo) checkCommittedWaves(tree git.ID, dir string) (problems Problems, files int) {
	entries, _ := r.git.Entries(tree) // a tree that a partial clone lacks has nothing to check
	for _, entry := range entries {
		isWaveFile := entry.Name == wave.FileName
		if entry.Name = path.Join(dir, entry.Name); entry.IsDir() {
			below, n := r.checkCommittedWaves(entry.ID, entry.Name)
			problems, files = append(problems, below...), files+n
		} else if isWaveFile {
			problems, files = append(problems, r.checkStoredWaves(entry, inFull)...), files+1
		}
	}
	return problems, files
}

func (r *Repo) checkStoredWaves(entry git.Entry, check waveCheck) Problems {
	if !entry.IsRegular() {
		return nil
	}
	content, err := r.blob(entry.Name, entry, wave.MaxFileSize)
	if err != nil {
		return Problems{unreadableWaves(entry.Name, err)}
	}
	problems := check(entry.Name, content)
	if problems.Err() != nil && r.checkUnfiltered(entry.Name) != nil {
		return nil // what a filter made of the text is not ours to judge
	}
	return problems
}

func unreadableWaves(name string, err error) Problem {
	return Problem{Path: name, Line: 1, What: "the file was not checked", Fix: err.Error(), Warning: true}
}
