package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

const includeFile = ".worktreeinclude"

// CopyOptions narrow which of the checkout's ignored files workspaces get.
type CopyOptions struct {
	// OnlyIncluded copies only what .worktreeinclude names, hooks, and the agent
	// programs' own settings.
	OnlyIncluded bool
	// Skip has paths from the top that are never copied.
	Skip []string
}

// A LeftOut is an ignored path of the checkout that a workspace did not get.
type LeftOut struct{ Path, Why string }

// Ignored says which of the checkout's ignored files are copied to workspaces. It
// never changes, so jobs can share it.
type Ignored struct {
	checkout git.Client
	skip     pathSet
	// wanted has the files and whole folders to copy. None lies within another.
	wanted  []string
	leftOut []LeftOut
	// scriptOutput are ignored paths such as dist that are not copied, and that "npm run build" may make again.
	scriptOutput []string
	envFiles     []string
}

// ListIgnored lists the checkout's git-ignored files, and decides which of them workspaces get a copy of.
func ListIgnored(checkout git.Client, o CopyOptions) (*Ignored, error) {
	files, err := readStatusWithIgnored(checkout)
	if err != nil {
		return nil, err
	}
	ig := &Ignored{checkout: checkout, skip: newPathSet(o.Skip)}
	ig.findEnvFiles(slices.Concat(files.ignored, files.untracked))

	hasInclude := ospath.Exists(ig.file(includeFile))
	var included []string
	if hasInclude {
		out, err := checkout.Run("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-from="+includeFile)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", includeFile, err)
		}
		included = seq.Map(git.Records(out), path.Clean)
	}
	isIncluded := newPathSet(included).covers
	isSetting := func(name string) bool { return isAgentSetting(name) || isGoWork(name) && !o.OnlyIncluded }

	ig.wanted = seq.Filter(files.untracked, isSetting)
	for _, name := range files.ignored {
		isOutput, byScript := isBuildOutput(checkout.Top, name)
		switch {
		case ig.skips(name), isJunk(name):
		case isIncluded(name), isSetting(name), hasPart(name, ".husky"):
			ig.wanted = append(ig.wanted, name)
		case isOutput:
			ig.leftOut = append(ig.leftOut, LeftOut{name, "build output"})
			if byScript {
				ig.scriptOutput = append(ig.scriptOutput, name)
			}
		case hasInclude, o.OnlyIncluded:
			ig.leftOut = append(ig.leftOut, LeftOut{name, "not in " + includeFile})
		default:
			ig.wanted = append(ig.wanted, name)
		}
	}
	// .worktreeinclude may name only a part of an ignored folder.
	ig.wanted = append(ig.wanted, seq.Filter(included, newPathSet(files.ignored).covers)...)
	ig.wanted = outermost(slices.DeleteFunc(ig.wanted, ig.skips))
	return ig, nil
}

// file returns the absolute path of name in the checkout.
func (ig *Ignored) file(name string) string {
	return filepath.Join(ig.checkout.Top, filepath.FromSlash(name))
}

func (ig *Ignored) skips(name string) bool { return isNeverCopied(name) || ig.skip.covers(name) }

// EnvFiles returns the file names of the checkout's ignored or untracked files
// that are like .env, whether or not workspaces get them.
func (ig *Ignored) EnvFiles() []string { return slices.Clone(ig.envFiles) }

// findEnvFiles adds to ig.envFiles the files like .env that are among names, or directly in those folders.
func (ig *Ignored) findEnvFiles(names []string) {
	for _, name := range names {
		candidates := []string{name}
		if ospath.IsDir(ig.file(name)) {
			candidates = append(candidates, childrenOf(ig.checkout.Top, name)...)
		}
		files := seq.Map(seq.Filter(candidates, isEnvFile), ig.file)
		ig.envFiles = append(ig.envFiles, seq.Filter(files, isRegularFile)...)
	}
}

