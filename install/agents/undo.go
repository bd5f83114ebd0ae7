package agents

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
)

// An undo is a record, saved in the git directory, of how to restore a file that setup edited. It is needed only
// where removing our text is not enough: that would also delete an empty file, or an empty "mcpServers", that the
// user had before. It holds only the replaced bytes, since the rest of the file may have secrets.
type undo struct {
	Written string `json:"written"` // the checksum of the file just after setup
	From    int    `json:"from"`    // the original file had Was where the edited file has the bytes [From, To)
	To      int    `json:"to"`
	Was     []byte `json:"was"`
}

func newUndo(found, written []byte) undo {
	head := 0
	for head < min(len(found), len(written)) && found[head] == written[head] {
		head++
	}
	tail := 0
	for head+tail < min(len(found), len(written)) && found[len(found)-1-tail] == written[len(written)-1-tail] {
		tail++
	}
	return undo{checksum(written), head, len(written) - tail, found[head : len(found)-tail]}
}

// apply returns the file as it was before setup, provided that nobody has changed it since.
func (u undo) apply(src []byte) ([]byte, bool) {
	if u.Written != checksum(src) || u.From < 0 || u.From > u.To || u.To > len(src) {
		return nil, false
	}
	return append([]byte{}, slices.Concat(src[:u.From], u.Was, src[u.To:])...), true
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// same compares two files' bytes, where nil is a file that is not there.
func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
