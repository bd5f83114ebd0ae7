package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// rewritten changes working files, and returns what stages them.
func rewritten(t *testing.T, repo *testenv.Repo, text string, paths ...string) (files []Addition) {
	t.Helper()
	for _, path := range paths {
		repo.Write(path, text+path)
		files = append(files, Addition{Entry: Entry{}.With(path, ID(repo.Git("hash-object", "-w", path))), Working: Identical})
	}
	return files
}

func TestPatchedIndexIsWhatGitWouldWrite(t *testing.T) {
	eachFormat(t, func(t *testing.T, repo *testenv.Repo) {
		paths := []string{"a/b/STATE.md", "z/last"}
		for _, path := range append(paths, "STATE.md", "a/bb/STATE.md", "a/b/c/d", "a/"+strings.Repeat("long", 50), "a/m") {
			repo.Write(path, path)
		}
		repo.Git("add", ".")
		index := filepath.Join(repo.Dir, ".git", "index")
		for i, args := range []string{"--index-version 2", "--skip-worktree a/m", "--index-version 4", "--untracked-cache"} {
			repo.Git(append([]string{"update-index"}, strings.Fields(args)...)...)
			repo.Git("write-tree") // which fills the cache of trees
			before := must[[]byte](t)(os.ReadFile(index))
			written := must[os.FileInfo](t)(os.Stat(index)).ModTime()
			files := rewritten(t, repo, strings.Repeat("+", i+1), paths...) // of a new size, which git cannot miss
			if err := open(t, repo).patchIndex(files); err != nil {
				t.Fatalf("%s: %v", args, err)
			}
			if !must[os.FileInfo](t)(os.Stat(index)).ModTime().Equal(written) {
				t.Errorf("%s: the index has a new time, so git could miss an edit made just before", args)
			}
			repo.Git("fsck")
			repo.Git("diff-files", "--quiet")
			got := repo.Git("ls-files", "--stage", "--debug") + repo.Git("write-tree")

			repo.Write(".git/index", string(before))
			repo.Git(append([]string{"update-index"}, paths...)...)
			if want := repo.Git("ls-files", "--stage", "--debug") + repo.Git("write-tree"); got != want {
				t.Errorf("%s: got\n%s\nwant\n%s", args, got, want)
			}
		}
	})
}

func TestPatchLeavesTheIndexAloneWhenInDoubt(t *testing.T) {
	for name, prepare := range map[string]func(*testenv.Repo){
		"locked":       func(repo *testenv.Repo) { repo.Write(".git/index.lock", "theirs") },
		"a new file":   func(repo *testenv.Repo) { repo.Git("rm", "--cached", "file") },
		"split":        func(repo *testenv.Repo) { repo.Git("update-index", "--split-index") },
		"skipped":      func(repo *testenv.Repo) { repo.Git("update-index", "--skip-worktree", "file") },
		"with offsets": func(repo *testenv.Repo) { repo.Git("-c", "index.threads=2", "update-index", "--force-write-index") },
	} {
		repo := testenv.NewRepo(t)
		repo.Write("file", "old")
		repo.Git("add", ".")
		prepare(repo)
		state := func() string {
			left, _ := filepath.Glob(filepath.Join(repo.Dir, ".git", "index*"))
			return fmt.Sprint(left, repo.Read(".git/index"), repo.Read(".git/index.lock"))
		}
		before := state()
		if err := open(t, repo).patchIndex(rewritten(t, repo, "new", "file")); err == nil || state() != before {
			t.Errorf("%s: got %v, or the index changed", name, err)
		}
	}
}

func TestSwapRefusesAnIndexThatChangedMeanwhile(t *testing.T) {
	repo := testenv.NewRepo(t)
	for _, name := range []string{"patched", "copied", "index"} {
		repo.Write(name, name)
	}
	if _, err := repo.Try("sh", "-c", swapIndex, "sh", "patched", "copied", "index"); err == nil || repo.Read("index") != "index" || repo.Read("index.lock") != "" {
		t.Errorf("got %v, and the index holds %q", err, repo.Read("index"))
	}
}
