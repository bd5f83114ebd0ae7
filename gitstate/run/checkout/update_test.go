//go:build unix

package checkout_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/checkout"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// history makes main, and a later commit "next" with each kind of change. Git writes z.dat last.
const history = `
	mkdir folder target
	for file in changed deleted other script file folder/a target/a z.dat; do echo old >$file; done
	ln -s target link
	printf '%s\n' '- [ ] one' '' '' 'Notes' >TODO.md
	echo '*.env' >.gitignore; echo '*.dat filter=data' >.gitattributes
	git add -A; git commit -qm Old; git switch -qc next

	rm -r deleted file folder link; mkdir -p file link new; chmod +x script
	for file in changed file/a folder link/a new/a new.env z.dat; do echo new >$file; done
	printf '%s\n' '- [x] one' '' '' 'Notes' >TODO.md
	git add -Af; git commit -qm New; git switch -q main`

const (
	ownEdits = `echo staged >other; git add other; echo unstaged >>other; echo mine | tee draft >my.env
		`
	planEdit = `echo 'My note' >>TODO.md
		`
	failingFilter = `git config filter.data.smudge false; git config filter.data.clean cat; git config filter.data.required true
		`
	// refusedRef fails git after it has written the files and the index.
	refusedRef = `printf '#!/bin/sh\n! grep -q refs/heads/main\n' >.git/hooks/reference-transaction; chmod +x .git/hooks/reference-transaction
		`
)

type fixture struct {
	*testenv.Repo
	checkout.Update
	t *testing.T
	// before, if set, is called with the arguments of each git command. Its error takes the command's place.
	before func(args []string) error
}

// newFixture returns a checkout of main in which the user has run a script.
func newFixture(t *testing.T, user string) *fixture {
	t.Parallel()
	f := &fixture{Repo: testenv.NewRepo(t), t: t}
	f.sh(history + "\n" + user)
	f.Update = checkout.Update{
		Git: git.Client{Top: f.Dir, Exec: f.exec}, Branch: "main", From: git.ID(f.sh("git rev-parse main")), To: git.ID(f.sh("git rev-parse next")),
		Backup: filepath.Join(f.Dir, ".git", "backup"), Mergeable: func(path string) bool { return path == "TODO.md" },
	}
	return f
}

func (f *fixture) exec(cmd *exec.Cmd) error {
	if f.before != nil {
		if err := f.before(cmd.Args); err != nil {
			return err
		}
	}
	cmd.Env = append(cmd.Env, f.Env...)
	return cmd.Run()
}

func (f *fixture) sh(script string) string {
	f.t.Helper()
	return f.Run("sh", "-ec", script)
}

// state describes the branches, the index and all files.
func (f *fixture) state() string {
	return f.sh(`git branch -v; git ls-files --stage
		find . -name .git -prune -o -print | sort
		find . -name .git -prune -o -type f -exec grep '' /dev/null {} + | sort
		find . -name .git -prune -o -type l -print -o -type f -perm -100 -print | sort`)
}

func (f *fixture) same(got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if ospath.Exists(f.Backup) {
		f.t.Error("the backup is left")
	}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func TestApplyKeepsTheUsersEdits(t *testing.T) {
	for name, test := range map[string]struct{ user, status, plan string }{
		"none":           {"", "", "- [x] one\n\n\nNotes\n"},
		"to other files": {ownEdits, "MM other\n?? draft\n!! my.env", "- [x] one\n\n\nNotes\n"},
		"to the plan":    {planEdit, "M TODO.md", "- [x] one\n\n\nNotes\nMy note\n"},
		"to the plan, with CRLF": {
			`git config core.autocrlf true; rm TODO.md; git checkout -q TODO.md; printf 'My note\r\n' >>TODO.md`,
			"M TODO.md", "- [x] one\r\n\r\n\r\nNotes\r\nMy note\r\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.user)
			f.must(f.Apply())
			f.same(f.sh("git rev-parse main"), string(f.To))
			f.same(f.sh("git status --porcelain --ignored"), test.status)
			f.same(f.Read("TODO.md"), test.plan)
			f.same(f.Read("target/a"), "old\n")
		})
	}
}

