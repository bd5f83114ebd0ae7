package git

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// An EntryDiff is a path whose entry differs between two trees. The zero Entry
// stands for none.
type EntryDiff struct {
	Path     string
	Old, New Entry
}

// DiffTrees lists what differs between two commits or trees.
func (c Client) DiffTrees(from, to ID) ([]EntryDiff, error) {
	if from == to {
		return nil, nil
	}
	return c.rawDiff("diff-tree", "-r", string(from), string(to))
}

// DiffIndex lists what is staged.
func (c Client) DiffIndex() ([]EntryDiff, error) { return c.rawDiff("diff-index", "--cached", "HEAD") }

func (c Client) rawDiff(command string, args ...string) ([]EntryDiff, error) {
	out, err := c.Run(slices.Concat([]string{command, "-z", "--no-renames", "--ignore-submodules=none"}, args, []string{"--"})...)
	var diffs []EntryDiff
	for pair := range slices.Chunk(Records(out), 2) {
		words := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) == 2 && len(words) == 5 {
			diffs = append(diffs, EntryDiff{pair[1], entryOf(pair[1], words[0], words[2]), entryOf(pair[1], words[1], words[3])})
		}
	}
	return diffs, err
}

func entryOf(path, mode, id string) Entry {
	parsed, _ := filemode.New(mode) // git has written it
	if parsed == filemode.Empty {
		return Entry{}
	}
	return Entry{path, ID(id), parsed}
}

// Files lists the files, links and submodules of a tree at any depth, with their full paths.
func (r *Repo) Files(tree ID) (files []Entry, err error) {
	entries, err := r.Entries(tree)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry)
			continue
		}
		below, err := r.Files(entry.ID)
		if err != nil {
			return nil, err
		}
		for _, file := range below {
			files = append(files, Entry{entry.Name + "/" + file.Name, file.ID, file.mode})
		}
	}
	return files, nil
}
