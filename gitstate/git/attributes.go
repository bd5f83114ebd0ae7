package git

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// MergeDriverOf returns the merge driver that .gitattributes names for a path, or "".
func (r *Repo) MergeDriverOf(path string) string {
	attribute, _ := r.firstAttribute(path, "merge") // on an error, git could not find a driver either
	return strings.TrimPrefix(attribute, "merge=")
}

// Filter returns the attribute, such as "filter=lfs", that makes git convert a file when it is
// added or checked out, or "". Line endings do not count.
func (r *Repo) Filter(path string) (string, error) {
	return r.firstAttribute(path, "filter", "working-tree-encoding")
}

// firstAttribute returns, as "NAME=VALUE", the first of the named attributes that a path has.
func (r *Repo) firstAttribute(path string, names ...string) (string, error) {
	out, err := r.run(slices.Concat([]string{"check-attr", "-z"}, names, []string{"--", path})...)
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) { // the path, the name and the value
		if len(fields) == 3 && fields[2] != "unspecified" && fields[2] != "unset" {
			return fields[1] + "=" + fields[2], nil
		}
	}
	return "", err
}

// IsLFSPointer reports whether a file's content is a Git LFS pointer.
func IsLFSPointer(content []byte) bool {
	return bytes.HasPrefix(content, []byte("version https://git-lfs"))
}

// MatchIgnore reports, for each path, whether a .gitignore with these lines would
// ignore it, in any letter case. The paths need not exist, and one that ends in a
// slash is a directory.
func (c Client) MatchIgnore(patterns, paths []string) ([]bool, error) {
	if len(patterns) == 0 || len(paths) == 0 {
		return make([]bool, len(paths)), nil
	}
	// Ask git in a new, empty repository, so that the user's own ignore files do not count.
	dir, err := scratchDir(map[string][]byte{".gitignore": []byte(strings.ToLower(strings.Join(patterns, "\n")))})
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch := c.At(dir)
	call := Call{Unset: append([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"}, pathspecVariables...)}
	if _, err := scratch.Call(call, "init", "--quiet", "--template="); err != nil {
		return nil, err
	}

	// Without "./", git would read a leading colon as pathspec syntax, as in ":(glob)".
	asked := prefixEach("./", seq.Map(paths, strings.ToLower))
	call.Stdin = strings.NewReader(strings.Join(asked, "\x00"))
	out, err := scratch.Call(call, "-c", "core.excludesFile="+os.DevNull, "check-ignore", "--no-index", "-z", "--stdin")
	if unlessSaidNo(err) != nil {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, path := range Records(out) {
		ignored[path] = true
	}
	return seq.Map(asked, func(path string) bool { return ignored[path] }), nil
}
