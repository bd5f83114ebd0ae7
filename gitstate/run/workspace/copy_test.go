//go:build unix

package workspace_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// ignoring starts a script with a commit that ignores the patterns.
func ignoring(patterns string) string {
	return "set -f; printf '%s\\n' " + patterns + " >.gitignore; set +f; save ignore\n"
}

func (p place) ignored(o workspace.CopyOptions) *workspace.Ignored {
	p.t.Helper()
	ig, err := workspace.ListIgnored(p.client(), o)
	must(p.t, err)
	return ig
}

// workspaceWithCopies makes a workspace that has all the copies and no setup.
func (p place) workspaceWithCopies() (*workspace.Workspace, place) {
	p.t.Helper()
	w, agent := p.newWorkspace()
	_, err := w.Copy(p.ignored(workspace.CopyOptions{}), workspace.Setup{})
	must(p.t, err)
	return w, agent
}

// untrackedFiles lists the files that git does not track.
const untrackedFiles = "git ls-files --others | paste -s -d ' ' -"

func describe(leftOut []workspace.LeftOut) string {
	var phrases []string
	for _, left := range leftOut {
		phrases = append(phrases, left.Path+": "+left.Why)
	}
	return strings.Join(phrases, "; ")
}

func TestWhichFilesAreCopied(t *testing.T) {
	t.Parallel()
	only := workspace.CopyOptions{OnlyIncluded: true}
	for name, c := range map[string]struct {
		script, copied, leftOut string
		options                 workspace.CopyOptions
	}{
		"ignored, but not untracked": {script: ignoring(".env data/") + "put .env data/x/y key", copied: ".env data/x/y"},
		"by any list of patterns": {
			script: "put one two own/f; echo one >.git/info/exclude; echo two >~/all; git config core.excludesFile ~/all; echo '*' >own/.gitignore",
			copied: "one own/.gitignore own/f two"},
		"build output": {
			script:  ignoring("dist target lib *.tsbuildinfo") + "put web/package.json web/src/f; save web; put dist/f target/f web/lib/f lib/f x.tsbuildinfo",
			copied:  "lib/f",
			leftOut: "dist: build output; target: build output; web/lib: build output; x.tsbuildinfo: build output"},
		"output in a kept folder": {script: ignoring("dist/* !.keep") + "put dist/.keep; save keep; put dist/f", leftOut: "dist/f: build output"},
		"output behind a link":    {script: ignoring("dist") + "mkdir ../www; ln -s ../www dist", leftOut: "dist: build output"},
		"sources called build": {
			script: ignoring(".env node_modules") + "put build/f; save tool; put build/.env build/node_modules/p/dist/f",
			copied: "build/.env build/node_modules/p/dist/f"},
		"caches and the board": {script: ignoring("__pycache__ .hfs .DS_Store") + "put __pycache__/f .hfs/f .DS_Store"},
		"an agent's settings":  {script: "put .claude/settings.local.json CLAUDE.local.md", options: only, copied: ".claude/settings.local.json CLAUDE.local.md"},
		"worktrees": {
			script: ignoring(".claude trees one") + "put .claude/f trees/f; for at in .claude/worktrees/x trees/two one; do git worktree add -q $at; done",
			copied: ".claude/f trees/f"},
		"a clone":       {script: ignoring("dep") + "git clone -q . dep", copied: "dep/"},
		"skipped plans": {script: ignoring("docs") + "put docs/plans/f docs/f", options: workspace.CopyOptions{Skip: []string{"docs/plans"}}, copied: "docs/f"},
		"included": {
			script:  ignoring(".env private dist") + `printf '\357\273\277.env\r\ndist/\r\nkey' >.worktreeinclude; save include; put .env new/.env new/f private dist/f key`,
			copied:  ".env dist/f new/.env",
			leftOut: "private: not in .worktreeinclude"},
		"a part is included": {
			script:  ignoring("data") + `printf 'data/*\n!data/big\n' >.worktreeinclude; save include; put data/small/f data/big/f`,
			copied:  "data/small/f",
			leftOut: "data: not in .worktreeinclude"},
		"nothing is included": {script: ignoring(".env") + "put .env", options: only, leftOut: ".env: not in .worktreeinclude"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, c.script)
			w, agent := user.newWorkspace()
			user.staysAsItIs()
			leftOut, err := w.Copy(user.ignored(c.options), workspace.Setup{})
			must(t, err)
			if got := describe(leftOut); got != c.leftOut {
				t.Errorf("left out %q, want %q", got, c.leftOut)
			}
			agent.expect(untrackedFiles, c.copied)
			agent.expect("git status --short", "")
		})
	}
}

