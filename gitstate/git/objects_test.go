package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMain(m *testing.M) {
	// The package starts git with the environment of this process.
	home, err := os.MkdirTemp("", "gsd-state-home-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	isolated, err := testenv.GitEnv(home)
	if err != nil {
		panic(err)
	}
	for _, entry := range isolated {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	m.Run()
}

func open(t *testing.T, repo *testenv.Repo) *Repo {
	t.Helper()
	r := must[*Repo](t)(Open(repo.Dir))
	t.Cleanup(r.Close)
	return r
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func pipe(t *testing.T, repo *testenv.Repo, input string, args ...string) string {
	t.Helper()
	cmd := repo.Command("git", args...)
	cmd.Stdin = strings.NewReader(input)
	return string(must[[]byte](t)(cmd.Output()))
}

func eachFormat(t *testing.T, test func(t *testing.T, repo *testenv.Repo)) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, testenv.NewRepo(t, "--object-format="+format))
		})
	}
}

// growingFile is a history whose versions git stores as chains of deltas.
func growingFile() *testenv.Story {
	story, lines := testenv.NewStory(), make([]string, 300)
	for n := range lines {
		lines[n] = fmt.Sprintf("line %d of a file that changes a little in each commit", n*n)
	}
	for n := range 30 {
		lines[n*10] = strings.Repeat(fmt.Sprint("changed ", n), n)
		story.Commit(time.Minute, fmt.Sprint("Commit ", n), testenv.Files{"dir/file": strings.Join(lines, "\n"), fmt.Sprint("dir/", n): "small"})
	}
	return story
}

// checkObjects compares every object with what git says, and reports whether
// reading them took a git process.
func checkObjects(t *testing.T, repo *testenv.Repo, want string) (askedGit bool) {
	t.Helper()
	r := open(t, repo)
	for want != "" {
		header, _, _ := strings.Cut(want, "\n")
		id, _, _ := strings.Cut(header, " ")
		found := must[object](t)(r.object(ID(id), maxStructure))
		var same bool
		if want, same = strings.CutPrefix(want, fmt.Sprintf("%s %s %d\n%s\n", id, found.kind, len(found.data), found.data)); !same {
			t.Fatalf("%s was read as a %s of %d bytes, or with other content", header, found.kind, len(found.data))
		}
	}
	return r.objects.batch != nil
}

func TestObjectsAreReadAsGitReadsThem(t *testing.T) {
	eachFormat(t, func(t *testing.T, repo *testenv.Repo) {
		repo.Git("config", "fastimport.unpackLimit", "1000")
		repo.Import(growingFile()).Git("tag", "-am", "A tag", "v1")
		want := pipe(t, repo, "", "cat-file", "--batch", "--batch-all-objects")
		isSHA256 := open(t, repo).hashSize == 32
		for _, storage := range []struct {
			name, config string
			needsGit     bool
		}{
			{name: "loose"},
			{"deltas by offset", "repack.useDeltaBaseOffset=true", false},
			{"deltas by name", "repack.useDeltaBaseOffset=false", isSHA256},
			{"an index of version 1", "pack.indexVersion=1", true},
		} {
			if storage.config != "" {
				repo.Git("-c", storage.config, "repack", "-adfq", "--no-write-bitmap-index")
				if index := must[[]string](t)(filepath.Glob(repo.Dir + "/.git/objects/pack/*.idx"))[0]; !strings.Contains(repo.Git("verify-pack", "-s", index), "chain length = 2") {
					t.Fatalf("%s: the pack has no chain of deltas", storage.name)
				}
			}
			if askedGit := checkObjects(t, repo, want); askedGit != storage.needsGit {
				t.Errorf("%s: asked git: %v", storage.name, askedGit)
			}
		}
	})
}

func TestPackWithLargeOffsets(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	repo.Git("repack", "-adq")
	pack := must[[]string](t)(filepath.Glob(repo.Dir + "/.git/objects/pack/*.pack"))[0]
	if err := os.Remove(strings.TrimSuffix(pack, "pack") + "idx"); err != nil {
		t.Fatal(err)
	}
	repo.Git("index-pack", "--index-version=2,0x100", pack) // 64 bits from that offset on
	if checkObjects(t, repo, pipe(t, repo, "", "cat-file", "--batch", "--batch-all-objects")) {
		t.Error("git was asked")
	}
}

