package gather

import (
	"fmt"
	"os/exec"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// OwnCheck returns the project's test command at a commit, such as "make test", or "". The command is for sh, in
// the folder given as here. A Python venv is looked for in repo's working tree.
func OwnCheck(repo *git.Repo, commit git.ID, here string) (line string, err error) {
	found, err := repo.Commit(commit)
	if err != nil {
		return "", err
	}
	files, err := pathsOf(repo, found.Tree)
	if err != nil {
		return "", err
	}
	project := evidence.Project{
		Tree: repo.FS(found.Tree, maxTestFile), Files: files,
		InCheckout: func(file string) bool { return ospath.Exists(repo.Path(file)) },
		IsInstalled: func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		},
	}
	line, err = project.OwnCheck(here)
	if err != nil {
		return "", fmt.Errorf("cannot look for the project's test command: %w", err)
	}
	return line, nil
}

// AsTheyWere stores a git tree that has a task's new code but the tests and checks from before the task. dir is
// where the checks run. files are the restored files whose edits could affect the checks' result. If there are
// none, it returns the task's own tree, and the checks need not run again.
func AsTheyWere(repo *git.Repo, before, after git.ID, checks []string, dir string) (tree git.ID, files []string, err error) {
	diffs, err := git.Client{Top: repo.Path(".")}.DiffTrees(before, after)
	if err != nil {
		return "", nil, err
	}
	oldFiles, err := pathsOf(repo, before)
	if err != nil {
		return "", nil, err
	}
	work := evidence.Work{Checks: checks, Dir: dir, Before: repo.FS(before, maxTestFile)}
	old := map[string]git.Entry{}
	for _, d := range diffs {
		old[d.Path] = d.Old
		isOpaque := d.Old.ID == d.New.ID || !isFileOrNone(d.Old) || !isFileOrNone(d.New)
		work.Edits = append(work.Edits, evidence.Edit{Path: d.Path, Old: string(d.Old.ID), New: string(d.New.ID), Opaque: isOpaque})
	}
	reversals, err := newJudge(repo).PutBack(work, oldFiles)
	if err != nil {
		return "", nil, fmt.Errorf("cannot compare the tests with those before the work: %w", err)
	}
	if len(reversals) == 0 {
		return after, nil, nil
	}
	draft := repo.Draft()
	var entries []git.Entry
	for _, r := range reversals {
		entry := old[r.Path]
		entry.Name = r.Path
		if r.IsPartial {
			entry = entry.With(r.Path, draft.Blob([]byte(r.Content)))
		}
		entries = append(entries, entry)
		if r.AffectsOldTests {
			files = append(files, r.Path)
		}
	}
	if tree, err = draft.Tree(after, entries); err != nil {
		return "", nil, err
	}
	return tree, files, draft.Store()
}

func isFileOrNone(e git.Entry) bool { return e.ID == "" || e.IsRegular() }

func pathsOf(repo *git.Repo, tree git.ID) ([]string, error) {
	files, err := repo.Files(tree)
	return seq.Map(files, func(e git.Entry) string { return e.Name }), err
}
