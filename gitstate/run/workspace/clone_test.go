//go:build unix

package workspace_test

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A place is a folder in which a test runs shell lines.
type place struct {
	t   testing.TB
	top string
	// env gives the test its own home directory. It is not the process's
	// environment, so tests can run in parallel.
	env []string
}

// newClone returns a user's clone with one commit, in which script has run.
func newClone(t testing.TB, script string, initArgs ...string) place {
	t.Helper()
	root := git.RealPath(t.TempDir())
	env, err := testenv.GitEnv(filepath.Join(root, "home"))
	must(t, err)
	p := place{t, filepath.Join(root, "code", "my project"), env}
	must(t, os.MkdirAll(p.top, 0o777))
	if _, err := p.client().Run(append([]string{"init", "-q"}, initArgs...)...); err != nil {
		if len(initArgs) == 0 {
			t.Fatal(err)
		}
		t.Skipf("this git has no `init %s`", initArgs)
	}
	p.sh("echo one >a; echo one >b; save first\n" + script)
	return p
}

// client runs git with the test's home directory.
func (p place) client() git.Client {
	return git.Client{Top: p.top, Exec: func(cmd *exec.Cmd) error {
		cmd.Env = append(cmd.Env, p.env...)
		return cmd.Run()
	}}
}

// shareHome gives the test's home directory to the whole process.
func (p place) shareHome() {
	for _, entry := range p.env {
		name, value, _ := strings.Cut(entry, "=")
		p.t.Setenv(name, value)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p place) try(script string) (string, error) {
	const helpers = `save() { git add -A; git commit -qm "$1"; }
hook() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
put() { for f; do mkdir -p "$(dirname "$f")"; echo "$f" >"$f"; done; }
fails() { if "$@" 2>/dev/null; then echo "succeeded: $*"; exit 1; fi; }
`
	cmd := exec.Command("sh", "-ec", helpers+script)
	cmd.Dir, cmd.Env = p.top, append(os.Environ(), p.env...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (p place) sh(script string) string {
	p.t.Helper()
	out, err := p.try(script)
	if err != nil {
		p.t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return out
}

func (p place) expect(script, want string) {
	p.t.Helper()
	if got := p.sh(script); got != want {
		p.t.Errorf("%s\nprinted %q, want %q", script, got, want)
	}
}

func (p place) at(name string) place { return place{p.t, filepath.Join(p.top, name), p.env} }

func (p place) in(w *workspace.Workspace) place { return place{p.t, w.Git.Top, p.env} }

func (p place) head() git.ID {
	p.t.Helper()
	head, err := git.Read(p.client(), (*git.Repo).Head)
	must(p.t, err)
	return head
}

func (p place) origin() *workspace.Origin {
	p.t.Helper()
	o, err := workspace.NewOrigin(p.client())
	must(p.t, err)
	return o
}

// newWorkspace makes a workspace at HEAD, on the branch "work".
func (p place) newWorkspace() (*workspace.Workspace, place) {
	p.t.Helper()
	return p.workspaceFrom(p.origin())
}

func (p place) workspaceFrom(o *workspace.Origin) (*workspace.Workspace, place) {
	p.t.Helper()
	w, err := o.Create(workspace.Spec{Dir: o.Dir("step"), Branch: "work", Commit: p.head(), Others: map[string]git.ID{"main": p.head()}})
	must(p.t, err)
	return w, p.in(w)
}

// staysAsItIs fails the test if a file below p has changed when it ends.
func (p place) staysAsItIs() {
	read := func() map[string][32]byte {
		sums := map[string][32]byte{}
		must(p.t, filepath.WalkDir(p.top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.Contains(path, "workspace-folders") {
				text, _ := os.ReadFile(path)
				sums[path] = sha256.Sum256(text)
			}
			return err
		}))
		return sums
	}
	before := read()
	p.t.Cleanup(func() {
		after := read()
		for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			if before[path] != after[path] {
				p.t.Errorf("%s has changed", path)
			}
		}
	})
}

func expectNames(t *testing.T, got []string, err error, want ...string) {
	t.Helper()
	must(t, err)
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const withRemote = "git init -q --bare ../hub; git remote add origin ../hub; git push -qu origin main; git remote set-head origin main\n"

func TestEachKindOfCloneGetsAWorkspaceAndItsCommits(t *testing.T) {
	t.Parallel()
	const served = "mkdir in out; echo 1 >in/f; echo 2 >out/f; save second; git config uploadpack.allowFilter true\n"
	for name, c := range map[string]struct{ init, script, top, holds string }{
		"plain":           {script: "git tag -am v1 v1;" + withRemote, holds: "git describe; git rev-parse origin/HEAD main@{u}; git fetch -q"},
		"packed":          {script: "git gc -q"},
		"SHA-256":         {init: "--object-format=sha256"},
		"reftable":        {init: "--ref-format=reftable", script: "git tag v1", holds: "git rev-parse v1"},
		"separate":        {init: "--separate-git-dir=../store"},
		"linked":          {script: "git worktree add -q ../linked", top: "../linked"},
		"linked to bare":  {script: "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked", top: "../linked"},
		"itself borrows":  {script: "git clone -q --shared . ../second", top: "../second"},
		"shallow":         {script: served + `git clone -q --depth 1 "file://$PWD" ../shallow`, top: "../shallow", holds: "git log; git fsck"},
		"partial":         {script: served + `echo 3 >in/f; save third; git clone -q --filter=blob:none "file://$PWD" ../partial`, top: "../partial", holds: "git show HEAD~:in/f"},
		"sparse":          {script: served + "git sparse-checkout set --sparse-index in", holds: "test -e in/f; test ! -e out"},
		"partial, sparse": {script: served + `git clone -q --sparse --filter=blob:none "file://$PWD" ../partial; mv .git ../offline`, top: "../partial", holds: "test ! -e out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, c.script, strings.Fields(c.init)...).at(c.top)
			refs := user.sh("git for-each-ref")
			o := user.origin()
			w, agent := user.workspaceFrom(o)
			agent.expect("git status --short; git branch --show-current; cat a", "work\none")
			agent.sh(c.holds)
			kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
			expectNames(t, kept, err)

			agent.sh("echo two >a; save work")
			must(t, w.Export(agent.head(), user.head()))
			user.expect("git for-each-ref", refs)
			user.sh("git merge -q --ff-only " + string(agent.head()) + "; echo two >b; save mine")
			if moved, err := w.MoveTo("work", user.head(), "", nil); !moved {
				t.Fatal("not moved:", err)
			}
			agent.expect("git status --short; cat b", "two")
			if _, usable := o.Open(agent.top); !usable {
				t.Error("it does not open again")
			}
			must(t, w.Remove())
			user.expect("git fsck --no-dangling 2>/dev/null; cat a; ls -A .. | grep -c 'gsd-run\\|kept' || :", "two\n0")
		})
	}
}

func TestExportOfManyObjectsOnAnUnreferencedCommit(t *testing.T) {
	t.Parallel()
	user := newClone(t, "")
	loose := git.ID(user.sh("git commit-tree -p HEAD -m loose HEAD^{tree}"))
	o := user.origin()
	w, err := o.Create(workspace.Spec{Dir: o.Dir("check"), Commit: loose})
	must(t, err)
	must(t, w.Export(loose, user.head()))
	agent := user.in(w)
	agent.sh("fails git symbolic-ref -q HEAD; for n in $(seq 120); do echo $n >$n; done; save many")
	tip := agent.head()
	must(t, w.Export(tip, user.head()))
	must(t, w.Remove())
	user.expect("git fsck --no-dangling --no-progress; git show "+string(tip)+":120", "120")
	user.expect("git count-objects -v | grep in-pack", "in-pack: 122")
}

func TestExportRefusesHistoryThatIsCutShort(t *testing.T) {
	t.Parallel()
	user := newClone(t, "git clone -q . ../mate; cd ../mate; for n in 1 2; do echo $n >a; save $n; done")
	w, agent := user.newWorkspace()
	agent.sh(`git fetch -q --depth 1 "file://$PWD/../mate" main; git reset -q --hard FETCH_HEAD`)
	if w.Export(agent.head(), user.head()) == nil {
		t.Error("a commit was exported without its parent")
	}
}

func TestAnAgentChangesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	user := newClone(t, withRemote+`git tag v1; echo mine >a; git stash -q; hook .git/hooks/pre-commit true
		git config --global url."$PWD/../hub".pushInsteadOf short:
		git config --global remote.origin.pushurl "$PWD/../hub"
		git config --global push.recurseSubmodules no`)
	_, agent := user.newWorkspace()
	user.staysAsItIs()
	user.at("../hub").staysAsItIs()
	agent.sh(`echo two >a; save work; git tag -d v1; git stash clear; git branch -f main; git config user.email a@example.com
		echo false >>.git/hooks/pre-commit; echo '*' >>.git/info/exclude; git gc -q --prune=now
		for to in origin short: ../hub "file://$PWD/../hub" '../my project'; do fails git push --no-verify --recurse-submodules=no "$to" HEAD:refs/heads/new; done
		fails git send-pack ../hub HEAD:refs/heads/new
		git push origin HEAD 2>&1 | grep -q 'cannot push'`)
}

func TestConfigurationComesAlong(t *testing.T) {
	t.Parallel()
	user := newClone(t, `
		printf '[user]\nemail = work@example.com\n[http]\nextraHeader = B: 2\n' >~/work
		git config --global http.extraHeader 'A: 1'
		git config --global "includeIf.gitdir:$PWD/.path" ~/work
		printf '[commit]\nverbose\n[remote "x"]\npushurl = /somewhere\n' >team; git config include.path ../team
		git config 'odd.a "b\.c.key' ' x;#"\
	y '
		git config extensions.worktreeConfig true; git config --worktree user.name Tree; git config gc.auto 1
		echo private >.git/info/exclude; echo 'a merge=ours' >.git/info/attributes`)
	_, agent := user.newWorkspace()
	const ask = `git config user.email; git config user.name; git config --bool commit.verbose; git config 'odd.a "b\.c.key'
		git check-ignore private; git check-attr merge a`
	agent.expect(ask, user.sh(ask))
	agent.expect("git config user.email; git config gc.auto; fails git config remote.x.pushurl", "work@example.com\n0")
	agent.expect("git config --get-all http.extraHeader", "A: 1\n\nA: 1\nB: 2")
}

func TestHooksRunAsCopies(t *testing.T) {
	t.Parallel()
	const says = `'echo ran "${0##*/}" in "${PWD##*/}"'`
	for name, script := range map[string]string{
		"plain":                "hook .git/hooks/pre-commit " + says,
		"with a helper":        "hook .git/hooks/lib/pre-commit " + says + `; hook .git/hooks/pre-commit 'exec "${0%/*}/lib/pre-commit"'`,
		"link to tracked":      "hook tools/check " + says + `; save x; ln -s "$PWD/tools/check" .git/hooks/pre-commit`,
		"link to untracked":    "hook tools/check " + says + "; ln -s ../../tools/check .git/hooks/pre-commit",
		"link to outside":      "hook ~/check " + says + "; ln -s ~/check .git/hooks/pre-commit",
		"folder is a link":     "hook tools/pre-commit " + says + "; save x; rm -r .git/hooks; ln -s ../tools .git/hooks",
		"folder links outside": "hook ~/all/pre-commit " + says + "; rm -r .git/hooks; ln -s ~/all .git/hooks",
		"relative path":        "hook tools/pre-commit " + says + "; save x; git config core.hooksPath tools",
		"absolute path":        "hook tools/pre-commit " + says + `; save x; git config core.hooksPath "$PWD/tools"`,
		"untracked folder":     "hook tools/pre-commit " + says + "; git config core.hooksPath tools",
		"in the git directory": "hook .git/mine/pre-commit " + says + `; git config core.hooksPath "$PWD/.git/mine"`,
		"global, chaining": "hook .git/hooks/pre-commit " + says + `; hook ~/lib/chain 'exec .git/hooks/pre-commit'
			hook ~/hooks/pre-commit 'exec "${0%/*}/../lib/chain"'; git config --global core.hooksPath '~/hooks'`,
		"like husky": "hook .husky/pre-commit " + says + `; hook .husky/_/pre-commit 'exec .husky/pre-commit'
			echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, script)
			_, agent := user.newWorkspace()
			user.staysAsItIs()
			user.at("../../home").staysAsItIs()
			agent.expect("git status --short; git commit -q --allow-empty -m x", "ran pre-commit in my project.gsd-run-step")
			agent.expect(`hook "$(git rev-parse --git-path hooks)/pre-commit" 'echo other'; git commit -q --allow-empty -m x`, "other")
		})
	}
}

func TestNoHookRunsForUs(t *testing.T) {
	t.Parallel()
	user := newClone(t, `echo two >a; save second
		git config hook.mine.command "touch ~/ran; false"
		for h in post-checkout post-index-change reference-transaction; do
			hook .git/hooks/$h 'touch ~/ran; false'; git config --add hook.mine.event $h
		done`)
	w, _ := user.newWorkspace()
	first := git.ID(user.sh("git rev-parse HEAD~"))
	if moved, err := w.MoveTo("work", first, "", map[string]git.ID{"main": first}); !moved {
		t.Error("not moved:", err)
	}
	_, err := w.Git.Run("checkout", "main")
	must(t, err)
	user.sh("test ! -e ~/ran")
}

func TestCommonCaseStartsFewProcesses(t *testing.T) {
	t.Parallel()
	user := newClone(t, withRemote+"git tag v1")
	started := 0
	o, err := workspace.NewOrigin(git.Client{Top: user.top, Exec: func(cmd *exec.Cmd) error {
		started++
		return user.client().Exec(cmd)
	}})
	must(t, err)
	started = 0
	w, _ := user.workspaceFrom(o)
	if started != 2 {
		t.Errorf("Create started %d", started)
	}
	started = 0
	kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err)
	if started != 2 {
		t.Errorf("SaveWork started %d", started)
	}
}

func TestMoveTo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		work, holds string
		moves       bool
	}{
		"other changes":  {"echo mine >b; echo new >staged; git add staged; echo new >loose", "grep -q mine b; git diff --cached --name-only | grep -q staged", true},
		"in the way":     {"echo mine >a", "grep -q mine a", false},
		"untracked":      {"echo mine >c", "grep -q mine c", false},
		"stopped merge":  {"git switch -qc side; echo x >b; save x; git switch -q work; git merge -q --no-ff --no-commit side", "test -e .git/MERGE_HEAD", false},
		"stopped rebase": {"echo x >b; save x; fails git rebase -q --exec false main", "test -e .git/rebase-merge", false},
		"stale lock":     {"touch .git/index.lock .git/refs/heads/work.lock; echo x >yarn.lock", "test -e yarn.lock", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, withRemote+"git update-ref refs/remotes/origin/x HEAD")
			w, agent := user.newWorkspace()
			agent.sh(c.work)
			want := agent.head()
			user.sh("echo two >a; echo two >c; save second; git push -q; git update-ref -d refs/remotes/origin/x; git update-ref refs/remotes/origin/x/y HEAD")
			w.Unlock()
			moved, err := w.MoveTo("work", user.head(), "", map[string]git.ID{"main": user.head()})
			must(t, err)
			if c.moves {
				want = user.head()
			}
			if moved != c.moves || agent.head() != want {
				t.Errorf("moved is %t, and HEAD at %s", moved, agent.head())
			}
			agent.sh(c.holds)
			agent.expect("git rev-parse main origin/main origin/x/y | uniq", string(user.head()))
		})
	}
}

func TestMoveToLosesNoCommit(t *testing.T) {
	t.Parallel()
	user := newClone(t, "")
	w, agent := user.newWorkspace()
	var want []string
	for _, on := range []string{"work", "main", "--detach main~"} {
		agent.sh("git switch -q " + on + "; echo " + on + " >b; save x")
		want = append(want, "commit "+agent.head().Short())
	}
	_, err := w.MoveTo("work", user.head(), "", map[string]git.ID{"main": user.head()})
	must(t, err)
	kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err, want...)
}

func TestModified(t *testing.T) {
	t.Parallel()
	user := newClone(t, "echo 1 >c; echo 1 >d; echo 1 >e; save more; git config diff.autoRefreshIndex false")
	w, agent := user.newWorkspace()
	agent.sh("echo two >a; save x; echo two >b; git add b; rm c; touch -t 200001010000 d; echo new >untracked")
	names, err := w.Modified()
	expectNames(t, names, err, "a", "b", "c")
}

const withSubmodules = `for name in inner lib unused later; do git init -q ../$name; (cd ../$name; echo $name >f; save one); done
	(cd ../lib; git submodule -q add ../inner; save inner)
	git submodule -q add --name named ../lib deps/lib; git submodule -q add ../unused; save submodules
	git submodule -q update --init --recursive; git submodule -q deinit unused
`

func TestSubmodulesAreBorrowed(t *testing.T) {
	t.Parallel()
	user := newClone(t, withSubmodules+"mv ../lib ../lib.away; mv ../inner ../inner.away; hook .git/modules/named/hooks/pre-commit 'echo ran'")
	w, agent := user.newWorkspace()
	user.staysAsItIs()
	agent.expect("git status --short; git submodule -q update deps/lib; cat deps/lib/f deps/lib/inner/f; ls -A unused", "lib\ninner")
	kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err)

	lib := agent.at("deps/lib")
	old := lib.head()
	lib.expect("git switch -qc fix; echo two >f; save fix; fails git push ../../../lib.away fix; echo loose >inner/new", "ran")
	agent.sh("git add deps/lib; echo x >unused/stray")
	if !w.CanFollow("deps/lib", agent.head(), old) || w.CanFollow("deps/lib", agent.head(), lib.head()) {
		t.Error("only the commit that the user has can be followed")
	}
	kept, err = w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err, "branch fix in deps/lib/", "deps/lib/inner/new", "unused")
	user.expect("cat ../kept/submodules/deps/lib/inner/files/new ../kept/files/unused/stray", "loose\nx")
}

func TestSubmodulesFollowTheBranch(t *testing.T) {
	t.Parallel()
	user := newClone(t, withSubmodules)
	o := user.origin()
	w, agent := user.workspaceFrom(o)
	// The user's copies have neither the new commit nor the new submodule.
	user.sh(`(cd ../lib; echo two >f; save two); git clone -q . ../mate; cd ../mate; git remote set-url origin "$PWD"
		git update-index --cacheinfo "160000,$(git -C ../lib rev-parse HEAD),deps/lib"; git submodule -q add ../later; git commit -qm update
		cd '../my project'; git pull -q --no-recurse-submodules ../mate main`)
	_, err := w.MoveTo("work", user.head(), "", nil)
	must(t, err)
	const holds = "git status --short; cat deps/lib/f later/f; fails git -C later push origin HEAD:refs/heads/x"
	agent.expect(holds, "two\nlater")
	if !w.CanFollow("later", user.head(), agent.at("later").head()) || w.CanFollow("nested", user.head(), user.head()) {
		t.Error("only a declared submodule can be followed")
	}
	must(t, w.Remove())

	user.sh("rm -r deps/lib")
	w, agent = user.workspaceFrom(o)
	agent.expect(holds, "two\nlater")
	agent.sh("cd deps/lib; echo mine >g; save mine")
	_, err = w.MoveTo("work", git.ID(user.sh("git rev-parse HEAD~")), "", nil)
	must(t, err)
	agent.expect("cat deps/lib/g", "mine")
}

func TestSaveWorkSavesAllThatOnlyTheWorkspaceHas(t *testing.T) {
	t.Parallel()
	user := newClone(t, withRemote+"echo ignored >.gitignore; save ignore; git tag aside $(git commit-tree -m aside HEAD^{tree})")
	w, agent := user.newWorkspace()
	agent.sh(`git switch -qc side; echo on-side >s; save side; git switch -q work
		echo stashed-1 >a; git stash -q; echo stashed-2 >u; git stash -qu
		git init -q added; (cd added; echo in-added >f; save x); git add added 2>/dev/null; git commit -qm landed
		git init -q nested; (cd nested; echo in-nested >f; save x)
		echo staged >a; git add a; echo changed >a; rm b; mkdir b; echo x >'b/new file'; ln -s /nowhere link; echo x >ignored`)
	kept := user.at("../kept")
	names, err := w.SaveWork(kept.top, []git.ID{agent.head(), git.ID(strings.Repeat("1", 40))})
	expectNames(t, names, err, "branch side", "stash@{0}", "stash@{1}", "branch main in added/", "nested/", "a", "a (staged)", "b/new file", "link")
	again, err := w.SaveWork(kept.top, []git.ID{agent.head()})
	expectNames(t, again, err, names...)
	must(t, w.Remove())

	kept.expect("ls -ld . | cut -c-10; cat files/a staged/a 2/files/a; readlink files/link; git -C files/nested show HEAD:f", "drwx------\nchanged\nstaged\nchanged\n/nowhere\nin-nested")
	kept.expect(`grep -c '^+\(on-side\|stashed-.\)' commits.patch; git clone -q submodules/added/commits.bundle ../added; cat ../added/f`, "3\nin-added")
	user.expect("git fetch -q ../kept/commits.bundle 'refs/*:refs/kept/*'; git show kept/heads/side:s kept/gsd-state/stash/1:a", "on-side\nstashed-1")
}

func TestBrokenWorkspaceIsKeptAndRemoved(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{"rm -rf .git", "echo x >.git/index", "echo x >.git/HEAD", "echo [ >.git/config", "rm .git/objects/info/alternates",
		"rm -rf .git; git init -q", "rm -rf .git; ln -s '../my project/.git' .git", "rm -rf .git; echo 'gitdir: ../my project/.git' >.git"} {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, "touch .git/config.lock")
			_, agent := user.newWorkspace()
			user.staysAsItIs()
			agent.sh("echo work >a;" + damage)
			w, usable := user.origin().Open(agent.top)
			if usable {
				t.Error("it is usable")
			}
			w.Unlock()
			_, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
			must(t, err)
			must(t, w.Remove())
			must(t, w.Remove())
			user.expect("cat ../kept/files/a; ls ..", "work\nkept\nmy project")
		})
	}
}

func TestOnlyOurFoldersAreTouched(t *testing.T) {
	t.Parallel()
	user := newClone(t, "mkdir '../my project.gsd-run-mine'; echo x >'../my project.gsd-run-mine/f'; ln -s 'my project' '../my project.gsd-run-link'")
	o := user.origin()
	w, agent := user.workspaceFrom(o)
	user.sh("cp -R . ../copy")
	user.staysAsItIs()
	for _, dir := range []string{o.Dir("mine"), o.Dir("link"), user.top, filepath.Dir(user.top)} {
		_, err := o.Create(workspace.Spec{Dir: dir, Commit: user.head()})
		other, usable := o.Open(dir)
		if err == nil || usable || other.Remove() == nil || other.Clear() == nil {
			t.Errorf("%s is taken for a workspace", dir)
		}
	}
	if _, err := o.Create(workspace.Spec{Dir: agent.top, Commit: user.head()}); err == nil {
		t.Error("a workspace was overwritten")
	}
	if ofAnother, _ := user.at("../copy").origin().Open(agent.top); ofAnother.Remove() == nil {
		t.Error("a copy of the clone deleted the original's workspace")
	}
	if _, err := workspace.NewOrigin(w.Git); err == nil {
		t.Error("a workspace can have workspaces")
	}
	agent.sh("ln -s '../my project' out; mkdir -p mod/dep; touch mod/dep/f; chmod a-w mod/dep; chmod 0 mod")
	must(t, w.Remove())
	user.expect("cat '../my project.gsd-run-mine/f'; ls .. | grep -c step || :", "x\n0")
}

func TestInterruptedCreateIsTakenUp(t *testing.T) {
	t.Parallel()
	user := newClone(t, "")
	killed, err := workspace.NewOrigin(git.Client{Top: user.top, Exec: func(cmd *exec.Cmd) error {
		if slices.Contains(cmd.Args, "read-tree") {
			panic("killed")
		}
		return user.client().Exec(cmd)
	}})
	must(t, err)
	func() {
		defer func() { _ = recover() }()
		user.workspaceFrom(killed)
	}()
	w, usable := user.origin().Open(killed.Dir("step"))
	if usable {
		t.Error("half a workspace is usable")
	}
	kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err)
	_, agent := user.newWorkspace()
	agent.expect("cat a", "one")
}

func TestClearLeavesCaches(t *testing.T) {
	t.Parallel()
	user := newClone(t, "printf '%s\n' target .venv .tox later dist >.gitignore; mkdir app; touch app/f; save ignore")
	w, check := user.newWorkspace()
	check.sh(`for d in app/target .venv .tox later unignored .own; do mkdir -p $d; touch $d/CACHEDIR.TAG; done
		mkdir dist .tox/py; touch dist/f .venv/pyvenv.cfg .tox/py/pyvenv.cfg; echo '*' >.own/.gitignore`)
	must(t, w.Clear())
	must(t, w.Clear())
	check.expect("find . -name CACHEDIR.TAG | sort; ls -A", "./.own/CACHEDIR.TAG\n./app/target/CACHEDIR.TAG\n./later/CACHEDIR.TAG\n.own\napp\nlater")
	user.sh("mkdir later; touch later/source; git add -f later; save later")
	w, check = user.newWorkspace()
	check.expect("git status --short; ls later app/target", "app/target:\nCACHEDIR.TAG\n\nlater:\nsource")
	must(t, w.Clear())
	must(t, w.Remove())
	user.expect("ls ..; ls .git/gsd-state/workspace-folders", "my project")
}

func TestWhereWorkspacesGo(t *testing.T) {
	for name, c := range map[string]struct{ script, folder, why string }{
		"beside":          {"", "code", ""},
		"named as beside": {"git config gsd-state.workspaces ..", "code", ""},
		"in a repository": {"git init -q ../..", "home", "inside another repository"},
		"synced":          {"mkdir ../.dropbox.cache", "home", "is synced"},
		"named":           {"git config gsd-state.workspaces '~/../runs'", "runs", "gsd-state.workspaces"},
	} {
		t.Run(name, func(t *testing.T) {
			user := newClone(t, withRemote+"chmod 750 .;"+c.script)
			user.shareHome()
			o := user.origin()
			if beside, why := o.IsBeside(); beside != (c.why == "") || !strings.Contains(why, c.why) {
				t.Errorf("IsBeside() = %t, %q", beside, why)
			}
			w, agent := user.workspaceFrom(o)
			if !strings.HasPrefix(agent.top, user.at("../../"+c.folder).top+"/") {
				t.Errorf("it is at %s", agent.top)
			}
			agent.expect("git fetch -q origin; ls -ld . | cut -c-10", "drwx------")
			must(t, w.Remove())
		})
	}
	user := newClone(t, "git config gsd-state.workspaces inside")
	if _, err := workspace.NewOrigin(user.client()); err == nil {
		t.Error("workspaces may be inside the checkout")
	}
}

func BenchmarkCreate(b *testing.B) {
	user := newClone(b, withRemote+"for n in $(seq 200); do echo $n >$n; done; save files")
	o, spec := user.origin(), workspace.Spec{Branch: "work", Commit: user.head()}
	spec.Dir = o.Dir("step")
	b.Run("workspace", func(b *testing.B) {
		for b.Loop() {
			w, err := o.Create(spec)
			must(b, err)
			must(b, w.Remove())
		}
	})
	b.Run("git clone --shared", func(b *testing.B) {
		for b.Loop() {
			must(b, exec.Command("git", "clone", "-q", "--shared", user.top, spec.Dir).Run())
			must(b, os.RemoveAll(spec.Dir))
		}
	})
}
