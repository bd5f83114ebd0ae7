package git

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// An EntryDiff is a path that differs between two trees. Old is zero for an added file, and New for a deleted one.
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

// rawDiff runs diff-tree or diff-index, which print two records for each file: its modes and
// hashes, and its path.
func (c Client) rawDiff(command string, args ...string) ([]EntryDiff, error) {
	out, err := c.Run(slices.Concat([]string{command, "-z", "--no-renames", "--ignore-submodules=none"}, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	return ParseRawDiffs(out), nil
}

// Raw returns the change as "git diff-tree -z" would print it, with the status X for unknown.
func (d EntryDiff) Raw() string {
	return fmt.Sprintf(":%s %s %s %s X\x00%s\x00", d.Old.mode, d.New.mode, cmp.Or(d.Old.ID, "0"), cmp.Or(d.New.ID, "0"), d.Path)
}

// ParseRawDiffs reads the changes that "git diff-tree -z" or Raw has written.
func ParseRawDiffs(out string) (diffs []EntryDiff) {
	for records := Records(out); len(records) >= 2; records = records[2:] {
		if diff, ok := parseRawDiff(records[0], records[1]); ok {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

// parseRawDiff parses git's raw description of a changed file, which is
// ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS".
func parseRawDiff(raw, path string) (diff EntryDiff, ok bool) {
	words := strings.Fields(strings.TrimPrefix(raw, ":"))
	if len(words) != 5 {
		return EntryDiff{}, false
	}
	entry := func(octal, id string) Entry {
		mode, _ := filemode.New(octal) // git prints only valid modes
		if mode == filemode.Empty {
			return Entry{}
		}
		return Entry{path, ID(id), mode}
	}
	return EntryDiff{path, entry(words[0], words[2]), entry(words[1], words[3])}, true
}

// nextRecord reads git's output up to the next NUL byte, and returns "" at the end. The caller must check git's
// exit status to know that the output was complete.
func nextRecord(out *bufio.Reader) string {
	record, _ := out.ReadString(0)
	return strings.TrimSuffix(record, "\x00")
}

// A Span is two commits whose trees are to be compared. From is empty if To is a root commit.
type Span struct{ From, To ID }

// A FileDiff is the change to one file between two commits. Old is "" if the file was added, and New if it was
// deleted.
type FileDiff struct {
	// OldPath differs from Path if the file was renamed.
	OldPath, Path string
	Old, New      ID
	// Regular is set unless the file is or was a link or a submodule.
	Regular bool
	// Added and Removed count lines, and are 0 for a binary file.
	Added, Removed int
}

// Diffs compares many pairs of commits with one git process. For each pair it calls visit with the position in
// spans and the changed files.
func (r *Repo) Diffs(spans []Span, visit func(i int, files []FileDiff) error) error {
	if len(spans) == 0 {
		return nil
	}
	var input strings.Builder
	for _, span := range spans {
		input.WriteString(strings.TrimSpace(string(span.To+" "+span.From)) + "\n")
	}
	// These settings limit git's memory. As a result, a file over 4 MB counts as binary.
	limits := []string{"core.bigFileThreshold=4m", "core.deltaBaseCacheLimit=32m"}
	git := r.Client().start(Call{Env: []string{"GIT_FLUSH=0"}, Stdin: strings.NewReader(input.String()), settings: limits},
		"--no-replace-objects", "diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--numstat", "--no-abbrev",
		"--find-renames", "--no-ext-diff", "--no-textconv")
	count, err := parseDiffs(git.out, visit)
	if err != nil {
		git.kill()
		return err
	}
	if err := git.finish(); err != nil {
		return unreadable("what the commits changed", err)
	}
	if count != len(spans) {
		return fmt.Errorf("git compared only %d of %d commits; check the repository with `git fsck`", count, len(spans))
	}
	return nil
}

// parseDiffs reads "git diff-tree --raw --numstat -z", and counts the pairs of commits compared. For each pair git
// prints a hash; then per file ":MODES HASHES STATUS" and a path; then per file "ADDED<tab>REMOVED<tab>PATH". A
// renamed file has two paths, each in its own record.
func parseDiffs(out *bufio.Reader, visit func(i int, files []FileDiff) error) (count int, err error) {
	for record := nextRecord(out); record != ""; count++ {
		var files []FileDiff
		for record = nextRecord(out); strings.HasPrefix(record, ":"); record = nextRecord(out) {
			diff, ok := parseRawDiff(record, nextRecord(out))
			if !ok {
				return count, nil
			}
			file := FileDiff{OldPath: diff.Path, Path: diff.Path, Old: diff.Old.ID, New: diff.New.ID}
			file.Regular = (file.Old == "" || diff.Old.IsRegular()) && (file.New == "" || diff.New.IsRegular())
			if renamed := strings.Contains(record, " R"); renamed {
				file.Path = nextRecord(out)
			}
			files = append(files, file)
		}
		for i := 0; strings.Contains(record, "\t"); record = nextRecord(out) {
			added, rest, _ := strings.Cut(record, "\t")
			removed, path, _ := strings.Cut(rest, "\t")
			if path == "" {
				nextRecord(out) // the old path of a renamed file
				path = nextRecord(out)
			}
			for i < len(files) && files[i].Path != path {
				i++
			}
			if i < len(files) {
				files[i].Added, _ = strconv.Atoi(added) // "-" for a binary file
				files[i].Removed, _ = strconv.Atoi(removed)
			}
		}
		if err := visit(count, files); err != nil {
			return count, err
		}
	}
	return count, nil
}

// Diff returns the unified diff between two versions of the file at path.
func Diff(path string, old, updated []byte) (string, error) {
	dir, err := scratchDir(map[string][]byte{"a/" + path: old, "b/" + path: updated})
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	var out strings.Builder
	_, err = Client{Top: dir}.Call(Call{Unset: []string{"GIT_DIR", "GIT_WORK_TREE"}, Stdout: &out},
		"diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--", "a/"+path, "b/"+path)
	if unlessSaidNo(err) != nil {
		return "", err
	}
	_, hunks, _ := strings.Cut(out.String(), "\n--- ")
	return "--- " + hunks, nil
}
