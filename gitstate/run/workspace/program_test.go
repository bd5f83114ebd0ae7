//go:build unix

package workspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestMain(m *testing.M) {
	// These are for the few git processes that do not start through a test's own client.
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	testenv.Main(m)
}

// withProgram puts gsd-state on the PATH of the test's scripts.
func (p place) withProgram() place {
	p.env = append(p.env, "PATH="+testenv.BinDir(p.t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return p
}

func TestOurHooksAndTheUsersRunInAWorkspace(t *testing.T) {
	t.Parallel()
	user := newClone(t, "").withProgram()
	user.sh(`hook .git/hooks/pre-commit 'echo ran >>~/log'; echo '- [ ] T1 One' >TODO.md
		gsd-state init --tasks TODO.md; save adopt; rm ~/log`)
	_, agent := user.newWorkspace()
	user.staysAsItIs()
	agent.sh("echo '- [x] T1 One' >TODO.md; save 'feat: one'; git config merge.gsd-state.driver")
	// The state is folded in when the work lands, but a damaged one is refused at once.
	agent.expect("cat ~/log; git status --short; git show --format= --name-only", "ran\nTODO.md")
	agent.sh(`printf '%s\n' '<<<<<<< ours' ======= '>>>>>>> theirs' >>.planning/STATE.md; fails git commit -qam damage`)
}

func TestBoardAndMemoryAreTheUsers(t *testing.T) {
	t.Parallel()
	user := newClone(t, withRemote).withProgram()
	w, agent := user.newWorkspace()
	if writable := w.Writable(); len(writable) != 4 || !slices.Contains(writable, user.at(".hfs").top) {
		t.Errorf("writable: %q", writable)
	}
	// A hook of a commit in the workspace has these set.
	agent.sh(`export GIT_DIR="$PWD/.git" GIT_INDEX_FILE="$PWD/.git/index"
		gsd-state work add Local; gsd-state work add Shared --remote origin; gsd-state memory set notes Remember --agent a
		test ! -e .hfs`)
	user.sh(`gsd-state work list | grep Local; gsd-state memory get --agent a | grep Remember
		git -C ../hub show refs/gsd-state/board:state.md | grep Shared; git rev-parse refs/gsd-state/remotes/origin`)
}

func TestWaveSessionIsTheUsers(t *testing.T) {
	t.Parallel()
	user := newClone(t, "git config "+wave.DirKey+" session")
	file := wave.At(user.at("session").top).File()
	must(t, os.MkdirAll(filepath.Dir(file), 0o777))
	must(t, os.WriteFile(file, []byte("{}"), 0o666))
	w, _ := user.newWorkspace()
	found, err := git.Read(w.Git, func(r *git.Repo) (string, error) { return wave.Active(r).File(), nil })
	expectNames(t, []string{found}, err, file)
}
