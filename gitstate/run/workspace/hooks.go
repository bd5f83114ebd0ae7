package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A hookLayout says where a lender's hooks are, and where a workspace has them.
type hookLayout struct {
	// dir is the folder from which git runs the user's hooks.
	dir string
	// One of these is the workspace's folder, below its top or its git directory.
	inTree, inGitDir string
	// untracked are the files of the working tree that hooks need and no commit brings.
	untracked []string
}

// sharedHooks is where a workspace has the hooks of a folder outside the clone.
// Those often call the ones in "hooks".
const sharedHooks = "hooks.shared"

func (l *lender) findHooks() error {
	dir := filepath.Join(l.commonDir, "hooks")
	if l.config.get("core.hookspath") != "" {
		named, err := l.Call(git.Call{Hooks: true}, "config", "--type=path", "core.hooksPath") // without Hooks, we would read our own setting
		if err != nil {
			return err
		}
		dir = startingAt(l.Top, named)
		dir = filepath.Join(git.RealPath(filepath.Dir(dir)), filepath.Base(dir))
	}
	l.hooks = hookLayout{dir: dir, inGitDir: sharedHooks}
	managers := []string{"lefthook.*", ".lefthook.*", "lefthook-local.*", ".lefthook-local.*", ".config/lefthook*", ".lefthook-local/**", ".pre-commit-config.yaml"}
	var pathspecs []string
	for _, glob := range managers {
		pathspecs = append(pathspecs, ":(glob)"+glob)
	}
	if name, ok := ospath.Below(l.commonDir, dir); ok && name != "." {
		l.hooks.inGitDir = name
	} else if name, ok := ospath.Below(l.Top, dir); ok {
		l.hooks.inTree, l.hooks.inGitDir = name, ""
		if path.Base(name) == "_" && name != "_" { // husky runs the scripts one level up
			name = path.Dir(name)
		}
		if name != "." {
			pathspecs = append(pathspecs, ":(literal)"+name)
		}
	}
	out, err := l.Run(append([]string{"ls-files", "-z", "--others", "--"}, pathspecs...)...)
	l.hooks.untracked = git.Records(out)
	return err
}

// copyHooks gives a clone the user's hooks, once its files are checked out.
func (l *lender) copyHooks(c clone) error {
	var copied []string
	for _, name := range l.hooks.untracked {
		to := filepath.Join(c.Top, name)
		if ospath.Exists(to) || git.RealPath(to) != to { // the commit has a file there, or a link above it
			continue
		}
		if err := l.copyHookFiles(c, filepath.Join(l.Top, name), to); err != nil {
			return err
		}
		copied = append(copied, name)
	}
	if err := addToExcludeFile(c.dir, copied); err != nil {
		return err
	}
	// Beside a folder of hooks, gsd-state keeps the scripts that its own stand in for.
	folders := []string{"hooks", "hooks.chained", "gsd-state-hooks"}
	if own := l.hooks.inGitDir; own == sharedHooks {
		if err := forwardHooks(l.hooks.dir, filepath.Join(c.dir, own)); err != nil {
			return err
		}
	} else if own != "" && !slices.Contains(folders, own) {
		folders = append(folders, own, own+".chained")
	}
	for _, name := range folders {
		if err := l.copyHookFiles(c, filepath.Join(l.commonDir, name), filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(c.dir, "hooks"), 0o777) // installers expect it
}

// copyHookFiles copies a file or a folder, if it exists.
func (l *lender) copyHookFiles(c clone, from, to string) error {
	return eachFile(from, func(name string, entry fs.DirEntry) error {
		switch {
		case strings.HasSuffix(name, ".sample"):
			return nil
		case entry.Type() == fs.ModeSymlink:
			return l.copyHookLink(c, filepath.Join(from, name), filepath.Join(to, name))
		}
		return duplicate(filepath.Join(from, name), filepath.Join(to, name))
	})
}

// copyHookLink makes a link lead to the clone's own copy of its target. Where there
// is none, it makes something through which the target cannot be overwritten.
func (l *lender) copyHookLink(c clone, from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	target = startingAt(filepath.Dir(from), target)
	target = filepath.Join(git.RealPath(filepath.Dir(target)), filepath.Base(target))
	if name, ok := ospath.Below(l.commonDir, target); ok && strings.HasPrefix(name, "hooks") {
		return linkTo(filepath.Join(c.dir, name), to)
	}
	if name, ok := ospath.Below(l.Top, target); ok && ospath.Exists(filepath.Join(c.Top, name)) {
		return linkTo(filepath.Join(c.Top, name), to)
	}
	return forwardHooks(from, to)
}

// forwardHooks makes scripts that run the programs of a folder, or one program,
// where they are. A copy would not find the files that it expects around itself.
func forwardHooks(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return nil // git runs nothing there either
	}
	if !info.IsDir() {
		return forwardHook(from, to, info)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file := filepath.Join(from, entry.Name())
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		if err := forwardHook(file, filepath.Join(to, entry.Name()), info); err != nil {
			return err
		}
	}
	return nil
}

func forwardHook(from, to string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return nil
	}
	if info.Mode()&0o111 == 0 { // a file that hooks read, or any file on Windows
		return duplicate(git.RealPath(from), to)
	}
	return writeText(to, "#!/bin/sh\nexec "+shell.Quoted(filepath.ToSlash(from))+" \"$@\"\n", 0o777)
}
