package git

import (
	"os"
	"strings"
)

// MatchIgnore reports, for each path, whether a .gitignore with these lines would
// ignore it, in any letter case. The paths need not exist, and one that ends in a
// slash is a directory.
func (c Client) MatchIgnore(patterns, paths []string) ([]bool, error) {
	matches := make([]bool, len(paths))
	if len(patterns) == 0 || len(paths) == 0 {
		return matches, nil
	}
	// In an empty repository, no other ignore file has a say.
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

	asked := make([]string, len(paths))
	for i, path := range paths {
		asked[i] = "./" + strings.ToLower(path) // a name may start with a colon, like a pathspec's magic
	}
	call.Stdin = strings.NewReader(strings.Join(asked, "\x00"))
	out, err := scratch.Call(call, "-c", "core.excludesFile="+os.DevNull, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !saidNo(err) {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, path := range Records(out) {
		ignored[path] = true
	}
	for i, path := range asked {
		matches[i] = ignored[path]
	}
	return matches, nil
}
