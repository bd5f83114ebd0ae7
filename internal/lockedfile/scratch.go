package lockedfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Scratch is a file that may be lost or cut short at any time, such as a
// cache. It needs no lock and no flush, and a failure to write it is no error.
type Scratch string

// maxScratch is the size of the largest Scratch that is read. A larger one counts as empty.
const maxScratch = 64 << 20

// Read returns what the file holds, if anything.
func (s Scratch) Read() []byte {
	data, _ := Read(string(s), maxScratch)
	return data
}

// Append adds to the file in one write, so that writers do not interleave.
func (s Scratch) Append(data []byte) {
	open := func() (*os.File, error) { return os.OpenFile(string(s), os.O_WRONLY|os.O_APPEND, 0) }
	file, err := open()
	if errors.Is(err, fs.ErrNotExist) && MkdirAll(filepath.Dir(string(s))) == nil {
		_ = createWith(string(s), "") // it fails if another writer has just created the file
		file, err = open()
	}
	if err == nil {
		_, _ = file.Write(data)
		_ = file.Close()
	}
}

// Replace replaces the file's content with data, by a rename.
func (s Scratch) Replace(data []byte) {
	draft := Scratch(fmt.Sprintf("%s.%d", s, os.Getpid()))
	draft.Append(data)
	if os.Rename(string(draft), string(s)) != nil {
		_ = os.Remove(string(draft))
	}
}
