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

// followLinks is the git config key by which a user trusts a clone's links.
const followLinks = "gsd-state.followLinks"

// trusted maps the path of each file that was found trustworthy to its
// fs.FileInfo, so that git is asked again only once the file is replaced.
var trusted sync.Map

// trusts reports whether git does not track a file, or the user has set gsd-state.followLinks.
func (t Tree) trusts(name string) (bool, error) {
	file := filepath.Join(string(t), name)
	info, err := os.Lstat(file)
	if err != nil {
		return true, nil // what is not there did not come with the clone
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
		if sameDepth && strings.HasPrefix(meta, "120000") == isLink { // the mode of a link
			return true, nil
		}
	}
	return false, err
}

// git runs git on this tree, whichever repository a hook's environment names.
func (t Tree) git(args ...string) (string, error) {
	var client git.Client
	unset := []string{"GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS"}
	if ospath.Exists(filepath.Join(string(t), ".git")) {
		client.Top = string(t)
		unset = append(unset, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
	}
	return client.Call(git.Call{Unset: unset}, args...)
}
