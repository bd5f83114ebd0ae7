package git

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A Span is the way from one commit to a later one. From is empty if To is
// a root.
type Span struct{ From, To ID }

// A FileDiff is how one file differs. The empty ID stands for no file.
type FileDiff struct {
	// OldPath is another than Path if the file was moved.
	OldPath, Path string
	Old, New      ID
	// Regular is set unless it is or was a link or a submodule.
	Regular bool
	// Added and Removed count lines, and are 0 for a binary file.
	Added, Removed int
}

// Diffs has one git process compare many spans, and visits each one's files in
// turn, while git goes on with the next.
func (r *Repo) Diffs(spans []Span, visit func(i int, files []FileDiff) error) error {
	if len(spans) == 0 {
		return nil
	}
	var input, stderr strings.Builder
	for _, span := range spans {
		input.WriteString(strings.TrimSpace(string(span.To+" "+span.From)) + "\n")
	}
	// The limits keep git's memory small: larger files count as binary.
	cmd := r.Command("--no-replace-objects", "-c", "core.bigFileThreshold=4m", "-c", "core.deltaBaseCacheLimit=32m",
		"diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--numstat", "--no-abbrev", "--find-renames", "--no-ext-diff", "--no-textconv")
	cmd.Env = append(cmd.Env, "GIT_FLUSH=0")
	cmd.Stdin, cmd.Stderr = strings.NewReader(input.String()), &stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return explain(cmd, err, "")
	}
	count, err := parseDiffs(out, visit)
	if err != nil {
		_, _ = out.Close(), cmd.Wait() // git dies of the closed pipe, which is no news
		return err
	}
	if err := cmd.Wait(); err != nil || count != len(spans) {
		return fmt.Errorf("cannot read what the commits changed (%s); check the repository with `git fsck`", strings.TrimSpace(stderr.String()))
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
			file.Path, file.Regular = file.OldPath, isFileOrNone(words[0]) && isFileOrNone(words[1])
			if words[4][0] == 'R' {
				file.Path = next()
			}
			files = append(files, file)
		}
		for i := 0; strings.Contains(field, "\t"); field = next() {
			added, rest, _ := strings.Cut(field, "\t")
			removed, path, _ := strings.Cut(rest, "\t")
			if path == "" {
				_, path = next(), next()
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

// Parents returns those of the commit, in their order.
func (e LogEntry) Parents() []ID {
	ids := make([]ID, len(e.parents))
	for i, parent := range e.parents {
		ids[i] = ID(parent)
	}
	return ids
}
