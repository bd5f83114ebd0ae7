package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

const (
	// largestScript bounds the files in which we look for paths.
	largestScript = 1 << 20
	// mostHelpers bounds the subfolders that are copied at the same time as their parents.
	mostHelpers = 3
)

// A copier copies one ignored file or folder, whole or not at all.
type copier struct {
	w  *Workspace
	ig *Ignored
	// name is the path from the top, and source the file name of what is copied there.
	name, source string
	// moves lead from the originals to the workspace.
	moves []pathMove
	// size is exact only up to copyBudget.
	size int64
	// fits is whether the budget has room for size.
	fits bool
	// written counts the bytes that no reflink saved.
	written atomic.Int64
	// helpers counts the goroutines that are copying subfolders.
	helpers *semaphore.Weighted
}

func newCopier(w *Workspace, ig *Ignored, name string) *copier {
	c := &copier{w: w, ig: ig, name: name, source: ig.file(name), moves: []pathMove{w.move()}, helpers: semaphore.NewWeighted(mostHelpers)}
	// An install through a copied link would change, or empty, the user's own packages.
	if ospath.IsLink(c.source) && holdsPackages(c.source) {
		behind, err := filepath.EvalSymlinks(c.source)
		if _, inside := w.move().below(behind); err == nil && !inside {
			c.source = behind
			c.moves = slices.Insert(c.moves, 0, pathMove{behind, w.Path(name)})
		}
	}
	if info, err := os.Lstat(c.source); err == nil {
		c.measure(name, c.source, info)
	}
	return c
}

// measure leaves it to copy to report what cannot be read.
func (c *copier) measure(name, source string, info fs.FileInfo) {
	if !info.IsDir() {
		c.size += info.Size()
		return
	}
	children, _ := readFolder(source)
	if c.passesOver(name, source, children) {
		return
	}
	for _, child := range children {
		if c.size <= copyBudget {
			c.measure(name+"/"+child.Name(), filepath.Join(source, child.Name()), child)
		}
	}
}

func readFolder(dir string) ([]fs.FileInfo, error) {
	f, err := openToCopy(dir, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdir(0)
}

// passesOver is true of a folder that is a worktree, or that the run has no use for.
func (c *copier) passesOver(name, source string, children []fs.FileInfo) bool {
	if c.ig.skips(name) {
		return true
	}
	if !slices.ContainsFunc(children, func(child fs.FileInfo) bool { return child.Name() == ".git" && !child.IsDir() }) {
		return false
	}
	// The submodules of an ignored clone have such a file too, and it leads into that clone.
	gitDir := gitDirOf(source)
	_, inside := ospath.Below(c.source, gitDir)
	return !inside || ospath.Exists(filepath.Join(gitDir, "commondir"))
}

// copy builds the copy in the git directory, and then moves it into place.
func (c *copier) copy(budget int64) error {
	c.fits = c.size <= budget
	info, err := os.Lstat(c.source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return c.explain(err)
	}
	if c.w.hasLinkOn(path.Dir(c.name)) {
		return errors.New("a link is in its way")
	}
	stage := c.w.ownFile(stagedCopy)
	if err := deleteTree(stage); err != nil {
		return err
	}
	err = c.copyAny(c.name, c.source, stage, info)
	if err == nil && ospath.Exists(stage) {
		err = c.place(stage, info)
	}
	if err != nil {
		return errors.Join(c.explain(err), deleteTree(stage))
	}
	return nil
}

// explain words an error without the long names of files.
func (c *copier) explain(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	if name, ok := ospath.Below(c.ig.checkout.Top, failed.Path); ok {
		return fmt.Errorf("cannot read %s: %w", name, failed.Err)
	}
	return fmt.Errorf("cannot be copied: %w", failed.Err)
}

func (c *copier) place(stage string, info fs.FileInfo) error {
	target := c.w.Path(c.name)
	if err := c.makeFoldersAbove(); err != nil {
		return err
	}
	if !info.IsDir() {
		return os.Rename(stage, target)
	}
	// Only a folder that can be written can be moved.
	if err := os.Chmod(stage, 0o700); err != nil {
		return err
	}
	if err := os.Rename(stage, target); err != nil {
		return err
	}
	return keepModeAndTime(target, info)
}

// makeFoldersAbove opens them to nobody who cannot read the originals.
func (c *copier) makeFoldersAbove() error {
	for _, dir := range slices.Backward(upward(path.Dir(c.name))) {
		original, err := os.Stat(c.ig.file(dir))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(c.w.Path(dir), original.Mode().Perm()|0o700); err != nil {
			return err
		}
	}
	return nil
}

// copyAny passes over sockets, pipes and devices.
func (c *copier) copyAny(name, source, target string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return c.copyFolder(name, source, target, info)
	case info.Mode().IsRegular():
		return c.copyFile(name, source, target, info)
	case info.Mode()&fs.ModeSymlink != 0:
		return c.copyLink(name, source, target, info)
	}
	return nil
}

