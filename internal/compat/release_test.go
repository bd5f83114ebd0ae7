package compat

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const (
	historyFile = "testdata/release/history.fast-import"
	cloneFile   = "testdata/release/clone.txtar"
	answersFile = "testdata/release/answers.txtar"
)

var record = flag.String("record", "", "record testdata/release with the programs in this `directory`")

func TestMain(m *testing.M) { testenv.Main(m) }

// A clone is a repository with either the release's programs or today's.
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

// releaseClone returns the repository as the release left it.
func releaseClone(t *testing.T, bin string) clone {
	c := newClone(t, bin)
	load := c.Command("git", "fast-import", "--quiet")
	load.Stdin = strings.NewReader(string(readFile(t, historyFile)))
	check(t, load.Run())
	c.Git("reset", "--hard")
	for _, file := range txtar.Parse(readFile(t, cloneFile)).Files {
		c.Write(file.Name, string(file.Data))
		if strings.HasPrefix(file.Name, ".git/hooks") {
			check(t, os.Chmod(filepath.Join(c.Dir, file.Name), 0o755))
		}
	}
	return c
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("only with -record")
	}
	c := newClone(t, *record)
	check(t, os.Mkdir(filepath.Join(c.Dir, ".git/hooks"), 0o777))
	c.Run("sh", "-c", string(readFile(t, "testdata/story.sh")))
	check(t, os.WriteFile(historyFile, []byte(c.Git("fast-export", "main")+"\n"), 0o666))

	var untracked txtar.Archive
	for _, root := range []string{".hfs", ".git/config", ".git/info", ".git/hooks", ".git/hooks.chained/pre-commit", ".git/gsd-state/settled"} {
		check(t, fs.WalkDir(os.DirFS(c.Dir), root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				// The hooks fall back on where the program was, which must find nothing.
				text := strings.ReplaceAll(c.Read(path), *record, "/nowhere")
				untracked.Files = append(untracked.Files, txtar.File{Name: path, Data: []byte(text)})
			}
			return err
		}))
	}
	check(t, os.WriteFile(cloneFile, txtar.Format(&untracked), 0o666))
	check(t, os.WriteFile(answersFile, txtar.Format(answers(t, releaseClone(t, *record))), 0o666))
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