func TestCopiesKeepModesAndTimes(t *testing.T) {
	user := newClone(t, ignoring("data *.key")+`put data/run data/closed/f keys/my.key; mkdir data/empty; ln -s run data/link; mkfifo data/pipe
		touch -t 200102030405 data/run data/closed/f data/closed data/empty data keys/my.key
		chmod 751 data/run; chmod 400 data/closed/f; chmod 500 data/closed; chmod 750 data; chmod 700 keys`)
	t.Chdir(user.top) // the name of a socket must be short
	socket, err := net.Listen("unix", "data/socket")
	must(t, err)
	defer func() { _ = socket.Close() }()
	w, agent := user.workspaceWithCopies()
	for _, name := range []string{"data", "data/run", "data/closed", "data/closed/f", "data/empty", "data/link", "keys/my.key"} {
		original, err := os.Lstat(user.at(name).top)
		must(t, err)
		copied, err := os.Lstat(w.Path(name))
		must(t, err)
		if copied.Mode() != original.Mode() || !copied.ModTime().Equal(original.ModTime()) || os.SameFile(copied, original) {
			t.Errorf("%s is %v of %v, want a copy that is %v of %v", name, copied.Mode(), copied.ModTime(), original.Mode(), original.ModTime())
		}
	}
	agent.expect("ls data; ls -ld keys | cut -c-10", "closed\nempty\nlink\nrun\ndrwx------")
	must(t, w.Remove())
	user.sh("chmod 700 data/closed")
}

func TestLinksLeadIntoTheWorkspace(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring("links")+`put ../outside; ln -s "$PWD" ../alias; ln -s "$PWD/a" ~/global; mkdir links
		ln -s ../a links/relative; ln -s "$PWD/a" links/absolute; ln -s '../../my project/a' links/roundabout
		ln -s "$PWD/../alias/a" links/alias; ln -s ~/global links/global; ln -s ../../outside links/outside; ln -s "$PWD/gone" links/dangling`)
	for _, folder := range []string{"..", "~/far/away"} {
		user.sh("git config gsd-state.workspaces " + folder)
		_, agent := user.workspaceWithCopies()
		agent.expect("echo own >a; echo own >gone; cd links; cat relative absolute roundabout alias global dangling | uniq; cat outside; readlink relative", "own\n../outside\n../a")
	}
}

func TestLinkedPackagesAreCopiedThemselves(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring("node_modules")+`put ../store/p/f; ln -s "$PWD/../store/p" ../store/q; ln -s "$PWD/../store" node_modules`)
	user.at("../store").staysAsItIs()
	_, agent := user.workspaceWithCopies()
	agent.expect("echo new >node_modules/q/f; cat node_modules/p/f; rm -r node_modules/*", "new")
}

func TestLinkedEnvFileIsCopiedItself(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring(".env")+"put ../shared/keys; ln -s ../shared/keys .env; mkdir web; ln -s ../.env web/.env; mkdir api; echo own >own.env; ln -s ../own.env api/.env")
	user.at("../shared").staysAsItIs()
	_, agent := user.workspaceWithCopies()
	agent.expect("cat .env web/.env; cp a .env; cp a web/.env; readlink api/.env", "../shared/keys\n../shared/keys\n../own.env")
}

