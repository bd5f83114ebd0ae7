package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

const heads = "refs/heads/"

// A repo runs git in the user's checkout or in an attempt's worktree. scratch is for temporary index files.
type repo struct {
	git.Client
	scratch string
}

// query returns the output of a git command, or "" if it fails, as rev-parse does for a missing ref.
func (r repo) query(args ...string) string {
	out, err := r.Run(args...)
	if err != nil {
		return ""
	}
	return out
}

func (r repo) resolve(name string) string { return r.query("rev-parse", "--quiet", "--verify", name) }

func (r repo) branch() string {
	return strings.TrimPrefix(r.query("symbolic-ref", "--quiet", "HEAD"), heads)
}

func (r repo) gitFile(name string) string {
	return r.query("rev-parse", "--path-format=absolute", "--git-path", name)
}

func (r repo) path(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

// runAll runs git commands until one fails.
func (r repo) runAll(call git.Call, commands ...[]string) error {
	for _, args := range commands {
		if _, err := r.Call(call, args...); err != nil {
			return err
		}
	}
	return nil
}

// commitsBeyond is "git rev-list TIP --not OTHERS". It passes over ids that are "" or that git has pruned.
func (r repo) commitsBeyond(tip string, others []string, options ...string) ([]string, error) {
	if tip == "" {
		return nil, nil
	}
	lines := []string{tip}
	for _, other := range others {
		if other != "" {
			lines = append(lines, "^"+other)
		}
	}
	out, err := r.Call(git.Call{Stdin: strings.NewReader(strings.Join(lines, "\n") + "\n")}, append([]string{"rev-list", "--ignore-missing", "--stdin"}, options...)...)
	return strings.Fields(out), err
}

// A change is the new version of one file in a diff. New.Mode is "" if the file is deleted.
type change struct {
	Path quotedPath
	New  struct{ Mode, ID string }
}

func hasPath(changes []change, path string) bool {
	return slices.ContainsFunc(changes, func(c change) bool { return string(c.Path) == path })
}

// diff runs one of git's commands that print changes in the raw format.
func (r repo) diff(call git.Call, command string, args ...string) (changes []change, err error) {
	out, err := r.Call(call, append([]string{command, "-r", "-z", "--no-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(git.Records(out), 2) {
		c := change{Path: quotedPath(pair[1])}
		if words := strings.Fields(pair[0]); words[1] != "000000" {
			c.New.Mode, c.New.ID = words[1], words[3]
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// newIndex returns the file name of an empty temporary index, and a Call that makes git use that index.
func (r repo) newIndex() (string, git.Call, error) {
	if err := os.MkdirAll(r.scratch, 0o700); err != nil {
		return "", git.Call{}, err
	}
	dir, err := os.MkdirTemp(r.scratch, "")
	file := filepath.Join(dir, "index")
	return file, git.Call{Env: []string{"GIT_INDEX_FILE=" + file}}, err
}

// treeWith returns the tree of base with some changes applied.
func (r repo) treeWith(base string, changes []change) (string, error) {
	_, index, err := r.newIndex()
	if err != nil {
		return "", err
	}
	var input strings.Builder
	for _, c := range changes {
		entry := c.New.Mode + " " + c.New.ID
		if c.New.Mode == "" {
			entry = "0 " + base // mode 0 deletes the entry; git still wants an id, and any will do
		}
		input.WriteString(entry + "\t" + string(c.Path) + "\x00")
	}
	if _, err := r.Call(index, "read-tree", base); err != nil {
		return "", err
	}
	if _, err := r.Call(git.Call{Env: index.Env, Stdin: strings.NewReader(input.String())}, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return r.Call(index, "write-tree")
}

// mixTrees returns the first tree, with the second tree's version of each path that the function selects.
func (r repo) mixTrees(base, other string, takes func(path string) bool) (string, error) {
	changes, err := r.diff(git.Call{}, "diff-tree", base, other)
	if err != nil {
		return "", err
	}
	return r.treeWith(base, slices.DeleteFunc(changes, func(c change) bool { return !takes(string(c.Path)) }))
}

// A reflogEntry has the commit that a ref moved to, and git's message for the move.
type reflogEntry struct{ to, action string }

const (
	// runAction starts the reflog message of each ref update that the killed run made.
	runAction = "gsd-state run"
	// detachAction is the reflog message with which the killed run, and this package, detach HEAD.
	detachAction = "checkout: leaving the branch"
	ownAction    = "gsd-state upgrade"
)

// reflog returns the latest entries of a ref's reflog, newest first.
func (r repo) reflog(ref string) (moves []reflogEntry) {
	for line := range strings.Lines(r.query("log", "--walk-reflogs", "--max-count=2000", "--no-show-signature", "--format=%H %gs", ref, "--")) {
		to, action, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, reflogEntry{to, action})
	}
	return moves
}

// reflogFile returns a file whose modification time is that of the ref's last move, or later. The times in the
// reflog itself are only whole seconds.
func (r repo) reflogFile(ref string) string {
	if r.query("config", "extensions.refStorage") == "reftable" {
		return r.gitFile("reftable/tables.list")
	}
	return r.gitFile("logs/" + ref)
}

func (r repo) detach(at string) error {
	_, err := r.Run("update-ref", "--create-reflog", "-m", detachAction, "--no-deref", "HEAD", at)
	return err
}

// setBranch moves a branch to a commit. It fails unless the branch is at from, which is "" for a new branch.
func (r repo) setBranch(name, from, to string) error {
	_, err := r.Run("update-ref", "-m", ownAction, heads+name, to, from)
	return err
}

func (r repo) deleteBranch(name, at string) error {
	_, err := r.Run("update-ref", "-d", heads+name, at)
	return err
}
