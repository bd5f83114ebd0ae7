package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestIndexIsReadAsGitReadsIt(t *testing.T) {
	eachFormat(t, func(t *testing.T, repo *testenv.Repo) {
		blob := strings.TrimSpace(pipe(t, repo, "text", "hash-object", "-w", "--stdin"))
		add := func(mode string, stage int, path string) string {
			return fmt.Sprintf("%s %s %d\t%s\n", mode, blob, stage, path)
		}
		entries := add("100644", 0, "STATE.md") + add("100755", 0, "é x/STATE.md") + add("120000", 0, "link/STATE.md") +
			add("100644", 0, "NOT-STATE.md") + add("100644", 0, "dir/STATE.md/file") + add("100644", 2, "both/STATE.md") + add("100644", 3, "both/STATE.md")
		var more []string
		for n := range 16 { // every amount of padding, and more than one buffer
			more = append(more, add("100644", 0, strings.Repeat("p", n+1)+"/STATE.md"))
			for m := range 80 {
				more = append(more, add("100644", 0, fmt.Sprintf("many/%d/%d", n, m)))
			}
		}
		pipe(t, repo, entries+strings.Join(more, ""), "update-index", "--index-info")

		for _, step := range []struct {
			args     string
			needsGit bool
		}{
			{"--index-version 2", false},
			{"--assume-unchanged p/STATE.md", false},
			{"--skip-worktree pp/STATE.md", false}, // version 3
			{"--index-version 4", false},
			{"--split-index", true},
			{"--no-split-index --index-version 3", false},
			{"--add --cacheinfo 100644," + blob + "," + strings.Repeat("long/", 900) + "file", true},
		} {
			repo.Git(append([]string{"update-index"}, strings.Fields(step.args)...)...)
			r := open(t, repo)
			got, want := must[[]Staged](t)(r.Staged("STATE.md")), must[[]Staged](t)(r.listIndex([]string{"STATE.md"}))
			if len(got) != 20 || !slices.Equal(got, slices.Compact(want)) {
				t.Errorf("after %.40s the index has\n%v, want\n%v", step.args, got, want)
			}
			if _, err := r.scanIndex([]string{"STATE.md"}); (err != nil) != step.needsGit {
				t.Errorf("after %.40s the scan gave %v", step.args, err)
			}
		}
	})
}

func TestIndexThatIsMissingOrCutShort(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	if got := must[[]Staged](t)(open(t, repo).Staged("STATE.md")); got != nil {
		t.Errorf("a new repository has %v staged", got)
	}
	repo.Write("STATE.md", "text")
	repo.Git("add", "STATE.md")
	if err := os.Truncate(filepath.Join(repo.Dir, ".git/index"), 30); err != nil {
		t.Fatal(err)
	}
	if got, err := open(t, repo).Staged("STATE.md"); err == nil {
		t.Errorf("a damaged index gave %v", got)
	}
}

func TestFileThatIsOnlyIntendedIsNotStaged(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Write("STATE.md", "text")
	repo.Git("add", "--intent-to-add", "STATE.md")
	if got := must[[]Staged](t)(open(t, repo).Staged("STATE.md")); got != nil {
		t.Errorf("%v is staged", got)
	}
}
