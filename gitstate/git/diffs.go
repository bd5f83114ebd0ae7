package git

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A Span is a range of commits to compare. From is empty if To is a root commit.
type Span struct{ From, To ID }

// A FileDiff is how one file differs. The empty ID stands for no file.
type FileDiff struct {
	// OldPath differs from Path if the file was renamed.
	OldPath, Path string
	Old, New      ID
	// Regular is set unless it is or was a link or a submodule.
	Regular bool
	// Added and Removed count lines, and are 0 for a binary file.
	Added, Removed int
}

// Diffs compares many spans with one git process, and calls visit with the index and the
// changed files of each.
func (r *Repo) Diffs(spans []Span, visit func(i int, files []FileDiff) error) error {
	if len(spans) == 0 {
		return nil
	}
	var input strings.Builder
	for _, span := range spans {
		input.WriteString(strings.TrimSpace(string(span.To+" "+span.From)) + "\n")
	}
	// The limits keep git's memory small: larger files count as binary.
	git := r.Client().start(Call{Env: []string{"GIT_FLUSH=0"}, Stdin: strings.NewReader(input.String())},
		"--no-replace-objects", "-c", "core.bigFileThreshold=4m", "-c", "core.deltaBaseCacheLimit=32m",
		"diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--numstat", "--no-abbrev", "--find-renames", "--no-ext-diff", "--no-textconv")
	if err := git.started(); err != nil {
		return err
	}
	count, err := parseDiffs(git.out, visit)
	if err != nil {
		git.kill()
		return err
	}
	if err := git.finish(); err != nil {
		return unreadable("what the commits changed", err)
	}
	if count != len(spans) {
		return unreadable("what the commits changed", fmt.Errorf("git compared %d of %d commits", count, len(spans)))
	}
	return nil
}

// parseDiffs reads fields that end in NUL. A span has its commit's hash; then
// for each file ":mode mode hash hash status" and one path, or two if it moved;
// then for each file "added TAB removed TAB path", or the two paths after that.
func parseDiffs(out io.Reader, visit func(i int, files []FileDiff) error) (count int, err error) {
	fields := bufio.NewReaderSize(out, 64<<10)
	next := func() string {
		field, _ := fields.ReadString(0) // git's exit status tells of a broken pipe
		return strings.TrimSuffix(field, "\x00")
	}
	for field := next(); field != ""; count++ {
		var files []FileDiff
		for field = next(); strings.HasPrefix(field, ":"); field = next() {
			words := strings.Fields(field[1:])
			if len(words) != 5 {
				return count, nil
			}
			file := FileDiff{OldPath: next(), Old: presentID(words[2]), New: presentID(words[3])}
			file.Path = file.OldPath
			file.Regular = isFileOrNone(words[0]) && isFileOrNone(words[1])
			if words[4][0] == 'R' {
				file.Path = next()
			}
			files = append(files, file)
		}
		for i := 0; strings.Contains(field, "\t"); field = next() {
			added, rest, _ := strings.Cut(field, "\t")
			removed, path, _ := strings.Cut(rest, "\t")
			if path == "" {
				next() // the old path of a renamed file
				path = next()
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

func presentID(hash string) ID {
	if strings.Trim(hash, "0") == "" {
		return ""
	}
	return ID(hash)
}

func isFileOrNone(mode string) bool { return strings.HasPrefix(mode, "100") || mode == "000000" }

// Parents returns the commit's parents, in order.
func (e LogEntry) Parents() []ID {
	ids := make([]ID, len(e.parents))
	for i, parent := range e.parents {
		ids[i] = ID(parent)
	}
	return ids
}