// Lacking says in short phrases what the checkout has and a workspace has not.
func (ig *Ignored) Lacking(w *Workspace) ([]string, error) {
	files, err := readStatus(ig.checkout)
	if err != nil {
		return nil, err
	}
	leftToSetup, err := w.readLists(leftToSetupList)
	if err != nil {
		return nil, err
	}
	var phrases []string
	say := func(what string, names []string, lacks func(string) bool) {
		names = slices.DeleteFunc(names, func(name string) bool { return ig.skips(name) || !lacks(name) })
		if len(names) > 0 {
			phrases = append(phrases, what+" "+notice.Abridge(names, notice.Few))
		}
	}
	missing := func(name string) bool { return !ospath.Exists(w.Path(name)) }
	ignored := slices.Concat(ig.wanted, seq.Map(ig.leftOut, func(left LeftOut) string { return left.Path }))
	say("the ignored", ignored, func(name string) bool { return missing(name) && ospath.Exists(ig.file(name)) })
	say("the untracked", files.untracked, func(name string) bool { return missing(name) && !isJunk(name) })
	say("your uncommitted edits to", files.edited, func(string) bool { return true })
	say("what you installed beyond the lock file in", leftToSetup, func(name string) bool { return !missing(name) && holdsPackages(ig.file(name)) })
	return phrases, nil
}

// Uncommitted returns the user's edited and untracked paths that no workspace gets, except in the paths to skip.
func Uncommitted(checkout git.Client, skip []string) ([]string, error) {
	files, err := readStatus(checkout)
	if err != nil {
		return nil, err
	}
	untracked := slices.DeleteFunc(files.untracked, func(name string) bool {
		return isNeverCopied(name) || isJunk(name) || isAgentSetting(name) || isGoWork(name)
	})
	return slices.DeleteFunc(append(files.edited, untracked...), newPathSet(skip).covers), nil
}

// A status has the paths that "git status" lists for a working tree.
type status struct{ edited, untracked, ignored []string }

// readStatus runs "git status". It does not lock the index, so that none of the user's git commands fails.
func readStatus(tree git.Client, options ...string) (files status, err error) {
	args := append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}, options...)
	out, err := tree.Call(git.Call{Env: []string{"GIT_OPTIONAL_LOCKS=0"}}, args...)
	if err != nil {
		return files, fmt.Errorf("listing the files of %s: %w", tree.Top, err)
	}
	for _, record := range git.Records(out) {
		name := strings.TrimSuffix(record[len("XY "):], "/")
		switch record[:len("XY")] {
		case "??":
			files.untracked = append(files.untracked, name)
		case "!!":
			if dir := path.Dir(name); path.Base(name) == ".gitignore" && dir != "." && ignoresItself(tree, dir) {
				name = dir
			}
			files.ignored = append(files.ignored, name)
		default:
			files.edited = append(files.edited, name)
		}
	}
	files.ignored = outermost(files.ignored)
	return files, nil
}

// ignoresItself reports whether a folder's own .gitignore hides all of the folder, as in a
// virtualenv that uv has made. Git lists the contents of such a folder one by one.
func ignoresItself(tree git.Client, dir string) bool {
	visible, err := tree.Run("--literal-pathspecs", "ls-files", "--cached", "--others", "--exclude-standard", "--", dir)
	return err == nil && visible == ""
}

// readStatusWithIgnored also lists the ignored files, including those in submodules.
func readStatusWithIgnored(tree git.Client) (status, error) {
	files, err := readStatus(tree, "--ignored=matching")
	if err != nil {
		return status{}, err
	}
	for _, s := range declaredSubmodules(tree) {
		submodule, ok := (clone{Client: tree}).inner(s.path)
		if !ok {
			continue
		}
		inner, err := readStatusWithIgnored(submodule.Client)
		if err != nil {
			return status{}, err
		}
		for _, name := range inner.ignored {
			files.ignored = append(files.ignored, path.Join(s.path, name))
		}
	}
	return files, nil
}
