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

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

const (
	// copyBudget is the most bytes of ignored files that a workspace gets. Copy-on-write copies do not count.
	copyBudget = 2 << 30
	// largestRewritten is the size up to which a copied file has the checkout's path replaced by the workspace's.
	largestRewritten = 1 << 20
	// extraCopyJobs is how many more goroutines may copy subfolders in parallel.
	extraCopyJobs = 3
)

var errOverBudget = errors.New("over the 2 GB that are copied in all")

// Copy copies the checkout's ignored files to the workspace, except for those that
// the found setup will make. It overwrites nothing.
//
// If that setup fails, call Copy again with the zero Setup. It deletes what the setup
// has half made, and copies the user's files to those places.
func (w *Workspace) Copy(ig *Ignored, found Setup) (leftOut []LeftOut, err error) {
	return w.copyUpTo(copyBudget, ig, found)
}

func (w *Workspace) copyUpTo(budget int64, ig *Ignored, found Setup) ([]LeftOut, error) {
	if err := w.makeRoomFor(found); err != nil {
		return nil, err
	}
	copied, err := w.readLists(copiedList)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(w.missing(ig, ig.wanted, newPathSet(copied)), newPathSet(found.installs).covers)
	// Make git ignore the paths before copying, so that no crash leaves a private file for "git add" to find.
	if err := w.hide(copiedList, names); err != nil {
		return nil, err
	}

	leftOut := slices.Clone(ig.leftOut)
	copiers := seq.Map(names, func(name string) *copier { return newCopier(w, ig, name) })
	slices.SortStableFunc(copiers, func(a, b *copier) int { return cmp.Compare(a.size, b.size) })
	for _, c := range copiers {
		c.isOverBudget = c.size > budget
		if err := c.copyWhole(); err != nil {
			leftOut = append(leftOut, LeftOut{c.name, err.Error()})
			continue
		}
		budget -= c.written.Load()
	}
	if err := w.copyOuterGoWork(); err != nil {
		return nil, err
	}
	slices.SortFunc(leftOut, func(a, b LeftOut) int { return cmp.Compare(a.Path, b.Path) })
	return leftOut, nil
}

// missing returns the paths that the workspace lacks. If the workspace has only a part of a folder, such as the
// plans in it, missing returns the entries that only the checkout's folder has.
func (w *Workspace) missing(ig *Ignored, names []string, copied pathSet) (missing []string) {
	for _, name := range names {
		switch file := w.Path(name); {
		case ig.skips(name):
		case !ospath.Exists(file):
			missing = append(missing, name)
		case ospath.IsDir(file) && !copied[name] && !isTaggedCache(file) && !ospath.Exists(filepath.Join(ig.file(name), ".git")):
			missing = append(missing, w.missing(ig, childrenOf(ig.checkout.Top, name), copied)...)
		}
	}
	return missing
}

// makeRoomFor records the folders, such as node_modules, that the setup will create. Called with the zero Setup,
// after that setup has failed, it deletes those folders.
func (w *Workspace) makeRoomFor(found Setup) error {
	if len(found.Steps) > 0 {
		// A folder that exists already may be tracked, and so must never be deleted.
		isNew := func(name string) bool { return !ospath.Exists(w.Path(name)) }
		return w.addToList(leftToSetupList, seq.Filter(slices.Concat(found.installs, found.builds), isNew))
	}
	halfMade, err := w.readLists(leftToSetupList)
	if err != nil {
		return err
	}
	for _, name := range halfMade {
		if w.hasLinkOn(path.Dir(name)) {
			continue
		}
		if err := deleteTree(w.Path(name)); err != nil {
			return fmt.Errorf("removing what the setup left: %w", err)
		}
	}
	return os.RemoveAll(w.privateFile(leftToSetupList))
}

func (w *Workspace) hasLinkOn(name string) bool { return hasLinkOn(w.Git.Top, name) }

// A copier copies one ignored file or folder, with its modes and times. In its methods, sub is a path within that
// folder, such as "/lib/index.js", or "" for the file or folder itself.
type copier struct {
	w  *Workspace
	ig *Ignored
	// name is the path of the file or folder to copy, from the top of the checkout.
	name string
	// source is the original's path. The copy is written at draft, and renamed to target once it is complete.
	source, draft, target string
	// moves map the original's folders to the copy's, to rewrite the paths in symlinks and scripts.
	moves []pathMove
	// size is the total bytes to copy. Counting stops once it is over copyBudget.
	size int64
	// isOverBudget is set if size is too large, so that only copy-on-write copies (reflinks) are allowed.
	isOverBudget bool
	// written counts the bytes that were really copied, and not shared by a reflink.
	written atomic.Int64
	jobs    *semaphore.Weighted
}

