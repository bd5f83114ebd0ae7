package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Spec says what workspace to make.
type Spec struct {
	Dir string
	// Branch is checked out at Commit. If Branch is "", HEAD is detached.
	Branch string
	// Commit is in the user's clone, but need not be on any ref.
	Commit git.ID
	// Others are more local branches to make.
	Others map[string]git.ID
}

// Create makes a workspace. Its folder must be missing, empty, or as Clear left it.
func (o *Origin) Create(spec Spec) (*Workspace, error) {
	w := o.workspaceAt(spec.Dir)
	if err := w.claimFolder(spec.Commit); err != nil {
		return nil, err
	}
	if err := w.fill(spec); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the workspace %s: %w", w.Git.Top, err), w.Remove())
	}
	return w, nil
}

// claimFolder registers the folder as a workspace and empties it. Build caches stay, unless the commit has files there.
func (w *Workspace) claimFolder(commit git.ID) error {
	top := w.Git.Top
	if _, inside := ospath.Below(w.Checkout.Top, top); inside {
		return fmt.Errorf("cannot make a workspace at %s, inside the checkout", top)
	}
	if !ospath.Exists(top) || ospath.IsDir(top) && isEmptyFolder(top) {
		return w.setState(disposable)
	}
	if !w.isOurs() || !w.isDisposable() {
		return fmt.Errorf("cannot make a workspace at %s, which is in use; move it away, or name another folder with `git config %s FOLDER`", top, folderKey)
	}
	caches, err := w.cachesBeside(commit)
	if err != nil {
		return err
	}
	return w.emptyFolder(caches) // a run that was killed may have left half a workspace too
}

func (w *Workspace) fill(spec Spec) error {
	if err := w.makeFolder(); err != nil {
		return err
	}
	if err := writeText(filepath.Join(w.GitDir(), git.WorkspaceMarker), w.Checkout.Top+"\n", 0o666); err != nil {
		return err
	}
	if err := w.clone().create(spec); err != nil {
		return err
	}
	return w.setState(inUse)
}

// makeFolder makes the workspace's folder, which is private unless everyone can read the checkout.
func (w *Workspace) makeFolder() error {
	checkout, err := os.Stat(w.Checkout.Top)
	if err != nil {
		return err
	}
	// Access for the checkout's group is not passed on, since the new folder may belong to another group.
	mode := fs.FileMode(0o700)
	if checkout.Mode()&0o055 == 0o055 {
		mode = 0o755
	}
	w.origin.folderLock.Lock()
	defer w.origin.folderLock.Unlock()
	if err := os.MkdirAll(w.Git.Top, 0o700); err != nil {
		return err
	}
	return os.Chmod(w.Git.Top, mode)
}

// create makes the repository, and checks out its commit and submodules.
func (c clone) create(spec Spec) error {
	if err := c.writeGitDir(spec); err != nil {
		return err
	}
	if err := c.copyGitFiles(); err != nil {
		return err
	}
	if c.isSubmodule() {
		c.fetchIfMissing(spec.Commit)
	}
	if _, err := c.Run("read-tree", "--reset", "-u", "--no-recurse-submodules", string(spec.Commit)); err != nil {
		return err
	}
	if err := c.copyHooks(); err != nil {
		return fmt.Errorf("cannot copy the hooks: %w", err)
	}
	return c.updateSubmodules(spec.Commit)
}

// writeGitDir writes the files that gitrepository-layout(5) describes. Having git do
// that would take a clone, a fetch and one process for each setting. The refs are
// stored as files, even if the user's are in a reftable.
func (c clone) writeGitDir(spec Spec) error {
	refs, symbolic, err := c.user.listRefs(tagRefs, remoteRefs)
	if err != nil {
		return err
	}
	for name, id := range spec.Others {
		refs[branchRefs+name] = id
	}
	head := string(spec.Commit)
	if spec.Branch != "" {
		head = "ref: " + branchRefs + spec.Branch
		refs[branchRefs+spec.Branch] = spec.Commit
	}
	alternates, err := c.alternates()
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    head + "\n",
		"packed-refs":             refs.String(),
		"objects/info/alternates": alternates,
		givenRefsFile:             refs.String() + string(spec.Commit) + " HEAD\n",
	}
	for name, target := range symbolic {
		files[name] = "ref: " + target + "\n"
	}
	for _, name := range []string{"refs/heads", "info"} {
		if err := os.MkdirAll(filepath.Join(c.dir, name), 0o777); err != nil {
			return err
		}
	}
	for name, text := range files {
		if err := writeText(filepath.Join(c.dir, name), text, 0o666); err != nil {
			return err
		}
	}
	return writeText(filepath.Join(c.dir, "config"), c.configText(), 0o600) // a URL or a header may hold a token
}

// copyGitFiles copies the files of the user's git directory that affect checking out and committing.
func (c clone) copyGitFiles() error {
	const gitCryptKeys, transcryptScripts = "git-crypt", "crypt"
	for _, name := range []string{"shallow", "info/exclude", "info/attributes", "info/sparse-checkout", gitCryptKeys, transcryptScripts} {
		from := filepath.Join(c.user.dir, name)
		if !ospath.Exists(from) {
			from = filepath.Join(c.user.commonDir, name)
		}
		if err := copyAll(git.RealPath(from), filepath.Join(c.dir, name), nil); err != nil {
			return err
		}
	}
	return nil
}

// alternates returns the text of objects/info/alternates, which lets the clone read the user's objects. git-lfs
// also reads, but never changes, the folder "lfs" next to each folder on that list. So if the user's LFS store is
// elsewhere, the list gets an empty folder too, next to a symlink "lfs" to that store.
func (c clone) alternates() (string, error) {
	list := filepath.ToSlash(filepath.Join(c.user.commonDir, "objects")) + "\n"
	if c.user.lfsStore() == filepath.Join(c.user.commonDir, "lfs") {
		return list, nil
	}
	empty := filepath.Join(c.dir, "borrowed", "objects")
	if err := os.MkdirAll(empty, 0o777); err != nil {
		return "", err
	}
	// If the symlink cannot be made, git-lfs downloads the files from its server instead.
	_ = os.Symlink(c.user.lfsStore(), filepath.Join(c.dir, "borrowed", "lfs"))
	return list + filepath.ToSlash(empty) + "\n", nil
}
