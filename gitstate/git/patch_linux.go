package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// largeIndex is the size, about 10,000 files, from which git takes far longer
// to decode and encode the index than it takes to copy it with a few changes.
const largeIndex = 1 << 20

// shouldPatchIndex also leaves to git any setting that asks more of a write.
func (r *Repo) shouldPatchIndex() bool {
	info, err := os.Lstat(r.index)
	return err == nil && info.Mode().IsRegular() && info.Size() >= largeIndex &&
		!r.configMayHold("sharedrepository", "fsync", "hookspath", "post-index-change") &&
		!exists(filepath.Join(r.CommonDir, "hooks", "post-index-change"))
}

// swapIndex takes git's lock by linking the new index there, and moves it into
// place if the index is still the one that was copied. Like git, it runs apart
// from us, so that killing us cannot leave the lock behind. Freeing the old
// index is slow, and nobody needs to wait for it.
const swapIndex = `ln "$1" "$3.lock" || exit
[ "$2" -ef "$3" ] && mv -f "$3.lock" "$3" && { rm -f "$2" & exit 0; }
rm -f "$3.lock"; exit 1`

// patchIndex stages files that the index has already, and that are on disk as
// they are to be staged. After an error the index is as it was.
func (r *Repo) patchIndex(files []Addition) error {
	prefix := r.index + ".gsd-state-"
	left, _ := os.ReadDir(filepath.Dir(r.index))
	for _, entry := range left {
		if name := filepath.Join(filepath.Dir(r.index), entry.Name()); strings.HasPrefix(name, prefix) {
			_ = os.Remove(name) // by a run that was killed
		}
	}
	copied, patched := fmt.Sprint(prefix, os.Getpid(), "-old"), fmt.Sprint(prefix, os.Getpid(), "-new")
	err := os.Link(r.index, copied)
	if err == nil {
		err = r.writePatched(copied, patched, files)
	}
	if err == nil {
		err = detached(exec.Command("sh", "-c", swapIndex, "sh", patched, copied, r.index)).Run()
	}
	if _ = os.Remove(patched); err != nil {
		_ = os.Remove(copied)
	}
	return err
}

func (r *Repo) writePatched(from, to string, files []Addition) error {
	old, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = old.Close() }()
	info, err := old.Stat()
	if err != nil {
		return err
	}
	pieces, err := r.patchedPieces(old, info, files)
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	sum, summed := r.newHash(), make(chan error)
	go func() { summed <- copyPieces(sum, pieces) }()
	if err = errors.Join(copyPieces(out, pieces), <-summed); err == nil {
		_, err = out.Write(sum.Sum(nil))
	}
	// Git distrusts the status of any file as new as the index. With the old
	// time it goes on doing so, for those files and for ours.
	return errors.Join(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func copyPieces(to io.Writer, pieces []*io.SectionReader) error {
	buffer := make([]byte, 128<<10)
	for _, piece := range pieces {
		// A bare Writer, or a file would copy with a small buffer of its own.
		if _, err := io.CopyBuffer(struct{ io.Writer }{to}, io.NewSectionReader(piece, 0, piece.Size()), buffer); err != nil {
			return err
		}
	}
	return nil
}

func pieceOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// patchedPieces returns the new index, but for its checksum.
func (r *Repo) patchedPieces(old *os.File, info os.FileInfo, files []Addition) (pieces []*io.SectionReader, err error) {
	var names, paths []string
	for _, file := range files {
		names, paths = append(names, path.Base(file.Name)), append(paths, file.Name)
	}
	scan := r.lastScan
	if !scan.answers(info, names) {
		if scan, err = r.scanIndexFile(old, names); err != nil {
			return nil, err
		}
	}
	done, patched := int64(0), 0
	for i, entry := range scan.found {
		at := slices.Index(paths, entry.Name)
		if at < 0 {
			continue
		}
		head, err := r.entryHead(files[at].Entry)
		if err != nil || entry.Unmerged || entry.Sparse || entry.Assumed {
			return nil, errUnreadableIndex
		}
		pieces = append(pieces, io.NewSectionReader(old, done, scan.offsets[i]-done), pieceOf(head))
		done, patched = scan.offsets[i]+int64(len(head)), patched+1
	}
	extensions := make([]byte, max(0, info.Size()-int64(r.hashSize)-scan.extensions))
	if _, err := old.ReadAt(extensions, scan.extensions); err != nil || patched != len(files) {
		return nil, errUnreadableIndex
	}
	extensions, err = r.patchExtensions(extensions, paths)
	return append(pieces, io.NewSectionReader(old, done, scan.extensions-done), pieceOf(extensions)), err
}

// entryHead returns an entry up to its flags: the file's status and its object.
func (r *Repo) entryHead(file Entry) (head []byte, err error) {
	var s syscall.Stat_t
	if err := syscall.Lstat(r.Path(file.Name), &s); err != nil {
		return nil, err
	}
	for _, field := range []uint32{
		uint32(s.Ctim.Sec), uint32(s.Ctim.Nsec), uint32(s.Mtim.Sec), uint32(s.Mtim.Nsec),
		uint32(s.Dev), uint32(s.Ino), uint32(file.mode), s.Uid, s.Gid, uint32(s.Size),
	} {
		head = binary.BigEndian.AppendUint32(head, field)
	}
	return hex.AppendDecode(head, []byte(file.ID))
}

// patchExtensions forgets the cached trees above some paths. It refuses any
// extension that it does not know to be indifferent to them.
func (r *Repo) patchExtensions(rest []byte, paths []string) (out []byte, err error) {
	for len(rest) > 0 {
		if len(rest) < 8 || int64(binary.BigEndian.Uint32(rest[4:])) > int64(len(rest)-8) {
			return nil, errUnreadableIndex
		}
		name, end := string(rest[:4]), 8+binary.BigEndian.Uint32(rest[4:])
		data := rest[8:end]
		switch rest = rest[end:]; name {
		case "REUC", "UNTR", "FSMN":
		case "TREE":
			cache := treeCache{rest: data, hashSize: r.hashSize}
			if !cache.forget("", paths) || len(cache.rest) > 0 {
				return nil, errUnreadableIndex
			}
			data = cache.out
		default:
			return nil, errUnreadableIndex
		}
		out = append(binary.BigEndian.AppendUint32(append(out, name...), uint32(len(data))), data...)
	}
	return out, nil
}
