package compat

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

var (
	record  = flag.String("record", "", "record the stories with the programs in this `directory`")
	release = flag.String("release", "", "the `commit` that those programs were built from")
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A recording is the repository that one release left after one of
// testdata/stories, such as "testdata/b5a99b9/phases".
type recording string

func (r recording) story() string   { return path.Base(string(r)) }
func (r recording) commits() string { return string(r) + ".fast-import" }
func (r recording) files() string   { return string(r) + ".txtar" }
func (r recording) answers() string { return string(r) + ".answers.txtar" }

// eachRelease runs a test on each release's recording of a story.
func eachRelease(t *testing.T, story string, test func(*testing.T, recording)) {
	t.Parallel()
	found, _ := filepath.Glob("testdata/*/" + story + ".fast-import")
	if len(found) == 0 {
		t.Fatalf("no release has recorded %s", story)
	}
	for _, file := range found {
		r := recording(strings.TrimSuffix(filepath.ToSlash(file), ".fast-import"))
		t.Run(strings.TrimPrefix(string(r), "testdata/"), func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// A clone is a repository with either a release's programs or today's.
type clone struct {
	*testenv.Repo
	bin string
}

func newClone(t *testing.T, bin string) clone {
	repo := testenv.NewRepo(t, "--template=")
	repo.Env = append(repo.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return clone{repo, bin}
}

// program prepares one of the clone's programs to run.
func (c clone) program(name string, args ...string) *exec.Cmd {
	return c.Command(filepath.Join(c.bin, name), args...)
}

// top stands in the recorded files for the directory of the working tree.
const top = "@TOP@"

// open returns the repository as the release left it, with today's programs.
func (r recording) open(t *testing.T) clone { return r.openWith(t, testenv.BinDir(t)) }

func (r recording) openWith(t *testing.T, bin string) clone {
	c := newClone(t, bin)
	load := c.Command("git", "fast-import", "--quiet")
	load.Stdin = strings.NewReader(string(readFile(t, r.commits())))
	check(t, load.Run())
	c.Git("reset", "--hard")
	if refs := c.Git("for-each-ref", "--format=%(refname)", recorded); refs != "" {
		c.Git("read-tree", "--reset", "-u", recorded+"files")
		c.Git("read-tree", recorded+"index")
		for ref := range strings.FieldsSeq(refs) {
			c.Git("update-ref", "-d", ref)
		}
	}
	for _, file := range txtar.Parse(readFile(t, r.files())).Files {
		c.Write(file.Name, strings.ReplaceAll(string(file.Data), top, filepath.ToSlash(c.Dir)))
		if strings.HasPrefix(file.Name, ".git/hooks") {
			check(t, os.Chmod(filepath.Join(c.Dir, file.Name), 0o755))
		}
	}
	worktrees, _ := filepath.Glob(filepath.Join(c.Dir, ".gsd-worktrees/*/.git"))
	for _, link := range worktrees {
		c.At(filepath.Dir(link)).Git("reset") // its index is not recorded
	}
	c.age()
	return c
}

// age gives all files one date in the past. All that has been done so far then
// came before the run was killed, and all that follows came after.
func (c clone) age() {
	then := time.Now().Add(-time.Hour)
	check(c.TB, filepath.WalkDir(c.Dir, func(file string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(file, then, then)
	}))
}

func TestRecord(t *testing.T) {
	if *record == "" || *release == "" {
		t.Skip("only with -record and -release")
	}
	stories, _ := filepath.Glob("testdata/stories/*.sh")
	for _, story := range stories {
		r := recording(path.Join("testdata", *release, strings.TrimSuffix(filepath.Base(story), ".sh")))
		if _, err := os.Stat(r.commits()); err == nil {
			continue
		}
		c := newClone(t, *record)
		check(t, os.MkdirAll(path.Dir(string(r)), 0o777))
		check(t, os.Mkdir(filepath.Join(c.Dir, ".git/hooks"), 0o777))
		c.Run("sh", "-c", string(readFile(t, story)))
		check(t, os.WriteFile(r.files(), txtar.Format(untracked(t, c)), 0o666))
		check(t, os.WriteFile(r.commits(), []byte(export(c)+"\n"), 0o666))
		if _, asked := questions[r.story()]; asked {
			check(t, os.WriteFile(r.answers(), txtar.Format(answers(t, r.openWith(t, *record), r.story())), 0o666))
		}
	}
}

// recorded starts the refs that carry through an export what no branch holds.
const recorded = "refs/recorded/"

// export returns the branches, the other commits, the index and the tracked files.
func export(c clone) string {
	for line := range strings.Lines(c.Git("fsck", "--no-reflogs", "--no-progress")) {
		if id, found := strings.CutPrefix(strings.TrimSpace(line), "dangling commit "); found {
			c.Git("update-ref", recorded+id, id)
		}
	}
	c.Git("update-ref", recorded+"index", c.Git("commit-tree", "-m", "The index", c.Git("write-tree")))
	c.Git("add", "--update")
	c.Git("update-ref", recorded+"files", c.Git("commit-tree", "-m", "The files", c.Git("write-tree")))
	return c.Git("fast-export", "--branches", "--glob="+recorded+"*")
}

// untracked returns the files that no commit holds.
func untracked(t *testing.T, c clone) *txtar.Archive {
	var files txtar.Archive
	// The hooks fall back on where the program was, which must find nothing.
	portable := strings.NewReplacer(*record, "/nowhere", filepath.ToSlash(c.Dir), top)
	roots := []string{
		".git/HEAD", ".git/logs", ".git/config", ".git/info", ".git/hooks", ".git/hooks.chained/pre-commit", ".git/worktrees",
		".git/gsd-state/settled", ".git/gsd-state/runs",
	}
	for name := range strings.Lines(c.Git("ls-files", "--others")) {
		roots = append(roots, path.Clean(strings.TrimSpace(name)))
	}
	for _, root := range roots {
		check(t, fs.WalkDir(os.DirFS(c.Dir), root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !slices.Contains([]string{"index", "COMMIT_EDITMSG"}, entry.Name()) {
				files.Files = append(files.Files, txtar.File{Name: name, Data: []byte(portable.Replace(c.Read(name)))})
			}
			if os.IsNotExist(err) {
				return nil // not every story makes everything
			}
			return err
		}))
	}
	return &files
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
