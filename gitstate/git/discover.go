package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// ErrNoRepository is wrapped by the error of Open outside a working tree.
var ErrNoRepository = errors.New("not in a git working tree")

// Open finds the working tree that holds dir, as git would.
func Open(dir string) (*Repo, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	start, err = filepath.EvalSymlinks(start)
	if err != nil {
		return nil, err
	}
	r := discover(start)
	if r == nil {
		if r, err = askGitToDiscover(start); err != nil {
			return nil, err
		}
	}
	if prefix, ok := ospath.Below(r.Top, start); ok {
		r.Prefix = prefix
	}
	// We run git at the top of the working tree, where a relative GIT_DIR or GIT_WORK_TREE would point elsewhere.
	// So pass absolute paths.
	if os.Getenv("GIT_DIR") != "" || os.Getenv("GIT_WORK_TREE") != "" {
		r.env = append(r.env, "GIT_DIR="+r.Dir, "GIT_WORK_TREE="+r.Top)
	}
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		r.index = absolute(r.Top, index)
	}
	return r, nil
}

// newRepo makes the Repo of a working tree whose git directories are known. The caller must
// call setFormat.
func newRepo(top, dir, commonDir string) *Repo {
	return &Repo{
		Top: top, Dir: dir, CommonDir: commonDir, Prefix: ".",
		index: filepath.Join(dir, "index"), local: localConfig(readLine(filepath.Join(commonDir, "config"))),
		commits: map[ID]*Commit{}, trees: map[ID][]Entry{},
	}
}

// setFormat records the hash algorithm, such as "sha256", and whether refs are stored as plain files.
func (r *Repo) setFormat(objectFormat string) *Repo {
	r.hashSize = sha1.Size
	if strings.EqualFold(objectFormat, "sha256") {
		r.hashSize = sha256.Size
	}
	storage, sure := r.local.get("extensions.refStorage")
	if !sure {
		storage = r.valueIn("config", "extensions.refStorage")
	}
	r.refsInFiles = (storage == "" || storage == "files") && os.Getenv("GIT_REFERENCE_BACKEND") == ""
	return r
}

// discover finds the working tree and the git directory without starting git. It returns nil
// for an unusual setup, which git must then be asked about.
func discover(start string) *Repo {
	for _, name := range []string{"GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES"} {
		if os.Getenv(name) != "" {
			return nil
		}
	}
	top, gitPath := findGitPath(start)
	if gitPath == "" {
		return nil
	}
	dir, commonDir := gitDirs(gitPath)
	if !ospath.Exists(filepath.Join(dir, "HEAD")) {
		return nil
	}
	r := newRepo(top, dir, commonDir)
	format, formatSure := r.local.get("extensions.objectFormat")
	tree, treeSure := r.local.get("core.worktree")
	bare, bareSure := r.local.get("core.bare")
	if !formatSure || !treeSure || !bareSure {
		return nil
	}
	if !r.IsLinked() && (bare == "true" || tree != "" && absolute(dir, tree) != top) {
		return nil // a bare repository, or core.worktree points elsewhere
	}
	return r.setFormat(format)
}

// findGitPath returns the likely top of the working tree that holds start, and the path of its .git (or GIT_DIR,
// if set). That path does not exist in a bare repository. Both results are "" outside any repository.
func findGitPath(start string) (top, gitPath string) {
	if dir := os.Getenv("GIT_DIR"); dir != "" {
		return start, absolute(start, dir)
	}
	for top = start; ; top = filepath.Dir(top) {
		gitPath = filepath.Join(top, ".git")
		if ospath.Exists(gitPath) || ospath.Exists(filepath.Join(top, "HEAD")) {
			return top, gitPath
		}
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
}

// gitDirs takes the path of a .git file or directory. It returns that worktree's git directory, and the common git
// directory that all worktrees of the clone share.
func gitDirs(gitPath string) (dir, commonDir string) {
	dir = gitPath
	if target, ok := strings.CutPrefix(readLine(gitPath), "gitdir: "); ok {
		dir = absolute(filepath.Dir(gitPath), target)
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir, absolute(dir, readLine(filepath.Join(dir, "commondir")))
}

// askGitToDiscover has git find the working tree that holds start.
func askGitToDiscover(start string) (*Repo, error) {
	notFound := fmt.Errorf("%s is %w; change to your project, or run `git init` here", start, ErrNoRepository)
	out, err := Client{Top: start}.Run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format")
	if failed, ok := errors.AsType[*Error](err); ok {
		// Git's reason is worth showing only if there seems to be a repository, such as a bare one.
		if _, gitPath := findGitPath(start); gitPath != "" {
			return nil, fmt.Errorf("%s is %w (%s); mend that, or change to your project", start, ErrNoRepository, failed.Stderr)
		}
		return nil, notFound
	}
	if err != nil {
		return nil, err
	}
	found := strings.Split(out, "\n")
	if len(found) != 4 {
		return nil, notFound
	}
	return newRepo(filepath.Clean(found[0]), filepath.Clean(found[1]), filepath.Clean(found[2])).setFormat(found[3]), nil
}