func TestCopiedSettingsAndScriptsNameTheWorkspace(t *testing.T) {
	t.Parallel()
	const rewritten = ".env .envrc .mcp.json .claude/settings.local.json .bundle/config .venv/pyvenv.cfg .venv/bin/pytest " +
		".venv/lib/site-packages/app.pth .venv/lib/site-packages/__editable___app_finder.py node_modules/.bin/tool"
	user := newClone(t, ignoring(".env* .bundle .venv node_modules *.log")+`put `+rewritten+`
		for f in `+rewritten+` old.log; do echo "AT='$PWD/x'" >$f; done
		printf '%s\0' "$PWD" >.venv/bin/program; chmod 500 .venv/bin/pytest`)
	_, agent := user.workspaceWithCopies()
	agent.expect("cat "+rewritten+" | uniq; ls -l .venv/bin/pytest | cut -c-10", "AT='"+agent.top+"/x'\n-r-x------")
	agent.sh("for f in old.log .venv/bin/program; do cmp $f '../my project'/$f; done")
}

func TestSmallestFoldersAreCopiedWhole(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring("large medium small")+`mkdir large medium
		for f in large/1 large/2 large/3 medium/1 medium/2 small; do printf '%100s' x >$f; done`)
	if _, err := user.try("cp --reflink=always small ~/clone || cp -c small ~/clone"); err == nil {
		t.Skip("a reflink costs nothing")
	}
	w, agent := user.newWorkspace()
	leftOut, err := w.CopyUpTo(599, user.ignored(workspace.CopyOptions{}), workspace.Setup{})
	must(t, err)
	if got := describe(leftOut); !strings.HasPrefix(got, "large: over the 2 GB") {
		t.Errorf("left out %q", got)
	}
	agent.expect("test ! -e large;"+untrackedFiles, "medium/1 medium/2 small")
}

func TestUnreadableFolderIsLeftOutWhole(t *testing.T) {
	t.Parallel()
	if os.Getuid() == 0 {
		t.Skip("root reads all")
	}
	user := newClone(t, ignoring("db .env")+"put .env db/open db/closed; chmod 0 db/closed")
	w, agent := user.newWorkspace()
	leftOut, err := w.Copy(user.ignored(workspace.CopyOptions{}), workspace.Setup{})
	expectNames(t, []string{describe(leftOut)}, err, "db: cannot read db/closed: permission denied")
	agent.expect("test ! -e db;"+untrackedFiles, ".env")
}

func TestCopyGoesAroundWhatIsThere(t *testing.T) {
	t.Parallel()
	user := newClone(t, `put now/tracked; ln -s ../outside linked; save old; git rm -qr now linked; put linked/f
		`+ignoring(".kiro now *.key gone")+"mkdir ../outside; put .kiro/specs/tasks.md .kiro/steering/f now/other linked/my.key gone; echo mine >now/tracked")
	o, ig := user.origin(), user.ignored(workspace.CopyOptions{Skip: []string{".kiro/specs"}})
	w, err := o.Create(workspace.Spec{Dir: o.Dir("step"), Commit: git.ID(user.sh("rm gone; git rev-parse HEAD~"))})
	must(t, err)
	agent := user.in(w)
	must(t, w.Exclude([]string{".kiro/specs"}))
	agent.sh("put .kiro/specs/given.md")
	leftOut, err := w.Copy(ig, workspace.Setup{})
	expectNames(t, []string{describe(leftOut)}, err, "linked/my.key: a link is in its way")
	agent.expect("git status --short; ls ../outside;"+untrackedFiles, ".kiro/specs/given.md .kiro/steering/f now/other")
}

func TestCopiesStayOutOfCommits(t *testing.T) {
	t.Parallel()
	user := newClone(t, withSubmodules+ignoring("*.key data")+`put 'o[d]d *.key' '#.key' data/f; touch "$(printf 'two\nlines.key')"
		put lefthook-local.yml deps/lib/in.key; echo '*.key' >>deps/lib/.gitignore`)
	w, agent := user.workspaceWithCopies()
	agent.sh("put plans/new.md; put made/by-setup env/pyvenv.cfg")
	must(t, w.Exclude([]string{"plans", "a"}))
	must(t, w.ExcludeNewFiles())
	agent.expect("cat deps/lib/in.key; git -C deps/lib status --short", "deps/lib/in.key")
	agent.expect("rm .gitignore; put 'odd x.key' made/by-agent env/later; echo two >a; git add -A; git diff --cached --name-only", ".gitignore\na\nmade/by-agent\nodd x.key")

	isCopy, err := w.Copied()
	must(t, err)
	for name, want := range map[string]bool{"#.key": true, "data/f": true, "plans/new.md": true, "deps/lib/in.key": true, "lefthook-local.yml": true, "a": false, "database": false, "made/by-setup": false} {
		if isCopy(name) != want {
			t.Errorf("Copied()(%q) is not %t", name, want)
		}
	}
}

