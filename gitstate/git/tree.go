package git

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// An Entry is a file or directory of a tree or of the index. The zero Entry
// stands for a path that does not exist.
type Entry struct {
	// Name is the full path, except that Entries and Lookup return only the base name.
	Name string
	ID   ID

	mode filemode.FileMode
}

// IsDir reports whether the entry is a directory.
func (e Entry) IsDir() bool { return e.mode == filemode.Dir }

// IsSubmodule reports whether the entry names a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.mode == filemode.Submodule }

// IsRegular reports whether the entry is a file, and not a link or a submodule.
func (e Entry) IsRegular() bool { return e.mode.IsRegular() || e.mode == filemode.Executable }

// With returns a copy of the entry with another path and content. An executable file stays
// executable.
func (e Entry) With(path string, content ID) Entry {
	if !e.IsRegular() {
		e.mode = filemode.Regular
	}
	return Entry{Name: path, ID: content, mode: e.mode}
}

// maxTreeEntries is the most tree entries that a Repo caches. Without a limit, a long history of a large directory
// would fill memory.
const maxTreeEntries = 20_000

// Entries lists a tree. The empty ID is an empty tree.
func (r *Repo) Entries(tree ID) ([]Entry, error) {
	if entries, ok := r.trees[tree]; ok || tree == "" {
		return entries, nil
	}
	data, err := r.read(tree, plumbing.TreeObject, maxStructure)
	if err != nil {
		return nil, err
	}
	const usualLabel = len("100644 filename.go\x00")
	entries := make([]Entry, 0, len(data)/(usualLabel+r.hashSize))
	var joined []byte
	for rest := string(data); rest != ""; rest = rest[r.hashSize:] {
		var label string
		label, rest, _ = strings.Cut(rest, "\x00")
		octal, name, _ := strings.Cut(label, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil {
			return nil, damaged("tree " + string(tree))
		}
		if len(rest) < r.hashSize {
			return nil, damaged("tree " + string(tree))
		}
		// Copy the name and ID to a new string. A substring would keep the whole tree object in memory.
		joined = hex.AppendEncode(append(joined[:0], name...), []byte(rest[:r.hashSize]))
		own := string(joined)
		entries = append(entries, Entry{own[:len(name)], ID(own[len(name):]), filemode.FileMode(mode)})
	}
	r.treeEntries += len(entries)
	if r.treeEntries > maxTreeEntries {
		clear(r.trees)
		r.treeEntries = len(entries)
	}
	r.trees[tree] = entries
	return entries, nil
}

// Lookup finds a slash-separated path in a tree; "." is the tree itself.
func (r *Repo) Lookup(tree ID, path string) (Entry, error) {
	found := Entry{Name: ".", ID: tree, mode: filemode.Dir}
	if path == "." {
		return found, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		if !found.IsDir() {
			return Entry{}, nil
		}
		entries, err := r.Entries(found.ID)
		if err != nil {
			return Entry{}, err
		}
		found = Entry{}
		for _, wanted := range []Entry{{Name: name}, {Name: name, mode: filemode.Dir}} {
			if i, ok := slices.BinarySearchFunc(entries, wanted, inTreeOrder); ok {
				found = entries[i]
			}
		}
	}
	return found, nil
}

// inTreeOrder compares entries as git sorts a tree: a directory as if its name ended in a slash.
func inTreeOrder(a, b Entry) int {
	key := func(e Entry) string {
		if e.IsDir() {
			return e.Name + "/"
		}
		return e.Name
	}
	return strings.Compare(key(a), key(b))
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