func TestApplyNamesWhatIsInTheWay(t *testing.T) {
	for name, test := range map[string]struct{ user, path string }{
		"an edit":                        {"echo mine >>changed", "changed"},
		"a staged edit":                  {"echo mine >>changed; git add changed", "changed"},
		"an edit to a deleted file":      {"echo mine >>deleted", "deleted"},
		"an edit beside one to the plan": {planEdit + "echo mine >>changed", "changed"},
		"an untracked file":              {"mkdir new; echo mine >new/a", "new/a"},
		"an empty untracked file":        {"mkdir new; : >new/a", "new/a"},
		"an ignored file":                {"echo mine >new.env", "new.env"},
		"a conflict in the plan":         {"echo '- [ ] one, reworded' >TODO.md", "TODO.md"},
		"a staged edit to the plan":      {planEdit + "git add TODO.md", "TODO.md"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.user)
			before := f.state()
			err := f.Apply()
			if inTheWay, ok := errors.AsType[*checkout.InTheWayError](err); !ok || !slices.Equal(inTheWay.Paths, []string{test.path}) {
				t.Errorf("got %v, want %s in the way", err, test.path)
			}
			f.same(f.state(), before)
		})
	}
}

func TestAFailedApplyChangesNothing(t *testing.T) {
	for name, user := range map[string]string{
		"a failing filter":                      ownEdits + failingFilter,
		"a failing filter, and a plan to merge": planEdit + failingFilter,
		"a refused ref":                         ownEdits + refusedRef,
		"a refused ref, and a plan to merge":    planEdit + refusedRef,
		"the same change, staged":               "echo new >changed; git add changed; git rm -q deleted;" + refusedRef,
		"a deleted file":                        "rm changed;" + failingFilter,
		"a locked index":                        planEdit + ": >.git/index.lock",
		"a file where a folder goes":            "echo mine >new",
		"a file in a folder that goes":          "echo mine >folder/mine",
		"an ignored file in a folder that goes": "echo mine >folder/my.env",
		"a link where a folder goes":            "ln -s target new",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, user)
			before := f.state()
			if f.Apply() == nil {
				t.Error("it succeeded")
			}
			f.same(f.state(), before)
		})
	}
}

func TestApplyYieldsToTheUser(t *testing.T) {
	for name, user := range map[string]string{
		"a new branch":     "git switch -qc feature",
		"a dropped commit": "git reset -q --keep HEAD~1",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "git commit -qm Dropped --allow-empty; git rebase -q main next; git switch -q main;"+planEdit)
			f.sh(user)
			before := f.state()
			if f.Apply() == nil {
				t.Error("it succeeded")
			}
			f.same(f.state(), before)
		})
	}
}

var errKilled = errors.New("killed")

// kill has Apply do nothing more from its second merge on, which is the one after
// the plan has been merged. With gitGoesOn that merge itself is still run.
func (f *fixture) kill(gitGoesOn bool) {
	merges, isKilled := 0, false
	f.before = func(args []string) error {
		if slices.Contains(args, "merge") {
			merges++
		}
		if isKilled || merges == 2 && !gitGoesOn {
			return errKilled
		}
		isKilled = merges == 2
		return nil
	}
	if err := f.Apply(); !errors.Is(err, errKilled) {
		f.t.Fatalf("it was not killed: %v", err)
	}
	f.before = nil
}

func TestUndoAfterAKill(t *testing.T) {
	for name, test := range map[string]struct {
		trouble   string
		gitGoesOn bool
		after     string
	}{
		"before git's merge":     {},
		"among the files":        {trouble: failingFilter, gitGoesOn: true},
		"in the middle of one":   {trouble: failingFilter, gitGoesOn: true, after: "printf ne >changed"},
		"before the ref's move":  {trouble: refusedRef, gitGoesOn: true},
		"as the plan is swapped": {after: "cp TODO.md TODO.md.gsd-state-new"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, ownEdits+planEdit+test.trouble)
			before := f.state()
			f.kill(test.gitGoesOn)
			f.sh(test.after)
			if f.state() == before {
				t.Fatal("the kill left nothing to undo")
			}
			for range 2 {
				f.must(f.Undo())
				f.same(f.state(), before)
			}
			f.sh("rm -f .git/hooks/reference-transaction; git config filter.data.smudge cat")
			f.must(f.Apply())
		})
	}
}

func TestUndoKeepsWhatTheUserDidAfterTheKill(t *testing.T) {
	f := newFixture(t, planEdit+refusedRef)
	f.kill(true)
	edited := []string{"TODO.md", "changed", "new/a", "deleted", "file/mine"}
	f.sh("echo later | tee -a " + strings.Join(edited, " "))
	f.must(f.Undo())
	for _, file := range edited {
		if !strings.Contains(f.Read(file), "later") {
			t.Errorf("the edit to %s is lost", file)
		}
	}
	f.same(f.sh("git diff --cached --name-only; cat z.dat folder/a"), "old\nold")
}