func TestReadingSurvivesARepack(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	repo.Git("repack", "-adq")
	r := open(t, repo)
	must[*Commit](t)(r.Commit(must[ID](t)(r.Head())))
	repo.Git("commit", "--allow-empty", "-m", "Later")
	repo.Git("gc", "-q")
	if c := must[*Commit](t)(r.Commit(must[ID](t)(r.Head()))); c.Message != "Later\n" {
		t.Errorf("HEAD has the message %q", c.Message)
	}
}

func TestUnreadableObjectsAreErrors(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	repo.Git("repack", "-adfq")
	r := open(t, repo)
	for _, revision := range []string{"HEAD", "HEAD~20"} {
		if _, err := r.Blob(ID(repo.Git("rev-parse", revision+":dir/file")), 1000); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a blob over the limit gave %v", err)
		}
	}
	for _, id := range []string{"", "../HEAD", strings.Repeat("1", 40), repo.Git("rev-parse", "HEAD")} {
		if _, err := r.Blob(ID(id), 1000); err == nil {
			t.Errorf("%q was read as a blob", id)
		}
	}
	id := ID(repo.Git("rev-parse", "HEAD:dir/file"))
	pack := must[[]string](t)(filepath.Glob(repo.Dir + "/.git/objects/pack/*.pack"))[0]
	if err := errors.Join(os.Chmod(pack, 0o644), os.Truncate(pack, 100)); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, repo).Blob(id, 1<<20); err == nil || !strings.Contains(err.Error(), "git fsck") {
		t.Errorf("a pack that is cut short gave %v", err)
	}
}

func TestDraftMakesTheObjectsThatGitWould(t *testing.T) {
	eachFormat(t, func(t *testing.T, repo *testenv.Repo) {
		for _, name := range []string{"a/file", "a.md", "a0", "b/c/file"} {
			repo.Write(name, name)
		}
		repo.Git("add", ".")
		repo.Git("commit", "-m", "Start")
		r := open(t, repo)
		head := must[*Commit](t)(r.Commit(must[ID](t)(r.Head())))

		// Directories sort as if they ended in a slash.
		files := map[string]string{"a-": "", "a.md": "new", "b/c.md": strings.Repeat("x", 0xffff), "b/c/file": strings.Repeat("y", 200_000), "b-/new/file": "é"}
		draft := r.Draft()
		var entries []Entry
		for name, content := range files {
			entries = append(entries, Entry{}.With(name, draft.Blob([]byte(content))))
		}
		final := draft.Commit(head, must[ID](t)(draft.Tree(head.Tree, entries)))
		if err := draft.Store(); err != nil {
			t.Fatal(err)
		}
		repo.Git("fsck", "--strict", string(final))
		for name, content := range files {
			repo.Write(name, content)
		}
		repo.Git("add", ".")
		if got, want := repo.Git("rev-parse", string(final)+"^{tree}"), repo.Git("write-tree"); got != want {
			t.Errorf("the tree is %s, want %s", got, want)
		}
	})
}

func TestDraftCommitKeepsEveryHeader(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).Import(growingFile())
	oldTree, newTree := repo.Git("rev-parse", "HEAD~^{tree}"), repo.Git("rev-parse", "HEAD^{tree}")
	const rest = "\nauthor A <a@example.com> 1 +0530\ncommitter C <c@example.com> 2 -0800\nencoding ISO-8859-1\nmergetag object 1\n \n tree of a tag\nchange-id xyz\n\n\nCaf\xe9\n\nno final newline"
	id := strings.TrimSpace(pipe(t, repo, "tree "+oldTree+rest, "hash-object", "-w", "-t", "commit", "--stdin"))
	r := open(t, repo)
	draft := r.Draft()
	final := draft.Commit(must[*Commit](t)(r.Commit(ID(id))), ID(newTree))
	if err := draft.Store(); err != nil {
		t.Fatal(err)
	}
	if got := pipe(t, repo, "", "cat-file", "commit", string(final)); got != "tree "+newTree+rest {
		t.Errorf("the commit is\n%s", got)
	}
}
