package validate

import (
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// A waveCheck finds the problems in the content of a remediation-wave-state.json.
type waveCheck func(name string, content []byte) problem.List

func allWaveProblems(name string, content []byte) problem.List {
	return fold.WaveProblems(name, wave.Validate(content))
}

// refuseBrokenJSON checks a remediation-wave-state.json before a commit. Only a file that is not JSON is an error.
// All other problems together give one warning.
func refuseBrokenJSON(name string, content []byte) problem.List {
	found := wave.Validate(content)
	if len(found) == 0 || found[0].Kind == wave.NotJSON {
		return fold.WaveProblems(name, found)
	}
	first := fold.WaveProblems(name, found[:1])
	first[0].Warning = true
	if len(found) > 1 {
		first[0].Fix = fmt.Sprintf("`gsd-state validate` lists this and %d more", len(found)-1)
	}
	return first
}

// workingWaves checks the working copy of each tracked remediation-wave-state.json, and of the active session's
// even if untracked. It also returns how many such files there are.
func workingWaves(r state.Repo, check waveCheck) (problems problem.List, files int) {
	var names []string
	staged, _ := r.Git.Staged(wave.FileName) // an error is reported by the next read of the index
	for _, entry := range staged {
		names = append(names, entry.Name)
	}
	if session := fold.ActiveWaves(r.Git); session != nil {
		if name, inTree := fold.WavePath(r.Git, session); inTree && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if content, err := r.Projects.Disk.Read(name, wave.MaxFileSize); err != nil {
			problems = append(problems, unreadableWaves(name, err))
		} else if content != nil {
			problems = append(problems, check(name, content)...)
		}
	}
	return problems, len(names)
}

// stagedWaves checks each remediation-wave-state.json in the index. With changedOnly it skips those that are the
// same in head.
func stagedWaves(repo *git.Repo, index []git.Staged, head *git.Commit, changedOnly bool) (problems problem.List) {
	for _, entry := range index {
		if path.Base(entry.Name) != wave.FileName {
			continue
		}
		if entry.Unmerged {
			problems = append(problems, problem.Problem{Path: entry.Name, Line: 1, What: "the file has an unresolved conflict", Fix: "run `gsd-state wave recover`, then `git add` it"})
		} else if !changedOnly {
			problems = append(problems, storedWaves(repo, entry.Entry, allWaveProblems)...)
		} else if inHead, _ := repo.Lookup(head.Tree, entry.Name); inHead.ID != entry.ID { // if HEAD cannot be read, the file counts as changed
			problems = append(problems, storedWaves(repo, entry.Entry, refuseBrokenJSON)...)
		}
	}
	return problems
}

// committedWaves checks each remediation-wave-state.json below a git tree, whose path is dir, and returns how many
// there are.
func committedWaves(repo *git.Repo, tree git.ID, dir string) (problems problem.List, files int) {
	entries, _ := repo.Entries(tree) // a tree that a partial clone lacks has nothing to check
	for _, entry := range entries {
		isWaveFile := entry.Name == wave.FileName
		entry.Name = path.Join(dir, entry.Name)
		if entry.IsDir() {
			below, n := committedWaves(repo, entry.ID, entry.Name)
			problems = append(problems, below...)
			files += n
		} else if isWaveFile {
			problems = append(problems, storedWaves(repo, entry, allWaveProblems)...)
			files++
		}
	}
	return problems, files
}

// storedWaves checks a remediation-wave-state.json in the index or in a commit.
func storedWaves(repo *git.Repo, entry git.Entry, check waveCheck) problem.List {
	if !entry.IsRegular() {
		return nil
	}
	content, err := project.Blob(repo, entry.Name, entry, wave.MaxFileSize)
	if err != nil {
		return problem.List{unreadableWaves(entry.Name, err)}
	}
	problems := check(entry.Name, content)
	if problems.Err() == nil {
		return problems
	}
	// A file that git stores through a filter, such as git-crypt, only looks damaged.
	if isFiltered(repo, entry.Name) {
		return nil
	}
	return problems
}

func unreadableWaves(name string, err error) problem.Problem {
	return problem.Problem{Path: name, Line: 1, What: "the file was not checked", Fix: err.Error(), Warning: true}
}
