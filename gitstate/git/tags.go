package git

import (
	"fmt"
	"hash/fnv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// maxPackedRefsRead is the largest packed-refs file that is searched for changed tags: about 1,000 refs, which
// cost each commit 0.3 ms. For a larger file, only its size and modification time are compared.
const maxPackedRefsRead = 64 << 10

// TagsDigest returns a hash that changes when a tag matching one of the path.Match patterns is added, moved or
// deleted. With very many refs, it also changes when git repacks them.
func (r *Repo) TagsDigest(patterns []string) (string, error) {
	patterns = prefixEach(tagPrefix, patterns)
	matches := func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, name) // a bad pattern matches nothing
			return ok
		})
	}
	var tags []Ref
	add := func(tag Ref) {
		if matches(tag.Name) {
			tags = append(tags, tag)
		}
	}
	sum := fnv.New64a()
	var err error
	packed, _ := os.Stat(filepath.Join(r.CommonDir, "packed-refs")) // nil if there is no such file
	switch {
	case !r.refsInFiles:
		err = r.eachListedRef(patterns, add)
	case packed != nil && packed.Size() > maxPackedRefsRead:
		fmt.Fprint(sum, packed.Size(), packed.ModTime().UnixNano())
		err = r.eachLooseRef(tagPrefix, matches, add)
	default:
		err = r.eachRef(tagPrefix, func(name string) bool { return matches(tagPrefix + name) }, add)
	}
	for _, tag := range byName(tags) {
		fmt.Fprint(sum, tag.Name+string(tag.ID))
	}
	return strconv.FormatUint(sum.Sum64(), 36), err
}

// TagsReachedFrom lists the tags that match a pattern and point to the commit id or one of its ancestors.
func (r *Repo) TagsReachedFrom(id ID, patterns []string) ([]string, error) {
	out, err := r.run(append([]string{"for-each-ref", "--merged", string(id), "--format=%(refname)"}, prefixEach(tagPrefix, patterns)...)...)
	return lines(out), err
}

// Tag makes an annotated tag of HEAD.
func (r *Repo) Tag(name, message string) error {
	r.listed = nil
	_, err := r.run("tag", "--annotate", "--message="+message, "--", name)
	return err
}