func (c *copier) copyFolder(name, source, target string, info fs.FileInfo) error {
	children, err := readFolder(source)
	if err != nil {
		return unlessVanished(err)
	}
	if c.passesOver(name, source, children) {
		return nil
	}
	if err := os.Mkdir(target, 0o700); err != nil {
		return err
	}
	if err := c.copyChildren(name, source, target, children); err != nil {
		return err
	}
	return keepModeAndTime(target, info)
}

func (c *copier) copyChildren(name, source, target string, children []fs.FileInfo) error {
	var jobs errgroup.Group
	for _, child := range children {
		base := child.Name()
		if isWithinAny(name+"/"+base, c.ig.skip) {
			continue
		}
		copyChild := func() error {
			return c.copyAny(name+"/"+base, filepath.Join(source, base), filepath.Join(target, base), child)
		}
		if child.IsDir() && c.helpers.TryAcquire(1) {
			jobs.Go(func() error {
				defer c.helpers.Release(1)
				return copyChild()
			})
		} else if err := copyChild(); err != nil {
			return cmp.Or(jobs.Wait(), err)
		}
	}
	return jobs.Wait()
}

// unlessVanished lets the user delete files while they are being copied.
func unlessVanished(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// keepModeAndTime drops the set-ID bits, since the copy may have another owner.
func keepModeAndTime(target string, info fs.FileInfo) error {
	if err := os.Chmod(target, info.Mode()&(fs.ModePerm|fs.ModeSticky)); err != nil {
		return err
	}
	return os.Chtimes(target, time.Time{}, info.ModTime())
}

func (c *copier) copyLink(name, source, target string, info fs.FileInfo) error {
	text, err := os.Readlink(source)
	if err != nil {
		return unlessVanished(err)
	}
	text = relocate(text, filepath.Dir(source), filepath.Dir(c.w.Path(name)), c.moves...)
	if err := os.Symlink(text, target); err != nil {
		return err
	}
	keepLinkTime(target, info.ModTime())
	return nil
}

func (c *copier) copyFile(name, source, target string, info fs.FileInfo) error {
	if info.Size() <= largestScript && mayNameItsPlace(name) {
		text, err := os.ReadFile(source)
		if err != nil {
			return unlessVanished(err)
		}
		// The new time keeps Python from using the bytecode of the old text.
		if moved := c.redirect(name, string(text)); moved != string(text) {
			return errors.Join(os.WriteFile(target, []byte(moved), 0o600), os.Chmod(target, info.Mode().Perm()))
		}
	}
	from, err := openToCopy(source, os.O_RDONLY)
	if err != nil {
		return unlessVanished(err)
	}
	defer func() { _ = from.Close() }()
	to, err := reflinkOrCreate(from, target)
	if err != nil {
		return err
	}
	if to != nil {
		if err := errors.Join(c.fill(to, from), to.Close()); err != nil {
			return err
		}
	}
	return keepModeAndTime(target, info)
}

// redirect points the paths in a file at the workspace.
func (c *copier) redirect(name, text string) string {
	if strings.Contains(text, "\x00") {
		return text // a path of another length would break a program
	}
	if path.Base(name) == "go.work" {
		text, _ = c.w.moveGoWork(text, c.ig.file(path.Dir(name)), c.w.Path(path.Dir(name)))
		return text
	}
	for _, move := range c.moves {
		text = move.inText(text)
	}
	return text
}

func (c *copier) fill(to, from *os.File) error {
	if !c.fits {
		return errOverBudget
	}
	n, err := io.Copy(to, from)
	c.written.Add(n)
	return err
}

func createCopy(target string) (*os.File, error) {
	return openToCopy(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
}

// openToCopy saves four system calls: Go sets and clears O_NONBLOCK on each file
// that it opens without. Files and folders take no notice of it.
func openToCopy(file string, flag int) (*os.File, error) {
	return os.OpenFile(file, flag|syscall.O_NONBLOCK, 0o600)
}
