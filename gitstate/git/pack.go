package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	packIndexNames = len(packIndexMagic) + 256*4 // the offset of the sorted object IDs in an .idx file

	maxDeltaDepth = 4095    // the longest chain of deltas that git makes
	maxBaseBytes  = 4 << 20 // the most bytes that a pack's cache of objects holds
	bytesPerRead  = 2 << 10 // one small read takes about as long as copying this many bytes
)

var errUnreadablePack = errors.New("the packed object cannot be read without git")

// A pack is a pack file and its index. go-git would load the whole index, in
// time and memory that grow with the repository, so it is searched on disk.
type pack struct {
	path     string // the path of the .pack and .idx files, without the extension
	index    *os.File
	fanout   []byte // 256 counts: entry N is how many object IDs start with a byte <= N
	hashSize int

	indexSize, reads int
	loaded           []byte // the whole .idx file, or nil until many small reads make loading it pay

	file    *os.File
	scanner *packfile.Scanner
	// bases caches recently read objects by offset, since versions of a file are often deltas against the same
	// object.
	bases     map[int64]object
	baseBytes int
}

func listPacks(dir string) []*pack {
	entries, _ := os.ReadDir(dir) // on an error, the objects are read through git instead
	var packs []*pack
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), ".idx"); ok {
			packs = append(packs, &pack{path: filepath.Join(dir, stem)})
		}
	}
	return packs
}

// find returns where an object starts in the pack.
func (p *pack) find(name []byte) (offset int64, ok bool) {
	if p.hashSize == 0 {
		p.hashSize = len(name)
		p.index, _ = os.Open(p.path + ".idx") // if it cannot be opened, no object is found in this pack
		if info, err := p.index.Stat(); err == nil {
			p.indexSize = int(info.Size())
		}
		p.fanout, _ = bytes.CutPrefix(p.at(0, packIndexNames), []byte(packIndexMagic))
	}
	if len(p.fanout) != 256*4 {
		return 0, false
	}
	upTo := func(firstByte int) int {
		if firstByte < 0 {
			return 0
		}
		return int(binary.BigEndian.Uint32(p.fanout[4*firstByte:]))
	}
	first, count := upTo(int(name[0])-1), upTo(255)
	i, ok := sort.Find(upTo(int(name[0]))-first, func(i int) int {
		return bytes.Compare(name, p.at(packIndexNames+(first+i)*p.hashSize, p.hashSize))
	})
	if !ok {
		return 0, false
	}
	offsets := packIndexNames + count*(p.hashSize+4) // the table of offsets follows the object IDs and their CRCs
	small := binary.BigEndian.Uint32(p.at(offsets+4*(first+i), 4))
	if small>>31 == 0 { // with the top bit set, the rest is an index into a table of 8-byte offsets
		return int64(small), small != 0
	}
	offset = int64(binary.BigEndian.Uint64(p.at(offsets+4*count+8*int(small&^(1<<31)), 8)))
	return offset, offset > 0
}

// at returns bytes of the pack's index file. Bytes that cannot be read are zeros, which match
// no object.
func (p *pack) at(offset, size int) []byte {
	// After many small reads, it is cheaper to load the whole index.
	p.reads++
	if p.reads*bytesPerRead >= p.indexSize && p.loaded == nil {
		p.loaded = make([]byte, p.indexSize)
		_, _ = p.index.ReadAt(p.loaded, 0)
	}
	if offset >= 0 && offset+size <= len(p.loaded) {
		return p.loaded[offset : offset+size]
	}
	data := make([]byte, size)
	_, _ = p.index.ReadAt(data, int64(offset))
	return data
}

// read returns the object at an offset in the pack. Depth is how many deltas were followed to get here.
func (p *pack) read(offset, limit int64, depth int) (object, error) {
	if base, ok := p.bases[offset]; ok {
		return base, checkSize(int64(len(base.data)), limit)
	}
	header, data, err := p.inflate(offset, limit)
	if err != nil {
		return object{}, err
	}
	found := object{header.Type, data}
	if header.Type.IsDelta() {
		if found, err = p.undelta(header, data, limit, depth); err != nil {
			return object{}, err
		}
	}
	p.baseBytes += len(found.data)
	if p.bases == nil || p.baseBytes > maxBaseBytes {
		p.bases, p.baseBytes = map[int64]object{}, len(found.data)
	}
	p.bases[offset] = found
	return found, nil
}

// inflate decompresses what is stored at an offset, which is an object or a delta.
func (p *pack) inflate(offset, limit int64) (header *packfile.ObjectHeader, data []byte, err error) {
	if p.scanner == nil {
		if p.file, err = os.Open(p.path + ".pack"); err != nil {
			return nil, nil, err
		}
		p.scanner = packfile.NewScanner(p.file)
	}
	if header, err = p.scanner.SeekObjectHeader(offset); err != nil {
		return nil, nil, err
	}
	if header.Type == plumbing.REFDeltaObject && p.hashSize != len(header.Reference) {
		return nil, nil, errUnreadablePack // go-git misreads the SHA-256 ID of a delta's base object
	}
	if err := checkSize(header.Length, limit); err != nil {
		return nil, nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, header.Length))
	_, _, err = p.scanner.NextObject(buffer)
	return header, buffer.Bytes(), err
}

// undelta reads the object that a delta is based on, and applies the delta to it.
func (p *pack) undelta(header *packfile.ObjectHeader, delta []byte, limit int64, depth int) (object, error) {
	_, skip := binary.Uvarint(delta) // a delta starts with two sizes: the base object's, then the result's
	size, _ := binary.Uvarint(delta[max(skip, 0):])
	if err := checkSize(int64(size), limit); err != nil {
		return object{}, err
	}
	offset, ok := header.OffsetReference, true
	if header.Type == plumbing.REFDeltaObject {
		offset, ok = p.find(header.Reference[:])
	}
	if !ok || depth > maxDeltaDepth {
		return object{}, errUnreadablePack
	}
	base, err := p.read(offset, limit, depth+1)
	if err != nil {
		return object{}, errUnreadablePack // let git try: the base may be too large while the result is not
	}
	data, err := packfile.PatchDelta(base.data, delta)
	return object{base.kind, data}, err
}

func (p *pack) close() {
	_ = p.index.Close()
	_ = p.file.Close()
}
