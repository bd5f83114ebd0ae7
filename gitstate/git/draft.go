package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/adler32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Draft collects new git objects in memory. Their IDs are known at once, but only Store writes them to disk.
type Draft struct {
	repo    *Repo
	objects map[ID]object
	// unstored lists the objects still to write, oldest first, so that a blob is written before its tree.
	unstored []ID
}

// Draft starts an empty draft.
func (r *Repo) Draft() *Draft { return &Draft{repo: r, objects: map[ID]object{}} }

func (r *Repo) idOf(o object) ID {
	sum := sha1.New()
	if r.hashSize == sha256.Size {
		sum = sha256.New()
	}
	sum.Write(o.header())
	sum.Write(o.data)
	return ID(hex.EncodeToString(sum.Sum(nil)))
}

func (d *Draft) add(kind plumbing.ObjectType, data []byte) ID {
	o := object{kind, data}
	id := d.repo.idOf(o)
	if _, known := d.objects[id]; !known {
		d.objects[id] = o
		d.unstored = append(d.unstored, id)
	}
	return id
}

// Blob adds a blob with this content to the draft.
func (d *Draft) Blob(content []byte) ID { return d.add(plumbing.BlobObject, content) }

// Tree adds to the draft a copy of the tree base, with files added or replaced. Each file's Name is its full path,
// and a file with no ID is removed.
func (d *Draft) Tree(base ID, files []Entry) (ID, error) {
	entries, err := d.repo.Entries(base)
	if err != nil {
		return "", err
	}
	entries = slices.Clone(entries)
	below := map[string][]Entry{}
	put := func(entry Entry) {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == entry.Name })
		if entry.ID == "" {
			return
		}
		i, _ := slices.BinarySearchFunc(entries, entry, inTreeOrder)
		entries = slices.Insert(entries, i, entry)
	}
	for _, file := range files {
		if dir, rest, nested := strings.Cut(file.Name, "/"); nested {
			below[dir] = append(below[dir], Entry{rest, file.ID, file.mode})
		} else {
			put(file)
		}
	}
	for dir, files := range below {
		old, err := d.repo.Lookup(base, dir)
		if err != nil {
			return "", err
		}
		if !old.IsDir() {
			old = Entry{}
		}
		tree, err := d.Tree(old.ID, files)
		if err != nil {
			return "", err
		}
		if len(d.objects[tree].data) > 0 {
			put(Entry{dir, tree, filemode.Dir})
		} else { // git keeps no empty directory
			entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Name == dir && e.IsDir() })
		}
	}
	var data []byte
	for _, entry := range entries {
		data = strconv.AppendUint(data, uint64(entry.mode), 8)
		data = append(data, ' ')
		data = append(data, entry.Name...)
		data = append(data, 0)
		data, _ = hex.AppendDecode(data, []byte(entry.ID))
	}
	return d.add(plumbing.TreeObject, data), nil
}

// Commit adds to the draft a copy of the commit c with another tree. The commit must be unsigned.
func (d *Draft) Commit(c *Commit, tree ID) ID {
	var data []byte
	for _, h := range c.headers {
		if h.name == "tree" {
			h.value = string(tree)
		}
		data = append(data, h.name+" "+h.value+"\n"...)
	}
	return d.add(plumbing.CommitObject, append(data, "\n"+c.stored...))
}

// Scratch adds a throwaway commit, for git commands such as merge-tree that take commits and
// not trees. It must not be put on a branch.
func (d *Draft) Scratch(tree ID, message string, parents ...ID) ID {
	commit := &Commit{stored: message, headers: []header{{name: "tree"}}}
	for _, parent := range parents {
		commit.headers = append(commit.headers, header{"parent", string(parent)})
	}
	who := fmt.Sprintf("gsd-state <> %d +0000", time.Now().Unix())
	commit.headers = append(commit.headers, header{"author", who}, header{"committer", who})
	return d.Commit(commit, tree)
}

// Store writes the new objects to the repository. It writes small ones itself where it can,
// and leaves the rest to git.
func (d *Draft) Store() error {
	for _, id := range d.unstored {
		o := d.objects[id]
		if len(o.data) <= maxUncompressed && d.repo.storesPlainly() {
			if err := d.repo.storeLoose(id, o); err == nil {
				continue
			}
		}
		_, err := d.repo.Client().Call(Call{Stdin: bytes.NewReader(o.data)}, "hash-object", "-w", "--literally", "-t", o.kind.String(), "--stdin")
		if err != nil {
			return err
		}
	}
	d.unstored = nil
	return nil
}

// maxUncompressed is the size of the largest object that is written without compression.
// Skipping compression saves a sixth of the time of a commit that changes STATE.md, and git
// compresses the object when it next packs. With its header, the object must fit in one zlib
// block of 64 kB.
const maxUncompressed = 63 << 10

// uncompressed wraps data in zlib's format without compressing it; see RFC 1950 and 1951. A zlib.Writer would
// first set up a megabyte of tables.
func uncompressed(data []byte) []byte {
	stream := binary.LittleEndian.AppendUint16([]byte{0x78, 0x01, 0x01}, uint16(len(data)))
	stream = binary.LittleEndian.AppendUint16(stream, ^uint16(len(data)))
	return binary.BigEndian.AppendUint32(append(stream, data...), adler32.Checksum(data))
}

// storesPlainly reports whether we may write object files without git. We may not if the user has configured
// shared permissions, fsync or another object directory.
func (r *Repo) storesPlainly() bool {
	return os.Getenv("GIT_OBJECT_DIRECTORY")+r.Config("core.sharedRepository")+r.Config("core.fsync")+r.Config("core.fsyncObjectFiles") == ""
}

// storeLoose writes a loose object; see gitformat-loose(5). It needs no lock, since an object is named by its
// content. After a crash, git gc removes the temporary file.
func (r *Repo) storeLoose(id ID, o object) error {
	dir := filepath.Join(r.CommonDir, "objects", string(id[:2]))
	final := filepath.Join(dir, string(id[2:]))
	// If the object exists, its time is refreshed, as git does, so that gc does not prune it.
	if now := time.Now(); os.Chtimes(final, now, now) == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(dir, fmt.Sprintf("tmp_obj_%d_%s", os.Getpid(), id[2:8]))
	defer func() { _ = os.Remove(draft) }()
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	content := append(o.header(), o.data...)
	_, err = file.Write(uncompressed(content))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Link(draft, final) // unlike a rename, a link never overwrites an existing object
}
