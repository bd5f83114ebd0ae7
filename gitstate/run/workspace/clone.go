package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// givenFile lists, in a clone's git directory, the refs as we last set them. It
// tells what came from the user from what was made in the clone.
const givenFile = "gsd-state-given"

// A clone is one repository in a workspace: the workspace itself, or a submodule.
type clone struct {
	git.Client
	// dir is its git directory.
	dir string
	// options go before each git command.
	options []string
}

func (w *Workspace) clone() clone {
	c := clone{Client: w.Git, dir: w.GitDir()}
	if w.origin != nil {
		c.options = w.origin.lender.config.hooksOff()
	}
	return c
}

// inner returns the repository that is checked out at a path, if there is one.
func (c clone) inner(path string) (clone, bool) {
	top := filepath.Join(c.Top, path)
	if git.RealPath(top) != top || !ospath.Exists(filepath.Join(top, ".git")) {
		return clone{}, false
	}
	return clone{c.At(top), gitDirOf(top), c.options}, true
}

func (c clone) isSubmodule() bool { return c.dir != filepath.Join(c.Top, ".git") }

// Run is Call with no settings.
func (c clone) Run(args ...string) (string, error) { return c.Call(git.Call{}, args...) }

// Call runs git in this very repository. Left to itself, git would look in the
// folders above for one that is broken, and heed an agent's core.worktree.
func (c clone) Call(call git.Call, args ...string) (string, error) {
	// Where the user has only the pointer to an LFS file, that is enough here too.
	call.Env = append(call.Env, "GIT_DIR="+c.dir, "GIT_WORK_TREE="+c.Top, "GIT_LFS_SKIP_DOWNLOAD_ERRORS=1")
	return c.Client.Call(call, slices.Concat(c.options, args)...)
}

// feed is Run with standard input.
func (c clone) feed(input string, args ...string) (string, error) {
	return c.Call(git.Call{Stdin: strings.NewReader(input)}, args...)
}

// given returns the refs as we last set them, HEAD among them.
func (c clone) given() refSet {
	refs := refSet{}
	for line := range strings.SplitSeq(smallText(filepath.Join(c.dir, givenFile)), "\n") {
		if id, name, ok := strings.Cut(line, " "); ok {
			refs[name] = git.ID(id)
		}
	}
	return refs
}

// noteGiven adds to what given returns.
func (c clone) noteGiven(refs refSet) error {
	given := c.given()
	maps.Copy(given, refs)
	file := filepath.Join(c.dir, givenFile)
	if err := os.WriteFile(file+".new", []byte(given.String()), 0o666); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