func newCopier(w *Workspace, ig *Ignored, name string) *copier {
	c := &copier{
		w: w, ig: ig, name: name, source: ig.file(name), draft: w.privateFile("staged"), target: w.Path(name),
		moves: []pathMove{w.fromCheckout()}, jobs: semaphore.NewWeighted(extraCopyJobs),
	}
	// If node_modules or .env is a symlink that leads out of the checkout, copy its target. With a copy of the
	// symlink, "npm ci" or "cp .env.example .env" would overwrite the user's own files.
	if ospath.IsLink(c.source) && (holdsPackages(c.source) || isEnvFile(name) && isRegularFile(c.source)) {
		behind := git.RealPath(c.source)
		if _, inside := w.fromCheckout().below(behind); !inside {
			c.source = behind
			c.moves = slices.Insert(c.moves, 0, pathMove{behind, c.target})
		}
	}
	if info, err := os.Lstat(c.source); err == nil {
		c.measure("", info)
	}
	return c
}

func (c *copier) measure(sub string, info fs.FileInfo) {
	if !info.IsDir() {
		c.size += info.Size()
		return
	}
	children, _, _ := c.readFolder(sub) // the copying that follows reports a folder that cannot be read
	for _, child := range children {
		if c.size <= copyBudget {
			c.measure(sub+"/"+child.Name(), child)
		}
	}
}

// readFolder lists the entries to copy from a folder. isWanted is false if the folder is a git worktree, or the
// user has just deleted it.
func (c *copier) readFolder(sub string) (children []fs.FileInfo, isWanted bool, err error) {
	dir, err := openForCopy(c.source+sub, os.O_RDONLY)
	if err != nil {
		return nil, false, ignoreMissing(err)
	}
	defer func() { _ = dir.Close() }()
	if children, err = dir.Readdir(0); err != nil {
		return nil, false, ignoreMissing(err)
	}
	if slices.ContainsFunc(children, func(child fs.FileInfo) bool { return child.Name() == ".git" && !child.IsDir() }) {
		// A .git file marks a worktree, unless it points into the folder being copied, as a submodule's does.
		gitDir := gitDirOf(c.source + sub)
		if _, inside := ospath.Below(c.source, gitDir); !inside || ospath.Exists(filepath.Join(gitDir, "commondir")) {
			return nil, false, nil
		}
	}
	return slices.DeleteFunc(children, func(child fs.FileInfo) bool { return c.ig.skips(c.name + sub + "/" + child.Name()) }), true, nil
}

// copyWhole makes the copy in the git directory, and moves it into the working tree once
// it is complete. Its error is short enough for a list of what was left out.
func (c *copier) copyWhole() error {
	info, err := os.Lstat(c.source)
	if err != nil {
		return c.shorten(ignoreMissing(err))
	}
	if c.w.hasLinkOn(path.Dir(c.name)) {
		return errors.New("a link is in its way")
	}
	if err := deleteTree(c.draft); err != nil {
		return err
	}
	err = c.copyAny("", info)
	if err == nil {
		err = c.moveIntoPlace(info)
	}
	return errors.Join(c.shorten(err), deleteTree(c.draft))
}

// shorten takes absolute file names out of an error.
func (c *copier) shorten(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	if name, ok := ospath.Below(c.ig.checkout.Top, failed.Path); ok {
		return fmt.Errorf("cannot read %s: %w", name, failed.Err)
	}
	return fmt.Errorf("cannot be copied: %w", failed.Err)
}

func (c *copier) moveIntoPlace(info fs.FileInfo) error {
	if !ospath.Exists(c.draft) {
		return nil // the original is a socket or a worktree, or is gone
	}
	// Create the copy's parent folders with the permissions of the original's, which may be private.
	for _, dir := range slices.Backward(upward(path.Dir(c.name))) {
		original, err := os.Stat(c.ig.file(dir))
		if err != nil {
			return err
		}
		if err := os.MkdirAll(c.w.Path(dir), original.Mode().Perm()|0o700); err != nil {
			return err
		}
	}
	if !info.IsDir() {
		return os.Rename(c.draft, c.target)
	}
	// A read-only folder cannot be moved.
	if err := os.Chmod(c.draft, 0o700); err != nil {
		return err
	}
	if err := os.Rename(c.draft, c.target); err != nil {
		return err
	}
	return setModeAndTime(c.target, info)
}

