package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A hookLayout says where the user's hooks are, and where a workspace has its copies.
type hookLayout struct {
	// dir is the folder from which git runs the user's hooks.
	dir string
	// The workspace's hooks folder is inTree, a path from the top of the working tree, or else inGitDir, a path
	// from the git directory.
	inTree, inGitDir string
	// untracked are the untracked files that hooks need, such as .husky/_/h.
	untracked []string
}

// outsideHooks is the folder in a workspace's git directory that stands in for a core.hooksPath
// outside the user's clone. It cannot be "hooks", since global hooks often call the scripts there.
const outsideHooks = "hooks.shared"

func (u userRepo) findHooks() (hookLayout, error) {
	dir, err := u.configuredPath("core.hookspath")
	if err != nil {
		return hookLayout{}, err
	}
	hooks := hookLayout{dir: filepath.Join(u.commonDir, "hooks")}
	if dir != "" {
		hooks.dir = resolveParent(dir)
	}
	var pathspecs []string
	for _, glob := range []string{"lefthook.*", ".lefthook.*", "lefthook-local.*", ".lefthook-local.*", ".config/lefthook*", ".lefthook-local/**", ".pre-commit-config.yaml"} {
		pathspecs = append(pathspecs, ":(glob)"+glob)
	}
	if name, ok := ospath.Below(u.commonDir, hooks.dir); ok && name != "." {
		hooks.inGitDir = name
	} else if name, ok := ospath.Below(u.Top, hooks.dir); ok {
		hooks.inTree = name
		if name != "." {
			// Husky's hooks are in .husky/_, and run the scripts in .husky.
			pathspecs = append(pathspecs, ":(literal)"+strings.TrimSuffix(name, "/_"))
		}
	} else {
		hooks.inGitDir = outsideHooks
	}
	out, err := u.Run(append([]string{"ls-files", "-z", "--others", "--"}, pathspecs...)...)
	hooks.untracked = git.Records(out)
	return hooks, err
}

// copyHooks gives a clone the user's hooks. The clone's files must be checked out.
func (c clone) copyHooks() error {
	hooks := c.user.hooks
	var copied []string
	for _, name := range hooks.untracked {
		to := filepath.Join(c.Top, name)
		if ospath.Exists(to) || git.RealPath(to) != to { // the commit has a file at that path, or a link above it
			continue
		}
		if err := c.copyHookFiles(filepath.Join(c.user.Top, name), to); err != nil {
			return err
		}
		copied = append(copied, name)
	}
	if err := addToExcludeFile(c.dir, copied); err != nil {
		return err
	}
	// "gsd-state install" moves the hooks that it replaces to FOLDER.chained or gsd-state-hooks.
	folders := []string{"hooks", "hooks.chained", "gsd-state-hooks"}
	if dir := hooks.inGitDir; dir == outsideHooks {
		if err := forwardHooks(hooks.dir, filepath.Join(c.dir, dir)); err != nil {
			return err
		}
	} else if dir != "" && !slices.Contains(folders, dir) {
		folders = append(folders, dir, dir+".chained")
	}
	for _, name := range folders {
		if err := c.copyHookFiles(filepath.Join(c.user.commonDir, name), filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(c.dir, "hooks"), 0o777) // hook managers expect the folder
}

// copyHookFiles copies a file or a folder, if it exists.
func (c clone) copyHookFiles(from, to string) error {
	return walk(from, func(name string, entry fs.DirEntry) error {
		switch {
		case entry.IsDir(), strings.HasSuffix(name, ".sample"):
			return nil
		case entry.Type() == fs.ModeSymlink:
			return c.copyHookLink(filepath.Join(from, name), filepath.Join(to, name))
		}
		return copyFile(filepath.Join(from, name), filepath.Join(to, name))
	})
}

// copyHookLink copies a hook that is a symlink, and points it at the clone's own copy of the target. If there is
// none it writes a script that runs the hook, since through a symlink an agent could overwrite the user's file.
func (c clone) copyHookLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	target = resolveParent(absoluteIn(filepath.Dir(from), target))
	if name, ok := ospath.Below(c.user.commonDir, target); ok && strings.HasPrefix(name, "hooks") {
		target = filepath.Join(c.dir, name)
	} else if name, ok := ospath.Below(c.user.Top, target); ok && ospath.Exists(filepath.Join(c.Top, name)) {
		target = filepath.Join(c.Top, name)
	} else {
		return forwardHooks(from, to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Symlink(relativePath(filepath.Dir(to), target), to)
}

// forwardHooks writes a wrapper script that runs the user's hook at the path "from", or one for each hook if that
// is a folder. A copy of a hook would not find the files beside the original.
func forwardHooks(from, to string) error {
	if !isFolder(from) {
		return forwardHook(from, to)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := forwardHook(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func forwardHook(from, to string) error {
	info, err := os.Stat(from)
	switch {
	case err != nil:
		return nil // git cannot run such a hook for the user either
	case !info.Mode().IsRegular():
		return nil
	case info.Mode()&0o111 == 0: // a file that hooks read, or any file on Windows
		return copyFile(git.RealPath(from), to)
	}
	return writeText(to, "#!/bin/sh\nexec "+shell.Quoted(filepath.ToSlash(from))+" \"$@\"\n", 0o777)
}
