package git

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// ErrTooLarge is wrapped by the error for an object over the caller's limit.
var ErrTooLarge = textfile.ErrTooLarge

// maxStructure is the size of the largest commit, tag or tree that is read.
const maxStructure = 256 << 20

type object struct {
	kind plumbing.ObjectType
	data []byte
}

func (o object) header() []byte { return fmt.Appendf(nil, "%s %d\x00", o.kind, len(o.data)) }

// An objectStore reads loose and packed objects itself. It asks git for any that it cannot
// find, such as the missing blobs of a partial clone.
type objectStore struct {
	// dirs are .git/objects and the alternate object directories that objects/info/alternates lists.
	dirs        []string
	packs       []*pack
	packsListed bool
	// batch is a running "git cat-file --batch", or nil until one is needed.
	batch *child
}

// Blob returns a file's content, refusing one of more than limit bytes.
func (r *Repo) Blob(id ID, limit int64) ([]byte, error) {
	return r.read(id, plumbing.BlobObject, limit)
}

func (r *Repo) read(id ID, kind plumbing.ObjectType, limit int64) ([]byte, error) {
	found, err := r.object(id, limit)
	if err != nil {
		return nil, err
	}
	if found.kind != kind {
		return nil, fmt.Errorf("object %s is a %s, not a %s", id.Short(), found.kind, kind)
	}
	return found.data, nil
}

// object reads an object of any kind from the files of the repository, or failing that through git.
func (r *Repo) object(id ID, limit int64) (object, error) {
	if !r.isID(string(id)) {
		return object{}, fmt.Errorf("%q is not an object name", id)
	}
	s := &r.objects
	if s.dirs == nil {
		s.dirs = []string{cmp.Or(os.Getenv("GIT_OBJECT_DIRECTORY"), filepath.Join(r.CommonDir, "objects"))}
		for line := range strings.Lines(readLine(filepath.Join(s.dirs[0], "info", "alternates"))) {
			s.dirs = append(s.dirs, absolute(s.dirs[0], strings.TrimSpace(line)))
		}
	}
	// A hook mostly reads objects that were just written, so loose ones are tried first. Once
	// the packs are open, trying them first is faster.
	readers := []func(ID, int64) (object, error){s.loose, s.packed}
	if s.packsListed {
		slices.Reverse(readers)
	}
	for _, read := range readers {
		if found, err := read(id, limit); err == nil || errors.Is(err, ErrTooLarge) {
			return found, err
		}
	}
	if s.batch == nil {
		s.batch = r.Client().start(Call{}, "--no-replace-objects", "cat-file", "--batch")
	}
	found, err := askFor(s.batch, id, limit)
	if err != nil {
		_ = s.batch.finish() // git's output may be partly read, so the process cannot be reused
		s.batch = nil
	}
	return found, err
}

func (s *objectStore) loose(id ID, limit int64) (object, error) {
	for _, dir := range s.dirs {
		if file, err := os.Open(filepath.Join(dir, string(id[:2]), string(id[2:]))); err == nil {
			return readLoose(file, limit)
		}
	}
	return object{}, plumbing.ErrObjectNotFound
}

// readLoose reads the file of a loose object, and closes it.
func readLoose(file *os.File, limit int64) (object, error) {
	defer func() { _ = file.Close() }()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return object{}, err
	}
	defer func() { _ = reader.Close() }()
	kind, size, err := reader.Header()
	if err != nil {
		return object{}, err
	}
	return readSized(reader, kind, size, limit)
}

func readSized(reader io.Reader, kind plumbing.ObjectType, size, limit int64) (object, error) {
	if err := checkSize(size, limit); err != nil {
		return object{}, err
	}
	data := make([]byte, size)
	_, err := io.ReadFull(reader, data)
	return object{kind, data}, err
}

func checkSize(size, limit int64) error {
	if size < 0 || size > limit {
		return fmt.Errorf("%w: %d bytes, over the limit of %d MB", ErrTooLarge, size, limit>>20)
	}
	return nil
}

func (s *objectStore) packed(id ID, limit int64) (object, error) {
	if !s.packsListed {
		s.packsListed = true
		for _, dir := range s.dirs {
			s.packs = append(s.packs, listPacks(filepath.Join(dir, "pack"))...)
		}
	}
	name, _ := hex.DecodeString(string(id))
	for _, p := range s.packs {
		if offset, ok := p.find(name); ok {
			return p.read(offset, limit, 0)
		}
	}
	return object{}, plumbing.ErrObjectNotFound
}

func (s *objectStore) close() {
	for _, p := range s.packs {
		p.close()
	}
	if s.batch != nil {
		_ = s.batch.finish()
	}
	*s = objectStore{}
}

// askFor has a running "git cat-file --batch" read an object.
func askFor(batch *child, id ID, limit int64) (object, error) {
	if err := batch.send(string(id) + "\n"); err != nil {
		return object{}, err
	}
	header, _ := batch.out.ReadString('\n')
	words := strings.Fields(header)
	if len(words) != 3 {
		return object{}, fmt.Errorf("git cannot read object %s; check the repository with `git fsck`", id)
	}
	kind, kindErr := plumbing.ParseObjectType(words[1])
	size, sizeErr := strconv.ParseInt(words[2], 10, 64)
	if err := errors.Join(kindErr, sizeErr); err != nil {
		return object{}, err
	}
	found, err := readSized(batch.out, kind, size, limit)
	if err != nil {
		return object{}, err
	}
	_, err = batch.out.Discard(1) // the line break after the object
	return found, err
}