// copyAny copies a folder, a file or a link, and passes over sockets, pipes and devices.
func (c *copier) copyAny(sub string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return c.copyFolder(sub, info)
	case info.Mode().IsRegular():
		return c.copyRegular(sub, info)
	case info.Mode()&fs.ModeSymlink != 0:
		return c.copyLink(sub, info)
	}
	return nil
}

func (c *copier) copyFolder(sub string, info fs.FileInfo) error {
	children, isWanted, err := c.readFolder(sub)
	if !isWanted {
		return err
	}
	if err := os.Mkdir(c.draft+sub, 0o700); err != nil {
		return err
	}
	var subfolders errgroup.Group
	for _, child := range children {
		childSub := sub + "/" + child.Name()
		if child.IsDir() && c.jobs.TryAcquire(1) {
			subfolders.Go(func() error {
				defer c.jobs.Release(1)
				return c.copyFolder(childSub, child)
			})
		} else if err := c.copyAny(childSub, child); err != nil {
			return cmp.Or(subfolders.Wait(), err)
		}
	}
	if err := subfolders.Wait(); err != nil {
		return err
	}
	return setModeAndTime(c.draft+sub, info)
}

// setModeAndTime gives a copy the original's mode and time, but no set-ID bit: its owner may differ.
func setModeAndTime(file string, info fs.FileInfo) error {
	if err := os.Chmod(file, info.Mode()&(fs.ModePerm|fs.ModeSticky)); err != nil {
		return err
	}
	return os.Chtimes(file, time.Time{}, info.ModTime())
}

func (c *copier) copyLink(sub string, info fs.FileInfo) error {
	text, err := os.Readlink(c.source + sub)
	if err != nil {
		return ignoreMissing(err)
	}
	text = relocate(text, filepath.Dir(c.source+sub), filepath.Dir(c.target+sub), c.moves...)
	if err := os.Symlink(text, c.draft+sub); err != nil {
		return err
	}
	setLinkTime(c.draft+sub, info.ModTime())
	return nil
}

func (c *copier) copyRegular(sub string, info fs.FileInfo) error {
	source, draft := c.source+sub, c.draft+sub
	if info.Size() <= largestRewritten && mayHoldAbsolutePaths(c.name+sub) {
		text, err := os.ReadFile(source)
		if err != nil {
			return ignoreMissing(err)
		}
		// A rewritten file gets a new time, so that Python does not use the bytecode of the old text.
		if rewritten := c.rewritePaths(sub, string(text)); rewritten != string(text) {
			return errors.Join(os.WriteFile(draft, []byte(rewritten), 0o600), os.Chmod(draft, info.Mode().Perm()))
		}
	}
	from, err := openForCopy(source, os.O_RDONLY)
	if err != nil {
		return ignoreMissing(err)
	}
	defer func() { _ = from.Close() }()
	to, err := reflinkOrCreate(from, draft)
	if err != nil {
		return err
	}
	if to != nil {
		if err := errors.Join(c.copyBytes(to, from), to.Close()); err != nil {
			return err
		}
	}
	return setModeAndTime(draft, info)
}

// rewritePaths makes the paths in a file's text lead into the workspace.
func (c *copier) rewritePaths(sub, text string) string {
	if strings.Contains(text, "\x00") {
		return text // a path of another length would break a binary
	}
	if path.Base(c.name+sub) == "go.work" {
		text, _ = c.w.rewriteGoWork(text, filepath.Dir(c.ig.file(c.name+sub)), filepath.Dir(c.target+sub))
		return text
	}
	for _, move := range c.moves {
		text = move.inText(text)
	}
	return text
}

func (c *copier) copyBytes(to, from *os.File) error {
	if c.isOverBudget {
		return errOverBudget
	}
	n, err := io.Copy(to, from)
	c.written.Add(n)
	return err
}

func createForCopy(file string) (*os.File, error) {
	return openForCopy(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
}

// openForCopy is os.OpenFile with O_NONBLOCK, which has no effect on files and folders. Without the flag, Go
// spends four system calls on setting and clearing it for each file.
func openForCopy(file string, flag int) (*os.File, error) {
	return os.OpenFile(file, flag|syscall.O_NONBLOCK, 0o600)
}
