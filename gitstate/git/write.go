package git

import (
	"bytes"
	"cmp"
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
	unpacker *child
	repo     *Repo
	known    map[ID]bool
	pending  []object
}

// Draft starts an empty draft, which must be closed.
func (r *Repo) Draft() *Draft {
	return &Draft{repo: r, known: map[ID]bool{}, unpacker: r.startUnpacker()}
}

func (r *Repo) startUnpacker() *child { return startChild(r.Command("unpack-objects", "-q")) }

// Close drops what has not been stored.
func (d *Draft) Close() {
	if d.unpacker != nil {
		_ = d.unpacker.finish()
	}
}

func (r *Repo) newHash() hash.Hash {
	if r.hashSize == sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

func (d *Draft) add(kind plumbing.ObjectType, data []byte) ID {
	sum := d.repo.newHash()
	fmt.Fprintf(sum, "%s %d\x00", kind, len(data))
	sum.Write(data)
	id := ID(hex.EncodeToString(sum.Sum(nil)))
	if !d.known[id] {
		d.known[id], d.pending = true, append(d.pending, object{kind, data})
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

// Store writes the objects not yet stored, with one git process.
func (d *Draft) Store() error {
	if len(d.pending) == 0 {
		return nil
	}
	pack := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(d.pending)))
	for _, o := range d.pending {
		pack = appendPacked(pack, o)
	}
	d.pending = nil
	sum := d.repo.newHash()
	sum.Write(pack)
	unpacker := d.unpacker
	if d.unpacker = nil; unpacker == nil {
		unpacker = d.repo.startUnpacker()
	}
	return cmp.Or(unpacker.send(sum.Sum(pack)), unpacker.finish())
}

// appendPacked adds an entry to a pack; see gitformat-pack(5). Its zlib stream
// is not compressed, since git unpacks it at once and a compressor is slow to
// set up.
func appendPacked(pack []byte, o object) []byte {
	size := uint64(len(o.data))
	if first := byte(o.kind)<<4 | byte(size&0x0f); size>>4 == 0 {
		pack = append(pack, first)
	} else {
		pack = binary.AppendUvarint(append(pack, first|0x80), size>>4)
	}
	pack = append(pack, 0x78, 0x01)
	for block := range slices.Chunk(o.data, 0xffff) {
		pack = binary.LittleEndian.AppendUint16(append(pack, 0), uint16(len(block)))
		pack = append(binary.LittleEndian.AppendUint16(pack, ^uint16(len(block))), block...)
	}
	pack = append(pack, 1, 0, 0, 0xff, 0xff) // an empty final block
	return binary.BigEndian.AppendUint32(pack, adler32.Checksum(o.data))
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
