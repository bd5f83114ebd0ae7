package git

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/adler32"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A Draft is new objects, named in this process and then stored all at once.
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

func (d *Draft) add(kind plumbing.ObjectType, data []byte) ID {
	o, sum := object{kind, data}, d.repo.newHash()
	sum.Write(o.header())
	sum.Write(data)
	id := ID(hex.EncodeToString(sum.Sum(nil)))
	if !d.known[id] {
		d.known[id], d.pending = true, append(d.pending, named{id, o})
	}
	return id
}

// Blob adds a file's content.
func (d *Draft) Blob(content []byte) ID { return d.add(plumbing.BlobObject, content) }

// Tree adds a tree that is base with these files, whose names are whole paths.
func (d *Draft) Tree(base ID, files []Entry) (ID, error) {
	entries, err := d.repo.Entries(base)
	if err != nil {
		return "", err
	}
	entries = slices.Clone(entries)
	below := map[string][]Entry{}
	put := func(entry Entry) {
		if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == entry.Name }); i >= 0 {
			entries[i] = entry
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
		old, _ := d.repo.Lookup(base, dir)
		tree, err := d.Tree(old.ID, files)
		if err != nil {
			return "", err
		}
		put(Entry{dir, tree, filemode.Dir})
	}
	var data []byte
	for _, entry := range entries {
		data = append(strconv.AppendUint(data, uint64(entry.mode), 8), ' ')
		data, _ = hex.AppendDecode(append(append(data, entry.Name...), 0), []byte(entry.ID))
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
	return d.add(plumbing.CommitObject, append(data, "\n"+c.Message...))
}

// Store writes the objects not yet stored. It writes the plain cases itself,
// which saves a tenth of a fold, and hands the rest to one git process.
func (d *Draft) Store() error {
	rest := d.pending
	if d.pending = nil; d.repo.storesPlainly() {
		rest = slices.DeleteFunc(rest, func(n named) bool { return len(n.data) <= maxUncompressed && d.repo.storeLoose(n.id, n.object) == nil })
	}
	if len(rest) == 0 {
		return nil
	}
	pack := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(rest)))
	for _, n := range rest {
		pack = appendPacked(pack, n.object)
	}
	sum := d.repo.newHash()
	sum.Write(pack)
	_, err := d.repo.pipe(sum.Sum(pack), "unpack-objects", "-q")
	return err
}

// appendPacked adds an entry to a pack; see gitformat-pack(5).
func appendPacked(pack []byte, o object) []byte {
	size := uint64(len(o.data))
	if first := byte(o.kind)<<4 | byte(size&0x0f); size>>4 == 0 {
		pack = append(pack, first)
	} else {
		pack = binary.AppendUvarint(append(pack, first|0x80), size>>4)
	}
	return appendZlib(pack, o.data)
}

// appendZlib adds a zlib stream that is not compressed: a compressor takes
// longer to set up than all the rest of the write.
func appendZlib(out, data []byte) []byte {
	out = append(out, 0x78, 0x01)
	for block := range slices.Chunk(data, 0xffff) {
		out = binary.LittleEndian.AppendUint16(append(out, 0), uint16(len(block)))
		out = append(binary.LittleEndian.AppendUint16(out, ^uint16(len(block))), block...)
	}
	out = append(out, 1, 0, 0, 0xff, 0xff) // an empty final block
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(data))
}

// IsLFSPointer reports whether a file's content stands in for the real one.
func IsLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://git-lfs"))
}

// Filter names the attribute that makes git convert a file as it is added or
// checked out, line endings aside, or returns "".
func (r *Repo) Filter(path string) (string, error) {
	out, err := r.Run("check-attr", "-z", "filter", "working-tree-encoding", "--", path)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 && fields[2] != "unspecified" && fields[2] != "unset" {
			return fields[1] + "=" + fields[2], nil
		}
	}
	return "", err
}
