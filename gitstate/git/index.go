package git

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// A Staged is a file's entry in the index.
type Staged struct {
	Entry
	// Unmerged is set while the file has a conflict.
	Unmerged bool
	// Sparse is set if the file is outside the sparse checkout.
	Sparse bool
	// Assumed is set if the file is marked with "git update-index --assume-unchanged".
	Assumed bool
}

// The layout of an index entry; see gitformat-index(5).
const (
	indexStatSize   = 40
	indexModeOffset = 24
	indexAssumed    = 0x8000
	indexExtended   = 0x4000
	indexStageMask  = 0x3000
	indexNameMask   = 0x0fff
	indexSkipTree   = 0x4000
	indexIntended   = 0x2000
)

var errUnreadableIndex = errors.New("the index cannot be read without git")

// Staged returns the index entries of files with one of these base names, in any directory. In a hook it reads the
// index of the commit being made, which GIT_INDEX_FILE names.
func (r *Repo) Staged(names ...string) ([]Staged, error) {
	entries, err := r.scanIndex(names)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		entries, err = r.listIndex(names)
	}
	return slices.CompactFunc(entries, func(a, b Staged) bool { return a.Name == b.Name }), err
}

// scanIndex reads the index file entry by entry. go-git's decoder would hold all entries in
// memory, and fails on index formats that large repositories commonly use.
func (r *Repo) scanIndex(names []string) (found []Staged, err error) {
	file, err := openRegular(r.index)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	in := bufio.NewReaderSize(file, 64<<10)
	header, err := in.Peek(12)
	if err != nil {
		return nil, errUnreadableIndex
	}
	if string(header[:7]) != "DIRC\x00\x00\x00" || header[7] < 2 || header[7] > 4 {
		return nil, errUnreadableIndex
	}
	version, count := header[7], binary.BigEndian.Uint32(header[8:])
	_, _ = in.Discard(12)

	var path []byte
	fixed := indexStatSize + r.hashSize + 2
	head := make([]byte, fixed+2)
	for range count {
		peeked, err := in.Peek(fixed + 2)
		if err != nil {
			return nil, errUnreadableIndex
		}
		copy(head, peeked)
		size := fixed
		flags := binary.BigEndian.Uint16(head[fixed-2:])
		var more uint16
		if flags&indexExtended != 0 {
			size += 2
			more = binary.BigEndian.Uint16(head[fixed:])
		}
		if path, err = readIndexPath(in, path, version, size, int(flags&indexNameMask)); err != nil {
			return nil, errUnreadableIndex
		}
		mode := filemode.FileMode(binary.BigEndian.Uint32(head[indexModeOffset:]))
		if mode == filemode.Dir {
			return nil, errUnreadableIndex // a sparse index has one entry for a whole directory, hiding its files
		}
		if hasBaseName(path, names) && more&indexIntended == 0 {
			id := ID(hex.EncodeToString(head[indexStatSize : fixed-2]))
			found = append(found, Staged{Entry{string(path), id, mode}, flags&indexStageMask != 0, more&indexSkipTree != 0, flags&indexAssumed != 0})
		}
	}
	if r.isSplit(in) {
		return nil, errUnreadableIndex
	}
	return found, nil
}

// readIndexPath consumes one index entry, which has size bytes of fixed fields and then a path of length bytes,
// and returns the path. Index version 4 stores only how a path differs from the previous one.
func readIndexPath(in *bufio.Reader, previous []byte, version byte, size, length int) ([]byte, error) {
	if version < 4 {
		if length == indexNameMask { // the path is too long for its length to be stored
			return nil, errUnreadableIndex
		}
		padded := (size + length + 8) &^ 7
		entry, err := in.Peek(padded)
		if err != nil {
			return nil, err
		}
		previous = append(previous[:0], entry[size:size+length]...)
		_, err = in.Discard(padded)
		return previous, err
	}
	_, _ = in.Discard(size)
	strip, err := gitbinary.ReadVariableWidthInt(in)
	if err != nil {
		return nil, err
	}
	if strip < 0 || strip > int64(len(previous)) {
		return nil, errUnreadableIndex
	}
	suffix, err := in.ReadSlice(0)
	if err != nil {
		return nil, err
	}
	return append(previous[:len(previous)-int(strip)], suffix[:len(suffix)-1]...), nil
}

// isSplit reports whether the index is split, so that most of its entries are in another file.
func (r *Repo) isSplit(in *bufio.Reader) bool {
	for {
		header, err := in.Peek(8 + r.hashSize)
		switch {
		case err != nil:
			return false
		case string(header[:4]) == "link":
			return true
		case string(header[:4]) == "TREE": // "link", the mark of a split index, would have come before "TREE"
			return false
		}
		_, _ = in.Discard(8 + int(binary.BigEndian.Uint32(header[4:])))
	}
}

// hasBaseName reports whether a path ends in one of the names. It runs for every file of the
// index, so it allocates nothing and compares the last byte first.
func hasBaseName(path []byte, names []string) bool {
	for _, name := range names {
		if at := len(path) - len(name); at >= 0 && path[len(path)-1] == name[len(name)-1] &&
			string(path[at:]) == name && (at == 0 || path[at-1] == '/') {
			return true
		}
	}
	return false
}

// listIndex gets the index entries from "git ls-files", for an index format that we cannot parse.
func (r *Repo) listIndex(names []string) ([]Staged, error) {
	args := append([]string{"ls-files", "--stage", "-v", "-z", "--"}, prefixEach(":(top,glob)**/", names)...)
	out, err := r.Client().Call(Call{Unset: pathspecVariables, settings: []string{"advice.sparseIndexExpanded=false"}}, args...)
	var found []Staged
	for _, record := range Records(out) {
		// A record is "TAG MODE HASH STAGE<tab>PATH". A lower-case tag means assume-unchanged.
		meta, path, _ := strings.Cut(record, "\t")
		if words := strings.Fields(meta); len(words) == 4 {
			mode, _ := filemode.New(words[1]) // git prints only valid modes
			tag := strings.ToUpper(words[0])
			found = append(found, Staged{Entry{path, ID(words[2]), mode}, words[3] != "0", tag == "S", tag != words[0]})
		}
	}
	return found, err
}
