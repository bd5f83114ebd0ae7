//go:build interop && unix

package workspace_test

import (
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

func TestGitLFSWorksWithNoServer(t *testing.T) {
	t.Parallel()
	for name, setting := range map[string]string{"usual store": "", "own store": "git config --global lfs.storage ~/store;"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, setting+`git lfs install --local; git lfs track '*.bin'; echo old >big.bin; save old; echo large >big.bin; save large`)
			w, agent := user.newWorkspace()
			agent.expect("git status --short; cat big.bin", "large")
			agent.sh("echo new >big.bin; save new")
			tip := agent.head()
			must(t, w.Export(tip, user.head()))

			agent.sh("git switch -qc side; echo aside >big.bin; save aside; git switch -q work")
			kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
			expectNames(t, kept, err, "branch side", "branch work")
			user.expect("cat ../kept/lfs/objects/*/*/*", "aside")

			agent.sh("git remote add origin ../none; git update-ref refs/remotes/origin/main HEAD; git lfs prune --force")
			agent.expect("find .git/lfs/objects -type f -size -2 | xargs cat | grep -c large || :", "0")
			must(t, w.Remove())
			user.expect("git merge -q "+string(tip)+"; cat big.bin; for n in 1 2; do git checkout -q HEAD~; cat big.bin; done", "new\nlarge\nold")
		})
	}
}

func TestSavedCommitsOfASubmoduleHaveOnlyItsNewLFSFiles(t *testing.T) {
	t.Parallel()
	user := newClone(t, `git lfs install --skip-repo; git init -q assets; (cd assets; git lfs track '*.bin'; echo old >old.bin; save old)
		git submodule -q add --name named ./assets assets; save assets`)
	w, agent := user.newWorkspace()
	agent.expect("cd assets; cat old.bin; git switch -qc art; echo new >new.bin; save new", "old")
	kept, err := w.SaveWork(user.at("../kept").top, []git.ID{user.head()})
	expectNames(t, kept, err, "branch art in assets/")
	user.expect("cat ../kept/submodules/assets/lfs/objects/*/*/*", "new")
}

func TestGitCryptKeysComeAlong(t *testing.T) {
	t.Parallel()
	user := newClone(t, "git-crypt init; echo 'secret filter=git-crypt diff=git-crypt' >.gitattributes; echo plain >secret; save secret")
	w, agent := user.newWorkspace()
	agent.expect("git status --short; cat secret; echo other >secret; save other; git cat-file blob HEAD:secret | grep -ac GITCRYPT", "plain\n1")
	must(t, w.Export(agent.head(), user.head()))
	tip := agent.head()
	agent.sh("git-crypt lock")
	user.expect("git merge -q "+string(tip)+"; cat secret", "other")
}
