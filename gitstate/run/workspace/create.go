package workspace

import (
	"cmp"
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
	// Branch is checked out at Commit. If it is "", HEAD is detached.
	Branch string
	// Commit is an object of the user's clone, which need be on no ref.
	Commit git.ID
	// Others are more local branches.
	Others map[string]git.ID
}

// Create makes a workspace. Its folder must not exist, or be empty, or be as Clear left it.
func (o *Origin) Create(spec Spec) (*Workspace, error) {
	w := o.workspaceAt(spec.Dir)
	caches, err := w.claim()
	if err != nil {
		return nil, err
	}
	if err := w.fill(spec, caches); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot make the workspace %s: %w", w.Git.Top, err), w.Remove())
	}
	return w, nil
}

func (w *Workspace) fill(spec Spec, caches []string) error {
	if err := w.dropTrackedCaches(caches, spec.Commit); err != nil {
		return err
	}
	if err := w.makeFolder(); err != nil {
		return err
	}
	if err := writeText(filepath.Join(w.GitDir(), git.WorkspaceMarker), w.Checkout.Top+"\n", 0o666); err != nil {
		return err
	}
	if err := w.origin.lender.lend(w.clone(), spec); err != nil {
		return err
	}
	return w.setState(inUse)
}

// makeFolder makes one that nobody can read who cannot read the checkout.
func (w *Workspace) makeFolder() error {
	checkout, err := os.Stat(w.Checkout.Top)
	if err != nil {
		return err
	}
	// The new folder may belong to another group, so the checkout's group counts for nothing.
	mode := fs.FileMode(0o700)
	if checkout.Mode()&0o055 == 0o055 {
		mode = 0o755
	}
	w.origin.sharedFolder.Lock()
	defer w.origin.sharedFolder.Unlock()
	if err := os.MkdirAll(filepath.Dir(w.Git.Top), 0o700); err != nil {
		return err
	}
	if err := os.MkdirAll(w.Git.Top, mode); err != nil {
		return err
	}
	return os.Chmod(w.Git.Top, mode)
}

// lend makes c a clone of l, with the commit checked out.
func (l *lender) lend(c clone, spec Spec) error {
	if err := l.writeGitDir(c, spec); err != nil {
		return err
	}
	if c.isSubmodule() {
		c.fetchIfMissing(spec.Commit)
	}
	if _, err := c.Run("read-tree", "--reset", "-u", "--no-recurse-submodules", string(spec.Commit)); err != nil {
		return err
	}
	if err := l.copyHooks(c); err != nil {
		return fmt.Errorf("cannot copy the hooks: %w", err)
	}
	return l.updateSubmodules(c, spec.Commit)
}

// writeGitDir lays out a repository as gitrepository-layout(5) describes. It takes
// the place of a clone, a fetch and a process for each setting. Its refs are files,
// however the user's are stored.
func (l *lender) writeGitDir(c clone, spec Spec) error {
	refs, symbolic, err := l.repository().listRefs(tagRefs, remoteRefs)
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
	alternates, err := l.alternatesFor(c)
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    head + "\n",
		"config":                  l.configFor(c),
		"packed-refs":             refs.String(),
		"objects/info/alternates": alternates,
		givenFile:                 refs.String() + string(spec.Commit) + " HEAD\n",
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
		mode := fs.FileMode(0o666)
		if name == "config" { // it may hold a token
			mode = 0o600
		}
		if err := writeText(filepath.Join(c.dir, name), text, mode); err != nil {
			return err
		}
	}
	return l.copyGitFiles(c)
}

// copyGitFiles copies the files of the git directory that say how to check out and commit.
func (l *lender) copyGitFiles(c clone) error {
	const gitCryptKeys, transcryptScripts = "git-crypt", "crypt"
	for _, name := range []string{"shallow", "info/exclude", "info/attributes", "info/sparse-checkout", gitCryptKeys, transcryptScripts} {
		from := filepath.Join(l.dir, name)
		if !ospath.Exists(from) {
			from = filepath.Join(l.commonDir, name)
		}
		if err := duplicateAll(git.RealPath(from), filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// lfsStore returns the folder in which git-lfs keeps the user's files.
func (l *lender) lfsStore() string {
	return startingAt(l.commonDir, cmp.Or(l.config.get("lfs.storage"), "lfs"))
}

// alternatesFor returns the list of the folders whose objects c borrows. git-lfs
// borrows from the folder "lfs" beside each, and never deletes there.
func (l *lender) alternatesFor(c clone) (string, error) {
	list := filepath.ToSlash(filepath.Join(l.commonDir, "objects")) + "\n"
	if l.lfsStore() == filepath.Join(l.commonDir, "lfs") {
		return list, nil
	}
	empty := filepath.Join(c.dir, "borrowed", "objects")
	if err := os.MkdirAll(empty, 0o777); err != nil {
		return "", err
	}
	// Where no link can be made, git-lfs asks its server.
	_ = os.Symlink(l.lfsStore(), filepath.Join(c.dir, "borrowed", "lfs"))
	return list + filepath.ToSlash(empty) + "\n", nil
}