func TestChangedIgnored(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring(".env same changed lib __pycache__ cache docs")+`put .env same/f changed/f docs/f
		hook .husky/_/pre-commit true; echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_`)
	w, agent := user.newWorkspace()
	must(t, w.Exclude([]string{"docs/plans"}))
	agent.sh("put docs/plans/f")
	_, err := w.Copy(user.ignored(workspace.CopyOptions{}), workspace.Setup{})
	must(t, err)
	must(t, w.MarkReady())
	agent.sh("put lib/f __pycache__/f cache/CACHEDIR.TAG same/__pycache__/f; touch -t 209901010000 changed/f docs/plans/f same/__pycache__/f")
	names, err := w.ChangedIgnored()
	expectNames(t, names, err, "changed", "lib")
}

func TestWhatAWorkspaceLacks(t *testing.T) {
	t.Parallel()
	user := newClone(t, ignoring(".env dist config")+"put .env dist/f config/prod.env key .env.test plans/f CLAUDE.md; echo two >a")
	ig := user.ignored(workspace.CopyOptions{Skip: []string{"plans"}})
	expectNames(t, ig.EnvFiles(), nil, user.at(".env").top, user.at(".env.test").top, user.at("config/prod.env").top)
	w, _ := user.newWorkspace()
	_, err := w.Copy(ig, workspace.Setup{})
	must(t, err)
	phrases, err := ig.Lacking(w)
	expectNames(t, phrases, err, "the ignored dist", "the untracked .env.test, key", "your uncommitted edits to a")
	names, err := workspace.Uncommitted(user.client(), []string{"plans"})
	expectNames(t, names, err, ".env.test", "a", "key")
}

// BenchmarkCopies makes a workspace with 10,000 ignored files, and the same with
// "git clone --shared" and "cp -a". They take turns, so a busy machine slows both.
func BenchmarkCopies(b *testing.B) {
	user := newClone(b, ignoring("node_modules")+"for n in $(seq 200); do echo $n >$n; done; save files")
	for n := range 10_000 {
		file := user.at(fmt.Sprintf("node_modules/package%d/lib%d/%d.js", n/20, n%2, n)).top
		must(b, os.MkdirAll(filepath.Dir(file), 0o777))
		must(b, os.WriteFile(file, make([]byte, 100+n%16*500), 0o666))
	}
	o, head := user.origin(), user.head()
	var ours, theirs time.Duration
	turns := 0
	for b.Loop() {
		// Nothing is deleted meanwhile: ext4 is slow to make files where it has just freed some.
		turns++
		dir := o.Dir(fmt.Sprint(turns))
		ways := [2]func(){func() {
			start := time.Now()
			w, err := o.Create(workspace.Spec{Dir: dir, Branch: "work", Commit: head})
			must(b, err)
			leftOut, err := w.Copy(user.ignored(workspace.CopyOptions{}), workspace.Setup{})
			must(b, err)
			ours += time.Since(start)
			if len(leftOut) > 0 {
				b.Fatal("left out", leftOut)
			}
		}, func() {
			start := time.Now()
			must(b, exec.Command("git", "clone", "-q", "--shared", user.top, dir+"-plain").Run())
			must(b, exec.Command("cp", "-a", user.at("node_modules").top, dir+"-plain").Run())
			theirs += time.Since(start)
		}}
		ways[turns%2]()
		ways[1-turns%2]()
	}
	b.ReportMetric(float64(ours)/float64(turns), "ns/op")
	b.ReportMetric(float64(theirs)/float64(turns), "plain-ns/op")
	b.ReportMetric(float64(ours)/float64(theirs), "times-plain")
}
