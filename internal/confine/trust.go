package confine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// followLinks is the git config key that lets tracked links lead out of the working tree.
const followLinks = "gsd-state.followLinks"

// trusted caches the links and files that may point outside the working tree, as path to fs.FileInfo. Git is asked
// about one again only if it changes.
var trusted sync.Map

// trusts reports whether a link or file may point outside the working tree: either git does not track it, or the
// user has set gsd-state.followLinks.
func (t Tree) trusts(name string) (bool, error) {
	file := filepath.Join(string(t), name)
	info, err := os.Lstat(file)
	if err != nil {
		return true, nil // a missing file cannot have come with the clone
	}
	if known, ok := trusted.Load(file); ok && isUnchanged(known.(fs.FileInfo), info) {
		return true, nil
	}
	tracked, err := t.tracks(name, info.Mode()&fs.ModeSymlink != 0)
	if err != nil {
		return false, fmt.Errorf("%w: %q leads out of the working tree, and git cannot say whether it is tracked: %w", ErrRefused, name, err)
	}
	if tracked {
		if allowed, _ := t.git("config", "--type=bool", followLinks); allowed != "true" {
			return false, nil
		}
	}
	trusted.Store(file, info)
	return true, nil
}

func isUnchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime())
}

// tracks reports whether git tracks a file, in any letter case, since the file system may
// ignore case. A link that the user put in place of a tracked file or directory does not
// count.
func (t Tree) tracks(name string, isLink bool) (bool, error) {
	out, err := t.git("ls-files", "--stage", "--full-name", "-z", "--", ":(top,literal,icase)"+name)
	for entry := range strings.SplitSeq(out, "\x00") {
		meta, listed, _ := strings.Cut(entry, "\t")
		sameDepth := listed != "" && strings.Count(listed, "/") == strings.Count(name, "/")
		if sameDepth && strings.HasPrefix(meta, "120000") == isLink { // 120000 is git's mode for a symbolic link
			return true, nil
		}
	}
	return false, err
}

// git runs git in this working tree, even in a hook where GIT_DIR names another repository.
func (t Tree) git(args ...string) (string, error) {
	var client git.Client
	unset := []string{"GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"}
	if ospath.Exists(filepath.Join(string(t), ".git")) {
		client.Top = string(t)
		unset = append(unset, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
	}
	return client.Call(git.Call{Unset: unset}, args...)
}
