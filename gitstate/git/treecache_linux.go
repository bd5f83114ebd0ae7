package git

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// A treeCache copies the index's TREE extension; see gitformat-index(5).
type treeCache struct {
	rest, out []byte
	hashSize  int
}

// forget copies one tree and those below it, and marks as unknown each that
// holds one of the paths. It reports whether the extension could be read.
func (c *treeCache) forget(parent string, paths []string) bool {
	name, rest, _ := bytes.Cut(c.rest, []byte{0})
	counts, rest, whole := bytes.Cut(rest, []byte("\n"))
	entries, below, _ := strings.Cut(string(counts), " ")
	subtrees, err := strconv.Atoi(below)
	idSize := c.hashSize
	if strings.HasPrefix(entries, "-") {
		idSize = 0
	}
	if !whole || err != nil || len(rest) < idSize {
		return false
	}
	dir := strings.TrimPrefix(parent+string(name)+"/", "/")
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, dir) }) {
		c.out = append(c.out, string(name)+"\x00-1 "+below+"\n"...)
	} else {
		c.out = append(c.out, c.rest[:len(c.rest)-len(rest)+idSize]...)
	}
	c.rest = rest[idSize:]
	for range subtrees {
		if !c.forget(dir, paths) {
			return false
		}
	}
	return true
}
