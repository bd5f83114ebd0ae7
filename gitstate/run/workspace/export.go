package workspace

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// unpackLimit is the number of objects from which on git keeps a pack whole.
const unpackLimit = 100

// Export copies the objects of tip and its history, and new LFS files, into the
// user's clone. It changes no ref there. Known is a commit on one of the user's refs.
func (w *Workspace) Export(tip, known git.ID) error {
	if err := w.exportLFS(); err != nil {
		return fmt.Errorf("cannot copy LFS files from %s: %w", w.Git.Top, err)
	}
	if err := w.exportObjects(tip, known); err != nil {
		return fmt.Errorf("cannot copy commit %s from %s: %w", tip.Short(), w.Git.Top, err)
	}
	return nil
}

func (w *Workspace) exportObjects(tip, known git.ID) error {
	c := w.clone()
	pack, err := os.CreateTemp(c.dir, "export-")
	if err != nil {
		return err
	}
	defer func() {
		_ = pack.Close()
		_ = os.Remove(pack.Name())
	}()
	// --local leaves out what the user has. The known commit only shortens the search.
	revisions := strings.NewReader(fmt.Sprintf("%s\n^%s\n", tip, known))
	// History may end only where the user's does, or their clone would lack parents.
	edge := []string{"GIT_SHALLOW_FILE=" + filepath.Join(w.origin.lender.commonDir, "shallow")}
	if _, err := c.Call(git.Call{Env: edge, Stdin: revisions, Stdout: pack}, "pack-objects", "--quiet", "--revs", "--local", "--stdout", "--missing=allow-promisor"); err != nil {
		return err
	}
	var header struct{ Signature, Version, Objects uint32 }
	if err := binary.Read(io.NewSectionReader(pack, 0, 12), binary.BigEndian, &header); err != nil {
		return err
	}
	if header.Objects == 0 {
		return nil
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	store := []string{"unpack-objects", "-q"}
	if header.Objects >= unpackLimit {
		store = []string{"index-pack", "--stdin"}
	}
	_, err = w.Checkout.Call(git.Call{Stdin: pack}, store...)
	return err
}

func (w *Workspace) exportLFS() error {
	users := w.origin.lender.lfsStore()
	return w.eachNewLFSFile(func(file, name string) error {
		if err := os.MkdirAll(filepath.Join(users, "tmp"), 0o777); err != nil {
			return err
		}
		scratch, err := os.MkdirTemp(filepath.Join(users, "tmp"), "gsd-state-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		draft := filepath.Join(scratch, "object")
		if err := duplicate(file, draft); err != nil {
			return err
		}
		if err := checkLFSFile(draft, filepath.Base(name)); err != nil {
			return err
		}
		to := filepath.Join(users, "objects", name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		return os.Rename(draft, to)
	})
}

// eachNewLFSFile visits the files of the workspace's LFS store that the user's lacks.
func (w *Workspace) eachNewLFSFile(visit func(file, name string) error) error {
	own, users := filepath.Join(w.GitDir(), "lfs", "objects"), filepath.Join(w.origin.lender.lfsStore(), "objects")
	return eachFile(own, func(name string, entry fs.DirEntry) error {
		isObject := entry.Type().IsRegular() && len(entry.Name()) == 2*sha256.Size
		if !isObject || ospath.Exists(filepath.Join(users, name)) {
			return nil
		}
		return visit(filepath.Join(own, name), name)
	})
}

// checkLFSFile refuses a file that is not what its name says. git-lfs would trust it.
func checkLFSFile(path, oid string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != oid {
		return fmt.Errorf("the object %s is damaged; run `git lfs fsck` there", oid)
	}
	return nil
}
