package workspace

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A clone is one repository in a workspace: the workspace itself, or a submodule.
type clone struct {
	git.Client
	// dir is the git directory.
	dir string
	// user is the user's repository that this repository was cloned from.
	user userRepo
	// options are flags such as "-c NAME=VALUE" that go before each git subcommand.
	options []string
}

func (w *Workspace) clone() clone {
	user := w.origin.user
	return clone{Client: w.Git, dir: w.GitDir(), user: user, options: user.config.hooksOff()}
}

// inner returns the nested repository, such as a submodule, at a path in c's working tree, if there is one.
func (c clone) inner(path string) (clone, bool) {
	top := filepath.Join(c.Top, path)
	if git.RealPath(top) != top || !ospath.Exists(filepath.Join(top, ".git")) {
		return clone{}, false
	}
	return clone{Client: c.At(top), dir: gitDirOf(top), options: c.options}, true
}

func (c clone) isSubmodule() bool { return c.dir != filepath.Join(c.Top, ".git") }

// Call runs git with the git directory and working tree spelt out. Otherwise git would
// obey a core.worktree that an agent has set, or go on from a broken .git to a
// repository in a folder above.
func (c clone) Call(call git.Call, args ...string) (string, error) {
	// With this LFS variable, a file that cannot be downloaded is checked out as its pointer, and is no error.
	call.Env = append(call.Env, "GIT_DIR="+c.dir, "GIT_WORK_TREE="+c.Top, "GIT_LFS_SKIP_DOWNLOAD_ERRORS=1")
	return c.Client.Call(call, slices.Concat(c.options, args)...)
}

// Run runs git in this repository, with no input or extra environment.
func (c clone) Run(args ...string) (string, error) { return c.Call(git.Call{}, args...) }

// pipe is Run with standard input.
func (c clone) pipe(input string, args ...string) (string, error) {
	return c.Call(git.Call{Stdin: strings.NewReader(input)}, args...)
}

// A refSet maps the full names of refs to their objects.
type refSet map[string]git.ID

const (
	branchRefs = "refs/heads/"
	remoteRefs = "refs/remotes/"
	tagRefs    = "refs/tags/"
)

// String returns the refs in the format of git's file packed-refs.
func (refs refSet) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		text.WriteString(string(refs[name]) + " " + name + "\n")
	}
	return text.String()
}

// parseRefs reads lines of the form "ID NAME", or "ID NAME TARGET" for a symbolic ref
// such as origin/HEAD. Symbolic refs are returned apart, with their targets.
func parseRefs(text string) (refs refSet, symbolic map[string]string) {
	refs, symbolic = refSet{}, map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		id, rest, _ := strings.Cut(line, " ")
		name, target, _ := strings.Cut(rest, " ")
		if target != "" {
			symbolic[name] = target
		} else if name != "" {
			refs[name] = git.ID(id)
		}
	}
	return refs, symbolic
}

func (c clone) listRefs(prefixes ...string) (refs refSet, symbolic map[string]string, err error) {
	out, err := c.Run(append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, prefixes...)...)
	refs, symbolic = parseRefs(out)
	return refs, symbolic, err
}

// updateRefs runs commands of "git update-ref --stdin" as one transaction.
func (c clone) updateRefs(commands []string) error {
	if len(commands) == 0 {
		return nil
	}
	_, err := c.pipe(strings.Join(commands, "\n")+"\n", "update-ref", "--no-deref", "--stdin")
	return err
}

const givenRefsFile = "gsd-state-given"

// givenRefs returns HEAD and the other refs as the run last set them. A ref that
// differs from this list was moved by an agent.
func (c clone) givenRefs() refSet {
	refs, _ := parseRefs(readText(filepath.Join(c.dir, givenRefsFile)))
	return refs
}

func (c clone) addGivenRefs(refs refSet) error {
	given := c.givenRefs()
	maps.Copy(given, refs)
	file := filepath.Join(c.dir, givenRefsFile)
	if err := os.WriteFile(file+".new", []byte(given.String()), 0o666); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

// ignoreGitFailure returns nil if git ran and exited with an error, and otherwise err.
func ignoreGitFailure(err error) error {
	if _, failed := errors.AsType[*git.Error](err); failed {
		return nil
	}
	return err
}
