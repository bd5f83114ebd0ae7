package workspace

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

const includeFile = ".worktreeinclude"

// CopyOptions narrow what workspaces get.
type CopyOptions struct {
	// OnlyIncluded copies only what .worktreeinclude names, hooks, and the agent
	// programs' own settings.
	OnlyIncluded bool
	// Skip has paths from the top that are never copied.
	Skip []string
}

// A LeftOut is an ignored path of the checkout that a workspace did not get.
type LeftOut struct{ Path, Why string }

// Ignored is the list of the checkout's ignored files that workspaces get. It
// never changes, so jobs can share it.
type Ignored struct {
	checkout git.Client
	skip     []string
	// wanted has the files and whole folders to copy. None is within another.
	wanted  []string
	leftOut []LeftOut
	// built has the left-out paths that a build script may make again.
	built    []string
	envFiles []string
}

// ListIgnored looks at the checkout as it is now.
func ListIgnored(checkout git.Client, o CopyOptions) (*Ignored, error) {
	files, err := readLooseFilesDeep(checkout)
	if err != nil {
		return nil, err
	}
	ig := &Ignored{checkout: checkout, skip: o.Skip}
	ig.findEnvFiles(files)

	hasInclude := ospath.Exists(ig.file(includeFile))
	var included []string
	if hasInclude {
		if included, err = readIncluded(checkout); err != nil {
			return nil, err
		}
	}
	isIncluded := newPathSet(included).covers
	alwaysWanted := func(name string) bool {
		return isAgentSetting(name) || hasPart(name, ".husky") || isGoWork(name) && !o.OnlyIncluded
	}

	for _, name := range files.untracked {
		if isAgentSetting(name) || isGoWork(name) && !o.OnlyIncluded {
			ig.wanted = append(ig.wanted, name)
		}
	}
	for _, name := range files.ignored {
		output, byScript := buildOutput(checkout.Top, name)
		switch {
		case ig.skips(name), isNoise(name):
		case isIncluded(name), alwaysWanted(name):
			ig.wanted = append(ig.wanted, name)
		case output:
			ig.leftOut = append(ig.leftOut, LeftOut{name, "build output"})
			if byScript {
				ig.built = append(ig.built, name)
			}
		case hasInclude, o.OnlyIncluded:
			ig.leftOut = append(ig.leftOut, LeftOut{name, "not in " + includeFile})
		default:
			ig.wanted = append(ig.wanted, name)
		}
	}
	// The file may name a part of an ignored folder.
	isIgnored := newPathSet(files.ignored).covers
	for _, name := range included {
		if isIgnored(name) {
			ig.wanted = append(ig.wanted, name)
		}
	}
	ig.wanted = outermost(slices.DeleteFunc(ig.wanted, ig.skips))
	return ig, nil
}

// readIncluded returns the untracked files and whole folders that .worktreeinclude names.
func readIncluded(checkout git.Client) ([]string, error) {
	out, err := checkout.Run("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-from="+includeFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", includeFile, err)
	}
	names := git.Records(out)
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	return names, nil
}

func (ig *Ignored) file(name string) string {
	return filepath.Join(ig.checkout.Top, filepath.FromSlash(name))
}

func (ig *Ignored) skips(name string) bool { return isNeverCopied(name) || isWithinAny(name, ig.skip) }

// outermost sorts paths, and drops each that is within another.
func outermost(names []string) []string {
	set := newPathSet(names)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return set.covers(path.Dir(name)) })
}

// EnvFiles returns the file names of the checkout's ignored or untracked files
// that are like .env, whether or not workspaces get them.
func (ig *Ignored) EnvFiles() []string { return slices.Clone(ig.envFiles) }

