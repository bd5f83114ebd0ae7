package git

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"os"
	"path/filepath"
	"time"
)

// maxUncompressed is the size of the largest object that is written without compression.
// Skipping compression saves a sixth of the time of a commit that changes STATE.md, and git
// compresses the object when it next packs. With its header, the object must fit in one zlib
// block of 64 kB.
const maxUncompressed = 63 << 10

// uncompressed returns a zlib stream of one stored block; see RFC 1950 and 1951.
// A zlib.Writer would first set up a megabyte of tables.
func uncompressed(data []byte) []byte {
	stream := binary.LittleEndian.AppendUint16([]byte{0x78, 0x01, 0x01}, uint16(len(data)))
	stream = binary.LittleEndian.AppendUint16(stream, ^uint16(len(data)))
	return binary.BigEndian.AppendUint32(append(stream, data...), adler32.Checksum(data))
}

// storesPlainly reports whether storeLoose may write objects. It may not if the user has asked
// for shared permissions, fsync or another object directory.
func (r *Repo) storesPlainly() bool {
	return os.Getenv("GIT_OBJECT_DIRECTORY")+r.Config("core.sharedRepository")+r.Config("core.fsync")+r.Config("core.fsyncObjectFiles") == ""
}

// storeLoose writes a loose object; see gitformat-loose(5). An object is named
// by its content, so this needs no lock, and git prunes what a crash leaves.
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
	return os.Link(draft, final) // unlike a rename, it replaces nothing
}
