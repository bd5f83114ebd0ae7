package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Draft collects new objects. It computes their IDs at once, and writes them only when Store
// is called.
type Draft struct {
	repo    *Repo
	known   map[ID]bool
	pending []named
}

type named struct {
	id ID
	object
}

func (o object) header() []byte { return fmt.Appendf(nil, "%s %d\x00", o.kind, len(o.data)) }

// Draft starts an empty draft.
func (r *Repo) Draft() *Draft { return &Draft{repo: r, known: map[ID]bool{}} }

func (r *Repo) newHash() hash.Hash {
	if r.hashSize == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

func (r *Repo) emptyTree() ID {
	sum := r.newHash()
	sum.Write(object{kind: plumbing.TreeObject}.header())
	return ID(hex.EncodeToString(sum.Sum(nil)))
}

func (d *Draft) add(kind plumbing.ObjectType, data []byte) ID {
	o := object{kind, data}
	sum := d.repo.newHash()
	sum.Write(o.header())
	sum.Write(data)
	id := ID(hex.EncodeToString(sum.Sum(nil)))
	if !d.known[id] {
		d.known[id] = true
		d.pending = append(d.pending, named{id, o})
	}
	return id
}

// Blob adds a file's content.
func (d *Draft) Blob(content []byte) ID { return d.add(plumbing.BlobObject, content) }

// Tree adds a copy of the tree base in which these files are replaced. Their names are full
// paths, and a file with no ID is removed.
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
		if tree != d.repo.emptyTree() {
			put(Entry{dir, tree, filemode.Dir})
		} else {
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

// Commit adds a commit that differs from an unsigned one only in its tree.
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

// Store writes the new objects to the repository. It writes small ones itself where it can,
// and leaves the rest to git.
func (d *Draft) Store() error {
	for _, n := range d.pending {
		if len(n.data) <= maxUncompressed && d.repo.storesPlainly() {
			if err := d.repo.storeLoose(n.id, n.object); err == nil {
				continue
			}
		}
		if _, err := d.repo.pipe(n.data, "hash-object", "-w", "--literally", "-t", n.kind.String(), "--stdin"); err != nil {
			return err
		}
	}
	d.pending = nil
	return nil
}

// IsLFSPointer reports whether a file's content is a Git LFS pointer.
func IsLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://git-lfs"))
}

// Filter returns the attribute, such as "filter=lfs", that makes git convert a file when it is
// added or checked out, or "". Line endings do not count.
func (r *Repo) Filter(path string) (string, error) {
	out, err := r.run("check-attr", "-z", "filter", "working-tree-encoding", "--", path)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 && fields[2] != "unspecified" && fields[2] != "unset" {
			return fields[1] + "=" + fields[2], nil
		}
	}
	return "", err
}