func (ig *Ignored) findEnvFiles(files looseFiles) {
	for _, name := range slices.Concat(files.ignored, files.untracked) {
		names := []string{name}
		if ospath.IsDir(ig.file(name)) {
			entries, _ := os.ReadDir(ig.file(name)) // what we cannot read, no agent can
			for _, entry := range entries {
				names = append(names, path.Join(name, entry.Name()))
			}
		}
		for _, name := range names {
			if isEnvFile(name) && isRegularFile(ig.file(name)) {
				ig.envFiles = append(ig.envFiles, ig.file(name))
			}
		}
	}
}

// Lacking says in short phrases what the checkout has and a workspace has not.
func (ig *Ignored) Lacking(w *Workspace) ([]string, error) {
	files, err := readLooseFiles(ig.checkout, false)
	if err != nil {
		return nil, err
	}
	replaced, err := w.readList(replacedList)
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
	ignored := slices.Clone(ig.wanted)
	for _, left := range ig.leftOut {
		ignored = append(ignored, left.Path)
	}
	say("the ignored", ignored, func(name string) bool { return missing(name) && ospath.Exists(ig.file(name)) })
	say("the untracked", files.untracked, func(name string) bool { return missing(name) && !isNoise(name) })
	say("your uncommitted edits to", files.edited, func(string) bool { return true })
	say("what you installed beyond the lock file in", replaced, func(name string) bool { return !missing(name) && holdsPackages(ig.file(name)) })
	return phrases, nil
}

// Uncommitted returns the user's edited and untracked paths that no workspace
// gets, other than those within skip.
func Uncommitted(checkout git.Client, skip []string) ([]string, error) {
	files, err := readLooseFiles(checkout, false)
	if err != nil {
		return nil, err
	}
	untracked := slices.DeleteFunc(files.untracked, func(name string) bool {
		return isNeverCopied(name) || isNoise(name) || isAgentSetting(name) || isGoWork(name)
	})
	return slices.DeleteFunc(append(files.edited, untracked...), func(name string) bool { return isWithinAny(name, skip) }), nil
}

// looseFiles are the paths of a working tree that its commit does not account for.
type looseFiles struct {
	edited, untracked, ignored []string
}

// readLooseFiles takes no lock, so the user's own git commands never fail for it.
func readLooseFiles(tree git.Client, withIgnored bool) (looseFiles, error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}
	if withIgnored {
		args = append(args, "--ignored=matching")
	}
	out, err := tree.Call(git.Call{Env: []string{"GIT_OPTIONAL_LOCKS=0"}}, args...)
	if err != nil {
		return looseFiles{}, fmt.Errorf("listing the files of %s: %w", tree.Top, err)
	}
	var files looseFiles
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

// ignoresItself reports whether a folder is hidden whole by a .gitignore of its
// own, as a venv is. Git then lists its contents one by one.
func ignoresItself(tree git.Client, dir string) bool {
	visible, err := tree.Run("--literal-pathspecs", "ls-files", "--cached", "--others", "--exclude-standard", "--", dir)
	return err == nil && visible == ""
}

// readLooseFilesDeep adds the ignored files, those of submodules too.
func readLooseFilesDeep(tree git.Client) (looseFiles, error) {
	files, err := readLooseFiles(tree, true)
	if err != nil {
		return looseFiles{}, err
	}
	if !ospath.Exists(filepath.Join(tree.Top, ".gitmodules")) {
		return files, nil
	}
	out, err := tree.Run("ls-files", "-z", "--stage")
	if err != nil {
		return looseFiles{}, fmt.Errorf("listing the submodules of %s: %w", tree.Top, err)
	}
	for _, record := range git.Records(out) {
		stage, dir, _ := strings.Cut(record, "\t")
		top := filepath.Join(tree.Top, dir)
		if !strings.HasPrefix(stage, "160000") || !ospath.Exists(filepath.Join(top, ".git")) {
			continue
		}
		inner, err := readLooseFilesDeep(tree.At(top))
		if err != nil {
			return looseFiles{}, err
		}
		for _, name := range inner.ignored {
			files.ignored = append(files.ignored, path.Join(dir, name))
		}
	}
	return files, nil
}
