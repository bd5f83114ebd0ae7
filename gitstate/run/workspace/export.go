package workspace

import (
	"crypto/rand"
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

// unpackLimit is the number of objects from which Export writes a pack instead of loose files, as "git fetch" does.
const unpackLimit = 100

// Export copies the objects of tip and its history, and new LFS files, into the user's clone. It changes no ref
// there. known is a commit that the user has, whose history need not be searched.
func (w *Workspace) Export(tip, known git.ID) error {
	if err := w.clone().copyNewLFSFiles(w.exportLFSFile); err != nil {
		return fmt.Errorf("cannot copy LFS files from %s: %w", w.Git.Top, err)
	}
	if err := w.exportObjects(tip, known); err != nil {
		return fmt.Errorf("cannot copy commit %s from %s: %w", tip.Short(), w.Git.Top, err)
	}
	return nil
}

func (w *Workspace) exportObjects(tip, known git.ID) error {
	pack, err := os.CreateTemp(w.GitDir(), "export-")
	if err != nil {
		return err
	}
	defer func() {
		_ = pack.Close()
		_ = os.Remove(pack.Name())
	}()
	// --local leaves out the objects that the user has. The known commit only shortens the search.
	revisions := strings.NewReader(fmt.Sprintf("%s\n^%s\n", tip, known))
	// With the user's list of shallow commits, git refuses history that an agent has fetched only in part.
	shallow := []string{"GIT_SHALLOW_FILE=" + filepath.Join(w.origin.user.commonDir, "shallow")}
	if _, err := w.clone().Call(git.Call{Env: shallow, Stdin: revisions, Stdout: pack}, "pack-objects", "--quiet", "--revs", "--local", "--stdout", "--missing=allow-promisor"); err != nil {
		return err
	}
	var header struct{ Signature, Version, Objects uint32 }
	if err := binary.Read(io.NewSectionReader(pack, 0, int64(binary.Size(header))), binary.BigEndian, &header); err != nil {
		return err
	}
	store := []string{"unpack-objects", "-q"}
	if header.Objects >= unpackLimit {
		store = []string{"index-pack", "--stdin"}
	}
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = w.Checkout.Call(git.Call{Stdin: pack}, store...)
	return err
}

// copyNewLFSFiles calls copyOne for each file in a clone's LFS store that the user's store lacks.
// Name is the file's path below the store's folder "objects", and ends in its SHA-256.
func (c clone) copyNewLFSFiles(copyOne func(file, name string) error) error {
	store := filepath.Join(c.dir, "lfs", "objects")
	return walk(store, func(name string, entry fs.DirEntry) error {
		isObject := entry.Type().IsRegular() && len(entry.Name()) == 2*sha256.Size
		if !isObject || ospath.Exists(filepath.Join(c.user.lfsStore(), "objects", name)) {
			return nil
		}
		return copyOne(filepath.Join(store, name), name)
	})
}

// exportLFSFile adds a file to the user's LFS store in one step. It refuses a file whose
// hash differs from its name, since git-lfs would trust the name.
func (w *Workspace) exportLFSFile(file, name string) error {
	store := w.origin.user.lfsStore()
	draft := filepath.Join(store, "tmp", "gsd-state-"+rand.Text())
	defer func() { _ = os.Remove(draft) }() // the draft is still there only after an error
	if err := copyFile(file, draft); err != nil {
		return err
	}
	sum, err := sha256Of(draft)
	if err != nil {
		return err
	}
	if sum != filepath.Base(name) {
		return fmt.Errorf("the object %s is damaged; run `git lfs fsck` there", filepath.Base(name))
	}
	to := filepath.Join(store, "objects", name)
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(draft, to)
}

func sha256Of(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
